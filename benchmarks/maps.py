"""Times `landform map` on a state of 5,000 resources: `python -m benchmarks.maps [DIRECTORY_TO_KEEP]`."""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import measure

RESOURCES = 5_000
TARGET_SECONDS = {"json": 3, "svg": 20}
_SERVICES_PER_NETWORK = 50
_REGIONS = ("us-east-1", "eu-west-1")
# A real object has dozens of attributes that a map has no use for, and they take time to read.
_BALLAST = {f"setting_{number}": f"value-{number}" for number in range(40)}


class _Estate:
    """Networks of services, each with a balancer, servers, a database, a worker, a queue and a bucket."""

    def __init__(self) -> None:
        self.resources: list[dict] = []
        self._needs: dict[str, set[str]] = {}
        self._addresses: dict[str, str] = {}
        self.module = self.region = ""

    def add(self, type_: str, name: str, **attributes: object) -> str:
        number, address = len(self.resources), f"{self.module}.{type_}.{name}"
        id_ = f"arn:aws:x:{self.region}:123456789012:{type_}/{number:08d}"
        named = [
            self._addresses[word]
            for word in json.dumps(attributes).replace("\\", "").split('"')
            if word in self._addresses
        ]
        self._addresses[id_], self._needs[address] = address, set(named).union(*(self._needs[each] for each in named))
        instance = {
            "attributes": {"id": id_, "arn": id_, **_BALLAST, **attributes},
            "dependencies": sorted(self._needs[address]),
        }
        provider = 'provider["registry.terraform.io/hashicorp/aws"]'
        self.resources.append(
            {
                "module": self.module,
                "mode": "managed",
                "type": type_,
                "name": name,
                "provider": provider,
                "instances": [instance],
            }
        )
        return id_

    def network(self, number: int) -> None:
        self.module, self.region = f"module.network{number}", _REGIONS[number % len(_REGIONS)]
        vpc = self.add("aws_vpc", "this", cidr_block=f"10.{number}.0.0/16")
        subnets = [
            self.add("aws_subnet", name, vpc_id=vpc, cidr_block=f"10.{number}.{index}.0/24")
            for index, name in enumerate(("public", "app", "data"))
        ]
        databases = self.add("aws_db_subnet_group", "this", subnet_ids=subnets[2:])
        for service in range(_SERVICES_PER_NETWORK):
            self.module = f"module.service{number}_{service}"
            self._web(vpc, subnets, databases)
            self._worker()

    def _group(self, name: str, vpc: str, port: int, **source: list[str]) -> str:
        rule = {"protocol": "tcp", "from_port": port, "to_port": port, **source}
        return self.add("aws_security_group", name, vpc_id=vpc, ingress=[rule], egress=[])

    def _web(self, vpc: str, subnets: list[str], databases: str) -> None:
        front = self._group("front", vpc, 443, cidr_blocks=["0.0.0.0/0"])
        app = self._group("app", vpc, 8080, security_groups=[front])
        data = self._group("data", vpc, 5432, security_groups=[app])
        balancer = self.add("aws_lb", "front", subnets=subnets[:1], security_groups=[front])
        pool = self.add("aws_lb_target_group", "app", port=8080, protocol="HTTP")
        self.add(
            "aws_lb_listener",
            "https",
            load_balancer_arn=balancer,
            port=443,
            default_action=[{"target_group_arn": pool}],
        )
        for name in ("app1", "app2", "app3", "app4"):
            server = self.add(
                "aws_instance", name, subnet_id=subnets[1], vpc_security_group_ids=[app], instance_type="m7g.large"
            )
            self.add("aws_lb_target_group_attachment", name, target_group_arn=pool, target_id=server)
        self.add(
            "aws_db_instance", "data", engine="postgres", db_subnet_group_name=databases, vpc_security_group_ids=[data]
        )

    def _worker(self) -> None:
        queue, bucket, role = (
            self.add("aws_sqs_queue", "jobs"),
            self.add("aws_s3_bucket", "files"),
            self.add("aws_iam_role", "worker"),
        )
        policy = {"Statement": [{"Effect": "Allow", "Action": "s3:PutObject", "Resource": bucket}]}
        self.add("aws_iam_role_policy", "worker", role=role, policy=json.dumps(policy))
        function = self.add("aws_lambda_function", "worker", role=role, runtime="python3.12")
        self.add("aws_lambda_event_source_mapping", "jobs", event_source_arn=queue, function_name=function)


def large_state() -> dict:
    estate, networks = _Estate(), 0
    while len(estate.resources) < RESOURCES:
        estate.network(networks)
        networks += 1
    return {"version": 4, "serial": 1, "lineage": "benchmark", "resources": estate.resources[:RESOURCES]}


def run(directory: Path) -> bool:
    (directory / "large.tfstate").write_text(json.dumps(large_state(), indent=2))
    print("| Format | Wall | CPU | Target |\n|---|---|---|---|")
    met = True
    for format, target in TARGET_SECONDS.items():
        command = [sys.executable, "-m", "landform", "map", "large.tfstate", f"-out=large.{format}"]
        result = measure(command, directory, dict(os.environ))
        print(f"| {format} | {result.wall:.1f} s | {result.cpu:.1f} s | {target} s |")
        met &= result.cpu < target
    drawn = json.loads((directory / "large.json").read_text("utf-8"))
    boxes = (directory / "large.svg").read_text("utf-8").count("data-id=")
    print(f"\n{len(drawn['nodes']):,} nodes and {len(drawn['edges']):,} edges; the SVG has {boxes} boxes.")
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if run(Path(sys.argv[1] if sys.argv[1:] else scratch)) else 1)
