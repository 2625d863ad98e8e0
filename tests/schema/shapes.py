"""One schema with every kind of nesting, and values of it written as plain Python."""

from landform.schema.model import Attribute, Block, Nested
from landform.schema.nesting import children, is_lone
from landform.schema.normalize import empty_value
from landform.values.convert import convert
from landform.values.native import from_python
from landform.values.sets import make_set
from landform.values.types import DYNAMIC, NUMBER, STRING, ListType, MapType, SetType
from landform.values.value import List, Map, Null, Object, Tuple, Unknown

KINDS = ("single", "list", "set", "map")
MEMBER = Block(
    {
        "key": Attribute(STRING, optional=True),
        "port": Attribute(NUMBER, optional=True, computed=True),
        "serial": Attribute(STRING, computed=True),
        "token": Attribute(STRING, optional=True, sensitive=True),
        "token_wo": Attribute(STRING, optional=True, write_only=True),
    }
)
LOOSE = Block({"any": Attribute(DYNAMIC, optional=True), "serial": Attribute(STRING, computed=True)})
OUTER = Block(MEMBER.attributes, {f"{kind}_block": Nested(kind, MEMBER) for kind in ("list", "set")})


def nested_attribute(kind, **flags):
    return Attribute(Nested(kind, MEMBER).type, nested=Nested(kind, MEMBER), **flags)


ROOT = Block(
    MEMBER.attributes
    | {f"{kind}_attr": nested_attribute(kind, optional=True) for kind in KINDS}
    | {
        "defaulted": nested_attribute("single", optional=True, computed=True),
        "tags": Attribute(MapType(STRING), optional=True),
        "hidden": Attribute(MapType(STRING), optional=True, sensitive=True),
        "names": Attribute(ListType(STRING), optional=True),
        "zones": Attribute(SetType(STRING), optional=True),
        "any": Attribute(DYNAMIC, optional=True),
    },
    {f"{kind}_block": Nested(kind, MEMBER) for kind in (*KINDS, "group")}
    | {"loose": Nested("list", LOOSE), "outer": Nested("set", OUTER)},
)
HOLDERS = [f"{kind}_{form}" for kind in KINDS for form in ("attr", "block")]


def make(block=ROOT, **given):
    """`...` stands for an unknown."""
    entries = dict(empty_value(block).entries)
    for name, item in given.items():
        type_, nested = block.type.attributes[name], children(block).get(name)
        if item is ... or item is None:
            entries[name] = Unknown(type_) if item is ... else Null(type_)
        elif nested:
            entries[name] = _members(nested, item, varies=type_ is DYNAMIC)
        else:
            entries[name] = convert(_plain(item), type_)
    return Object(entries)


def _plain(item):
    if isinstance(item, list):
        return Tuple(tuple(map(_plain, item)))
    return Unknown(STRING) if item is ... else from_python(item)


def _members(nested, given, varies):
    block = nested.block
    if is_lone(nested):
        return make(block, **given)
    if nested.nesting == "map":
        return Map(block.type, {key: make(block, **member) for key, member in given.items()})
    items = tuple(make(block, **member) for member in given)
    if nested.nesting == "set":
        return make_set(block.type, items)
    return Tuple(items) if varies else List(block.type, items)


def holding(holder, **member):
    """A root object with one member in the named nested attribute or block."""
    kind = holder.partition("_")[0]
    return make(**{holder: member if kind == "single" else {"k": member} if kind == "map" else [member]})
