"""Keeps terms through the conversions that change nothing in a template, such as from a number to a string."""

from landform.cloudformation.symbols import symbol, term_of
from landform.lang.type_constraints import TypeConstraint
from landform.values.types import STRING, ListType, Primitive, SetType
from landform.values.value import List, Map, Object, Tuple, Unknown, Value, is_wholly_known, mark, type_of, unmark


class KeepingConstraint(TypeConstraint, frozen=True):
    """The type of a module's variable."""

    def convert(self, value: Value) -> Value:
        return with_terms(TypeConstraint.convert(self, value), value)


def with_terms(converted: Value, original: Value) -> Value:
    """Converting an unknown value gives a new one, which has no term."""
    if is_wholly_known(converted):
        return converted
    (new, marks), old = unmark(converted), unmark(original)[0]
    if isinstance(new, Unknown) and not term_of(new) and (term := term_of(old)):
        is_text = new.type is STRING and isinstance(type_of(old), Primitive)
        if is_text or (type_of(old), new.type) == (ListType(STRING), SetType(STRING)):
            new = symbol(term, new.type)
    elif isinstance(new, List) and isinstance(old, List | Tuple):
        new = List(new.element, tuple(map(with_terms, new.items, old.items)))
    elif isinstance(new, Map | Object) and isinstance(old, Map | Object):
        entries = {key: with_terms(item, old.entries.get(key, item)) for key, item in new.entries.items()}
        new = Map(new.element, entries) if isinstance(new, Map) else Object(entries)
    return mark(new, marks)


def spelled(value: Value) -> Value:
    """A deploy-time number or bool as a string, and anything else as nothing of interest."""
    bare = unmark(value)[0]
    term = term_of(bare)
    return symbol(term) if term and isinstance(type_of(bare), Primitive) else ""
