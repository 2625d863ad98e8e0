import random
import subprocess
import sys

import pytest

from landform.values import numbers
from landform.values.numbers import format_number, from_float, parse_number


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("007", "7"),
        ("+1.50", "1.5"),
        (".5", "0.5"),
        ("1e3", "1000"),
        ("1p4", "16"),
        ("1e-7", "0.0000001"),
        ("-0", "-0"),
        ("1e300", "1" + "0" * 300),
        ("1e99999999", "1e99999999"),
        ("-Inf", "-Inf"),
    ],
)
def test_parsing_and_printing(text, shown):
    assert format_number(parse_number(text)) == shown


@pytest.mark.parametrize("text", ["", "-", " 1", "1\n", "1_000", "0x10", "nan", "1e", "١", "²", "1.2.3"])
def test_malformed_numbers_are_refused(text):
    with pytest.raises(ValueError, match="decimal number"):
        parse_number(text)


def test_whole_results_are_ints():
    assert numbers.add(parse_number("0.5"), parse_number("1.5")) == 2
    assert numbers.divide(6, -3) == -2


def test_arithmetic_has_512_bits():
    assert format_number(numbers.divide(1, 3)) == "0." + "3" * 154 + "5"
    assert numbers.compare(numbers.add(2**512, 1), numbers.from_int(2**512)) == 0
    assert numbers.add(2**511, 1) == 2**511 + 1


def test_remainders_and_division_by_zero():
    assert [numbers.modulo(*pair) for pair in [(-5, 3), (5, -3), (5, 0)]] == [-2, 2, 5]
    assert format_number(numbers.divide(-1, 0)) == "-Inf"
    with pytest.raises(ArithmeticError):
        numbers.divide(0, 0)


def test_a_float_equals_the_decimal_it_prints_as():
    generator = random.Random(1)
    for _ in range(300):
        number = generator.uniform(-1000, 1000)
        assert format_number(from_float(number)) == repr(number)
        assert numbers.compare(from_float(number), parse_number(repr(number))) == 0


def test_printing_loses_nothing():
    generator = random.Random(2)
    for _ in range(300):
        number = numbers.divide(generator.randrange(10**40), generator.randrange(1, 10**30))
        assert parse_number(format_number(number)) == number


def test_whole_numbers_do_not_import_gmpy2():
    script = (
        "import sys; from landform.values.numbers import *; import landform.lang.decode;"
        "format_number(divide(multiply(parse_number('-12'), 4), 2)); print('gmpy2' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
