"""Which types convert to which, and the one type that several can share."""

from collections.abc import Iterable, Sequence

from landform.values.types import (
    DYNAMIC,
    STRING,
    ListType,
    MapType,
    ObjectType,
    Primitive,
    SetType,
    TupleType,
    Type,
)

# Where two kinds could both hold the values, the earlier one is chosen.
_PREFERRED_KINDS = (Primitive, MapType, ObjectType, ListType, TupleType, SetType)


def convertible(source: Type, target: Type, safe: bool = False) -> bool:
    """Whether some values of `source` convert to `target`; with `safe`, whether all do and lose nothing."""
    if target is DYNAMIC or source is target:
        return True
    if source is DYNAMIC:
        return not safe
    if isinstance(target, Primitive):
        return isinstance(source, Primitive) and (target is STRING or (source is STRING and not safe))
    if isinstance(target, ObjectType):
        return _convertible_to_object(source, target, safe)
    if isinstance(target, TupleType):
        return (
            isinstance(source, TupleType)
            and len(source.elements) == len(target.elements)
            and all(convertible(a, b, safe) for a, b in zip(source.elements, target.elements, strict=True))
        )
    if isinstance(source, Primitive) or isinstance(target, MapType) != isinstance(source, (MapType, ObjectType)):
        return False
    if isinstance(source, (TupleType, ObjectType)):
        members = member_types(source)
        element = shared_element(members, target, safe)
        return element is not None and all(convertible(member, element, safe) for member in members)
    if safe and isinstance(source, ListType) and isinstance(target, SetType):
        return False
    return convertible(source.element, target.element, safe)


def _convertible_to_object(source: Type, target: ObjectType, safe: bool) -> bool:
    if isinstance(source, MapType):
        required = (wanted for name, wanted in target.attributes.items() if name not in target.optional)
        return not safe and all(convertible(source.element, wanted) for wanted in required)
    return isinstance(source, ObjectType) and all(
        convertible(source.attributes[name], wanted, safe) if name in source.attributes else name in target.optional
        for name, wanted in target.attributes.items()
    )


def member_types(type_: TupleType | ObjectType) -> Sequence[Type]:
    return type_.elements if isinstance(type_, TupleType) else list(type_.attributes.values())


def shared_element(members: Sequence[Type], target: ListType | SetType | MapType, safe: bool = False) -> Type | None:
    """The element type that the members of a tuple or object take in a collection."""
    if target.element is not DYNAMIC or not members:
        return target.element
    element = unify(members, safe)
    if element is DYNAMIC and not isinstance(target, MapType) and any(member is not DYNAMIC for member in members):
        return None
    return element


def unify(types: Iterable[Type], safe: bool = False) -> Type | None:
    distinct = _distinct(types)
    if len(distinct) <= 1:
        return distinct[0] if distinct else None
    kinds = {type(type_) for type_ in distinct if type_ is not DYNAMIC}
    undecided = DYNAMIC in distinct
    if len(kinds) == 1 and Primitive not in kinds:
        return DYNAMIC if undecided else _unify_one_kind(distinct, safe)
    if kinds in ({MapType, ObjectType}, {ListType, TupleType}) and not undecided:
        structures = [type_ for type_ in distinct if isinstance(type_, (ObjectType, TupleType))]
        collection = _as_collection(structures, safe)
        others = [type_ for type_ in distinct if isinstance(type_, (MapType, ListType))]
        if collection is not None and (unified := unify([collection, *others], safe)) is not None:
            return unified
    elif {ObjectType, TupleType} <= kinds:
        return None
    for candidate in sorted(distinct, key=_preference):
        if all(convertible(type_, candidate, safe) for type_ in distinct):
            return candidate
    return None


def _distinct(types: Iterable[Type]) -> list[Type]:
    # Runs of one type are the usual case, and comparing is cheaper than hashing an object type.
    changes: list[Type] = []
    for type_ in types:
        if not changes or (type_ is not changes[-1] and type_ != changes[-1]):
            changes.append(type_)
    return changes if len(changes) <= 2 else list(dict.fromkeys(changes))


def _preference(type_: Type) -> tuple[int, ...]:
    if type_ is DYNAMIC:
        return (len(_PREFERRED_KINDS),)
    rank = _PREFERRED_KINDS.index(type(type_))
    if isinstance(type_, (ListType, SetType, MapType)):
        return (rank, *_preference(type_.element))
    return (rank, type_ is not STRING)


def _unify_one_kind(types: list[Type], safe: bool) -> Type | None:
    collections = [type_ for type_ in types if isinstance(type_, (ListType, SetType, MapType))]
    if collections:
        element = unify([type_.element for type_ in collections], safe)
        return None if element is None else _accepting(type(collections[0])(element), types, safe)
    objects = [type_ for type_ in types if isinstance(type_, ObjectType)]
    if objects:
        names = objects[0].attributes.keys()
        if any(type_.attributes.keys() != names for type_ in objects):
            return _as_collection(objects, safe)
        columns = _unify_each(([type_.attributes[name] for type_ in objects] for name in names), safe)
        if columns is None:
            return None
        unified = ObjectType(dict(zip(names, columns, strict=True)))
        return _accepting(unified, types, safe) or _as_collection(objects, safe)
    tuples = [type_ for type_ in types if isinstance(type_, TupleType)]
    if len({len(type_.elements) for type_ in tuples}) > 1:
        return _as_collection(tuples, safe)
    columns = _unify_each(zip(*(type_.elements for type_ in tuples), strict=True), safe)
    if columns is None:
        return None
    return _accepting(TupleType(tuple(columns)), types, safe) or _as_collection(tuples, safe)


def _unify_each(columns: Iterable[Sequence[Type]], safe: bool) -> list[Type] | None:
    unified = []
    for column in columns:
        type_ = unify(column, safe)
        if type_ is None:
            return None
        unified.append(type_)
    return unified


def _as_collection(types: Sequence[ObjectType | TupleType], safe: bool) -> Type | None:
    element = unify([member for type_ in types for member in member_types(type_)], safe)
    if element is None:
        return None
    return _accepting(MapType(element) if isinstance(types[0], ObjectType) else ListType(element), types, safe)


def _accepting(target: Type, types: Iterable[Type], safe: bool) -> Type | None:
    return target if all(convertible(type_, target, safe) for type_ in types) else None
