import pytest

from landform.schema.ignore import apply_ignore_changes, check_path
from landform.values.equality import same
from landform.values.value import NULL, Attr, Index
from tests.schema.shapes import ROOT, make


def path(*steps):
    """A list stands for brackets."""
    return tuple(Index(step[0]) if isinstance(step, list) else Attr(step) for step in steps)


@pytest.mark.parametrize(
    ("steps", "before", "wanted", "expected"),
    [
        (["key"], "a", ..., "a"),
        (["key"], None, "b", None),
        (["tags", ["a"]], {"a": "1", "b": "1"}, {"a": "2", "b": "2"}, {"a": "1", "b": "2"}),
        (["tags", ["a"]], {"a": "1", "b": "1"}, None, {"a": "1"}),
        (["tags", ["a"]], None, {"a": "2"}, {}),
        (["tags", ["a"]], {"b": "1"}, None, None),
        (["tags", ["a"]], {"a": "1"}, ..., ...),
        (["names", [1]], ["a", "b"], ["c", "d"], ["c", "b"]),
        (["names", [1]], ["a"], ["c", "d"], ["c", "d"]),
        (["list_block", [0], "key"], [{"key": "a"}], [{"port": 1}, {}], [{"key": "a", "port": 1}, {}]),
        (["list_block", [0], "key"], [{"key": "a"}], [], []),
        (["map_attr", ["k"], "key"], {"k": {"key": "a"}}, {"k": {}}, {"k": {"key": "a"}}),
        (["single_block", "key"], {"key": "a"}, None, None),
        (["any", "a"], {"a": 1, "b": 1}, {"a": "x", "b": 2}, {"a": 1, "b": 2}),
        # These two are surprising, and are what OpenTofu 1.11 and Terraform 1.15 do.
        (["tags", "a"], {"a": "1"}, {"a": "2"}, {"a": "2"}),
        (["any", ["a"]], {"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 1, "b": 1}),
    ],
)
def test_ignoring(steps, before, wanted, expected):
    prior, config, result = (make(**{steps[0]: value}) for value in (before, wanted, expected))
    assert check_path(ROOT, path(*steps)) is None
    assert same(apply_ignore_changes(prior, config, [path(*steps)]), result)
    assert apply_ignore_changes(NULL, config, [path(*steps)]) is config


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["tgas"], 'Did you mean "tags"?'),
        (["list_block", [0], "kye"], 'named "kye"'),
        (["single_attr", "prot"], 'Did you mean "port"?'),
        (["list_block", "key"], "list_block[0]"),
        (["set_block", [0]], "form a set"),
        (["zones", [0]], "set"),
        (["names", ["a"]], "whole number"),
        (["key", "length"], "string"),
        ([["key"]], "dot"),
    ],
)
def test_impossible_paths(steps, expected):
    assert expected in check_path(ROOT, path(*steps))
