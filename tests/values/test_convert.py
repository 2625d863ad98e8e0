import random

import pytest

from landform.values.convert import ConversionError, conforms, convert, unify
from landform.values.equality import equals, identity_key, same
from landform.values.marks import has_mark_deep, mark_paths, unmark_deep, unmark_paths
from landform.values.native import from_python, to_python
from landform.values.paths import format_path, get_path, transform, unknown_as_null
from landform.values.sets import make_set
from landform.values.types import BOOL, DYNAMIC, NUMBER, STRING, ListType, MapType, ObjectType, SetType, TupleType
from landform.values.unification import convertible
from landform.values.value import NULL, Attr, Index, Marked, Object, Unknown, is_wholly_known, mark, type_of
from tests.values.generating import any_type, any_value

SECRET = frozenset(["sensitive"])


def test_conversion_gives_the_type_and_is_idempotent():
    generator, converted = random.Random(4), 0
    for _ in range(4000):
        source, target = any_type(generator, 2), any_type(generator, 2)
        value = any_value(generator, source, unknowns=True)
        try:
            result = convert(value, target)
        except ConversionError:
            assert not convertible(source, target, safe=True)
            continue
        converted += 1
        assert type_of(result) == target
        assert same(convert(result, target), result)
    assert converted > 300


def test_unification_accepts_each_type_in_any_order():
    generator, unified = random.Random(5), 0
    for _ in range(4000):
        a, b = any_type(generator, 2), any_type(generator, 2)
        shared = unify([a, b])
        assert shared == unify([b, a])
        if shared is not None:
            unified += 1
            assert convertible(a, shared) and convertible(b, shared)
    assert unified > 300


@pytest.mark.parametrize(
    ("types", "shared"),
    [
        ([NUMBER, STRING, BOOL], STRING),
        ([NUMBER, BOOL], None),
        ([DYNAMIC, NUMBER], NUMBER),
        ([SetType(NUMBER), ListType(STRING)], ListType(STRING)),
        ([TupleType(()), TupleType((NUMBER,))], ListType(NUMBER)),
        ([ObjectType({"a": NUMBER}), ObjectType({"b": STRING})], MapType(STRING)),
        ([ObjectType({}), TupleType(())], None),
    ],
)
def test_unify(types, shared):
    assert unify(types) == shared


def test_conforms():
    assert conforms(ListType(STRING), ListType(DYNAMIC))
    assert not conforms(ListType(DYNAMIC), ListType(STRING))
    assert not conforms(SetType(STRING), ListType(STRING))


def test_errors_name_the_place_and_not_the_value():
    value, target = from_python({"k": ["hunter2"]}), MapType(ListType(NUMBER))
    with pytest.raises(ConversionError) as caught:
        convert(value, target)
    assert str(caught.value) == '["k"][0]: a number is required'
    with pytest.raises(ConversionError) as caught:
        convert(mark(value, SECRET), target)
    assert str(caught.value) == "a number is required"


def test_sets_order_compound_items_by_their_text():
    items = convert(from_python([[2], [10], [1, 1], [2]]), SetType(ListType(NUMBER)))
    assert to_python(items) == [[10], [1, 1], [2]]


def test_sets_keep_unknowns_apart_and_lift_marks():
    result = make_set(STRING, [NULL, Unknown(STRING), mark("b", SECRET), Unknown(STRING), "a", "b"])
    assert result.marks == SECRET
    assert result.value.items == ("a", "b", Unknown(STRING), Unknown(STRING), NULL)
    assert isinstance(convert(result.value, ListType(STRING)), Unknown)


def test_sets_tell_long_numbers_apart():
    items = [from_python({"n": 10**15 + n}) for n in (2, 1, 2)]
    assert len(make_set(type_of(items[0]), items).items) == 2


def test_set_order_does_not_depend_on_input_order():
    generator = random.Random(6)
    for _ in range(300):
        type_ = any_type(generator, 2)
        items = [any_value(generator, type_) for _ in range(6)]
        built = make_set(type_, items)
        assert same(built, make_set(type_, items[::-1] * 2))
        assert len(built.items) == len(set(map(identity_key, items)))


def test_true_is_not_one():
    assert not same(True, 1)
    assert equals(1, True) is False
    assert identity_key(True) != identity_key(1)


def test_marks_come_off_and_go_back_on():
    generator = random.Random(8)
    for _ in range(300):
        plain = any_value(generator, any_type(generator), unknowns=True)
        marked = transform(plain, lambda _, part: mark(part, SECRET) if generator.random() < 0.2 else part)
        bare, paths = unmark_paths(marked)
        assert same(bare, plain) and same(mark_paths(bare, paths), marked)
        assert has_mark_deep(marked, "sensitive") == bool(paths) == bool(unmark_deep(marked)[1])
        assert is_wholly_known(unknown_as_null(marked))


def test_paths():
    value = Object({"a": mark(from_python([{"k": 1}]), SECRET), "u": Unknown(ListType(STRING))})
    path = (Attr("a"), Index(0), Index("k"))
    assert format_path(path) == '.a[0]["k"]'
    assert get_path(value, path) == Marked(1, SECRET)
    assert get_path(value, (Attr("u"), Index(3))) == Unknown(STRING)
    assert get_path(value, (Attr("a"), Index(1))) is None
    assert same(mark_paths(value, [((Attr("nowhere"),), SECRET)]), value)
