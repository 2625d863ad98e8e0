"""A test file's provider block runs inside a module, but its `var` and `run` are those of the test."""

from collections.abc import Collection, Mapping

from landform.diagnostics import Range
from landform.lang.references import references
from landform.lang.scope import Scope
from landform.syntax.tree import Attribute, Block, Body, Content, Expression, For, Literal, Traverse, TupleOf
from landform.values.value import Attr, Index, Object


def bind(expression: Expression, scope: Scope) -> Expression:
    """Wraps an expression in `[for NAME in [VALUE] : ...][0]`, the language's way to bind a name."""
    found, range = references(expression), expression.range
    for root in ("var", "run"):
        entries = {
            reference.steps[0].name: scope.resolve(reference)[0]
            for reference in found
            if reference.root == root and reference.steps and isinstance(reference.steps[0], Attr)
        }
        if entries:
            loop = For(range, None, root, TupleOf(range, (Literal(range, Object(entries)),)), None, expression)
            expression = Traverse(range, loop, (Index(0),))
    return expression


class BoundBody:
    def __init__(self, body: Body, scope: Scope) -> None:
        self._body = body
        self._scope = scope

    @property
    def range(self) -> Range:
        return self._body.range

    def partial(self, attributes: Collection[str], blocks: Mapping[str, int]) -> tuple[Content, Body]:
        content, rest = self._body.partial(attributes, blocks)
        return self._content(content), BoundBody(rest, self._scope)

    def content(self, attributes: Collection[str], blocks: Mapping[str, int]) -> Content:
        return self._content(self._body.content(attributes, blocks))

    def just_attributes(self) -> dict[str, Attribute]:
        return self._content(Content(self._body.just_attributes(), [])).attributes

    def guess(self) -> Content:
        return self._content(self._body.guess())

    def _content(self, content: Content) -> Content:
        attributes = content.attributes.items()
        return Content(
            {name: Attribute(each.range, name, bind(each.expression, self._scope)) for name, each in attributes},
            [Block(each.range, each.type, each.labels, BoundBody(each.body, self._scope)) for each in content.blocks],
        )
