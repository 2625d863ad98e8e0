"""Questions about a type, answered once for each object type, since a resource's may have thousands of parts."""

from msgspec import Struct

from landform.values.types import DYNAMIC, ObjectType, Primitive, TupleType, Type
from landform.values.value import Null, Value

_MAX_REMEMBERED = 8192


class ObjectFacts(Struct, frozen=True):
    source: ObjectType  # held so that its id stays its own
    plain: ObjectType  # with no attribute optional, at any depth
    dynamic: bool
    nulls: dict[str, Value]  # a null for each attribute, in order of name


_remembered: dict[int, ObjectFacts] = {}


def object_facts(type_: ObjectType) -> ObjectFacts:
    facts = _remembered.get(id(type_))
    if facts is None:
        attributes = {name: without_optional(type_.attributes[name]) for name in sorted(type_.attributes)}
        unchanged = not type_.optional and attributes == type_.attributes
        facts = ObjectFacts(
            type_,
            type_ if unchanged else ObjectType(attributes),
            any(map(has_dynamic, type_.attributes.values())),
            {name: Null(attribute) for name, attribute in attributes.items()},
        )
        if len(_remembered) >= _MAX_REMEMBERED:
            _remembered.clear()
        _remembered[id(type_)] = facts
    return facts


def without_optional(type_: Type) -> Type:
    """The type that values have once they meet a constraint."""
    if isinstance(type_, Primitive):
        return type_
    if isinstance(type_, ObjectType):
        return object_facts(type_).plain
    if isinstance(type_, TupleType):
        return TupleType(tuple(map(without_optional, type_.elements)))
    element = without_optional(type_.element)
    return type_ if element is type_.element else type(type_)(element)


def has_dynamic(type_: Type) -> bool:
    if isinstance(type_, Primitive):
        return type_ is DYNAMIC
    if isinstance(type_, ObjectType):
        return object_facts(type_).dynamic
    return any(map(has_dynamic, type_.elements)) if isinstance(type_, TupleType) else has_dynamic(type_.element)


def conforms(type_: Type, constraint: Type) -> bool:
    """Whether the type is the constraint, apart from where that says `any`."""
    if constraint is DYNAMIC or type_ is constraint:
        return True
    if isinstance(constraint, Primitive) or isinstance(type_, Primitive):
        return False
    if isinstance(constraint, ObjectType):
        return (
            isinstance(type_, ObjectType)
            and type_.attributes.keys() == constraint.attributes.keys()
            and all(conforms(type_.attributes[name], wanted) for name, wanted in constraint.attributes.items())
        )
    if isinstance(constraint, TupleType):
        return (
            isinstance(type_, TupleType)
            and len(type_.elements) == len(constraint.elements)
            and all(map(conforms, type_.elements, constraint.elements))
        )
    if isinstance(type_, (ObjectType, TupleType)) or type(type_) is not type(constraint):
        return False
    return conforms(type_.element, constraint.element)
