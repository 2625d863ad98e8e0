"""Finding the attributes that a schema calls sensitive or write-only."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from landform.schema.model import Attribute, Block, Nested
from landform.schema.nesting import children, is_lone, map_members, members, per_block, with_changes
from landform.values.value import Attr, Index, Marked, Null, Object, Path, Value, mark, unmark

# By name, each flagged attribute (None) and each nested member that has one somewhere inside.
_Routes: TypeAlias = dict[str, Nested | None]


def _routes_to(flagged: Callable[[Attribute], bool], block: Block, deeper: Callable[[Block], _Routes]) -> _Routes:
    routes: _Routes = {name: nested for name, nested in children(block).items() if deeper(nested.block)}
    routes.update((name, None) for name, attribute in block.attributes.items() if flagged(attribute))
    return routes


@per_block
def _sensitive(block: Block) -> _Routes:
    return _routes_to(lambda attribute: attribute.sensitive, block, _sensitive)


@per_block
def _write_only(block: Block) -> _Routes:
    return _routes_to(lambda attribute: attribute.write_only, block, _write_only)


def sensitive_paths(block: Block, value: Value) -> list[Path]:
    """Null attributes count too. A set's elements cannot carry marks, so the path of the set stands for them."""
    return list(_find(_sensitive, block, value, (), with_nulls=True)) if _sensitive(block) else []


def write_only_paths(block: Block, value: Value) -> list[Path]:
    """Where a write-only attribute is not null. Inside a set, the path ends at the set."""
    return list(_find(_write_only, block, value, (), with_nulls=False)) if _write_only(block) else []


def _find(
    routes: Callable[[Block], _Routes], block: Block, value: Value, path: Path, with_nulls: bool
) -> Iterator[Path]:
    value = unmark(value)[0]
    if isinstance(value, Null):
        return
    for name, nested in routes(block).items():
        here = (*path, Attr(name))
        item = unmark(value.entries[name])[0] if isinstance(value, Object) else value
        if nested is None:
            if with_nulls or not isinstance(item, Null):
                yield here
            continue
        for key, member in members(nested, item).items():
            inside = _find(routes, nested.block, member, here if key is None else (*here, Index(key)), with_nulls)
            if nested.nesting != "set":
                yield from inside
            elif any(inside):
                yield here
                break


def null_write_only(block: Block, value: Value) -> Value:
    """Null the write-only attributes, dropping their marks and keeping all others."""
    if not _write_only(block):
        return value
    if isinstance(value, Marked):
        return mark(null_write_only(block, value.value), value.marks)
    return with_changes(value, _nulled(block, value)) if isinstance(value, Object) else value


def _nulled(block: Block, value: Object) -> Iterator[tuple[str, Value]]:
    for name, nested in _write_only(block).items():
        item = value.entries[name]
        if nested:
            yield name, _null_in_members(nested, item)
        elif not isinstance(item, Null):
            yield name, Null(block.attributes[name].type)


def _null_in_members(nested: Nested, value: Value) -> Value:
    return map_members(nested, value, lambda _, member: null_write_only(nested.block, member))


def is_write_only(block: Block, path: Path) -> bool:
    """Whether a path leads to a write-only attribute, or into one."""
    steps = iter(path)
    for step in steps:
        name = step.name if isinstance(step, Attr) else step.key
        routes = _write_only(block)
        if not isinstance(name, str) or name not in routes:
            return False
        if (nested := routes[name]) is None:
            return True
        if not is_lone(nested):
            next(steps, None)
        block = nested.block
    return False
