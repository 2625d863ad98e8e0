"""Holding a provider to its word: a plan must follow the configuration, and a result the plan.

Problems name paths and never quote values. Keys inside a sensitive attribute count as values.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeAlias

from landform.schema.model import Attribute, Block, Nested
from landform.schema.nesting import Key, is_lone, members
from landform.values.convert import conforms
from landform.values.equality import identity_key, same
from landform.values.numbers import compare
from landform.values.paths import format_path
from landform.values.types import DYNAMIC
from landform.values.value import (
    NULL,
    Attr,
    Index,
    List,
    Map,
    Null,
    Object,
    Path,
    Real,
    Refinement,
    Set,
    Tuple,
    Unknown,
    Value,
    is_wholly_known,
    type_of,
)

_Problems: TypeAlias = Iterator[tuple[Path, str]]
_SENSITIVE_PROBLEM = "has an inconsistent value, which is sensitive"


def plan_problems(block: Block, prior: Value, config: Value, planned: Value, secrets: Sequence[Path] = ()) -> list[str]:
    return _describe(_planned_object(block, prior, config, planned, ()), secrets)


def compatibility_problems(block: Block, planned: Value, actual: Value, secrets: Sequence[Path] = ()) -> list[str]:
    return _describe(_final_object(block, planned, actual, ()), secrets)


def value_problems(planned: Value, actual: Value) -> list[str]:
    return _describe(_final_value(planned, actual, ()))


def _describe(problems: _Problems, secrets: Sequence[Path] = ()) -> list[str]:
    """`secrets` is where the configuration made a value sensitive. Paths are cut short there."""
    lines = []
    for path, text in problems:
        if covering := [secret for secret in secrets if path[: len(secret)] == secret]:
            path, text = min(covering, key=len), _SENSITIVE_PROBLEM
        lines.append(f"{format_path(path) or 'the whole value'}: {text}")
    return list(dict.fromkeys(lines))


def _at(path: Path, key: Key) -> Path:
    return path if key is None else (*path, Index(key))


def _planned_object(block: Block, prior: Value, config: Value, planned: Value, path: Path) -> _Problems:
    if not isinstance(config, Object) or not isinstance(planned, Object):
        yield from _planned_presence(config, planned, path)
        return
    before = prior.entries if isinstance(prior, Object) else {}
    for name, attribute in block.attributes.items():
        wanted, item = config.entries[name], planned.entries[name]
        if isinstance(wanted, Null) and (attribute.computed or isinstance(item, Null)):
            continue
        if not same(wanted, item):
            yield from _planned_attribute(attribute, before.get(name, NULL), wanted, item, (*path, Attr(name)))
    for name, nested in block.blocks.items():
        wanted, item = config.entries[name], planned.entries[name]
        if not same(wanted, item):
            yield from _planned_blocks(nested, before.get(name, NULL), wanted, item, (*path, Attr(name)))


def _planned_presence(config: Value, planned: Value, path: Path) -> _Problems:
    """For two values of which at least one is null or unknown."""
    if isinstance(config, Null):
        if not isinstance(planned, Null):
            yield path, "is planned to exist, but is not in the configuration"
    elif isinstance(planned, Null):
        yield path, "is in the configuration, but is planned to be absent"
    elif not isinstance(config, Unknown):
        yield path, "is known in the configuration, but is planned as unknown"
    elif not isinstance(planned, Unknown) and not _all_unknown(planned):
        yield path, "is unknown in the configuration, but has a planned value"


def _all_unknown(value: Value) -> bool:
    return isinstance(value, Object) and all(isinstance(item, Unknown) for item in value.entries.values())


def _planned_attribute(attribute: Attribute, prior: Value, config: Value, planned: Value, path: Path) -> _Problems:
    if attribute.computed and not attribute.optional:
        return
    if isinstance(config, Null):
        yield path, "has a planned value, but is neither configured nor computed"
    elif isinstance(planned, Null):
        if not attribute.write_only:
            yield path, "is configured, but is planned as null"
    elif same(planned, prior):
        return  # the provider holds the configured value to mean the same as the prior one
    elif attribute.nested is None:
        yield path, "is planned as neither its configured value nor its prior one"
    else:
        yield from _discreet(attribute, _planned_nested(attribute.nested, prior, config, planned, path), path)


def _planned_nested(nested: Nested, prior: Value, config: Value, planned: Value, path: Path) -> _Problems:
    if isinstance(config, Unknown) or isinstance(planned, Unknown):
        yield from _planned_presence(config, planned, path)
    elif isinstance(config, Set) and isinstance(planned, Set):
        (least, most), (fewest_planned, most_planned) = _length_range(config), _length_range(planned)
        if most_planned < least or most < fewest_planned:
            yield path, f"has {len(planned.items)} elements in the plan, but {len(config.items)} in the configuration"
    else:
        yield from _planned_members(nested, prior, config, planned, path)


def _length_range(value: Set) -> tuple[int, int]:
    """Elements with unknowns may turn out to be equal."""
    return len(value.items) if is_wholly_known(value) else 1, len(value.items)


def _planned_blocks(nested: Nested, prior: Value, config: Value, planned: Value, path: Path) -> _Problems:
    if is_lone(nested):
        yield from _planned_object(nested.block, prior, config, planned, path)
    elif isinstance(config, Unknown) or isinstance(planned, Unknown):
        yield from _planned_presence(config, planned, path)
    elif isinstance(planned, Null):
        yield path, "is planned as null, where no blocks must be an empty collection"
    elif not isinstance(planned, Set):
        yield from _planned_members(nested, prior, config, planned, path)
    elif any(isinstance(member, Unknown) for member in planned.items):
        # Elements of a set have no keys to pair them by, so this is all that can be checked.
        yield path, "has a whole block planned as unknown"


def _planned_members(nested: Nested, prior: Value, config: Value, planned: Value, path: Path) -> _Problems:
    before, wanted, items = members(nested, prior), members(nested, config), members(nested, planned)
    if len(wanted) != len(items):
        yield path, f"has {len(items)} elements in the plan, but {len(wanted)} in the configuration"
    elif wanted.keys() != items.keys():
        yield path, "has other keys in the plan than in the configuration"
    else:
        for key, item in items.items():
            yield from _planned_object(nested.block, before.get(key, NULL), wanted[key], item, _at(path, key))


def _discreet(attribute: Attribute, problems: _Problems, path: Path) -> _Problems:
    """Say nothing of what is inside an attribute that is sensitive, or that has a sensitive part."""
    if not _holds_secret(attribute):
        yield from problems
    elif any(problems):
        yield path, _SENSITIVE_PROBLEM


def _holds_secret(attribute: Attribute) -> bool:
    inside = attribute.nested.block.attributes.values() if attribute.nested else ()
    return attribute.sensitive or any(map(_holds_secret, inside))


def _final_object(block: Block, planned: Value, actual: Value, path: Path) -> _Problems:
    if not isinstance(planned, Object) or not isinstance(actual, Object):
        yield from _final_presence(planned, actual, path)
        return
    for name, attribute in block.attributes.items():
        promised, item = planned.entries[name], actual.entries[name]
        if not same(promised, item):
            here = (*path, Attr(name))
            yield from _discreet(attribute, _final_value(promised, item, here), here)
    for name, nested in block.blocks.items():
        yield from _final_blocks(nested, planned.entries[name], actual.entries[name], (*path, Attr(name)))


def _final_presence(planned: Value, actual: Value, path: Path) -> _Problems:
    """For two values of which at least one is null or unknown."""
    if isinstance(planned, Unknown):
        if planned.refinement and not _within(planned.refinement, actual):
            yield path, "is outside what the plan said about its unknown value"
    elif isinstance(planned, Null):
        if not isinstance(actual, Null):
            yield path, "was null, but now has a value"
    else:
        yield path, "had a value, but is now null" if isinstance(actual, Null) else "was known, but is now unknown"


def _final_blocks(nested: Nested, planned: Value, actual: Value, path: Path) -> _Problems:
    def check(promised: Value, item: Value, here: Path) -> _Problems:
        return _final_object(nested.block, promised, item, here)

    if is_lone(nested):
        yield from check(planned, actual, path)
    elif not isinstance(planned, Null | Unknown) and not isinstance(actual, Null | Unknown):
        yield from _final_elements(planned, actual, path, check)


def _final_value(planned: Value, actual: Value, path: Path) -> _Problems:
    if isinstance(planned, Null | Unknown) and planned.type is DYNAMIC:
        return
    if not isinstance(actual, Null) and not conforms(type_of(actual), type_of(planned)):
        yield path, "has another type than was planned"
    elif isinstance(planned, Null | Unknown) or isinstance(actual, Null | Unknown):
        yield from _final_presence(planned, actual, path)
    elif same(planned, actual):
        return
    elif isinstance(planned, Object) and isinstance(actual, Object):
        for name, promised in planned.entries.items():
            yield from _final_value(promised, actual.entries[name], (*path, Attr(name)))
    else:
        yield from _final_elements(planned, actual, path, _final_value)


def _final_elements(
    planned: Value, actual: Value, path: Path, check: Callable[[Value, Value, Path], _Problems]
) -> _Problems:
    if isinstance(planned, Set) and isinstance(actual, Set):
        if len(actual.items) > len(planned.items):
            yield path, f"had {len(planned.items)} elements, but now has {len(actual.items)}"
        elif not _sets_correspond(planned, actual, lambda promised, item: not any(check(promised, item, path))):
            yield path, "has elements that do not correspond to the planned ones"
    elif isinstance(planned, List | Tuple) and isinstance(actual, List | Tuple):
        if len(planned.items) != len(actual.items):
            yield path, f"had {len(planned.items)} elements, but now has {len(actual.items)}"
            return
        for position, promised in enumerate(planned.items):
            yield from check(promised, actual.items[position], _at(path, position))
    elif isinstance(planned, Map | Object) and isinstance(actual, Map | Object):
        for key in sorted(planned.entries.keys() | actual.entries.keys()):
            if key in planned.entries and key in actual.entries:
                yield from check(planned.entries[key], actual.entries[key], _at(path, key))
            else:
                yield _at(path, key), "has vanished" if key in planned.entries else "has appeared"
    else:
        yield path, "differs from its planned value"


def _sets_correspond(planned: Set, actual: Set, fits: Callable[[Value, Value], bool]) -> bool:
    """Whether every element of each has a counterpart in the other. Several may share one."""
    key = _known_part(planned)
    groups: dict[Hashable, tuple[list[Value], list[Value]]] = {}
    for side, elements in enumerate((planned, actual)):
        for element in elements.items:
            groups.setdefault(key(element), ([], []))[side].append(element)
    return all(
        all(any(fits(promised, item) for item in items) for promised in promises)
        and all(any(fits(promised, item) for promised in promises) for item in items)
        for promises, items in groups.values()
    )


def _known_part(planned: Set) -> Callable[[Value], Hashable]:
    """A key that counterparts share, so that a large set is not searched once per element."""
    objects = [item.entries for item in planned.items if isinstance(item, Object)]
    if not objects or len(objects) < len(planned.items):
        plain = all(isinstance(item, str | int) for item in planned.items)
        return identity_key if plain else lambda _: None
    names = [name for name in objects[0] if all(isinstance(entries.get(name), str | int) for entries in objects)]
    return lambda item: isinstance(item, Object) and tuple(identity_key(item.entries.get(name, NULL)) for name in names)


def _within(known: Refinement, value: Value) -> bool:
    if isinstance(value, Null):
        return not known.not_null
    if isinstance(value, str):
        return value.startswith(known.prefix)
    if isinstance(value, int | Real):
        above = known.lower is None or compare(value, known.lower[0]) >= (0 if known.lower[1] else 1)
        return above and (known.upper is None or compare(known.upper[0], value) >= (0 if known.upper[1] else 1))
    if isinstance(value, Set):
        least, most = _length_range(value)
    elif isinstance(value, List | Map):
        least = most = len(value.items if isinstance(value, List) else value.entries)
    else:
        return True
    return most >= known.min_length and (known.max_length is None or least <= known.max_length)
