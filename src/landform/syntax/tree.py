"""The syntax tree that both the native and the JSON syntax parse to."""

from collections.abc import Collection, Mapping
from typing import Protocol, TypeAlias

from msgspec import Struct

from landform.diagnostics import Range
from landform.values.value import Path, Value


class Node(Struct, frozen=True, gc=False, eq=False):
    range: Range


class Literal(Node, frozen=True):
    """A number, bool, null, or a string with nothing to interpolate."""

    value: Value


class Reference(Node, frozen=True):
    """A name and the constant steps after it: `aws_instance.web[0].id`."""

    root: str
    steps: Path


class Traverse(Node, frozen=True):
    """Constant steps after any other expression."""

    source: "Expression"
    steps: Path


class Subscript(Node, frozen=True):
    """An index that has to be evaluated."""

    source: "Expression"
    key: "Expression"


class SplatItem(Node, frozen=True):
    """Stands for each element, at the innermost `source` of a splat's `each`."""


class Splat(Node, frozen=True):
    source: "Expression"
    each: "Expression"


class Parentheses(Node, frozen=True):
    inner: "Expression"


class Unary(Node, frozen=True):
    operator: str
    operand: "Expression"


class Binary(Node, frozen=True):
    operator: str
    left: "Expression"
    right: "Expression"


class Conditional(Node, frozen=True):
    condition: "Expression"
    if_true: "Expression"
    if_false: "Expression"


class Call(Node, frozen=True):
    name: str  # with any namespace: `provider::time::rfc3339_parse`
    arguments: "tuple[Expression, ...]"
    expand_last: bool = False


class TupleOf(Node, frozen=True):
    items: "tuple[Expression, ...]"


class ObjectOf(Node, frozen=True):
    """A bare name as a key is already a string `Literal`."""

    items: "tuple[tuple[Expression, Expression], ...]"


class For(Node, frozen=True):
    key_name: str | None
    value_name: str
    collection: "Expression"
    key: "Expression | None"  # set when the result is an object
    value: "Expression"
    condition: "Expression | None" = None
    grouped: bool = False


class Template(Node, frozen=True):
    """Parts joined into a string. `%{ if }` is a `Conditional` of templates."""

    parts: "tuple[Expression, ...]"


class TemplateWrap(Node, frozen=True):
    """`"${x}"`, which gives `x` without converting it."""

    inner: "Expression"


class TemplateJoin(Node, frozen=True):
    """`%{ for }`: the strings that the loop gives, joined."""

    loop: For


Expression: TypeAlias = (
    Literal
    | Reference
    | Traverse
    | Subscript
    | SplatItem
    | Splat
    | Parentheses
    | Unary
    | Binary
    | Conditional
    | Call
    | TupleOf
    | ObjectOf
    | For
    | Template
    | TemplateWrap
    | TemplateJoin
)


class Attribute(Node, frozen=True):
    name: str
    expression: Expression


class Block(Node, frozen=True):
    """`range` covers the type and labels."""

    type: str
    labels: tuple[str, ...]
    body: "Body"


class Content(Struct, frozen=True):
    attributes: dict[str, Attribute]
    blocks: list[Block]


class Body(Protocol):
    """Attributes and blocks. In JSON only the reader knows which is which, so the reader says what it expects."""

    @property
    def range(self) -> Range: ...

    def partial(self, attributes: Collection[str], blocks: Mapping[str, int]) -> "tuple[Content, Body]":
        """The named attributes and blocks (by type, with their number of labels), and a body of the rest."""

    def content(self, attributes: Collection[str], blocks: Mapping[str, int]) -> Content:
        """Like `partial`, but anything else is an error."""

    def just_attributes(self) -> dict[str, Attribute]:
        """Everything as attributes; a block is an error."""

    def guess(self) -> Content:
        """Everything, without a schema. In JSON all but `dynamic` comes back as attributes."""
