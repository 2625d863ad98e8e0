"""Expressions read for their form, not for their value."""

from landform.diagnostics import Error
from landform.syntax.json_text import StringRange
from landform.syntax.native import parse_expression
from landform.syntax.scanner import is_identifier
from landform.syntax.tree import Expression, Literal, Reference


def is_json_string(expression: Expression) -> bool:
    return isinstance(expression.range, StringRange)


def as_native(expression: Expression) -> Expression:
    """A JSON string parsed as a native expression; any other node as it is."""
    range = expression.range
    return parse_expression(range.as_source()) if isinstance(range, StringRange) else expression


def _form(expression: Expression) -> Expression | None:
    try:
        return as_native(expression)
    except Error:
        return None


def as_reference(expression: Expression) -> Reference | None:
    form = _form(expression)
    return form if isinstance(form, Reference) else None


def as_keyword(expression: Expression) -> str | None:
    """The word, if the expression is one bare word. That includes `null` and an unquoted key of an object."""
    form = _form(expression)
    if isinstance(form, Reference):
        return None if form.steps else form.root
    if isinstance(form, Literal) and is_identifier(text := form.range.text):
        return form.value if isinstance(form.value, str) else text
    return None
