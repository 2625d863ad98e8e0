"""Boxes and curves."""

import math
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct, field

Point = tuple[float, float]
_STEP = 6


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height

    def holds(self, point: Point) -> bool:
        return self.x < point[0] < self.x + self.width and self.y < point[1] < self.y + self.height

    def grown(self, margin: float) -> "Box":
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)


class Path(NamedTuple):
    points: list[Point]  # a start, then three for each curve
    tip: Point
    label: Point | None


class Layout(Struct):
    width: float = 0
    height: float = 0
    boxes: dict[str, Box] = field(default_factory=dict)
    anchors: dict[str, Box] = field(default_factory=dict)  # by container
    paths: dict[int, Path] = field(default_factory=dict)  # by the edge's position


def along(points: list[Point]) -> list[Point]:
    """Closely spaced points on a chain of cubic curves."""
    found = points[:1]
    for first in range(0, len(points) - 3, 3):
        a, b, c, d = curve = points[first : first + 4]
        steps = 1 + int(sum(math.dist(*pair) for pair in pairwise(curve)) / _STEP)
        for step in range(1, steps + 1):
            t, u = step / steps, 1 - step / steps
            x, y = (u**3 * a[i] + 3 * u * t * (u * b[i] + t * c[i]) + t**3 * d[i] for i in (0, 1))
            found.append((x, y))
    return found
