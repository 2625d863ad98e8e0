"""A Mermaid flowchart."""

from collections.abc import Iterator

from landform.maps.model import Map, Node
from landform.maps.writers import look
from landform.maps.writers.formats import Style

_ARROWS = {"traffic": "-->", "access": "-.->", "dependency": "-.-o"}
_SHAPES = {"external": ("([", "])"), "connector": ("[", "]")}


def _text(text: str) -> str:
    """Mermaid reads HTML, Markdown and its own directives inside quotes, so all but plain characters are coded."""
    return "".join(c if c.isalnum() or c in " .,/-_+~?·×±−…" else f"#{ord(c)};" for c in look.printable(text))


def write(map_: Map, style: Style) -> bytes:
    names = {node.id: f"n{number}" for number, node in enumerate(map_.nodes)}
    lines = [
        "flowchart LR",
        *(f"  %% {_text(note)}" for note in map_.notes),
        *_nodes(map_.children(), None, names, "  "),
    ]
    edges = [edge for edge in map_.edges if not edge.implied]
    for edge in edges:
        label = f'|"{text}"|' if (text := _text(look.edge_text(edge))) else ""
        lines.append(f"  {names[edge.source]} {_ARROWS[edge.kind]}{label} {names[edge.target]}")
    for number, edge in enumerate(edges):
        if edge.change or edge.new_exposure:
            lines.append(
                f"  linkStyle {number} stroke-width:{4 if edge.new_exposure else 2}px,stroke:{look.edge_color(edge)}"
            )
    for node in map_.nodes:
        if node.change:
            lines.append(f"  style {names[node.id]} stroke-width:2px,stroke:{look.CHANGE_COLORS[node.change]}")
    return "\n".join([*lines, ""]).encode()


def _nodes(
    children: dict[str | None, list[Node]], parent: str | None, names: dict[str, str], indent: str
) -> Iterator[str]:
    for node in children.get(parent, ()):
        name, title = _text(look.heading(node)), _text(look.subtitle(node))
        if node.role == "container":
            yield f'{indent}subgraph {names[node.id]}["{name} · {title}"]'
            yield from _nodes(children, node.id, names, indent + "  ")
            yield f"{indent}end"
        else:
            start, end = _SHAPES.get(node.role, ("(", ")"))
            yield f'{indent}{names[node.id]}{start}"{name}<br/>{title}"{end}'
