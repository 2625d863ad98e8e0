"""A body matched against a schema: all the work of decoding that does not depend on values, done once."""

from contextlib import suppress

from msgspec import Struct

from landform.diagnostics import Diagnostic, Error, did_you_mean
from landform.lang.dynamic_blocks import Written, read_block
from landform.schema.model import Attribute, Block, Nested
from landform.syntax import tree
from landform.values.convert import ConversionError, convert
from landform.values.type_facts import object_facts
from landform.values.type_names import COLLECTION_TYPES
from landform.values.types import DYNAMIC, ListType, MapType, ObjectType, SetType, Type
from landform.values.value import List, Map, Null, Object, Set, Tuple, Value

_MAX_REMEMBERED = 200_000


class Argument(Struct, frozen=True):
    name: str
    expression: tree.Expression
    constraint: Type
    read_only: bool


class Layout(Struct, frozen=True):
    body: tree.Body  # held so that its id stays its own
    fixed: dict[str, Value]  # every attribute and block type, as it is when absent or constant
    given: list[str]  # the attributes that are set
    arguments: list[Argument]  # those left to evaluate
    blocks: dict[str, tuple[Nested, list[Written]]]  # the types that are present or required
    problems: list[Diagnostic]


class _Shape(Struct, frozen=True):
    """What all the bodies of one schema block share."""

    empty: dict[str, Value]
    labels: dict[str, int]
    required: list[str]
    required_blocks: list[str]
    block_like: dict[str, int]  # lists and sets of objects, which may be written as blocks
    as_blocks: dict[str, Nested]
    layouts: dict[int, Layout]


def layout_of(body: tree.Body, block: Block) -> Layout:
    shape = _shape_of(block)
    layout = shape.layouts.get(id(body))
    if layout is None:
        if len(shape.layouts) >= _MAX_REMEMBERED:
            shape.layouts.clear()
        layout = shape.layouts[id(body)] = _match(body, block, shape)
    return layout


def _shape_of(block: Block) -> _Shape:
    shape: _Shape | None = vars(block).get("decoding_shape")
    if shape is None:
        shape = vars(block)["decoding_shape"] = _Shape(
            object_facts(block.type).nulls | {name: _absent(item, block, name) for name, item in block.blocks.items()},
            {"dynamic": 1} | {name: int(nested.nesting == "map") for name, nested in block.blocks.items()},
            [name for name, attribute in block.attributes.items() if attribute.required],
            [name for name, nested in block.blocks.items() if nested.min_items and nested.nesting != "group"],
            {name: 0 for name, item in block.attributes.items() if not item.nested and _element_object(item.type)},
            {},
            {},
        )
    return shape


def _absent(nested: Nested, parent: Block, name: str) -> Value:
    if nested.nesting == "group":
        return Object(_shape_of(nested.block).empty)
    type_ = parent.type.attributes[name]
    if type_ is DYNAMIC:
        return Tuple(()) if nested.nesting == "list" else Object({})
    element = object_facts(nested.block.type).plain
    if isinstance(type_, MapType):
        return Map(element, {})
    if isinstance(type_, ListType):
        return List(element, ())
    return Set(element, ()) if isinstance(type_, SetType) else Null(element)


def _element_object(type_: Type) -> ObjectType | None:
    return type_.element if isinstance(type_, (ListType, SetType)) and isinstance(type_.element, ObjectType) else None


def _nested_of(name: str, block: Block, shape: _Shape) -> Nested | None:
    if name in shape.block_like and name not in shape.as_blocks:
        type_ = block.attributes[name].type
        element = _element_object(type_)
        assert element is not None
        inner = Block({key: Attribute(item, optional=True) for key, item in element.attributes.items()})
        shape.as_blocks[name] = Nested("list" if isinstance(type_, ListType) else "set", inner)
    return block.blocks.get(name) or shape.as_blocks.get(name)


def _match(body: tree.Body, block: Block, shape: _Shape) -> Layout:
    layout = Layout(body, dict(shape.empty), [], [], {}, [])
    labels = shape.labels | shape.block_like
    try:
        content = body.content(block.attributes, labels)
    except Error as failure:
        layout.problems.extend(failure.diagnostics)
        try:
            content = body.partial(block.attributes, labels)[0]
        except Error:
            return layout
    for name, attribute in content.attributes.items():
        _add_argument(layout, name, attribute.expression, block.attributes[name])
    for name in shape.required_blocks:
        layout.blocks[name] = (block.blocks[name], [])
    for child in content.blocks:
        try:
            _add_block(layout, read_block(child), block, shape, content)
        except Error as failure:
            layout.problems.extend(failure.diagnostics)
    for name in shape.required:
        if name not in content.attributes and name not in layout.blocks:
            detail = f'The argument "{name}" is required. Add it to this block.'
            layout.problems.append(Diagnostic("Missing required argument", detail, body.range))
    return layout


def _add_argument(layout: Layout, name: str, expression: tree.Expression, attribute: Attribute) -> None:
    layout.given.append(name)
    argument = Argument(name, expression, _constraint(attribute), _is_read_only(attribute))
    if isinstance(expression, tree.Literal) and not argument.read_only:
        with suppress(ConversionError):  # reported when the argument is evaluated
            layout.fixed[name] = convert(expression.value, argument.constraint)
            return
    layout.arguments.append(argument)


def _is_read_only(attribute: Attribute) -> bool:
    return attribute.computed and not attribute.optional and not attribute.required


def _constraint(attribute: Attribute) -> Type:
    """The attribute's type, with the members of a nested attribute optional unless they are required."""
    if attribute.nested is None:
        return attribute.type
    members = attribute.nested.block.attributes
    optional = frozenset([name for name, member in members.items() if not member.required])
    inner = ObjectType({name: _constraint(member) for name, member in members.items()}, optional)
    collection = COLLECTION_TYPES.get(attribute.nested.nesting)
    return collection(inner) if collection else inner


def _add_block(layout: Layout, written: Written, block: Block, shape: _Shape, content: tree.Content) -> None:
    name = written.type
    nested = _nested_of(name, block, shape)
    if nested is None:
        hint = did_you_mean(name, [*block.blocks, *shape.block_like])
        summary, detail = "Unsupported block type", f'There is no block type named "{name}" here.{hint}'
    elif name in content.attributes:
        summary, detail = "Unsupported block type", f'"{name}" is already set as an argument. Use one form only.'
    elif name in block.attributes and _is_read_only(block.attributes[name]):
        summary, detail = read_only_problem(name)
    elif len(written.labels) != int(nested.nesting == "map"):
        wanted = "one label" if nested.nesting == "map" else "no labels"
        summary, detail = "Invalid dynamic block labels", f'A "{name}" block takes {wanted}.'
    else:
        layout.blocks.setdefault(name, (nested, []))[1].append(written)
        return
    layout.problems.append(Diagnostic(summary, detail, written.range))


def read_only_problem(name: str) -> tuple[str, str]:
    return "Value for unconfigurable attribute", f'The provider decides "{name}", so it cannot be set. Remove it.'
