"""Telling the file of an estate from the other things that can be mapped."""

from pathlib import Path


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_estate(path: Path) -> bool:
    """Whether it is a rollout file or a landing zone."""
    if not is_yaml(path) or not path.is_file():
        return path.name.lower().endswith((".hcl", "rollout.json", ".hcl.json"))
    from landform.blueprints.document import read_document
    from landform.blueprints.zones.compiler import is_zone

    return is_zone(read_document(path, path.name))
