"""`ignore_changes`: putting prior values in place of configured ones."""

from collections.abc import Sequence

from landform.diagnostics import did_you_mean
from landform.schema.model import Block
from landform.schema.nesting import is_lone, with_entries, with_items
from landform.values.type_names import friendly_name
from landform.values.types import DYNAMIC, ListType, MapType, ObjectType, SetType, TupleType, Type
from landform.values.value import Attr, Index, List, Map, Null, Object, Path, Step, Tuple, Unknown, Value, type_of


def apply_ignore_changes(prior: Value, config: Value, paths: Sequence[Path]) -> Value:
    """A path that either side lacks is skipped, unless all that is lacking is its final map key."""
    if isinstance(prior, Null) or isinstance(config, Null):
        return config
    for path in paths:
        config = _restore(prior, config, path)
    return config


def _restore(prior: Value, config: Value, path: Path) -> Value:
    if not path:
        return prior
    step, key = path[0], _key(path[0])
    if len(path) == 1 and isinstance(step, Index) and isinstance(key, str):
        # On anything but a map the peers ignore the whole value, and so plan no change.
        return _restore_key(prior, config, key) if isinstance(type_of(config), MapType) else prior
    if isinstance(key, str) and isinstance(config, Object | Map) and isinstance(prior, Object | Map):
        # As in the peers, a dot selects nothing from a map, nor brackets from an object.
        if isinstance(step, Attr) == isinstance(config, Object) and key in config.entries and key in prior.entries:
            item = _restore(prior.entries[key], config.entries[key], path[1:])
            return with_entries(config, config.entries | {key: item})
    elif isinstance(config, List | Tuple) and isinstance(prior, List | Tuple):
        position = _position(key)
        if position is not None and position < min(len(config.items), len(prior.items)):
            items = list(config.items)
            items[position] = _restore(prior.items[position], items[position], path[1:])
            return with_items(config, items)
    return config


def _restore_key(prior: Value, config: Value, key: str) -> Value:
    """A key that was absent stays absent, and one that was present stays so even if the map is now null."""
    map_type = type_of(config)
    if isinstance(config, Unknown) or not isinstance(map_type, MapType):
        return config
    entries = dict(config.entries) if isinstance(config, Map) else {}
    if isinstance(prior, Map | Object) and key in prior.entries:
        entries[key] = prior.entries[key]
    elif entries.pop(key, None) is None:
        return config
    return with_entries(Map(map_type.element, {}), entries)


def _key(step: Step) -> Value:
    return step.name if isinstance(step, Attr) else step.key


def _position(key: Value) -> int | None:
    if isinstance(key, str) and key.isascii() and key.isdigit() and len(key) < 19:
        return int(key)
    return key if type(key) is int and key >= 0 else None


def check_path(block: Block, path: Path) -> str | None:
    """Why no object of this schema can have the path, or None if one can."""
    if not path:
        return None
    step, rest = path[0], path[1:]
    if not isinstance(step, Attr):
        return "An argument or block is selected here with a dot and its name, not with brackets."
    if step.name in block.attributes:
        return _check_in_type(block.attributes[step.name].type, rest)
    nested = block.blocks.get(step.name)
    if nested is None:
        return _no_such_attribute(step.name, block.type)
    if is_lone(nested) or not rest:
        return check_path(nested.block, rest)
    if nested.nesting == "set":
        return f'The "{step.name}" blocks form a set, so no index or name can select one of them.'
    if nested.nesting == "list" and isinstance(rest[0], Attr):
        return f'The "{step.name}" blocks form a list: select one by number first, as in {step.name}[0].'
    return check_path(nested.block, rest[1:])


def _no_such_attribute(name: str, type_: ObjectType) -> str:
    return f'This object has no argument, block or attribute named "{name}".{did_you_mean(name, type_.attributes)}'


def _check_in_type(type_: Type, path: Path) -> str | None:
    for step in path:
        key = _key(step)
        if type_ is DYNAMIC:
            return None
        if isinstance(type_, ObjectType):
            if not isinstance(key, str) or key not in type_.attributes:
                return _no_such_attribute(str(key), type_)
            type_ = type_.attributes[key]
        elif isinstance(type_, MapType):
            type_ = type_.element
        elif isinstance(type_, ListType | TupleType):
            position = _position(key)
            if position is None:
                return f"An element of a {friendly_name(type_)} is selected by a whole number, as in [0]."
            if isinstance(type_, TupleType) and position >= len(type_.elements):
                return f"This tuple has only {len(type_.elements)} elements."
            type_ = type_.element if isinstance(type_, ListType) else type_.elements[position]
        elif isinstance(type_, SetType):
            return "The elements of a set have no index or name to select them by."
        else:
            return f"A {friendly_name(type_)} has no attributes or elements."
    return None
