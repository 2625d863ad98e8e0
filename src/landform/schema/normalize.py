"""Bringing an object into the form that a configuration would give it."""

from collections.abc import Iterator

from landform.schema.model import Block, Nested, has_dynamic
from landform.schema.nesting import children, is_lone, map_members, per_block, with_changes
from landform.values.types import DYNAMIC
from landform.values.value import List, Map, Null, Object, Set, Tuple, Unknown, Value, type_of


@per_block
def empty_value(block: Block) -> Object:
    """What an empty body decodes to."""
    entries: dict[str, Value] = {name: Null(attribute.type) for name, attribute in block.attributes.items()}
    for name, nested in block.blocks.items():
        entries[name] = _no_blocks(nested, varies=block.type.attributes[name] is DYNAMIC)
    return Object(entries)


def _no_blocks(nested: Nested, varies: bool) -> Value:
    inner = nested.block.type
    if nested.nesting == "list":
        return Tuple(()) if varies else List(inner, ())
    if nested.nesting == "map":
        return Object({}) if varies else Map(inner, {})
    if nested.nesting == "set":
        return Set(inner, ())
    return empty_value(nested.block) if nested.nesting == "group" else Null(inner)


def normalize_blocks(block: Block, value: Value) -> Value:
    """Repair the old SDK's blocks: a null run of them is empty, and an unknown run is one block of unknowns."""
    if not block.blocks or not isinstance(value, Object):
        return value
    repaired = ((name, _repair(nested, value.entries[name])) for name, nested in _old_sdk_blocks(block).items())
    return with_changes(value, repaired)


@per_block
def _old_sdk_blocks(block: Block) -> dict[str, Nested]:
    """That SDK has neither maps of blocks nor dynamic types."""
    return {
        name: nested
        for name, nested in block.blocks.items()
        if nested.nesting != "map" and not has_dynamic(nested.block.type)
    }


def _repair(nested: Nested, value: Value) -> Value:
    if isinstance(value, Null):
        return value if nested.nesting == "single" else _no_blocks(nested, varies=False)
    if isinstance(value, Unknown):
        return _placeholder(nested)
    if not nested.block.blocks:
        return value
    return map_members(nested, value, lambda _, member: normalize_blocks(nested.block, member))


def _placeholder(nested: Nested) -> Value:
    block = nested.block
    if nested.nesting == "map":
        return Map(block.type, {})
    entries: dict[str, Value] = {name: Unknown(attribute.type) for name, attribute in block.attributes.items()}
    member = Object(entries | {name: _placeholder(inner) for name, inner in block.blocks.items()})
    if is_lone(nested):
        return member
    return (List if nested.nesting == "list" else Set)(block.type, (member,))


def null_computed(block: Block, value: Value) -> Value:
    """Null the attributes that no configuration may set."""
    return with_changes(value, _without_computed(block, value)) if isinstance(value, Object) else value


def _without_computed(block: Block, value: Object) -> Iterator[tuple[str, Value]]:
    for name, item in value.entries.items():
        attribute = block.attributes.get(name)
        if attribute and attribute.computed and not attribute.optional:
            yield name, Null(type_of(item))
        elif nested := children(block).get(name):
            yield name, _members_without_computed(nested, item)


def _members_without_computed(nested: Nested, value: Value) -> Value:
    return map_members(nested, value, lambda _, member: null_computed(nested.block, member))
