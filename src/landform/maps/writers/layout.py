"""Where everything goes. Graphviz places what has edges; the rest is packed in rows, which it would not do."""

import json
import math
import random
import threading
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from landform.diagnostics import error
from landform.maps.model import Map, Node
from landform.maps.writers import look, sizes
from landform.maps.writers.columns import assign_columns, columns_inside
from landform.maps.writers.extras import import_extra
from landform.maps.writers.geometry import Box, Layout, Path, Point
from landform.maps.writers.tidying import tidy

_GAP = 16
_POINTS_PER_INCH = 72
_MAX_ATTEMPTS = 8
_EDGES_TO_TRY = 150  # over all the attempts
_GRAPHVIZ = threading.Lock()  # it keeps global state


class _Shelf(NamedTuple):
    width: float
    height: float
    boxes: dict[str, Box]  # relative to its corner

    def at(self, x: float, y: float) -> dict[str, Box]:
        return {name: box._replace(x=box.x + x, y=box.y + y) for name, box in self.boxes.items()}


def lay_out(map_: Map, icons: bool) -> Layout:
    """Graphviz's result turns on the order of its input, so a small map is tried in several orders."""
    attempts = min(_MAX_ATTEMPTS, len(map_.edges), _EDGES_TO_TRY // max(len(map_.edges), 1))
    layout = min((_Planner(map_, icons, seed).layout() for seed in range(max(attempts, 1))), key=_climbing)
    tidy(map_, layout)
    return layout


def _climbing(layout: Layout) -> float:
    """How far the edges run up and down, when all could at best run straight across."""
    return sum(abs(a[1] - b[1]) for path in layout.paths.values() for a, b in pairwise(path.points))


class _Planner:
    def __init__(self, map_: Map, icons: bool, seed: int) -> None:
        self._map = map_
        self._icons = icons
        self._children = map_.children()
        self._edges = list(enumerate(map_.edges))
        if seed:
            shuffle = random.Random(seed).shuffle
            shuffle(self._edges)
            for siblings in self._children.values():
                shuffle(siblings)
        self._numbers = {node.id: number for number, node in enumerate(map_.nodes)}
        self._ends = {end for edge in map_.edges for end in (edge.source, edge.target)}
        self._shelves: dict[str, _Shelf] = {}
        columns = self._column_of = assign_columns(map_)
        self._wired = columns_inside(map_, columns)  # what has an edge, or holds something that has
        self._columns: dict[int, list[str]] = {}
        for name, column in columns.items():
            self._columns.setdefault(column, []).append(f"n{self._numbers[name]}")

    def layout(self) -> Layout:
        result = self._read(_run_graphviz("\n".join(self._graph()))) if self._ends else Layout()
        if loose := self._loose(None):
            shelf = self._pack(loose, result.width)
            top = result.height + 2 * _GAP if self._ends else 0
            result.boxes |= shelf.at(0, top)
            result.width, result.height = max(result.width, shelf.width), top + shelf.height
        return result

    def _loose(self, parent: str | None) -> list[Node]:
        loose = [node for node in self._children.get(parent, ()) if node.id not in self._wired]
        return sorted(loose, key=lambda node: node.id)

    def _pack(self, nodes: list[Node], room: float = 0, flatness: float = 1.8) -> _Shelf:
        """A grid of equal columns, or rows where the sizes differ too much for that."""
        nodes = sorted(nodes, key=lambda node: (node.role != "container", node.icon, node.id))
        pieces = [self._piece(node) for node in nodes]
        widest = max(piece.width for piece in pieces)
        if all(node.id not in self._children for node in nodes):
            pieces = [
                _Shelf(widest, p.height, {n: b._replace(width=widest) for n, b in p.boxes.items()}) for p in pieces
            ]
        area = sum((piece.width + _GAP) * (piece.height + _GAP) for piece in pieces)
        limit = max(room, widest, math.sqrt(area * flatness))
        boxes: dict[str, Box] = {}
        x = y = width = height = 0.0
        for piece in pieces:
            if x and x + piece.width > limit:
                x, y = 0, height + _GAP
            boxes |= piece.at(x, y)
            width, height = max(width, x + piece.width), max(height, y + piece.height)
            x += piece.width + _GAP
        return _Shelf(width, height, boxes)

    def _piece(self, node: Node) -> _Shelf:
        inner: dict[str, Box] = {}
        if node.role != "container":
            width, height = sizes.card_size(node, self._icons)
        elif node.id not in self._children:
            width, height = sizes.header_width(node), sizes.HEADER_HEIGHT + 8
        else:
            shelf = self._pack(self._children[node.id])
            inner = shelf.at(sizes.PADDING, sizes.HEADER_HEIGHT + 10)
            width = max(shelf.width + 2 * sizes.PADDING, sizes.header_width(node))
            height = shelf.height + sizes.HEADER_HEIGHT + 10 + sizes.PADDING
        return _Shelf(width, height, {node.id: Box(0, 0, width, height), **inner})

    def _graph(self) -> Iterator[str]:
        """No text of the map's goes in: only numbers, and blank boxes of the sizes that the text needs."""
        yield "digraph { graph [rankdir=LR, newrank=true, nodesep=0.33, ranksep=0.5, labeljust=l, mclimit=2];"
        yield 'node [shape=box, fixedsize=true, label=""]; edge [arrowsize=0.9];'
        yield from self._members(None)
        for column, names in sorted(self._columns.items()):
            yield f"subgraph column{column} {{ rank=same; {'; '.join(names)} }}"
        if 0 in self._columns and 1 in self._columns and not self._steps_from_outside():
            yield f"{self._columns[0][0]} -> {self._columns[1][0]} [style=invis];"
        arrivals = Counter(edge.target for edge in self._map.edges)
        for number, edge in self._edges:
            text = look.edge_text(edge)
            label = f", label={_blank(sizes.text_width(text, sizes.EDGE_SIZE, bold=True) + 10, 18)}" if text else ""
            weight = 1 if edge.kind == "dependency" else 4
            source, target = self._numbers[edge.source], self._numbers[edge.target]
            # Arrows that enter from the side miss the headings, but many would pile up at one point.
            sides = ", headport=w" if arrivals[edge.target] == 1 else ""
            sides += ", tailport=e" if self._map.nodes[source].role == "container" else ""
            if self._column_of[edge.source] > self._column_of[edge.target]:
                source, target, sides = target, source, ", dir=back"
            yield f"n{source} -> n{target} [id={number}, weight={weight}{sides}{label}];"
        yield "}"

    def _steps_from_outside(self) -> bool:
        return any((self._column_of[edge.source], self._column_of[edge.target]) == (0, 1) for edge in self._map.edges)

    def _members(self, parent: str | None) -> Iterator[str]:
        for node in self._children.get(parent, ()):
            number = self._numbers[node.id]
            if node.id not in self._wired:
                continue
            if node.role != "container":
                yield _box(f"n{number}", *sizes.card_size(node, self._icons))
                continue
            header = _blank(sizes.header_width(node) - 16, sizes.HEADER_HEIGHT - 14)
            yield f"subgraph cluster{number} {{ graph [margin={sizes.PADDING}, label={header}];"
            if node.id in self._ends:
                yield _box(f"n{number}", sizes.text_width(sizes.anchor_text(node), sizes.DETAIL_SIZE) + 22, 24)
            yield from self._members(node.id)
            yield from self._loose_members(node)
            yield "}"

    def _loose_members(self, container: Node) -> Iterator[str]:
        """Spread over the columns that the container has anyway."""
        loose, columns = self._loose(container.id), self._wired[container.id]
        for index, column in enumerate(columns[: len(loose)]):
            name = f"shelf{len(self._shelves)}"
            shelf = self._shelves[name] = self._pack(loose[index :: len(columns)], flatness=0.4)
            self._columns.setdefault(column, []).append(name)
            yield _box(name, shelf.width, shelf.height)

    def _read(self, graph: dict[str, Any]) -> Layout:
        left, bottom, right, top = _numbers(graph["bb"])
        result = Layout(right - left, top - bottom)

        def point(text: str) -> Point:
            x, y = _numbers(text)
            return x - left, top - y

        for found in graph["objects"]:
            name = found["name"]
            if name.startswith("column"):
                continue
            if name.startswith("cluster"):
                x0, y0, x1, y1 = _numbers(found["bb"])
                result.boxes[self._map.nodes[int(name[7:])].id] = Box(x0 - left, top - y1, x1 - x0, y1 - y0)
                continue
            (x, y), width, height = (
                point(found["pos"]),
                *(float(found[k]) * _POINTS_PER_INCH for k in ("width", "height")),
            )
            box = Box(x - width / 2, y - height / 2, width, height)
            if name in self._shelves:
                result.boxes |= self._shelves[name].at(box.x, box.y)
            else:
                node = self._map.nodes[int(name[1:])]
                (result.anchors if node.role == "container" else result.boxes)[node.id] = box
        for found in graph["edges"]:
            if found.get("id") and "pos" in found:
                tip, *points = found["pos"].partition(";")[0][2:].split()
                if found["pos"].startswith("s,"):
                    points.reverse()
                label = point(found["lp"]) if "lp" in found else None
                result.paths[int(found["id"])] = Path(list(map(point, points)), point(tip), label)
        return result


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _box(name: str, width: float, height: float) -> str:
    return f"{name} [width={width / _POINTS_PER_INCH:.4f}, height={height / _POINTS_PER_INCH:.4f}];"


def _blank(width: float, height: float) -> str:
    size = f'fixedsize="true" width="{round(width)}" height="{round(height)}"'
    return f'<<table border="0" cellspacing="0" cellpadding="0"><tr><td {size}></td></tr></table>>'


def _run_graphviz(text: str) -> dict[str, Any]:
    graphviz = import_extra("pygraphviz")
    with _GRAPHVIZ:
        graph = graphviz.AGraph(string=text)
        try:
            result: dict[str, Any] = json.loads(graph.draw(format="json0", prog="dot"))
        except (ValueError, OSError):
            raise error("Layout failed", "Graphviz could not lay this map out. Try a lower -max-nodes.") from None
        finally:
            graph.close()
    return result
