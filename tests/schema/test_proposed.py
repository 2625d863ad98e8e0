import random

import pytest

from landform.schema.ignore import apply_ignore_changes
from landform.schema.normalize import normalize_blocks, null_computed
from landform.schema.proposed import planned_data, proposed_new
from landform.schema.validity import compatibility_problems, plan_problems
from landform.values.equality import same
from landform.values.value import NULL, Attr
from tests.schema.shapes import HOLDERS, ROOT, holding, make


def proposes(prior, config, expected):
    return same(proposed_new(ROOT, prior, config), expected)


def test_only_computed_attributes_left_null_keep_their_prior_value():
    prior = make(key="a", port=1, serial="s", tags={"a": "b"})
    assert proposes(prior, make(), make(port=1, serial="s"))
    assert proposes(prior, make(key=..., port=2), make(key=..., port=2, serial="s"))
    assert proposes(NULL, make(key="a"), make(key="a"))
    assert proposes(prior, NULL, NULL)


@pytest.mark.parametrize("holder", HOLDERS)
def test_members_keep_what_was_computed(holder):
    prior = holding(holder, key="a", port=1, serial="s")
    assert proposes(prior, holding(holder, key="a"), prior)
    assert proposes(prior, make(), make())
    assert proposes(prior, make(**{holder: ...}), make(**{holder: ...}))
    kept = {} if holder.startswith("set") else {"port": 1, "serial": "s"}
    assert proposes(prior, holding(holder, key="b"), holding(holder, key="b", **kept))


def test_a_defaulted_nested_attribute_is_dropped_only_if_it_had_been_configured():
    assert proposes(make(defaulted={"port": 1}), make(), make(defaulted={"port": 1}))
    assert proposes(make(defaulted={"port": 1, "key": "a"}), make(), make())


def test_each_prior_set_element_pairs_once():
    prior = make(set_block=[{"key": "a", "port": 1, "serial": "x"}])
    config = make(set_block=[{"key": "a", "port": 2}, {"key": "a", "port": 1}, {"key": "a"}])
    expected = make(set_block=[{"key": "a", "port": 2}, {"key": "a", "port": 1, "serial": "x"}, {"key": "a"}])
    assert proposes(prior, config, expected)


def test_sets_inside_set_elements_must_match_exactly():
    for inner, pairs in (("list_block", True), ("set_block", False)):
        prior = make(outer=[{"serial": "o", inner: [{"key": "a", "serial": "i"}]}])
        config = make(outer=[{inner: [{"key": "a"}]}])
        assert proposes(prior, config, prior if pairs else config)


def test_blocks_of_differing_types():
    prior = make(loose=[{"any": 1, "serial": "s"}])
    config = make(loose=[{"any": "x"}, {"any": [1]}])
    assert proposes(prior, config, make(loose=[{"any": "x", "serial": "s"}, {"any": [1]}]))


def test_a_deferred_read():
    unknown = {"port": ..., "serial": ...}
    expected = make(port=1, serial=..., defaulted=..., group_block=unknown, list_block=[unknown], set_block=[{}])
    assert same(planned_data(ROOT, make(port=1, list_block=[{}], set_block=[{}])), expected)


def random_life(rng):
    """A configuration, a plan for it, and the object that results."""
    stages = [{}, {}, {}]
    for holder in rng.sample(HOLDERS, 4):
        kind = holder.partition("_")[0]
        wanted = [{"key": f"k{n}", "port": rng.choice([None, 1])} for n in rng.sample(range(9), rng.randint(1, 4))]
        planned = [member | {"serial": ..., "port": member["port"] or ...} for member in wanted]
        made = [member | {"serial": f"s{rng.random()}", "port": member["port"] or 7} for member in wanted]
        for stage, found in zip(stages, (wanted, planned, made), strict=True):
            stage[holder] = found[0] if kind == "single" else {m["key"]: m for m in found} if kind == "map" else found
    return [make(**stage) for stage in stages]


@pytest.mark.parametrize("seed", range(40))
def test_an_applied_configuration_is_stable(seed):
    rng = random.Random(seed)
    config, planned, made = random_life(rng)
    assert plan_problems(ROOT, NULL, config, planned) == []
    assert compatibility_problems(ROOT, planned, made) == []
    assert compatibility_problems(ROOT, made, planned) != []
    assert proposes(made, config, made)
    assert proposes(made, null_computed(ROOT, made), made)
    assert normalize_blocks(ROOT, made) is made

    edited = random_life(rng)[0]
    assert plan_problems(ROOT, made, edited, proposed_new(ROOT, made, edited)) == []
    assert proposes(made, apply_ignore_changes(made, edited, [(Attr(name),) for name in HOLDERS]), made)
