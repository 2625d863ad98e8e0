import pytest

from landform.schema.secrets import is_write_only, null_write_only, sensitive_paths, write_only_paths
from landform.values.equality import same
from landform.values.marks import mark_paths
from landform.values.paths import format_path
from landform.values.value import EPHEMERAL, NULL, SENSITIVE, Attr, Index
from tests.schema.shapes import HOLDERS, ROOT, holding, make

PLACES = {"single": ".{0}.{1}", "list": ".{0}[0].{1}", "map": '.{0}["k"].{1}', "set": ".{0}"}


@pytest.mark.parametrize("holder", HOLDERS)
def test_secrets_are_found_in_every_kind_of_nesting(holder):
    place = PLACES[holder.partition("_")[0]]
    value = holding(holder, key="a", token_wo=...)
    always = {".token", ".hidden", ".group_block.token"}
    assert set(map(format_path, sensitive_paths(ROOT, value))) == always | {place.format(holder, "token")}
    assert list(map(format_path, write_only_paths(ROOT, value))) == [place.format(holder, "token_wo")]
    assert same(null_write_only(ROOT, value), holding(holder, key="a"))
    assert write_only_paths(ROOT, holding(holder, key="a")) == []


def test_nulling_drops_only_the_marks_of_what_is_nulled():
    kept = [(path, frozenset({SENSITIVE})) for path in ((), (Attr("key"),), (Attr("list_block"),))]
    dropped = [((Attr("list_block"), Index(0), Attr("token_wo")), frozenset({EPHEMERAL}))]
    value = mark_paths(make(key="a", list_block=[{"token_wo": "w"}]), kept + dropped)
    assert same(null_write_only(ROOT, value), mark_paths(make(key="a", list_block=[{}]), kept))


def test_write_only_paths():
    assert is_write_only(ROOT, (Attr("single_attr"), Attr("token_wo")))
    assert is_write_only(ROOT, (Attr("map_block"), Index("key"), Attr("token_wo")))
    assert not is_write_only(ROOT, (Attr("map_block"), Index("token_wo")))
    assert not is_write_only(ROOT, (Attr("token"),))
    assert sensitive_paths(ROOT, NULL) == write_only_paths(ROOT, NULL) == []
