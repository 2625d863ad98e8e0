"""What EC2 offers, from a table that scripts/aws_facts.py generates."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec


class Size(NamedTuple):
    cpus: int
    memory: float  # GiB
    architecture: str


class Region(msgspec.Struct):
    zones: int | None = None
    offered: str | None = None  # a hexadecimal mask, with one bit for each of `Catalog.sizes` in order


class Catalog(msgspec.Struct):
    sizes: dict[str, Size]
    regions: dict[str, Region]

    def offered(self, region: str | None) -> list[str]:
        """Every type, for a region that the table has no list for."""
        mask = self.regions.get(region or "", Region()).offered
        bits = -1 if mask is None else int(mask, 16)
        return [name for position, name in enumerate(self.sizes) if bits >> position & 1]

    def zones(self, region: str | None) -> int:
        """Every region has at least two."""
        return self.regions.get(region or "", Region()).zones or 2


@cache
def catalog() -> Catalog:
    return msgspec.json.decode(files(__package__).joinpath("catalog.json").read_bytes(), type=Catalog)
