import pytest

from landform.schema.validity import compatibility_problems, plan_problems, value_problems
from landform.values.native import from_python
from landform.values.types import NUMBER, STRING, ListType
from landform.values.value import NULL, UNKNOWN, List, Null, Refinement, Unknown
from tests.schema.shapes import HOLDERS, ROOT, holding, make


def paths(problems):
    assert not any("SECRET" in problem for problem in problems)
    return [problem.partition(": ")[0] for problem in problems]


@pytest.mark.parametrize(
    ("prior", "config", "planned", "blamed"),
    [
        ({}, {}, {"serial": ..., "port": 1}, []),
        ({}, {"key": ...}, {"key": ...}, []),
        ({"key": "A"}, {"key": "a"}, {"key": "A"}, []),
        ({}, {"token_wo": "SECRET"}, {}, []),
        ({}, {"single_attr": {"token_wo": "SECRET"}}, {"single_attr": {}}, []),
        ({"key": "SECRET"}, {}, {"key": "SECRET"}, [".key"]),
        ({}, {"key": "SECRET"}, {}, [".key"]),
        ({}, {"port": 1}, {"port": ...}, [".port"]),
        ({}, {"key": ...}, {"key": "a"}, [".key"]),
        ({}, {"any": 1}, {"any": True}, [".any"]),
        ({}, {"list_block": [{"key": "a"}]}, {"list_block": [{"key": "b"}]}, [".list_block[0].key"]),
        ({}, {"list_block": [{}]}, {}, [".list_block"]),
        ({}, {}, {"list_block": None, "set_block": ...}, [".list_block", ".set_block"]),
        ({}, {"list_block": ...}, {}, [".list_block"]),
        ({}, {}, {"single_block": {}}, [".single_block"]),
        ({}, {"map_block": {"a": {}}}, {"map_block": {"b": {}}}, [".map_block"]),
        ({}, {"map_attr": {"SECRET": {"key": "a"}}}, {"map_attr": {"SECRET": {"key": "b"}}}, [".map_attr"]),
        ({}, {"list_attr": [{}]}, {"list_attr": ...}, [".list_attr"]),
        ({}, {"set_attr": [{"key": "a"}]}, {"set_attr": [{"key": "a"}, {"key": "b"}]}, [".set_attr"]),
    ],
)
def test_a_plan_follows_the_configuration(prior, config, planned, blamed):
    assert paths(plan_problems(ROOT, make(**prior), make(**config), make(**planned))) == blamed


@pytest.mark.parametrize(
    ("planned", "actual", "blamed"),
    [
        ({"key": ..., "list_block": ..., "single_block": ...}, {"key": "a", "list_block": [{}]}, []),
        ({"any": ...}, {"any": [1]}, []),
        ({"zones": ["a", ...]}, {"zones": ["a"]}, []),
        ({"zones": ["a", ...]}, {"zones": ["a", "b", "c"]}, [".zones"]),
        ({"zones": ["a", ...]}, {"zones": ["b", "c"]}, [".zones"]),
        ({"zones": ["a", "b"]}, {"zones": ["a"]}, [".zones"]),
        ({"key": "SECRET"}, {"key": ...}, [".key"]),
        ({"key": "SECRET"}, {}, [".key"]),
        ({}, {"names": []}, [".names"]),
        ({"any": "1"}, {"any": 1}, [".any"]),
        ({"any": {"a": [1]}}, {"any": {"a": [2]}}, [".any.a[0]"]),
        ({"names": ["a", ...]}, {"names": ["b", "c"]}, [".names[0]"]),
        ({"tags": {"a": "1"}}, {"tags": {"b": "1"}}, ['.tags["a"]', '.tags["b"]']),
        ({"hidden": {"SECRET": "1"}}, {"hidden": {}}, [".hidden"]),
        ({"list_block": [{}]}, {"list_block": [{}, {}]}, [".list_block"]),
    ],
)
def test_a_result_follows_the_plan(planned, actual, blamed):
    assert paths(compatibility_problems(ROOT, make(**planned), make(**actual))) == blamed


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_change_is_found_in_every_kind_of_nesting(holder):
    planned = holding(holder, key="SECRET", serial=...)
    assert compatibility_problems(ROOT, planned, holding(holder, key="SECRET", serial="s")) == []
    [path] = paths(compatibility_problems(ROOT, planned, holding(holder, key="b", serial="s")))
    assert path.startswith(f".{holder}")


def test_whole_objects_may_not_appear_or_vanish():
    for one, other in ((NULL, make()), (make(), NULL)):
        assert compatibility_problems(ROOT, one, other) and plan_problems(ROOT, NULL, one, other)
    assert compatibility_problems(ROOT, NULL, NULL) == value_problems(UNKNOWN, from_python([1])) == []


@pytest.mark.parametrize(
    ("planned", "inside", "outside"),
    [
        (Unknown(STRING, Refinement(not_null=True)), "", Null(STRING)),
        (Unknown(STRING, Refinement(prefix="arn:")), "arn:x", "urn:x"),
        (Unknown(NUMBER, Refinement(lower=(1, True))), 1, 0),
        (Unknown(NUMBER, Refinement(upper=(5, False))), 4, 5),
        (Unknown(ListType(STRING), Refinement(max_length=1)), List(STRING, ("a",)), List(STRING, ("a", "b"))),
    ],
)
def test_refinements_bind(planned, inside, outside):
    assert value_problems(planned, inside) == [] and value_problems(planned, outside) != []
