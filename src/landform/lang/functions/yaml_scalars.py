"""What a YAML scalar means to `yamldecode`: a mixture of YAML 1.1 and 1.2."""

import re
from datetime import datetime

from landform.lang.function import FunctionError
from landform.lang.functions.encoding import from_base64
from landform.values.numbers import from_float, parse_number
from landform.values.strings import normalize
from landform.values.value import NULL, Value

TAG_PREFIX = "tag:yaml.org,2002:"
_KEYWORDS: dict[str, Value] = {
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), NULL),
}
_INFINITY = re.compile(r"[-+]?\.(inf|Inf|INF)")
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_BASED = re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(Z|[-+]\d\d:\d\d)?)?", re.ASCII
)


def scalar_value(text: str, tag: str | None, quoted: bool) -> Value:
    kind = (tag or "").removeprefix(TAG_PREFIX)
    if kind not in ("", "str", "binary", "bool", "int", "float", "null", "timestamp"):
        raise FunctionError("unsupported tag", 0, f'"{tag}"')
    if kind == "binary":
        from_base64(text)
        return text
    if kind == "str" or (quoted and not kind):
        return normalize(text)
    if text in _KEYWORDS and not quoted:
        return _KEYWORDS[text]
    if quoted and (not text or text[0] in "+-.0123456789yYnNtTfFoO~"):
        return normalize(text)
    value = _implied(text, kind)
    return _tagged(text, kind) if value is None else value


def _implied(text: str, kind: str) -> Value | None:
    if text[0] not in "+-.0123456789":
        return None
    if _INFINITY.fullmatch(text):
        return from_float(float(text.replace(".", "")))
    if text in (".nan", ".NaN", ".NAN"):
        raise FunctionError("the language has no NaN", 0)
    if _DECIMAL.fullmatch(text) or _BASED.fullmatch(text):
        return _number(text)
    return _timestamp(text) if kind in ("", "timestamp") else None


def _tagged(text: str, kind: str) -> Value:
    if not kind:
        return normalize(text)
    if kind == "null":
        return NULL
    if kind in ("int", "float"):
        return _number(text.replace("_", ""))
    raise FunctionError(f"a value tagged as {kind} is not one", 0, f'"{text}"')


def _number(text: str) -> Value:
    try:
        if not re.match("[-+]?0[box]", text, re.IGNORECASE):
            return parse_number(text)
        if -(2**63) <= int(text, 0) < 2**64:
            return int(text, 0)
    except ValueError:
        pass
    raise FunctionError("a number is invalid or too large", 0, f'"{text}"')


def _timestamp(text: str) -> str | None:
    match = _TIMESTAMP.fullmatch(text)
    if match is None or (match[4] in ("T", "t")) != bool(match[8]):
        return None
    year, month, day, hour, minute, second = (int(field or 0) for field in match.group(1, 2, 3, 5, 6, 7))
    zone = "Z" if match[8] in (None, "+00:00", "-00:00") else match[8]
    try:
        return match[1] + datetime(year or 400, month, day, hour, minute, second).isoformat()[4:] + zone
    except ValueError:
        return None
