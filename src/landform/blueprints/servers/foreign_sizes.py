"""The processors and memory that a Google or Azure machine size stands for, read from its name."""

import re

from landform.blueprints.servers.catalog import Size

_NAMED = {
    "f1-micro": (1, 0.6), "g1-small": (1, 1.7), "e2-micro": (2, 1), "e2-small": (2, 2), "e2-medium": (2, 4),
    "standard_b1ls": (1, 0.5), "standard_b1s": (1, 1), "standard_b1ms": (1, 2), "standard_b2s": (2, 4),
}  # fmt: skip
# GiB for each processor in Google's highcpu, standard and highmem shapes.
_GOOGLE = {
    "n1": (0.9, 3.75, 6.5),
    "c4": (2, 3.75, 7.75),
    **dict.fromkeys(("e2", "n2", "n2d"), (1, 4, 8)),
    **dict.fromkeys(("c2", "c2d", "c3", "c3d", "c4a", "n4", "t2a", "t2d"), (2, 4, 8)),
}
_SHAPES = ("highcpu", "standard", "highmem")
_AZURE = {"a": 2, "b": 4, "d": 4, "e": 8, "f": 2}  # GiB for each processor


def foreign_size(name: str) -> Size | None:
    name = name.lower()
    if name in _NAMED:
        return Size(*_NAMED[name], "x86_64")
    return _google(name) or _azure(name)


def _google(name: str) -> Size | None:
    if found := re.fullmatch(r"(?:[a-z0-9]+-)?custom-([1-9][0-9]{0,3})-([1-9][0-9]{0,7})(?:-ext)?", name):
        return Size(int(found[1]), int(found[2]) / 1024, "x86_64")
    found = re.fullmatch(rf"([a-z0-9]+)-({'|'.join(_SHAPES)})-([1-9][0-9]{{0,3}})", name)
    if not found or found[1] not in _GOOGLE:
        return None
    cpus = int(found[3])
    return Size(cpus, cpus * _GOOGLE[found[1]][_SHAPES.index(found[2])], "arm64" if found[1][-1] == "a" else "x86_64")


def _azure(name: str) -> Size | None:
    found = re.fullmatch(r"standard_([abdef])s?([1-9][0-9]{0,2})([a-z]*)(?:_v([0-9]))?", name)
    if not found:
        return None
    series, number, features, version = found[1], int(found[2]), found[3], int(found[4] or 1)
    if series == "d" and version < 3:
        # In these two generations the number is a rank, not a count of processors.
        if 1 <= number <= 5:
            return Size(2 ** (number - 1), 3.5 * 2 ** (number - 1), "x86_64")
        return Size(2 ** (number - 10), 7 * 2 ** (number - 10), "x86_64") if 11 <= number <= 14 else None
    if series == "a" and version < 2:
        return None
    each: float = 4 if series == "f" and version >= 6 else _AZURE[series]
    if "m" in features and series != "b":
        each = 8
    each = 0.5 if "t" in features else 2 if "l" in features else each
    return Size(number, number * each, "arm64" if "p" in features else "x86_64")
