"""JSON objects read as bodies."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct, structs

from landform.diagnostics import Range, error, raise_errors
from landform.syntax.bodies import unsupported_argument
from landform.syntax.json_text import StringRange
from landform.syntax.native import parse_template
from landform.syntax.tree import Attribute, Block, Body, Content, Expression, Literal, ObjectOf, TupleOf
from landform.values.value import Null


class _Property(NamedTuple):
    name: str
    range: Range
    value: Expression


class JsonBody(Struct, frozen=True, eq=False):
    range: Range
    properties: list[_Property]
    constants: frozenset[str] = frozenset()  # the attributes whose strings are not templates

    def partial(self, attributes: Collection[str], blocks: Mapping[str, int]) -> tuple[Content, Body]:
        taken = Content({}, [])
        rest = []
        for item in self.properties:
            if item.name in attributes:
                self._add_attribute(item, taken.attributes)
            elif item.name in blocks:
                taken.blocks.extend(_blocks(item.name, (), item, blocks[item.name]))
            else:
                rest.append(item)
        return taken, JsonBody(self.range, rest, self.constants)

    def content(self, attributes: Collection[str], blocks: Mapping[str, int]) -> Content:
        unknown = [item for item in self.properties if item.name not in attributes and item.name not in blocks]
        raise_errors([unsupported_argument(item.name, item.range, attributes, blocks) for item in unknown])
        return self.partial(attributes, blocks)[0]

    def just_attributes(self) -> dict[str, Attribute]:
        return self.partial({item.name for item in self.properties}, {})[0].attributes

    def guess(self) -> Content:
        # A name that is repeated can only be a block type, and then it reads as an array of all its blocks.
        groups: dict[str, list[_Property]] = {}
        for item in self.properties:
            groups.setdefault(item.name, []).append(item)
        dynamic = groups.pop("dynamic", [])
        body = JsonBody(self.range, [*map(_gathered, groups.values()), *dynamic], self.constants)
        return body.partial(groups, {"dynamic": 1})[0]

    def _add_attribute(self, item: _Property, attributes: dict[str, Attribute]) -> None:
        if item.name in attributes:
            detail = f'"{item.name}" was already set at {attributes[item.name].range}. Keep one of the two.'
            raise error("Duplicate argument", detail, item.range)
        range = Range(item.range.source, item.range.start, item.value.range.end)
        attributes[item.name] = Attribute(range, item.name, _expression(item.value, item.name not in self.constants))


def json_body(value: Expression) -> JsonBody:
    return JsonBody(value.range, [item for item in _properties(value) if item.name != "//"])


def with_constants(body: Body, names: Collection[str] | None = None) -> Body:
    """The same body, but JSON strings in these attributes (by default, in all) are plain text and not templates."""
    if not isinstance(body, JsonBody):
        return body
    constants = frozenset([item.name for item in body.properties] if names is None else names)
    return JsonBody(body.range, body.properties, constants)


def _elements(value: Expression) -> tuple[Expression, ...]:
    if isinstance(value, Literal) and isinstance(value.value, Null):
        return ()
    return value.items if isinstance(value, TupleOf) else (value,)


def _gathered(group: list[_Property]) -> _Property:
    if len(group) == 1:
        return group[0]
    elements = tuple([element for item in group for element in _elements(item.value)])
    return group[0]._replace(value=TupleOf(group[0].value.range, elements))


def _properties(value: Expression) -> Iterator[_Property]:
    for element in _elements(value):
        if not isinstance(element, ObjectOf):
            raise error(
                "Incorrect JSON value type", "An object, or an array of objects, is needed here.", element.range
            )
        for key, item in element.items:
            assert isinstance(key.range, StringRange)
            yield _Property(key.range.content, key.range, item)


def _blocks(type: str, labels: tuple[str, ...], item: _Property, count: int) -> Iterator[Block]:
    if len(labels) == count:
        for element in _elements(item.value):
            yield Block(item.range, type, labels, json_body(element))
        return
    children = list(_properties(item.value))
    if not children:
        detail = f'An object is needed here whose property names are the labels of "{type}" blocks.'
        raise error("Missing block label", detail, item.value.range)
    for child in children:
        yield from _blocks(type, (*labels, child.name), child, count)


def _expression(value: Expression, templates: bool) -> Expression:
    if isinstance(value, TupleOf):
        return TupleOf(value.range, tuple([_expression(item, templates) for item in value.items]))
    if isinstance(value, ObjectOf):
        _check_keys(value)
        items = [(_expression(key, templates), _expression(item, templates)) for key, item in value.items]
        return ObjectOf(value.range, tuple(items))
    range = value.range
    if templates and isinstance(range, StringRange) and ("${" in range.content or "%{" in range.content):
        return structs.replace(parse_template(range.as_source()), range=range)
    return value


def _check_keys(value: ObjectOf) -> None:
    seen: dict[str, Range] = {}
    for name, range, _ in _properties(value):
        if seen.setdefault(name, range) is not range:
            raise error("Duplicate object attribute", f"This key was already set at {seen[name]}.", range)
