"""Whatever the arguments, a function gives a value or a FunctionError."""

import contextlib
import random

import pytest

from landform.lang.function import FunctionError
from landform.lang.functions.table import FunctionTable
from landform.lang.functions.tfvars import BUILTIN_PROVIDER_FUNCTIONS
from landform.values.convert import ConversionError, convert
from landform.values.numbers import parse_number
from landform.values.types import BOOL, DYNAMIC, NUMBER, STRING, ListType, MapType, ObjectType, SetType, TupleType
from landform.values.value import SENSITIVE, Null, Object, Tuple, Unknown, Value, mark

FRAGMENTS = [
    *"%/\\$*?[]{}()<>!&|:,.-+'\"#~ \n\r\t\0aé😀\u0301\ufeff019",
    *(
        "%s",
        "%d",
        "%v",
        "%5.2f",
        "%g",
        "%q",
        "%x",
        "%[2]e",
        "${",
        "%{",
        "**",
        "!!int ",
        "!!binary ",
        "<<: ",
        "- ",
        "a = ",
    ),
    *("10.0.0.0/8", "::/0", "2020-01-02T03:04:05Z", "1h", "YYYY", "aGk=", "UTF-16", "dns", "1e999", "9" * 5000),
]
NUMBERS = ["0", "1", "2", "-1", "3", "16", "0.5", "-2.5", "1e19", "1e400", "1e-400", "1e9999999", "Inf", "-Inf"]
COLLECTIONS = [ListType(DYNAMIC), SetType(DYNAMIC), MapType(DYNAMIC)]
TYPES = [STRING, NUMBER, BOOL, DYNAMIC, ListType(STRING), SetType(NUMBER), MapType(STRING), *COLLECTIONS]
TYPES += [TupleType(()), TupleType((STRING, DYNAMIC)), ObjectType({"a": NUMBER})]
NAMES = [*FunctionTable(None, pure=True, console=True).names(), *BUILTIN_PROVIDER_FUNCTIONS]


def text(rng):
    # A leading "/", "~" or ".." would lead the file functions out of the test's directory.
    return "".join(rng.choices(FRAGMENTS, k=rng.choice((0, 1, 1, 1, 2, 3, 6)))).lstrip("/~").replace("..", ".")


def value(rng, wanted=DYNAMIC, depth=0):
    roll = rng.random()
    if roll < 0.05:
        return mark(value(rng, wanted, depth), frozenset({SENSITIVE}))
    if roll < 0.15:
        return rng.choice((Null, Unknown))(rng.choice(TYPES))
    if wanted is DYNAMIC:
        wanted = rng.choice(TYPES[:3] + (COLLECTIONS * (2 - depth)))
    if wanted is STRING:
        return text(rng)
    if wanted is NUMBER:
        return parse_number(rng.choice(NUMBERS))
    if wanted is BOOL:
        return roll < 0.5
    items = [value(rng, wanted.element, depth + 1) for _ in range(rng.randrange(4))]
    result = Object(dict(zip("abc", items, strict=False))) if isinstance(wanted, MapType) else Tuple(tuple(items))
    with contextlib.suppress(ConversionError):
        return convert(result, wanted) if roll < 0.6 else result
    return result


@pytest.mark.parametrize("name", NAMES)
def test_any_input_gives_a_value_or_a_function_error(name, tmp_path):
    function = FunctionTable(tmp_path, pure=True, console=True).get(name) or BUILTIN_PROVIDER_FUNCTIONS[name]
    rng = random.Random(name)
    for _ in range(300):
        count = len(function.params) + (rng.randrange(4) if function.variadic else 0)
        given = [value(rng, function.param(index).type) for index in range(count)]
        with contextlib.suppress(FunctionError):
            assert isinstance(function.call(given), Value), given
