"""Makes up the attributes that a provider would have computed."""

import hashlib
from collections.abc import Mapping

from landform.diagnostics import Error, did_you_mean, error
from landform.schema.model import Attribute, Block, Nested
from landform.schema.nesting import map_members, members
from landform.values.convert import ConversionError, convert
from landform.values.types import BOOL, NUMBER, STRING, ListType, MapType, ObjectType, SetType, TupleType, Type
from landform.values.value import List, Map, Null, Object, Set, Tuple, Value


def complete(block: Block, config: Value, given: Mapping[str, Value], path: str) -> Value:
    """A configuration with its computed attributes taken from `given`, or else made up from `path`."""
    if not isinstance(config, Object):
        return config
    for name in sorted(given.keys() - block.type.attributes.keys()):
        raise _invalid(f"{path}.{name}", f"does not exist.{did_you_mean(name, block.type.attributes)}")
    entries = {
        name: _attribute(attribute, config.entries[name], given.get(name), f"{path}.{name}")
        for name, attribute in block.attributes.items()
    }
    for name, nested in block.blocks.items():
        entries[name] = _blocks(nested, config.entries[name], given.get(name), f"{path}.{name}")
    return Object(entries)


def _attribute(attribute: Attribute, configured: Value, given: Value | None, path: str) -> Value:
    is_set = not isinstance(configured, Null) and (attribute.optional or attribute.required)
    if given is None:
        if attribute.write_only:
            return Null(attribute.type)
        return _made_up(attribute.type, path) if attribute.computed and not is_set else configured
    if is_set:
        raise _invalid(path, "is set in the configuration, which a test cannot overrule.")
    if not attribute.computed:
        raise _invalid(path, "is never computed by the provider, so only the configuration can set it.")
    try:
        return convert(given, attribute.type)
    except ConversionError as problem:
        raise _invalid(path, f"cannot take this value: {problem}.") from None


def _blocks(nested: Nested, configured: Value, given: Value | None, path: str) -> Value:
    if given is not None and not isinstance(given, Object):
        raise _invalid(path, "is a block. Give one object, which is used for each block of that type.")
    if given is not None and not members(nested, configured):
        raise _invalid(path, "is a block that the configuration does not have.")
    values = {} if given is None else given.entries
    return map_members(nested, configured, lambda _, member: complete(nested.block, member, values, path))


def _made_up(type_: Type, path: str) -> Value:
    """The same every time, so that a second run of an unchanged configuration changes nothing."""
    match type_:
        case ObjectType(attributes):
            return Object({name: _made_up(each, f"{path}.{name}") for name, each in attributes.items()})
        case TupleType(elements):
            return Tuple(tuple(_made_up(each, f"{path}.{index}") for index, each in enumerate(elements)))
        case ListType(element):
            return List(element, ())
        case SetType(element):
            return Set(element, ())
        case MapType(element):
            return Map(element, {})
    if type_ is STRING:
        return "m" + hashlib.sha256(path.encode()).hexdigest()[:9]
    return 0 if type_ is NUMBER else False if type_ is BOOL else Null()


def _invalid(path: str, problem: str) -> Error:
    return error("Invalid mock or override value", f"{path} {problem}")
