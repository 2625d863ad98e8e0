"""Regenerates the two tables of facts about AWS that ship in the package.

Run it from the repository's root: `python -m scripts.aws_facts`. It reads the pinned test tools, and no network.
"""

import gzip
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from landform.cloudformation.lookups import LOOKUPS
from landform.cloudformation.rules.table import RULES
from tests.support.environment import loopback_environment
from tests.support.tools import MOTO, PROVIDERS, ensure

PACKAGE = Path("src/landform")


def _read(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def catalog(packages: Path) -> dict[str, Any]:
    resources = packages / "moto/ec2/resources"
    sizes = {}
    for name, facts in sorted(_read(resources / "instance_types.json.gz").items()):
        is_arm = any("arm64" in each for each in facts["ProcessorInfo"]["SupportedArchitectures"])
        memory = round(facts["MemoryInfo"]["SizeInMiB"] / 1024, 3)
        sizes[name] = [facts["VCpuInfo"]["DefaultVCpus"], memory, "arm64" if is_arm else "x86_64"]
    listed = packages / "cfnlint/data/schemas/extensions/aws_ec2_instance/instancetype_enum.json"
    regions: dict[str, dict[str, Any]] = {name: {} for name in json.loads(listed.read_text()) if name[-1].isdigit()}
    for path in sorted((resources / "instance_type_offerings/availability-zone").iterdir()):
        region = path.name.removesuffix(".json.gz")
        offers = [offer for offer in _read(path) if offer["Location"][:-1] == region]
        names = {offer["InstanceType"] for offer in offers}
        mask = sum(1 << position for position, name in enumerate(sizes) if name in names)
        regions[region] = {"zones": len({offer["Location"] for offer in offers}), "offered": f"{mask:x}"}
    credit = f"From {MOTO} (Apache-2.0), with the names of regions from cfn-lint (MIT-0). See scripts/aws_facts.py."
    return {"credit": credit, "sizes": sizes, "regions": dict(sorted(regions.items()))}


def attributes(schemas: dict[str, Any]) -> dict[str, Any]:
    """For each exported type, the names of its attributes by kind."""
    table: dict[str, dict[str, str]] = {}
    for name in sorted([*RULES, *[f"data.{name}" for name in LOOKUPS]]):
        block = schemas["resource_schemas" if name in RULES else "data_source_schemas"][name.removeprefix("data.")][
            "block"
        ]
        kinds: dict[str, list[str]] = {"other": sorted(block.get("block_types", ()))}
        for attribute, facts in sorted(block["attributes"].items()):
            kind = facts.get("type", "other")
            kind = kind if isinstance(kind, str) else f"{kind[0]}(string)" if kind[1] == "string" else "other"
            kinds.setdefault("other" if facts.get("sensitive") or facts.get("write_only") else kind, []).append(
                attribute
            )
        table[name] = {kind: " ".join(names) for kind, names in sorted(kinds.items()) if names}
    credit = f"Names from the schema of terraform-provider-aws {PROVIDERS['aws']} (MPL-2.0). See scripts/aws_facts.py."
    return {"credit": credit, "types": table}


def provider_schemas(tofu: Path) -> Any:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "main.tf").write_text('provider "aws" {}\n')
        for command in (["init"], ["providers", "schema", "-json"]):
            output = subprocess.check_output([tofu, *command], cwd=directory, env=loopback_environment(directory))
    return next(iter(json.loads(output)["provider_schemas"].values()))


def write(path: Path, document: dict[str, Any]) -> None:
    """One entry to a line, so that an update reads well as a diff."""

    def section(value: Any) -> str:
        if isinstance(value, str):
            return json.dumps(value)
        return "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items()) + "\n}"

    path.write_text("{\n" + ",\n".join(f'"{key}": {section(value)}' for key, value in document.items()) + "\n}\n")


def main() -> None:
    tools = ensure()
    packages = next((tools.root / "moto").glob("lib/*/site-packages"))
    write(PACKAGE / "blueprints/servers/catalog.json", catalog(packages))
    write(PACKAGE / "cloudformation/attributes.json", attributes(provider_schemas(tools.tofu)))


if __name__ == "__main__":
    main()
