"""Marks at any depth of a value."""

from collections.abc import Hashable, Iterable
from typing import TypeAlias

from landform.values.value import (
    NO_MARKS,
    Attr,
    Index,
    List,
    Map,
    Marked,
    Marks,
    Object,
    Path,
    Set,
    Tuple,
    Value,
    contains_marks,
    mark,
    unmark,
)

PathMarks: TypeAlias = list[tuple[Path, Marks]]


def unmark_deep(value: Value) -> tuple[Value, Marks]:
    if not contains_marks(value):
        return value, NO_MARKS
    value, found = unmark_paths(value)
    return value, NO_MARKS.union(*[marks for _, marks in found])


def unmark_paths(value: Value) -> tuple[Value, PathMarks]:
    found: PathMarks = []
    return _strip(value, (), found), found


def _strip(value: Value, path: Path, found: PathMarks) -> Value:
    if isinstance(value, Marked):
        found.append((path, value.marks))
        value = value.value
    if not contains_marks(value):
        return value
    if isinstance(value, (Object, Map)):
        step = Attr if isinstance(value, Object) else Index
        entries = dict(value.entries)
        for name in sorted(name for name, item in entries.items() if contains_marks(item)):
            entries[name] = _strip(entries[name], (*path, step(name)), found)
        return Object(entries, -1, value._type) if isinstance(value, Object) else Map(value.element, entries)
    if isinstance(value, (List, Tuple)):
        items = tuple([_strip(item, (*path, Index(at)), found) for at, item in enumerate(value.items)])
        return List(value.element, items) if isinstance(value, List) else Tuple(items, -1, value._type)
    return value


def mark_paths(value: Value, path_marks: Iterable[tuple[Path, Marks]]) -> Value:
    """Paths that lead nowhere are skipped. One that leads into a set marks the set, whose items hold no marks."""
    inner, own = unmark(value)
    below: dict[Value, PathMarks] = {}
    for path, marks in path_marks:
        if not path or (isinstance(inner, Set) and inner.items):
            own |= marks
            continue
        key = path[0].name if isinstance(path[0], Attr) else path[0].key
        if isinstance(key, (str, int)):
            below.setdefault(key, []).append((path[1:], marks))
    return mark(_mark_members(inner, below) if below else inner, own)


def _mark_members(value: Value, below: dict[Value, PathMarks]) -> Value:
    if isinstance(value, (Object, Map)):
        entries = dict(value.entries)
        for key, path_marks in below.items():
            if isinstance(key, str) and key in entries:
                entries[key] = mark_paths(entries[key], path_marks)
        return Object(entries, -1, value._type) if isinstance(value, Object) else Map(value.element, entries)
    if isinstance(value, (List, Tuple)):
        items = tuple([mark_paths(item, below[at]) if at in below else item for at, item in enumerate(value.items)])
        return List(value.element, items) if isinstance(value, List) else Tuple(items, -1, value._type)
    return value


def has_mark_deep(value: Value, wanted: Hashable) -> bool:
    if not contains_marks(value):
        return False
    if isinstance(value, Marked):
        return wanted in value.marks or has_mark_deep(value.value, wanted)
    if isinstance(value, (Object, Map)):
        return any(has_mark_deep(item, wanted) for item in value.entries.values())
    return isinstance(value, (List, Tuple)) and any(has_mark_deep(item, wanted) for item in value.items)
