from landform.schema.normalize import empty_value, normalize_blocks, null_computed
from landform.values.convert import conforms
from landform.values.equality import same
from landform.values.native import to_python
from landform.values.value import type_of
from tests.schema.shapes import MEMBER, ROOT, make


def test_the_empty_value():
    assert conforms(type_of(empty_value(ROOT)), ROOT.type)
    present = {name: item for name, item in to_python(empty_value(ROOT)).items() if item is not None}
    nothing = {"list_block": [], "set_block": [], "map_block": {}, "loose": [], "outer": []}
    assert present == nothing | {"group_block": dict.fromkeys(MEMBER.attributes)}


def test_null_blocks_become_empty_but_null_attributes_stay():
    value = make(list_block=None, group_block=None, list_attr=None, outer=[{"key": "a", "set_block": None}])
    assert same(normalize_blocks(ROOT, value), make(outer=[{"key": "a"}]))


def test_unknown_blocks_become_one_block_of_unknowns():
    unknowns = dict.fromkeys(MEMBER.attributes, ...)
    value = normalize_blocks(ROOT, make(list_block=..., single_block=...))
    assert same(value, make(list_block=[unknowns], single_block=unknowns))


def test_only_what_cannot_be_configured_is_nulled():
    full, settable = {"port": 1, "serial": "s"}, {"port": 1}
    value = null_computed(ROOT, make(**full, set_block=[full], list_attr=[full]))
    assert same(value, make(**settable, set_block=[settable], list_attr=[settable]))
