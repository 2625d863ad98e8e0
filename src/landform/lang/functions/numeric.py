"""Functions of numbers."""

import math
from collections.abc import Callable
from functools import cmp_to_key, reduce
from string import ascii_lowercase, ascii_uppercase, digits

from landform.lang.function import Function, FunctionError, Param
from landform.lang.functions.arguments import SEQUENCES, builtin, whole, wrong_type
from landform.values import numbers
from landform.values.convert import convert
from landform.values.types import DYNAMIC, NUMBER, ListType
from landform.values.value import List, Null, Number, Real, Unknown, Value, is_wholly_known

_MAX_RANGE = 1024  # set by the language
_MAX_DIGITS = 4000
_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10  # the first 32 bits of log(2), and the rest


def _abs(number: Number) -> Value:
    return numbers.negate(number) if numbers.compare(number, 0) < 0 else number


def _rounding(upward: bool) -> Function:
    def rounded(number: Number) -> Value:
        if isinstance(number, int) or number.value.is_integer() or number.value.is_infinite():
            return number
        if -1 < number.value < 1:  # the ratio of a tiny number has a huge denominator
            return int(number.value > 0) if upward else -int(number.value < 0)
        numerator, denominator = number.value.as_integer_ratio()
        return int(numerator // denominator) + upward

    return builtin(rounded, NUMBER, Param("num", NUMBER))


def _as_float(number: Number, argument: int) -> float:
    result = numbers.to_float(number)
    if math.isinf(result) and not numbers.is_infinite(number):
        raise FunctionError("the number is too large for this function", argument)
    return result


def _floating(operation: Callable[[float, float], float], second: str) -> Function:
    """The language computes these in 64-bit floating point."""

    def computed(left: Number, right: Number) -> Value:
        result = operation(_as_float(left, 0), _as_float(right, 1))
        if math.isnan(result):
            raise FunctionError("the result is not a real number")
        return numbers.from_float(result)

    return builtin(computed, NUMBER, Param("num", NUMBER), Param(second, NUMBER))


def _natural_log(number: float) -> float:
    """Summed in the peers' order, because C's `log` rounds otherwise: `ceil(log(9, 3))` is 3 there."""
    if not 0 < number < math.inf:
        return -math.inf if number == 0 else number if number > 0 else math.nan
    mantissa, twos = math.frexp(number)
    if mantissa < math.sqrt(0.5):
        mantissa, twos = mantissa * 2, twos - 1
    excess = mantissa - 1
    ratio, half_square = excess / (2 + excess), excess * excess / 2
    series = math.fsum(2 * ratio**power / (power + 1) for power in range(2, 26, 2))
    return twos * _LN2_HEAD - ((half_square - (ratio * (half_square + series) + twos * _LN2_TAIL)) - excess)


def _log(number: float, base: float) -> float:
    numerator, denominator = _natural_log(number), _natural_log(base)
    return numerator / denominator if denominator else numerator * math.inf


def _pow(base: float, power: float) -> float:
    infinity = -math.inf if base < 0 and power % 2 == 1 else math.inf
    if base == 0 and power < 0:
        return infinity
    try:
        direct = math.pow(base, power)
    except OverflowError:
        return infinity
    except ValueError:
        return math.nan
    if base == 0 or abs(power) > 2**62 or math.isinf(base) or power == 0.5:
        return direct
    if power == -0.5:
        return 1 / math.sqrt(base)
    try:
        return _pow_by_squaring(base, power)
    except OverflowError:
        return infinity


def _pow_by_squaring(base: float, power: float) -> float:
    """Rounds at each squaring as the peers do, so that pow(10, 33) has the same last digits."""
    fraction, integral = math.modf(abs(power))
    count = int(integral)
    if fraction > 0.5:
        fraction, count = fraction - 1, count + 1
    product, scale = (math.exp(fraction * _natural_log(base)) if fraction else 1.0), 0
    square, square_scale = math.frexp(base)
    while count:
        if count & 1:
            product, scale = product * square, scale + square_scale
        square, carry = math.frexp(square * square)
        square_scale = 2 * square_scale + carry
        count >>= 1
    return math.ldexp(product, scale) if power >= 0 else math.ldexp(1 / product, -scale)


def _extreme(choose: Callable[..., Number]) -> Function:
    def chosen(*candidates: Number) -> Value:
        if not candidates:
            raise FunctionError("at least one number is required")
        return choose(candidates, key=cmp_to_key(numbers.compare))

    return builtin(chosen, NUMBER, variadic=Param("numbers", NUMBER))


def _parseint(text: Value, base: Number) -> Value:
    if not isinstance(text, str):
        raise wrong_type(text, "a string", 0)
    if not isinstance(base, int) or not 2 <= base <= 62:
        raise FunctionError("the base must be a whole number from 2 to 62", 1)
    alphabet = (digits + ascii_lowercase + ascii_uppercase)[:base]
    body = text[1:] if text.startswith(("+", "-")) else text
    if len(body) > _MAX_DIGITS:
        raise FunctionError(f"the number has more than {_MAX_DIGITS:,} digits", 0)
    places = [alphabet.find(digit) for digit in (body.lower() if base <= 36 and body.isascii() else body)]
    if not places or -1 in places:
        raise FunctionError("the string is not a whole number in that base", 0, f'"{text}", base {base}')
    magnitude = reduce(lambda total, place: total * base + place, places)
    return numbers.from_int(-magnitude if text.startswith("-") else magnitude)


def _range(*bounds: Number) -> Value:
    if not 1 <= len(bounds) <= 3:
        raise FunctionError("one, two or three numbers are required")
    current, limit = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
    step = bounds[2] if len(bounds) == 3 else -1 if numbers.compare(limit, current) < 0 else 1
    direction = -1 if numbers.compare(step, 0) < 0 else 1
    if numbers.compare(limit, current) * direction < 0:
        raise FunctionError("the step leads away from the limit", 1)
    items: list[Value] = []
    while numbers.compare(limit, current) * direction > 0:
        if len(items) == _MAX_RANGE:
            raise FunctionError(
                f"more than {_MAX_RANGE} values would be generated; use a larger step or a nearer limit"
            )
        items.append(current)
        current = _add(current, step)
    return List(NUMBER, tuple(items))


def _add(left: Number, right: Number) -> Number:
    try:
        return numbers.add(left, right)
    except ArithmeticError as problem:
        raise FunctionError(str(problem)) from None


def _sum(collection: Value) -> Value:
    if not isinstance(collection, SEQUENCES):
        raise wrong_type(collection, "a list, set or tuple", 0)
    if not collection.items:
        raise FunctionError("cannot sum an empty list", 0)
    if not is_wholly_known(collection):
        return Unknown(NUMBER)
    terms = [convert(item, NUMBER) for item in collection.items]
    if any(isinstance(term, Null) for term in terms):
        raise FunctionError("cannot sum a list that holds null", 0)
    return reduce(_add, [term for term in terms if isinstance(term, int | Real)])


FUNCTIONS = {
    "abs": builtin(_abs, NUMBER, Param("num", NUMBER)),
    "ceil": _rounding(upward=True),
    "floor": _rounding(upward=False),
    "log": _floating(_log, "base"),
    "max": _extreme(max),
    "min": _extreme(min),
    "parseint": builtin(_parseint, NUMBER, Param("number", DYNAMIC), Param("base", NUMBER)),
    "pow": _floating(_pow, "power"),
    "range": builtin(_range, ListType(NUMBER), variadic=Param("params", NUMBER)),
    "signum": builtin(lambda number: numbers.compare(whole(number, 0), 0), NUMBER, Param("num", NUMBER)),
    "sum": builtin(_sum, NUMBER, Param("list", DYNAMIC)),
}
