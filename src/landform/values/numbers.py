"""Numbers with a 512-bit mantissa. Whole ones that fit it exactly are `int`, so most runs never import gmpy2."""

import math
import re
from functools import cache
from typing import Any, TypeGuard

from landform.values.value import Number, Real

PRECISION = 512
_INT_LIMIT = 1 << PRECISION
_INT_DIGITS = 154  # every number of this many digits is below _INT_LIMIT
_MAX_PLAIN_DIGITS = 100_000  # past this, text uses an exponent instead of a run of zeros
_DECIMAL = r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))(?:([eEpP])([+-]?[0-9]{1,18}))?"


class _NegativeZero(int):
    """Zero for every purpose but text, where the peers keep the sign."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "-0"


NEGATIVE_ZERO = _NegativeZero()


@cache
def _gmpy2() -> Any:
    import importlib

    return importlib.import_module("gmpy2")


@cache
def _context(precision: int) -> Any:
    return _gmpy2().context(precision=precision)


def is_number(value: object) -> TypeGuard[Number]:
    return type(value) is int or type(value) is Real or value is NEGATIVE_ZERO


def is_infinite(number: Number) -> bool:
    return isinstance(number, Real) and bool(number.value.is_infinite())


def is_whole(number: Number) -> bool:
    return isinstance(number, int) or bool(number.value.is_integer())


def to_mpfr(number: Number) -> Any:
    return (
        number.value
        if isinstance(number, Real)
        else _gmpy2().mpfr(-0.0 if number is NEGATIVE_ZERO else number, PRECISION)
    )


def from_mpfr(value: Any) -> Number:
    if value.is_nan():
        raise ArithmeticError("the result is not a number")
    if value.is_integer() and _gmpy2().get_exp(value) <= value.precision:
        return NEGATIVE_ZERO if value.is_zero() and value.is_signed() else int(value)
    return Real(value)


def from_int(value: int) -> Number:
    """Round an integer of any size to the language's precision."""
    return value if -_INT_LIMIT < value < _INT_LIMIT else Real(to_mpfr(value))


def from_float(value: float) -> Number:
    """The number keeps a float's 53 bits, so it prints as briefly as the float does."""
    if value.is_integer() and abs(value) < 2**53:
        return int(value)
    return from_mpfr(_gmpy2().mpfr(float(value), 53))


def to_float(number: Number) -> float:
    return float(number.value if isinstance(number, Real) else number)


def parse_number(text: str) -> Number:
    digits = text[1:] if text[:1] in ("+", "-") else text
    if digits.isdigit() and digits.isascii() and len(digits) <= _INT_DIGITS:
        return negate(int(digits)) if text[0] == "-" else int(text)
    if digits in ("Inf", "inf"):
        return from_float(float(text))
    match = re.fullmatch(_DECIMAL, text)
    if match is None:
        raise ValueError("a decimal number is required")
    mantissa, letter, exponent = match.groups()
    if letter in ("p", "P"):
        number = multiply(parse_number(mantissa), from_mpfr(_context(PRECISION).exp2(int(exponent))))
    else:
        number = from_mpfr(_gmpy2().mpfr(text, PRECISION))
    if is_infinite(number) or (number == 0 and mantissa.strip("+-0.")):
        raise ValueError("the exponent is out of range")
    return number


def format_number(number: Number) -> str:
    """The shortest decimal that identifies the number."""
    if isinstance(number, int):
        return str(number)
    if number.value.is_infinite():
        return "+Inf" if number.value > 0 else "-Inf"
    sign = "-" if number.value < 0 else ""
    digits, point = _shortest_digits(number.value)
    if abs(point) > _MAX_PLAIN_DIGITS:
        return f"{sign}{digits}e{point - len(digits)}"
    if point <= 0:
        return f"{sign}0.{'0' * -point}{digits}"
    if point >= len(digits):
        return sign + digits.ljust(point, "0")
    return f"{sign}{digits[:point]}.{digits[point:]}"


def _shortest_digits(value: Any) -> tuple[str, int]:
    """The fewest digits within half a unit in the last place, and where the decimal point goes."""
    gmpy2, wide = _gmpy2(), _context(value.precision + 64)
    tolerance = wide.exp2(gmpy2.get_exp(value) - value.precision - 1)
    # A decimal this short survives the trip through binary, so shorter ones show up as trailing zeros.
    surviving = max(2, int((value.precision - 1) * math.log10(2)))
    for count in range(surviving, surviving + 4):
        digits, point, _ = value.digits(10, count)
        candidate = gmpy2.mpfr(f"{digits}e{point - count}", wide.precision)
        distance = wide.abs(wide.sub(candidate, value))
        # A tie rounds to the even neighbour, so 1e23 names the float just below it.
        if distance < tolerance or (distance == tolerance and value.as_mantissa_exp()[0] % 2 == 0):
            break
    return digits.lstrip("-").rstrip("0"), point


def number_key(number: Number) -> int | str:
    """Equal for equal numbers: whole ones by value, and fractions by their text, whatever their precision."""
    if isinstance(number, int):
        return number
    if number.value.is_integer() and _gmpy2().get_exp(number.value) <= 4096:
        return int(number.value)
    return format_number(number)


def compare(a: Number, b: Number) -> int:
    left = a if isinstance(a, int) else a.value
    right = b if isinstance(b, int) else b.value
    mixed = isinstance(a, Real) and isinstance(b, Real) and a.value.precision != b.value.precision
    if left == right or (mixed and number_key(a) == number_key(b)):
        return 0
    return -1 if left < right else 1


def _calculate(operation: str, a: Number, b: Number) -> Number:
    left, right = to_mpfr(a), to_mpfr(b)
    return from_mpfr(getattr(_context(max(left.precision, right.precision)), operation)(left, right))


def add(a: Number, b: Number) -> Number:
    return from_int(a + b) if isinstance(a, int) and isinstance(b, int) else _calculate("add", a, b)


def subtract(a: Number, b: Number) -> Number:
    return from_int(a - b) if isinstance(a, int) and isinstance(b, int) else _calculate("sub", a, b)


def _signed_zero(a: int, b: int) -> int:
    return NEGATIVE_ZERO if (a < 0 or a is NEGATIVE_ZERO) != (b < 0 or b is NEGATIVE_ZERO) else 0


def multiply(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return from_int(a * b) or _signed_zero(a, b)
    return from_mpfr(_context(PRECISION).mul(to_mpfr(a), to_mpfr(b)))


def divide(a: Number, b: Number) -> Number:
    """Dividing by zero gives an infinity, except for zero itself."""
    if isinstance(a, int) and isinstance(b, int) and b and not a % b:
        return a // b or _signed_zero(a, b)
    return _calculate("div", a, b)


def modulo(a: Number, b: Number) -> Number:
    """The remainder has the sign of `a`, and is `a` when `b` is zero."""
    if is_infinite(a) or is_infinite(b):
        return multiply(a, b)
    if b == 0:
        return a
    if isinstance(a, int) and isinstance(b, int):
        return abs(a) % abs(b) * (-1 if a < 0 else 1)
    quotient = from_mpfr(_context(PRECISION).rint_trunc(to_mpfr(divide(a, b))))
    return subtract(a, multiply(b, quotient))


def negate(a: Number) -> Number:
    return (-a or _signed_zero(a, -1)) if isinstance(a, int) else Real(_context(a.value.precision).minus(a.value))
