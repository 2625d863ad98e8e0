"""`jsonencode` and `jsondecode`."""

import json

from landform.lang.function import FunctionError, Param
from landform.lang.functions.arguments import SEQUENCE_TYPES, SEQUENCES, anything, builtin
from landform.values.json_codec import decode_implied
from landform.values.numbers import format_number
from landform.values.strings import normalize
from landform.values.types import BOOL, DYNAMIC, NUMBER, STRING, MapType, ObjectType
from landform.values.value import Map, Object, Real, Refinement, Unknown, Value, is_wholly_known, type_of

# The peers escape whatever could end an HTML element or a JavaScript line.
_HTML_ESCAPES = [(character, f"\\u{ord(character):04x}") for character in "<>&\u2028\u2029"]


def to_json(value: Value) -> str:
    """Compact JSON for a known, unmarked value."""
    text = _written(value)
    for character, escape in _HTML_ESCAPES:
        text = text.replace(character, escape)
    return text


def _written(value: Value) -> str:
    quote = json.encoder.encode_basestring
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, Map | Object):
        return "{" + ",".join([f"{quote(key)}:{_written(value.entries[key])}" for key in sorted(value.entries)]) + "}"
    if isinstance(value, SEQUENCES):
        return "[" + ",".join([_written(item) for item in value.items]) + "]"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Real) and value.value.is_infinite():
        raise FunctionError("JSON cannot hold an infinite number")
    return format_number(value) if isinstance(value, int | Real) else "null"


def _jsonencode(value: Value) -> Value:
    if is_wholly_known(value):
        return normalize(to_json(value))
    if isinstance(value, Unknown) and not (value.refinement and value.refinement.not_null):
        return Unknown(STRING)
    type = type_of(value)
    opening = "{" if isinstance(type, MapType | ObjectType) else "[" if isinstance(type, SEQUENCE_TYPES) else ""
    return Unknown(STRING, Refinement(prefix='"' if type is STRING else opening))


def _jsondecode(text: str | Unknown) -> Value:
    if isinstance(text, str):
        return decode_implied(text)
    first = text.refinement.prefix.strip()[:1] if text.refinement else ""
    if first in ("", "{", "[", "n"):
        return Unknown(DYNAMIC)
    if first not in '"tf-.0123456789':
        raise FunctionError("the start of the string shows that it cannot be JSON", 0)
    return Unknown(STRING if first == '"' else BOOL if first in "tf" else NUMBER)


FUNCTIONS = {
    "jsondecode": builtin(_jsondecode, DYNAMIC, Param("str", STRING, allow_unknown=True), not_null=False),
    "jsonencode": builtin(_jsonencode, STRING, anything("val", DYNAMIC)),
}
