"""Reaching the objects inside a nested block or nested attribute, whatever holds them."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TypeAlias, TypeVar

from landform.schema.model import Block, Nested
from landform.values.sets import make_set
from landform.values.types import Type
from landform.values.value import List, Map, Marked, Object, Set, Tuple, Value, mark, type_of

Key: TypeAlias = int | str | None  # None for a lone object
_Fact = TypeVar("_Fact")


def per_block(derive: Callable[[Block], _Fact]) -> Callable[[Block], _Fact]:
    """Remember on each block what `derive` says about it."""
    slot = f"{derive.__module__}.{derive.__qualname__}"

    @wraps(derive)
    def cached(block: Block) -> _Fact:
        facts: dict[str, _Fact] = block.__dict__
        if slot not in facts:
            facts[slot] = derive(block)
        return facts[slot]

    return cached


@per_block
def children(block: Block) -> dict[str, Nested]:
    """The nested attributes and the nested block types together."""
    return {name: item.nested for name, item in block.attributes.items() if item.nested} | block.blocks


def is_lone(nested: Nested) -> bool:
    return nested.nesting in ("single", "group")


def members(nested: Nested, value: Value) -> dict[Key, Value]:
    """The objects in an unmarked value. A set's are numbered; a null or unknown has none."""
    if isinstance(value, Object | Map):
        return {None: value} if is_lone(nested) else dict[Key, Value](value.entries.items())
    return dict(enumerate(value.items)) if isinstance(value, List | Tuple | Set) else {}


def map_members(nested: Nested, value: Value, change: Callable[[Key, Value], Value]) -> Value:
    """Replace each object, keeping the marks around them. Gives `value` itself if nothing changed."""
    if isinstance(value, Marked):
        inner = map_members(nested, value.value, change)
        return value if inner is value.value else mark(inner, value.marks)
    before = members(nested, value)
    after = [change(key, member) for key, member in before.items()]
    if all(new is old for new, old in zip(after, before.values(), strict=True)):
        return value
    if is_lone(nested):
        return after[0]
    if isinstance(value, Object | Map):
        return with_entries(value, dict(zip(value.entries, after, strict=True)))
    return with_items(value, after)


def with_changes(value: Object, changes: Iterator[tuple[str, Value]]) -> Object:
    """An object with some attributes replaced, or the same one if they all were so already."""
    changed = {name: item for name, item in changes if item is not value.entries[name]}
    return Object(value.entries | changed) if changed else value


def with_items(like: Value, items: list[Value]) -> Value:
    """A sequence of the same kind as `like`, or a tuple if the items now differ in type."""
    if isinstance(like, List | Set) and (element := _shared_type(like.element, items)):
        return make_set(element, items) if isinstance(like, Set) else List(element, tuple(items))
    return make_set(like.element, items) if isinstance(like, Set) else Tuple(tuple(items))


def with_entries(like: Value, entries: dict[str, Value]) -> Value:
    """A mapping of the same kind as `like`, or an object if the entries now differ in type."""
    if isinstance(like, Map) and (element := _shared_type(like.element, list(entries.values()))):
        return Map(element, entries)
    return Object(entries)


def _shared_type(declared: Type, items: list[Value]) -> Type | None:
    if not items:
        return declared
    first = type_of(items[0])
    return first if all(type_of(item) == first for item in items) else None
