"""A variable's validation as the constraints of a parameter."""

import re
from typing import Any

from landform.diagnostics import Error
from landform.lang.evaluate import evaluate
from landform.lang.scope import ConstantScope
from landform.syntax.tree import Binary, Call, Expression, For, Parentheses, Reference, TemplateWrap
from landform.values.native import to_python
from landform.values.value import Attr

_BOUNDS = {">=": ("Min", 0), ">": ("Min", 1), "<=": ("Max", 0), "<": ("Max", -1)}


def constraints(condition: Expression, name: str) -> dict[str, Any] | None:
    """None if CloudFormation cannot check the condition."""
    return _Matcher("var", (Attr(name),)).match(condition)


def combined(first: dict[str, Any] | None, second: dict[str, Any] | None) -> dict[str, Any] | None:
    return None if first is None or second is None or first.keys() & second.keys() else first | second


def _bare(node: Expression) -> Expression:
    return _bare(node.inner) if isinstance(node, Parentheses | TemplateWrap) else node


def _constant(node: Expression) -> Any:
    try:
        return to_python(evaluate(node, ConstantScope()))
    except Error:
        return None


def _arguments(node: Expression, function: str, count: int) -> tuple[Expression, ...]:
    node = _bare(node)
    fits = isinstance(node, Call) and node.name == function and len(node.arguments) == count and not node.expand_last
    return node.arguments if fits and isinstance(node, Call) else ()


class _Matcher:
    def __init__(self, root: str, steps: tuple[Attr, ...]) -> None:
        self._subject = root, steps

    def _is_subject(self, node: Expression) -> bool:
        node = _bare(node)
        return isinstance(node, Reference) and (node.root, node.steps) == self._subject

    def match(self, node: Expression) -> dict[str, Any] | None:
        node = _bare(node)
        if isinstance(node, Binary):
            return self._binary(node)
        if (found := _arguments(node, "contains", 2)) and self._is_subject(found[1]):
            return _allowed(_constant(found[0]))
        if (found := _arguments(node, "can", 1)) and (found := _arguments(found[0], "regex", 2)):
            return _pattern(_constant(found[0])) if self._is_subject(found[1]) else None
        loop = _bare(found[0]) if (found := _arguments(node, "alltrue", 1)) else None
        if isinstance(loop, For) and self._is_subject(loop.collection) and not (loop.condition or loop.key):
            # On a list, CloudFormation applies these two to each element.
            each = _Matcher(loop.value_name, ()).match(loop.value)
            return each if each and each.keys() <= {"AllowedValues", "AllowedPattern"} else None
        return None

    def _binary(self, node: Binary) -> dict[str, Any] | None:
        if node.operator == "&&":
            return combined(self.match(node.left), self.match(node.right))
        if node.operator == "||":
            sides = self.match(node.left) or {}, self.match(node.right) or {}
            if all(side.keys() == {"AllowedValues"} for side in sides):
                return _allowed([value for side in sides for value in side["AllowedValues"]])
            return None
        other = _constant(node.right)
        if self._is_subject(node.left) and node.operator == "==":
            return _allowed([other])
        if self._is_subject(node.left) and node.operator == "!=" and other == "":
            return {"MinLength": 1}
        if node.operator not in _BOUNDS or type(other) not in (int, float):
            return None
        side, step = _BOUNDS[node.operator]
        if (found := _arguments(node.left, "length", 1)) and self._is_subject(found[0]) and type(other) is int:
            return {f"{side}Length": other + step}
        return {f"{side}Value": other} if self._is_subject(node.left) and not step else None


def _allowed(values: Any) -> dict[str, Any] | None:
    fits = isinstance(values, list) and values and all(isinstance(value, str | int | float) for value in values)
    return {"AllowedValues": list(dict.fromkeys(values))} if fits else None


def _pattern(pattern: Any) -> dict[str, Any] | None:
    """Only what RE2 and Java read alike. `regex` searches, whereas a parameter must match as a whole."""
    if not isinstance(pattern, str) or re.search(r"\[:|\(\?[^:]|\\[pPQC]|&&", pattern):
        return None
    is_whole = pattern.startswith("^") and pattern.endswith("$") and not pattern.endswith("\\$") and "|" not in pattern
    return {"AllowedPattern": pattern if is_whole else rf"[\s\S]*(?:{pattern})[\s\S]*"}
