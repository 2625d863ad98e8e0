import pytest

from landform.diagnostics import Error
from landform.lang.references import references
from landform.values.equality import same
from tests.lang.evaluating import expression


def test_convert_applies_a_type_constraint_and_its_defaults(run):
    converted = run('convert({ n = "1" }, object({ n = number, a = optional(string, "x") }))')
    assert same(converted, run('{ n = 1, a = "x" }'))


def test_the_type_is_not_a_reference():
    assert [found.root for found in references(expression("convert(var.a, list(string))"))] == ["var"]


@pytest.mark.parametrize("text", ['convert("a", number)', "convert(1)", 'convert(1, "text")'])
def test_a_bad_conversion_is_an_error(run, text):
    with pytest.raises(Error):
        run(text)
