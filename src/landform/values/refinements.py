"""What is known about values that are not known yet."""

from landform.values.numbers import compare, is_number
from landform.values.types import BOOL, DYNAMIC, STRING, ListType, MapType, SetType, Type
from landform.values.value import (
    UNKNOWN,
    List,
    Map,
    Null,
    Number,
    Refinement,
    Set,
    Unknown,
    Value,
    is_wholly_known,
)

NOTHING_KNOWN = Refinement()
NOT_NULL = Refinement(not_null=True)
UNKNOWN_BOOL = Unknown(BOOL, NOT_NULL)
UNKNOWN_STRING = Unknown(STRING, NOT_NULL)
_MAX_SPELLED_OUT = 1_000_000


def refined(type_: Type, facts: Refinement) -> Value:
    """An unknown with these facts, or something more definite if they leave no choice."""
    if type_ is DYNAMIC:
        return UNKNOWN
    if facts.not_null:
        if facts.lower and facts.upper and compare(facts.lower[0], facts.upper[0]) == 0:
            return facts.lower[0]
        length = facts.max_length
        if length is not None and length == facts.min_length <= _MAX_SPELLED_OUT:
            if isinstance(type_, ListType):
                return List(type_.element, (Unknown(type_.element),) * length)
            if isinstance(type_, SetType) and length <= 1:
                return Set(type_.element, (Unknown(type_.element),) * length)
            if isinstance(type_, MapType) and length == 0:
                return Map(type_.element, {})
    return Unknown(type_, None if facts == NOTHING_KNOWN else facts)


def facts_of(value: Value) -> Refinement:
    """The nullness, bounds and length of any unmarked value."""
    if isinstance(value, Unknown):
        return value.refinement or NOTHING_KNOWN
    if is_number(value):
        return Refinement(True, lower=(value, True), upper=(value, True))
    if isinstance(value, (List, Set, Map)):
        length = len(value.entries if isinstance(value, Map) else value.items)
        return Refinement(True, min_length=length if has_known_length(value) else 1, max_length=length)
    return NOTHING_KNOWN if isinstance(value, Null) else NOT_NULL


def has_known_length(value: List | Set | Map) -> bool:
    """Unknown items of a set may turn out to be the same item."""
    return not isinstance(value, Set) or len(value.items) <= 1 or is_wholly_known(value)


def excludes(unknown: Unknown, value: Value) -> bool:
    """Whether the unknown's refinement rules out a known, unmarked value."""
    facts = unknown.refinement
    if facts is None:
        return False
    if isinstance(value, Null):
        return facts.not_null
    if isinstance(value, str):
        return not value.startswith(facts.prefix)
    if is_number(value):
        return _beyond(value, facts.lower, -1) or _beyond(value, facts.upper, 1)
    if isinstance(value, (List, Set, Map)):
        actual = facts_of(value)
        too_long = facts.max_length is not None and actual.min_length > facts.max_length
        return too_long or (actual.max_length or 0) < facts.min_length
    return False


def _beyond(number: Number, bound: tuple[Number, bool] | None, side: int) -> bool:
    if bound is None:
        return False
    order = compare(number, bound[0])
    return order == side or (order == 0 and not bound[1])
