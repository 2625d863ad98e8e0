"""Trees as short text, so that a test can state a whole tree."""

from landform.diagnostics import Source
from landform.syntax.parse import parse_expression, parse_file
from landform.syntax.tree import Literal, Node, Reference
from landform.values.paths import format_path
from landform.values.value import Attr, Index, Null


def shape(node):
    if isinstance(node, Literal):
        return "null" if isinstance(node.value, Null) else repr(node.value)
    if isinstance(node, Reference):
        return node.root + format_path(node.steps)
    if isinstance(node, tuple):
        if node and isinstance(node[0], Attr | Index):
            return format_path(node)
        return f"[{' '.join(map(shape, node))}]"
    if isinstance(node, Node):
        fields = [getattr(node, name) for name in node.__struct_fields__[1:]]
        return f"{type(node).__name__}({' '.join(shape(field) for field in fields if field not in (None, False))})"
    return str(node)


def expression(text):
    return parse_expression(Source("e", text))


def body(text, name="main.tf"):
    return parse_file(Source(name, text))
