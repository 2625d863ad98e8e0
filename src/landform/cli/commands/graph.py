"""`graph`."""

from landform.cli.command import Command
from landform.cli.flags import VARIABLES
from landform.cli.invocation import Invocation
from landform.engine.graph.build import build_graph

_SHAPES = {"resource": "box", "provider": "diamond", "variable": "note", "output": "note", "module": "folder"}


def _graph(call: Invocation) -> None:
    nodes = sorted(build_graph(call.directory.load_config()).nodes, key=lambda node: (str(node), node.kind))
    # Two nodes may share an address, such as a module's call and its completion.
    names = {id(node): _quoted(f"{node.kind} {node}") for node in nodes}
    lines = ["digraph G {", '  rankdir = "RL";']
    for node in nodes:
        lines.append(f"  {names[id(node)]} [label={_quoted(str(node))}, shape={_SHAPES.get(node.kind, 'ellipse')}];")
    for node in nodes:
        lines += [f"  {names[id(node)]} -> {need};" for need in sorted({names[id(need)] for need in node.needs})]
    print("\n".join([*lines, "}"]))


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


GRAPH = Command(
    _graph,
    "landform graph | dot -Tsvg > graph.svg",
    VARIABLES,
    lacking=("draw-cycles", "module-depth", "plan", "type"),
    prints_data=True,
)
