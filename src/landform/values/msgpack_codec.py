"""Values as the MessagePack that provider plugins exchange."""

import math

import msgspec
from msgspec.msgpack import Ext

from landform.values.convert import ConversionError, convert
from landform.values.json_codec import dump_json, load_json
from landform.values.numbers import format_number, from_float, is_infinite, is_number, is_whole, to_float
from landform.values.refinements import refined
from landform.values.strings import stable_prefix
from landform.values.type_facts import without_optional
from landform.values.type_names import type_to_json
from landform.values.types import DYNAMIC, NUMBER, STRING, Type
from landform.values.value import Number, Real, Refinement, Unknown, Value
from landform.values.wire import TOO_DEEP, Reader, Writer

_PLAIN_UNKNOWN = Ext(0, b"\0")
_REFINED_UNKNOWN = 12
_IS_NULL, _PREFIX, _LOWER, _UPPER, _MIN_LENGTH, _MAX_LENGTH = range(1, 7)
_MAX_PREFIX_BYTES = 255  # providers refuse long refinements


class _MsgpackWriter(Writer):
    def number(self, value: Number) -> object:
        if value == 0:
            return 0
        if isinstance(value, Real) and (is_infinite(value) or (not is_whole(value) and to_float(value) == value.value)):
            return to_float(value)
        return format_number(value)

    def unknown(self, value: Unknown) -> object:
        facts = value.refinement
        if facts is None or value.type is DYNAMIC:
            return _PLAIN_UNKNOWN
        fields: dict[int, object] = {_IS_NULL: False} if facts.not_null else {}
        if len(encoded := facts.prefix.encode()) > _MAX_PREFIX_BYTES:
            fields[_PREFIX] = stable_prefix(encoded[:_MAX_PREFIX_BYTES].decode(errors="ignore"))
        elif facts.prefix:
            fields[_PREFIX] = facts.prefix
        for key, bound in ((_LOWER, facts.lower), (_UPPER, facts.upper)):
            if bound is not None:
                fields[key] = [self.write(bound[0], NUMBER), bound[1]]
        if facts.min_length:
            fields[_MIN_LENGTH] = facts.min_length
        if facts.max_length is not None:
            fields[_MAX_LENGTH] = facts.max_length
        return Ext(_REFINED_UNKNOWN, msgspec.msgpack.encode(fields)) if fields else _PLAIN_UNKNOWN

    def dynamic(self, data: object, type_: Type) -> object:
        return [dump_json(type_to_json(type_)), data]


class _ExactWriter(_MsgpackWriter):
    """For our own files: a number comes back with the precision that it had, which the peers' form can lose."""

    def number(self, value: Number) -> object:
        return to_float(value) if isinstance(value, Real) and value.value.precision == 53 else format_number(value)


class _MsgpackReader(Reader):
    allows_missing_attributes = False

    def dynamic(self, data: object) -> Value:
        match data:
            case Ext():
                return Unknown()
            case [bytes(description) | str(description), inner]:
                return self.read_described(inner, load_json(description))
        raise ConversionError("a value of any type must be a pair of its type and its content")

    def special(self, data: object, type_: Type) -> Value | None:
        if isinstance(data, Ext):
            type_ = without_optional(type_)
            return self._refined(_unpack(bytes(data.data)), type_) if data.code == _REFINED_UNKNOWN else Unknown(type_)
        if type_ is NUMBER and isinstance(data, float) and not math.isnan(data):
            return from_float(data)
        if type_ is NUMBER and isinstance(data, str):
            return convert(data, NUMBER)
        if type_ is STRING and isinstance(data, bytes):
            return self.read(data.decode(errors="replace"), STRING)
        return None

    def _refined(self, fields: object, type_: Type) -> Value:
        if not isinstance(fields, dict):
            raise ConversionError("the refinements of an unknown value are malformed")
        if fields.get(_IS_NULL) is True:
            return self.read(None, type_)
        prefix, shortest, longest = fields.get(_PREFIX, ""), fields.get(_MIN_LENGTH, 0), fields.get(_MAX_LENGTH)
        if not (isinstance(prefix, str) and isinstance(shortest, int) and isinstance(longest, int | None)):
            raise ConversionError("the refinements of an unknown value are malformed")
        lower, upper = self._bound(fields.get(_LOWER)), self._bound(fields.get(_UPPER))
        return refined(type_, Refinement(fields.get(_IS_NULL) is False, prefix, lower, upper, shortest, longest))

    def _bound(self, data: object) -> tuple[Number, bool] | None:
        match data:
            case None:
                return None
            case [limit, bool(inclusive)] if is_number(number := self.read(limit, NUMBER)):
                return number, inclusive
        raise ConversionError("the bound of an unknown number is malformed")


_WRITER = _MsgpackWriter()
_EXACT_WRITER = _ExactWriter()
_READER = _MsgpackReader()


def _unpack(data: bytes) -> object:
    try:
        return msgspec.msgpack.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        raise ConversionError("the data is not valid MessagePack") from None
    except RecursionError:
        raise ConversionError(TOO_DEEP) from None


def encode_msgpack(value: Value, type_: Type, *, exact: bool = False) -> bytes:
    """Marks are dropped."""
    return msgspec.msgpack.encode((_EXACT_WRITER if exact else _WRITER).write(value, type_))


def decode_msgpack(data: bytes, type_: Type) -> Value:
    return _READER.read(_unpack(data), type_)
