"""The colours and wording that all pictures share."""

from landform.maps.model import INTERNET, Change, Edge, Node

INK = "#1f2933"
MUTED = "#616e7c"
OUTLINE = "#c3ccd6"
EXPOSED = "#d6007f"
CHANGE_COLORS: dict[Change, str] = {
    "created": "#1a8a42",
    "changed": "#b7791f",
    "replaced": "#7c3aed",
    "destroyed": "#d12d2d",
}
CHANGE_SIGNS: dict[Change, str] = {"created": "+", "changed": "~", "replaced": "±", "destroyed": "−"}
EDGE_COLORS = {"traffic": "#33475b", "access": "#0e7c86", "dependency": "#8c99a6"}
FROM_INTERNET = "#1f6fd0"
NO_PUBLIC_ADDRESS = "#8a6d4b"
# Fill, then outline and heading.
CONTAINER_COLORS = {
    "region": ("#fcfdfe", "#52708d"),
    "network": ("#f6f4fd", "#6f55c4"),
    "subnet": ("#eaf5f3", "#22806f"),
}
_MAX_EDGE_LABEL = 30


def container_colors(node: Node) -> tuple[str, str]:
    return CONTAINER_COLORS.get(node.icon, ("#f7f9fb", MUTED))


def edge_color(edge: Edge) -> str:
    if edge.new_exposure:
        return EXPOSED
    if edge.change:
        return CHANGE_COLORS[edge.change]
    if edge.no_public_address:
        return NO_PUBLIC_ADDRESS
    return FROM_INTERNET if edge.source == INTERNET else EDGE_COLORS[edge.kind]


def edge_text(edge: Edge) -> str:
    label = shorten(edge.label, _MAX_EDGE_LABEL)
    if edge.no_public_address:
        label = f"{label} (no public IP)".strip()
    if edge.new_exposure:
        return f"newly open: {label}".removesuffix(": ")
    return f"{CHANGE_SIGNS[edge.change]} {label}".strip() if edge.change else label


def count_text(node: Node) -> str:
    return "×?" if node.count is None else f"×{node.count:,}" if node.count > 1 else ""


def heading(node: Node) -> str:
    """A node's name with its count and change, for formats that have only text to say them in."""
    sign = CHANGE_SIGNS[node.change] if node.change else ""
    return " ".join(filter(None, (sign, node.label, count_text(node))))


def subtitle(node: Node) -> str:
    return " · ".join(filter(None, (node.title, node.summary)))


def printable(text: str) -> str:
    """Control characters are not allowed in XML, and would break lines elsewhere."""
    return text if text.isprintable() else "".join(char if char.isprintable() else "\ufffd" for char in text)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
