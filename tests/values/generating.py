"""Random types and values for property tests."""

from landform.values.numbers import from_float, parse_number
from landform.values.sets import make_set
from landform.values.types import BOOL, NUMBER, STRING, ListType, MapType, ObjectType, SetType, TupleType
from landform.values.value import List, Map, Null, Object, Tuple, Unknown

WORDS = ["", "a", "b c", "é", "日本", "<&>", 'q"\\', "line\nbreak", "${x}", "%{y}", "\u2028", "\x00", "for", "1"]
NUMBERS = ["0", "1", "-7", "0.1", "-2.5", "1e-9", "1e30", "1e300", "9223372036854775808", "12345678901234567890.5"]


def any_type(random, depth=3):
    kind = random.randrange(8 if depth else 3)
    if kind < 3:
        return (STRING, NUMBER, BOOL)[kind]
    if kind < 6:
        return (ListType, SetType, MapType)[kind - 3](any_type(random, depth - 1))
    members = [any_type(random, depth - 1) for _ in range(random.randrange(4))]
    return TupleType(tuple(members)) if kind == 6 else ObjectType(dict(zip("cab", members, strict=False)))


def any_value(random, type_, unknowns=False):
    chance = random.random()
    if chance < 0.1:
        return Null(type_)
    if unknowns and chance < 0.2:
        return Unknown(type_)
    if type_ is STRING:
        return random.choice(WORDS)
    if type_ is BOOL:
        return chance < 0.55
    if type_ is NUMBER:
        return from_float(random.uniform(-9, 9)) if chance < 0.3 else parse_number(random.choice(NUMBERS))
    if isinstance(type_, TupleType):
        return Tuple(tuple(any_value(random, member, unknowns) for member in type_.elements))
    if isinstance(type_, ObjectType):
        return Object({name: any_value(random, member, unknowns) for name, member in type_.attributes.items()})
    items = tuple(any_value(random, type_.element, unknowns) for _ in range(random.randrange(4)))
    if isinstance(type_, MapType):
        return Map(type_.element, dict(zip(random.sample(WORDS, len(items)), items, strict=True)))
    return List(type_.element, items) if isinstance(type_, ListType) else make_set(type_.element, items)
