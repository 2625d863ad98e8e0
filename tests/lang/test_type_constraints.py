import pytest

from landform.diagnostics import Error
from landform.lang.type_constraints import parse_type
from landform.values.convert import ConversionError
from landform.values.marks import unmark_paths
from landform.values.native import to_python
from landform.values.paths import format_path
from landform.values.type_names import type_to_json
from landform.values.value import UNKNOWN, type_of
from tests.lang.evaluating import body, expression, value


def converted(constraint, text, **variables):
    return parse_type(expression(constraint)).convert(value(text, **variables))


@pytest.mark.parametrize(
    ("constraint", "text", "result"),
    [
        ("list", '[1, "a"]', ["1", "a"]),
        ("set(number)", '["2", 1, 2]', [1, 2]),
        ("object({ a = optional(number, 8), b = optional(string) })", "{ a = null, c = 1 }", {"a": 8, "b": None}),
        ("object({ a = optional(object({ b = optional(bool, true) }), {}) })", "{}", {"a": {"b": True}}),
        ("object({ a = optional(object({ b = optional(bool, true) })) })", "{}", {"a": None}),
        ("map(object({ a = optional(number, 1) }))", "{ x = {}, y = { a = 2 } }", {"x": {"a": 1}, "y": {"a": 2}}),
        ("tuple([string, object({ a = optional(number, 1) })])", "[1, {}]", ["1", {"a": 1}]),
        ("list(object({ a = optional(any) }))", '[{}, { a = "x" }, { a = 1 }]', [{"a": None}, {"a": "x"}, {"a": "1"}]),
        ("list(object({ a = optional(number, 1) }))", "[null]", [None]),
        ("object({ a = optional(number, 1) })", "tomap({})", {"a": 1}),
    ],
)
def test_conversion_with_defaults(constraint, text, result):
    assert to_python(converted(constraint, text)) == result


def test_no_value_has_optional_attributes_in_its_type():
    for text in ("[]", "null", "x"):
        result = converted("list(object({ a = optional(string) }))", text, x=UNKNOWN)
        assert type_to_json(type_of(result)) == ["list", ["object", {"a": "string"}]]


def test_marks_stay_where_they_were():
    result = converted("list(object({ a = string, b = optional(number, 1) }))", "[{ a = sensitive(1) }]")
    assert [format_path(path) for path, _ in unmark_paths(result)[1]] == ["[0].a"]


def test_a_missing_attribute_is_named():
    with pytest.raises(ConversionError, match=r'\[0\]: attribute "a" is required'):
        converted("list(object({ a = string }))", "[{}]")


def test_a_type_in_json_is_a_string():
    attribute = body('{"type": "map(bool)"}', "test.tf.json").just_attributes()["type"]
    assert type_to_json(parse_type(attribute.expression).type) == ["map", "bool"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("strng", 'Did you mean "string"'),
        ('"string"', "without quotes"),
        ("set", "one argument"),
        ("list(list)", "one argument"),
        ("string(1)", "no arguments"),
        ("list(optional(string))", "Only an attribute"),
        ('object({ "a" = string })', "bare names"),
        ("object({ a = string, a = bool })", "twice"),
        ('object({ a = optional(number, "x") })', "default does not fit"),
        ("object({ a = optional(number, var.x) })", "Variables not allowed"),
    ],
)
def test_bad_constraints(text, message):
    with pytest.raises(Error, match=message):
        parse_type(expression(text))
