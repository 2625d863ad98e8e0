"""Finding, naming and rewriting the parts of a value."""

from collections.abc import Callable, Iterable

from landform.values.numbers import format_number, is_number
from landform.values.sets import identity_key, make_set
from landform.values.strings import go_quote
from landform.values.type_facts import has_dynamic, without_optional
from landform.values.types import DYNAMIC, ListType, MapType, ObjectType, SetType, TupleType, Type
from landform.values.value import (
    Attr,
    Index,
    List,
    Map,
    Marked,
    Null,
    Object,
    Path,
    Set,
    Step,
    Tuple,
    Unknown,
    Value,
    is_wholly_known,
    mark,
    type_of,
    unmark,
)


def get_path(value: Value, path: Iterable[Step]) -> Value | None:
    """The part at a path, with the marks of everything around it, or None."""
    for step in path:
        value, marks = unmark(value)
        member = _member(value, step.name if isinstance(step, Attr) else step.key)
        if member is None:
            return None
        value = mark(member, marks)
    return value


def _member(value: Value, key: Value) -> Value | None:
    if isinstance(value, (Object, Map)):
        return value.entries.get(key) if isinstance(key, str) else None
    if isinstance(value, (List, Tuple)):
        return value.items[key] if type(key) is int and 0 <= key < len(value.items) else None
    if isinstance(value, Set):
        wanted = identity_key(key)
        return next((item for item in value.items if identity_key(item) == wanted), None)
    return Unknown(_member_type(value.type, key)) if isinstance(value, Unknown) else None


def _member_type(type_: Type, key: Value) -> Type:
    if isinstance(type_, (ListType, SetType, MapType)):
        return type_.element
    if isinstance(type_, ObjectType) and isinstance(key, str):
        return type_.attributes.get(key, DYNAMIC)
    if isinstance(type_, TupleType) and type(key) is int and 0 <= key < len(type_.elements):
        return type_.elements[key]
    return DYNAMIC


def format_path(path: Iterable[Step]) -> str:
    return "".join([f".{step.name}" if isinstance(step, Attr) else f"[{_format_key(step.key)}]" for step in path])


def _format_key(key: Value) -> str:
    if isinstance(key, str):
        return go_quote(key)
    return format_number(key) if is_number(key) else "..."


def element_type(items: Iterable[Value], declared: Type) -> Type:
    """The element type of a collection of these items, which settle any `any` in the declared type."""
    if has_dynamic(declared):
        for item in items:
            if (found := type_of(item)) is not DYNAMIC:
                return found
    return without_optional(declared)


def transform(value: Value, function: Callable[[Path, Value], Value], path: Path = ()) -> Value:
    """Rebuild a value from the leaves up. The function sees each part with its own marks on."""
    inner, marks = unmark(value)
    if isinstance(inner, Object):
        inner = Object({name: transform(item, function, (*path, Attr(name))) for name, item in inner.entries.items()})
    elif isinstance(inner, Map):
        entries = {key: transform(item, function, (*path, Index(key))) for key, item in inner.entries.items()}
        inner = Map(_new_element(entries.values(), inner.element), entries)
    elif isinstance(inner, Set):
        items = tuple([transform(item, function, (*path, Index(item))) for item in inner.items])
        inner = make_set(_new_element(items, inner.element), items)
    elif isinstance(inner, (List, Tuple)):
        items = tuple([transform(item, function, (*path, Index(at))) for at, item in enumerate(inner.items)])
        inner = List(_new_element(items, inner.element), items) if isinstance(inner, List) else Tuple(items)
    return function(path, mark(inner, marks))


def _new_element(items: Iterable[Value], before: Type) -> Type:
    found = element_type(items, DYNAMIC)
    return before if found is DYNAMIC else found


def unknown_as_null(value: Value) -> Value:
    if is_wholly_known(value):
        return value
    if isinstance(value, Unknown):
        return Null(value.type)
    if isinstance(value, Marked):
        return mark(unknown_as_null(value.value), value.marks)
    if isinstance(value, (Object, Map)):
        entries = {name: unknown_as_null(item) for name, item in value.entries.items()}
        return Object(entries, -1, value._type) if isinstance(value, Object) else Map(value.element, entries)
    if isinstance(value, Set):
        return make_set(value.element, map(unknown_as_null, value.items))
    if isinstance(value, List):
        return List(value.element, tuple(map(unknown_as_null, value.items)))
    return Tuple(tuple(map(unknown_as_null, value.items))) if isinstance(value, Tuple) else value
