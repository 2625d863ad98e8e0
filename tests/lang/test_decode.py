import json

import pytest

from landform.diagnostics import Error
from landform.lang.decode import decode_body, decode_loose, range_of
from landform.schema.model import Attribute, Block, Nested
from landform.values.equality import same
from landform.values.marks import unmark_paths
from landform.values.native import to_python
from landform.values.paths import format_path
from landform.values.type_facts import conforms
from landform.values.types import DYNAMIC, NUMBER, STRING, ListType, ObjectType, SetType
from landform.values.value import UNKNOWN, Unknown, type_of
from tests.lang.evaluating import body, scope

RULE = Block({"port": Attribute(NUMBER, required=True), "note": Attribute(STRING, optional=True)})
NOTE = Block({"note": Attribute(STRING, optional=True)})
RULES = Nested("list", RULE)
SCHEMA = Block(
    {
        "id": Attribute(STRING, computed=True),
        "name": Attribute(STRING, optional=True),
        "route": Attribute(SetType(ObjectType({"to": STRING, "via": STRING})), optional=True),
        "nested": Attribute(RULES.type, optional=True, nested=RULES),
    },
    {
        "rule": Nested("list", RULE, max_items=2),
        "member": Nested("set", RULE),
        "named": Nested("map", RULE),
        "single": Nested("single", RULE),
        "group": Nested("group", NOTE),
        "loose": Nested("list", Block({"any": Attribute(DYNAMIC, optional=True)})),
    },
)


def decoded(text, **variables):
    result = decode_body(body(text), SCHEMA, scope(**variables))
    assert conforms(type_of(result), SCHEMA.type)
    return result


def dynamic(name, for_each, content):
    return f'dynamic "{name}" {{\n for_each = {for_each}\n content {{\n {content}\n }}\n}}\n'


def test_an_empty_body():
    assert to_python(decoded("")) == {
        **dict.fromkeys(["id", "name", "route", "nested", "single"]),
        "rule": [],
        "member": [],
        "named": {},
        "group": {"note": None},
        "loose": [],
    }


@pytest.mark.parametrize(
    ("text", "name", "result"),
    [
        ("name = 5", "name", "5"),
        ("id = null", "id", None),
        ("nested = [{ port = 1 }]", "nested", [{"port": 1, "note": None}]),
        ('route { to = "a" }', "route", [{"to": "a", "via": None}]),
        (dynamic("route", "[]", "to = 1"), "route", None),  # only `route = []` means no routes
        ("member { port = 1 }\nmember { port = 1 }", "member", [{"port": 1, "note": None}]),
        ('named "a" { port = 1 }', "named", {"a": {"port": 1, "note": None}}),
        ("loose { any = 1 }\nloose { any = [] }", "loose", [{"any": 1}, {"any": []}]),
        (dynamic("single", "[]", "port = 1"), "single", None),
        (
            "rule { port = 1 }\n" + dynamic("rule", "{ k = 2 }", "port = rule.value\nnote = rule.key"),
            "rule",
            [{"port": 1, "note": None}, {"port": 2, "note": "k"}],
        ),
        (
            'dynamic "named" {\nfor_each = [4]\niterator = i\nlabels = [i.key]\ncontent { port = i.value }\n}',
            "named",
            {"0": {"port": 4, "note": None}},
        ),
    ],
)
def test_decoding(text, name, result):
    assert to_python(decoded(text).entries[name]) == result


def test_unknown_for_each_makes_the_blocks_unknown_without_evaluating_them():
    text = "rule { port = 1 }\nrule { port = 2 }\n" + dynamic("rule", "x", "port = [][0]")
    assert decoded(text, x=UNKNOWN).entries["rule"] == Unknown(ListType(RULE.type))


def test_a_sensitive_for_each_marks_the_block_and_the_arguments_that_it_sets():
    _, paths = unmark_paths(decoded(dynamic("rule", "sensitive([1])", "port = 80")))
    assert [format_path(path) for path, _ in paths] == [".rule[0]", ".rule[0].port"]


def test_one_body_serves_many_instances():
    source = body("name = i\nrule { port = i }")
    results = [to_python(decode_body(source, SCHEMA, scope(), {"i": i})) for i in (1, 2)]
    assert [(result["name"], result["rule"][0]["port"]) for result in results] == [("1", 1), ("2", 2)]


def test_json_gives_the_same_value():
    data = {"name": "${1 + 1}", "dynamic": {"rule": {"for_each": [5], "content": {"port": "${rule.value}"}}}}
    data["route"] = [{"to": "a", "via": None}]
    native = 'name = 2\nroute { to = "a" }\nrule { port = 5 }'
    assert same(decode_body(body(json.dumps(data), "test.tf.json"), SCHEMA, scope()), decoded(native))


@pytest.mark.parametrize(
    ("text", "summaries"),
    [
        (
            'nmae = 1\nid = "x"\nname = []\nrule {}',
            [
                "Unsupported argument",
                "Value for unconfigurable attribute",
                "Incorrect attribute value type",
                "Missing required argument",
            ],
        ),
        (dynamic("rule", "[1, 2, 3]", "port = 1"), ["Too many rule blocks"]),
        (dynamic("rule", "[1, 2]", 'port = "x"'), ["Incorrect attribute value type"]),
        (dynamic("rule", "null", "port = 1"), ["Invalid dynamic for_each value"]),
        (dynamic("rule", "x", "prot = 1"), ["Unsupported argument", "Missing required argument"]),
        (dynamic("rules", "[]", ""), ["Unsupported block type"]),
        (dynamic("named", "[1]", "port = 1"), ["Invalid dynamic block labels"]),
        ('dynamic "rule" { for_each = [] }', ["Missing dynamic content block"]),
        ("single { port = 1 }\nsingle { port = 2 }", ["Duplicate single block"]),
        ('named "a" { port = 1 }\nnamed "a" { port = 2 }', ["Duplicate named block"]),
        ("route = []\nroute {}", ["Unsupported block type"]),
        ("nested = [{}]", ["Incorrect attribute value type"]),
    ],
)
def test_problems(text, summaries):
    with pytest.raises(Error) as caught:
        decoded(text, x=UNKNOWN)
    assert [problem.summary for problem in caught.value.diagnostics] == summaries
    assert all(problem.range for problem in caught.value.diagnostics)


def test_a_required_block():
    with pytest.raises(Error, match="Insufficient rule blocks"):
        decode_body(body(""), Block(blocks={"rule": Nested("list", RULE, min_items=1)}), scope())


def test_decoding_without_a_schema():
    source = body("a = 1\nb { c = 2 }\n" + dynamic("b", "[3]", "c = b.value"))
    assert to_python(decode_loose(source, scope())) == {"a": 1, "b": [{"c": 2}, {"c": 3}]}


def test_range_of():
    source = body("name = 1\nrule { port = 2 }\n" + dynamic("rule", "x", "port = 3"))
    paths = [["name", "deeper"], ["rule", 0, "port"], ["rule", 5, "port"], ["rule", 0, "note"]]
    assert [range_of(source, path).text for path in paths] == ["1", "2", "3", "rule"]
    assert range_of(source, ["absent"]) is None
