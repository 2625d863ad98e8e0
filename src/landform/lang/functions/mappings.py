"""Functions of maps and objects."""

from landform.lang.function import FunctionError, Param
from landform.lang.functions.arguments import SEQUENCES, STRINGS, anything, builtin, string_list, wrong_type
from landform.values.convert import ConversionError, convert
from landform.values.types import DYNAMIC, STRING, ListType, MapType, ObjectType, TupleType, Type
from landform.values.value import (
    NO_MARKS,
    List,
    Map,
    Null,
    Object,
    Tuple,
    Unknown,
    Value,
    is_wholly_known,
    mark,
    type_of,
    unmark,
)

_WANTED = "a map or object"


def _keys(given: Value) -> Value:
    mapping, marks = unmark(given)
    if isinstance(mapping, Map):
        return mark(string_list(sorted(mapping.entries)), marks)
    if isinstance(mapping, Object):
        return mark(Tuple(tuple(sorted(mapping.entries))), marks)
    type = type_of(mapping)
    if isinstance(type, ObjectType):
        return mark(Tuple(tuple(sorted(type.attributes))), marks)
    if isinstance(type, MapType):
        return mark(Unknown(STRINGS), marks)
    raise wrong_type(mapping, _WANTED, 0)


def _values_type(given: Value) -> Type:
    type = type_of(given)
    if isinstance(type, MapType):
        return ListType(type.element)
    if isinstance(type, ObjectType):
        return TupleType(tuple(type.attributes[name] for name in sorted(type.attributes)))
    raise wrong_type(given, _WANTED, 0)


def _values(given: Value) -> Value:
    mapping, marks = unmark(given)
    if not isinstance(mapping, Map | Object):
        raise wrong_type(mapping, _WANTED, 0)
    items = tuple(mapping.entries[key] for key in sorted(mapping.entries))
    return mark(List(mapping.element, items) if isinstance(mapping, Map) else Tuple(items), marks)


def _as_element(default: Value, element: Type) -> Value:
    try:
        return convert(default, element)
    except ConversionError:
        raise FunctionError("the default value must have the same type as the map's elements", 2) from None


def _check_one_default(defaults: tuple[Value, ...]) -> None:
    if len(defaults) > 1:
        raise FunctionError("too many arguments: the function takes two or three", 3)


def _lookup_type(given: Value, key: Value, *defaults: Value) -> Type:
    _check_one_default(defaults)
    type = type_of(given)
    if isinstance(type, MapType):
        if defaults:
            _as_element(defaults[0], type.element)
        return type.element
    if not isinstance(type, ObjectType):
        raise wrong_type(given, _WANTED, 0)
    if not isinstance(key, str):
        return DYNAMIC
    if key in type.attributes:
        return type.attributes[key]
    if defaults:
        return type_of(defaults[0])
    raise _missing(key)


def _missing(key: str) -> FunctionError:
    return FunctionError("there is no element with this key, and no default", 1, f'"{key}"')


def _lookup(given: Value, key: str, *defaults: Value) -> Value:
    _check_one_default(defaults)
    mapping, marks = unmark(given)
    if isinstance(mapping, Unknown):
        return mark(Unknown(_lookup_type(mapping, key, *defaults)), marks)
    if not isinstance(mapping, Map | Object):
        raise wrong_type(mapping, _WANTED, 0)
    default = defaults[0] if defaults else None
    if default is not None and isinstance(mapping, Map):
        default = _as_element(default, mapping.element)
    found = mapping.entries.get(key, default)
    if found is None:
        raise _missing(key)
    return mark(found, marks)


def _merge_type(*mappings: Value) -> Type:
    attributes: dict[str, Type] = {}
    keys_known = True
    for argument, given in enumerate(mappings):
        mapping, type = unmark(given)[0], type_of(given)
        if type is DYNAMIC:
            return DYNAMIC
        if not isinstance(type, MapType | ObjectType):
            raise wrong_type(mapping, _WANTED, argument)
        if isinstance(mapping, Map):
            attributes.update(dict.fromkeys(mapping.entries, mapping.element))
        elif isinstance(type, ObjectType) and not isinstance(mapping, Null):
            attributes.update(type.attributes)
        elif isinstance(mapping, Unknown):
            keys_known = False
    return _shared_map_type(mappings) or (ObjectType(attributes) if keys_known else DYNAMIC)


def _shared_map_type(mappings: tuple[Value, ...]) -> MapType | None:
    if not mappings or any(isinstance(unmark(mapping)[0], Object) for mapping in mappings):
        return None
    first = type_of(mappings[0])
    return first if isinstance(first, MapType) and all(type_of(other) == first for other in mappings[1:]) else None


def _merge(*mappings: Value) -> Value:
    entries: dict[str, Value] = {}
    marks = NO_MARKS
    # The peers stop checking types at the first untyped null, and modules rely on it.
    checking = True
    for argument, given in enumerate(mappings):
        mapping, found = unmark(given)
        if isinstance(mapping, Map | Object):
            entries.update(mapping.entries)
            marks |= found
        elif isinstance(mapping, Null) and (not checking or isinstance(mapping.type, MapType | ObjectType)):
            continue
        elif isinstance(mapping, Null) and mapping.type is DYNAMIC:
            checking = False
        elif checking or not isinstance(mapping, SEQUENCES) or mapping.items:
            raise wrong_type(mapping, _WANTED, argument)
    shared = _shared_map_type(mappings)
    return mark(Object(entries) if shared is None else Map(shared.element, entries), marks)


def _transpose(mapping: Map) -> Value:
    if not is_wholly_known(mapping):
        return Unknown(MapType(STRINGS))
    keys_by_item: dict[str, list[Value]] = {}
    for key in sorted(mapping.entries):
        group = mapping.entries[key]
        if not isinstance(group, List):
            raise FunctionError("the map must not hold a null list", 0)
        for item in group.items:
            if not isinstance(item, str):
                raise FunctionError("the lists must not hold null", 0)
            keys_by_item.setdefault(item, []).append(key)
    return Map(STRINGS, {item: string_list(keys) for item, keys in keys_by_item.items()})


def _key_names(keys: List, count: int) -> list[str]:
    if len(keys.items) != count:
        raise FunctionError("there must be as many keys as values", None, f"{len(keys.items)} and {count}")
    names = [name for name, _ in map(unmark, keys.items) if isinstance(name, str)]
    if len(names) < count:
        raise FunctionError("a key must not be null", 0)
    return names


def _zipmap_type(given_keys: Value, values: Value) -> Type:
    keys, type = unmark(given_keys)[0], type_of(values)
    if isinstance(type, ListType):
        return MapType(type.element)
    if not isinstance(type, TupleType):
        raise wrong_type(values, "a list or tuple", 1)
    if not isinstance(keys, List) or not is_wholly_known(keys):
        return DYNAMIC
    return ObjectType(dict(zip(_key_names(keys, len(type.elements)), type.elements, strict=True)))


def _zipmap(given_keys: Value, given_values: Value) -> Value:
    (keys, key_marks), (values, marks) = unmark(given_keys), unmark(given_values)
    assert isinstance(keys, List)
    if not isinstance(values, List | Tuple):
        raise wrong_type(values, "a list or tuple", 1)
    if not is_wholly_known(keys):
        return mark(Unknown(_zipmap_type(keys, values)), marks | key_marks)
    entries = dict(zip(_key_names(keys, len(values.items)), values.items, strict=True))
    marks = marks.union(key_marks, *(unmark(key)[1] for key in keys.items))
    return mark(Map(values.element, entries) if isinstance(values, List) else Object(entries), marks)


FUNCTIONS = {
    "keys": builtin(_keys, DYNAMIC, Param("inputMap", DYNAMIC, allow_unknown=True, allow_marked=True)),
    "lookup": builtin(
        _lookup,
        _lookup_type,
        Param("inputMap", DYNAMIC, allow_unknown=True, allow_marked=True),
        Param("key", STRING),
        variadic=anything("default", DYNAMIC, allow_marked=True),
        not_null=False,
    ),
    "merge": builtin(
        _merge, _merge_type, variadic=Param("maps", DYNAMIC, allow_null=True, allow_marked=True, allow_dynamic=True)
    ),
    "transpose": builtin(_transpose, MapType(STRINGS), Param("values", MapType(STRINGS))),
    "values": builtin(_values, _values_type, Param("mapping", DYNAMIC, allow_marked=True)),
    "zipmap": builtin(
        _zipmap, _zipmap_type, Param("keys", STRINGS, allow_marked=True), Param("values", DYNAMIC, allow_marked=True)
    ),
}
