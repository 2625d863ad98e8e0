"""Building sets, in the order in which Terraform and OpenTofu list their items."""

from collections.abc import Hashable, Iterable
from functools import cmp_to_key
from typing import Any

from landform.values.marks import unmark_deep
from landform.values.numbers import compare, format_number, is_number, number_key, to_float
from landform.values.strings import go_quote
from landform.values.types import Type
from landform.values.value import (
    NO_MARKS,
    List,
    Map,
    Marked,
    Null,
    Object,
    Real,
    Set,
    Tuple,
    Unknown,
    Value,
    contains_marks,
    is_wholly_known,
    mark,
)


def make_set(element: Type, items: Iterable[Value]) -> Value:
    """The marks of the items move to the set. Items that are not wholly known are never merged."""
    members: list[Any] = list(items)
    if all(type(member) is str for member in members) or all(type(member) is int for member in members):
        return Set(element, tuple(sorted(set(members))), 0)
    marks = NO_MARKS
    if any(map(contains_marks, members)):
        for position, member in enumerate(members):
            members[position], found = unmark_deep(member)
            marks |= found
    if len(members) > 1:
        known = _ordered([member for member in members if not isinstance(member, (Null, Unknown))])
        unknown = [member for member in members if isinstance(member, Unknown)]
        members = known + unknown + [member for member in members if isinstance(member, Null)][:1]
    return mark(Set(element, tuple(members)), marks)


def _ordered(members: list[Any]) -> list[Any]:
    if all(isinstance(member, (str, bool)) for member in members):
        return sorted(set(members))
    if all(map(is_number, members)):
        return sorted({number_key(member): member for member in members}.values(), key=cmp_to_key(compare))
    groups: dict[str, list[Value]] = {}
    for member in members:
        groups.setdefault(_order_text(member), []).append(member)
    ordered: list[Value] = []
    for text in sorted(groups):
        group = groups[text]
        if len(group) > 1 and is_wholly_known(group[0]):
            # The text keeps only ten digits of a number, so the members of a group may still differ.
            distinct = {identity_key(member): member for member in group}
            group = [distinct[key] for key in sorted(distinct, key=repr)]
        ordered += group
    return ordered


def _order_text(value: Value) -> str:
    """The peers sort compound items by this text, and the order shows in states and in `tolist`."""
    if isinstance(value, str):
        return go_quote(value)
    if isinstance(value, Null):
        return "~"
    if isinstance(value, bool):
        return "T" if value else "F"
    if isinstance(value, Object):
        return "<" + "".join([_order_text(value.entries[name]) + ";" for name in sorted(value.entries)]) + ">"
    if isinstance(value, Map):
        entries = [f"{go_quote(name)}:{_order_text(value.entries[name])};" for name in sorted(value.entries)]
        return "{" + "".join(entries) + "}"
    if isinstance(value, (List, Set, Tuple)):
        inner = "".join([_order_text(item) + ";" for item in value.items])
        return f"<{inner}>" if isinstance(value, Tuple) else f"[{inner}]"
    if isinstance(value, (Unknown, Marked)):
        return "?"
    text = f"{to_float(value):.10g}"
    return format_number(value) if text.endswith("inf") else text


def identity_key(value: Value) -> Hashable:
    """Equal for values with the same content. Marks, element types and the types of nulls play no part."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return ("bool", value)
    if isinstance(value, Null):
        return None
    if isinstance(value, (Object, Map)):
        entries = value.entries
        return (type(value).__name__, *[(name, identity_key(entries[name])) for name in sorted(entries)])
    if isinstance(value, (List, Set, Tuple)):
        return (type(value).__name__, *map(identity_key, value.items))
    if isinstance(value, Marked):
        return identity_key(value.value)
    if isinstance(value, Real):
        key = number_key(value)
        return key if isinstance(key, int) else ("number", key)
    return ("unknown",) if isinstance(value, Unknown) else value
