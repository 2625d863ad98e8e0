"""A server's image: the given one, or its platform's current one from a public SSM parameter."""

from landform.blueprints.servers.model import Server
from landform.blueprints.servers.stack import Stack
from landform.blueprints.tf_json import expression

_ALIASES = {
    "linux": "amazon2023",
    "amazon": "amazon2023",
    "ubuntu": "ubuntu24",
    "debian": "debian12",
    "windows": "win2k22",
}
_PARAMETERS = {
    "amazon2023": "ami-amazon-linux-latest/al2023-ami-kernel-default-{architecture}",
    "amazon2": "ami-amazon-linux-latest/amzn2-ami-hvm-{architecture}-gp2",
    "ubuntu24": "canonical/ubuntu/server/24.04/stable/current/{debian}/hvm/ebs-gp3/ami-id",
    "ubuntu22": "canonical/ubuntu/server/22.04/stable/current/{debian}/hvm/ebs-gp2/ami-id",
    "debian12": "debian/release/12/latest/{debian}",
    **{f"win2k{year}": f"ami-windows-latest/Windows_Server-20{year}-English-Full-Base" for year in (16, 19, 22, 25)},
}


def image(stack: Stack, server: Server, architecture: str) -> str:
    if field := stack.either(server, "ami_id", "image_id"):
        return stack.text(server, field) or ""
    platform = _ALIASES.get(server.platform, server.platform)
    if platform not in _PARAMETERS or (server.is_windows and architecture == "arm64"):
        detail = f"AWS publishes no parameter with the current {server.platform} image for {architecture}. Give ami_id."
        stack.problems.error(server.at("platform"), "No stock image", detail)
        return ""
    name = _PARAMETERS[platform].format(architecture=architecture, debian=architecture.replace("x86_64", "amd64"))
    lookup = stack.data(
        "aws_ssm_parameter", f"{platform}_{architecture}", server.at("platform"), name=f"/aws/service/{name}"
    )
    return expression(f"nonsensitive({lookup}.value)")
