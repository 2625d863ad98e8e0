import json
import pathlib

import pytest

from landform.diagnostics import Error
from landform.lang.evaluate import evaluate
from landform.lang.scope import ConstantScope
from landform.values.hcl_text import format_value
from landform.values.native import from_python
from landform.values.types import STRING
from landform.values.value import UNKNOWN, Marked, Object, Refinement, Tuple, Unknown, mark
from tests.lang.evaluating import expression, scope, value

# Model-written expressions with what OpenTofu 1.11.5's console printed for each; null stands for an error.
RECORDED = [json.loads(line) for line in (pathlib.Path(__file__).parent / "console.jsonl").read_bytes().splitlines()]
UNKNOWN_LOCALS = {
    "s": "tostring(local.d)",
    "n": "tonumber(local.d)",
    "b": "tobool(local.d)",
    "l": 'local.b ? tolist(["a"]) : tolist(["a", "b"])',
    "o": "local.b ? { a = 1 } : { a = 2 }",
    "t": 'local.b ? [1, "a"] : [2, "b"]',
    "m": "local.b ? tomap({ a = 1 }) : tomap({ b = 1 })",
}


@pytest.fixture(scope="module")
def names():
    entries = {"d": UNKNOWN}
    for name, text in UNKNOWN_LOCALS.items():
        entries[name] = value(text, local=Object(dict(entries)))
    return {"local": Object(entries), "path": Object({"module": "."})}


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["expr"][:60])
def test_agrees_with_the_recorded_console(case, names):
    if case["shown"] is None:
        with pytest.raises(Error):
            value(case["expr"], **names)
    else:
        assert format_value(value(case["expr"], **names)) == case["shown"]


def problems(text, **variables):
    with pytest.raises(Error) as caught:
        value(text, **variables)
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("text", "result"),
    [("false && [][0]", False), ("[][0] || true", True), ('true ? 1 : "a${[][0]}"', "1"), ("true && null", False)],
)
def test_parts_that_do_not_count_may_fail(text, result):
    assert value(text) == result


def test_a_template_keeps_its_known_start():
    assert value('"arn:${x}-z"', x=UNKNOWN) == Unknown(STRING, Refinement(True, "arn:"))
    assert value('"cafe${x}"', x=UNKNOWN).refinement.prefix == "caf"


@pytest.mark.parametrize(
    "text", ["x + 1", "-x", '"a${x}"', "x == 1", "x > 0 || true", "true ? 1 : x", "[1, 2][x]", "x[*]", "{ (x) = 1 }"]
)
def test_any_kind_of_mark_carries_through(text):
    marks = frozenset([("origin", 1)])
    result = value(text, x=mark(1, marks))
    assert isinstance(result, Marked) and result.marks == marks


@pytest.mark.parametrize(
    "text",
    [
        "{ hunter = 1 }[s]",
        "m.hunter",
        'm["hunter"]',
        "s + 1",
        "[1][n]",
        "{ for x in [1, 2] : s => x }",
        "{ for x in l : x => 1 }",
        "[for x in l : tonumber(x)]",
        "[for x in l : {}[x]]",
        "[for x in l : try(tonumber(x), {}[x])]",
        "true ? m : { other = [] }",
    ],
)
def test_errors_never_show_a_secret(text):
    data = {"s": "hunter2", "n": 4242, "l": ["hunter2", "hunter2"], "m": {"hunter2": 1}}
    secrets = {name: mark(from_python(item), frozenset(["sensitive"])) for name, item in data.items()}
    shown = " ".join(map(str, problems(text, **secrets)))
    assert "hunter2" not in shown and "4242" not in shown


@pytest.mark.parametrize(
    ("text", "hint"),
    [("x.nmae", '"name"'), ('x["names"]', '"name"'), ('uper("a")', '"upper"'), ("try(x.nam)", '"name"')],
)
def test_near_misses_are_suggested(text, hint):
    [problem] = problems(text, x=Object({"name": 1}))
    assert f"Did you mean {hint}?" in problem.detail


def test_every_problem_is_reported_once():
    found = problems('[[for i in range(500) : [][i]], "a" + 1]')
    assert [(problem.summary, problem.range.text) for problem in found] == [
        ("Invalid index", "[][i]"),
        ("Invalid operand", '"a"'),
    ]


def test_bindings_shadow_the_scope_and_loops_shadow_bindings():
    result = evaluate(expression("[x, [for x in [3] : x][0], x]"), scope(x=1), {"x": 2})
    assert result.items == (2, 3, 2)


def test_nested_splats_keep_their_own_items():
    data = from_python([{"v": [7, 8]}, {"v": [9, 10]}])
    assert value("x[*].v[([1][*])[0]]", x=data).items == (8, 10)


@pytest.mark.parametrize("text", ["upper(1)", "try(1)", "a"])
def test_a_bare_constant_scope_offers_nothing(text):
    with pytest.raises(Error, match="not allowed"):
        evaluate(expression(text), ConstantScope())


def test_indexing_does_not_look_at_the_other_elements():
    big = Tuple(tuple(range(1000)))
    assert value("x[i] + try(x[5000], 1)", x=big, i=7) == 8
    assert big._type is None and big._flags == -1


def test_a_value_too_deep_to_compare_is_a_diagnostic():
    a = b = 1
    for _ in range(2000):
        a, b = Tuple((a,)), Tuple((b,))
    assert problems("a == b", a=a, b=b)[0].summary == "Nesting too deep"
