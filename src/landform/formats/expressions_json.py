"""Expressions as the plan format describes them: a constant value, or the objects that they refer to."""

from collections.abc import Iterable, Sequence

from landform.diagnostics import Error
from landform.formats.masks import Json, present
from landform.lang.decode import decode_body
from landform.lang.evaluate import evaluate
from landform.lang.references import body_references, references
from landform.lang.scope import ConstantScope
from landform.schema.model import Attribute, Block, Nested
from landform.syntax import tree
from landform.values.json_codec import to_jsonable
from landform.values.paths import format_path
from landform.values.sets import make_set
from landform.values.types import ListType, ObjectType, SetType, Type
from landform.values.value import Attr, Index, List, is_wholly_known


def expression_json(expression: tree.Expression) -> Json:
    if found := references(expression):
        return present(references=_reference_names(found))
    try:
        value = evaluate(expression, ConstantScope())
    except Error:  # it calls a function
        return {}
    return {"constant_value": to_jsonable(value)} if is_wholly_known(value) else {}


def body_json(body: tree.Body, block: Block) -> Json:
    """The format has no place for `dynamic` blocks."""
    as_blocks = {nested.type for nested in body.guess().blocks} & block.attributes.keys()
    labels = {name: int(nested.nesting == "map") for name, nested in block.blocks.items()}
    content, _ = body.partial(block.attributes.keys() - as_blocks, labels | dict.fromkeys(as_blocks, 0))
    fields: Json = {name: expression_json(attribute.expression) for name, attribute in content.attributes.items()}
    by_type: dict[str, list[tree.Block]] = {}
    for nested in content.blocks:
        by_type.setdefault(nested.type, []).append(nested)
    for name, blocks in by_type.items():
        if name in as_blocks:
            fields[name] = _attribute_blocks(blocks, block.attributes[name].type)
        else:
            fields[name] = _nested_blocks(blocks, block.blocks[name])
    return dict(sorted(fields.items()))


def reference_name(reference: tree.Reference) -> str:
    return reference.root + format_path(reference.steps)


def _nested_blocks(blocks: Sequence[tree.Block], nested: Nested) -> object:
    if nested.nesting == "map":
        return {block.labels[0]: body_json(block.body, nested.block) for block in blocks}
    bodies = [body_json(block.body, nested.block) for block in blocks]
    return bodies if nested.nesting in ("list", "set") else bodies[0]


def _attribute_blocks(blocks: Sequence[tree.Block], type_: Type) -> Json:
    """A list or set of objects that is written as blocks still counts as one expression."""
    if found := [reference for block in blocks for reference in body_references(block.body)]:
        return present(references=_reference_names(found))
    if not isinstance(type_, ListType | SetType) or not isinstance(type_.element, ObjectType):
        return {}
    element = type_.element
    schema = Block({name: Attribute(inner, optional=True) for name, inner in element.attributes.items()})
    try:
        items = tuple(decode_body(block.body, schema, ConstantScope()) for block in blocks)
    except Error:
        return {}
    return {
        "constant_value": to_jsonable(make_set(element, items) if isinstance(type_, SetType) else List(element, items))
    }


def _reference_names(found: Iterable[tree.Reference]) -> list[str]:
    """Each reference, followed by its shorter forms down to the object that it names."""
    names = []
    for reference in found:
        root, steps = reference.root, reference.steps
        if root == "resource" and steps and isinstance(steps[0], Attr):
            root, steps = steps[0].name, steps[1:]
        keyed_output = root == "module" and len(steps) > 2 and isinstance(steps[1], Index)
        shortest = 0 if root == "self" else 2 if keyed_output or root in ("data", "ephemeral") else 1
        names += [root + format_path(steps[:length]) for length in range(len(steps), shortest - 1, -1)]
    return names
