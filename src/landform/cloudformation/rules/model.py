"""What a rule is made of."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct, field

from landform.cloudformation.arguments import Arguments
from landform.cloudformation.names import camel
from landform.cloudformation.policies import document
from landform.cloudformation.template import Draft, Entry
from landform.cloudformation.terms import GetAtt, Given, Intrinsic, Ref, Term, Text, text
from landform.values.value import Value

Properties = dict[str, Any]
_MAX_USER_DATA_BYTES = 16 * 1024


class Field(Struct, frozen=True):
    argument: str
    property: str  # a path, with dots
    kind: str  # a key of `_READERS`
    is_required: bool
    default: Any


def _string(arguments: Arguments, name: str) -> Any:
    value = arguments.get(name)
    return text(value) if isinstance(value, bool | int | float) else value


def _is_base64(value: Any) -> bool:
    """The provider encodes user data only if it is not encoded already."""
    if not isinstance(value, str):
        return isinstance(value, Intrinsic) and value.name == "Fn::Base64"
    bare = re.sub("[\r\n]", "", value)
    return len(bare) % 4 == 0 and re.fullmatch("[A-Za-z0-9+/]+={0,2}", bare) is not None


def _base64(arguments: Arguments, name: str) -> Any:
    value = arguments.get(name)
    if value is None:
        return None
    value = text(value)
    if _is_base64(value):
        return value
    parts = value.parts if isinstance(value, Text) else (value,)
    if sum(len(part.encode()) for part in parts if isinstance(part, str)) > _MAX_USER_DATA_BYTES:
        arguments.reject(name, f"EC2 allows {_MAX_USER_DATA_BYTES >> 10} KiB. Have a short script fetch the rest.")
    return Intrinsic("Fn::Base64", value)


def _positive(arguments: Arguments, name: str) -> Any:
    """The provider reads 0 as not set, and CloudFormation does not."""
    value = arguments.get(name)
    if isinstance(value, Given) and value.is_zero:
        return arguments.known(name)
    return None if value in (0, "0") else value


_READERS: dict[str, Callable[[Arguments, str], Any]] = {
    "": Arguments.get,
    "string": _string,
    "base64": _base64,
    "policy": document,
    "secret": Arguments.secret,
    "positive": _positive,
}


def parse_fields(spec: str) -> Iterator[Field]:
    """Each word is `argument[!][:Property.Path][/kind][=default]`.

    `!` means required. The property is the argument in CamelCase unless it is given. The default is the
    provider's, written where CloudFormation's differs.
    """
    for word in spec.split():
        word, _, default = word.partition("=")
        word, _, kind = word.partition("/")
        name, _, target = word.partition(":")
        value = int(default) if default.isdigit() else {"true": True, "false": False}.get(default, default or None)
        yield Field(name.rstrip("!"), target or camel(name), kind, name.endswith("!"), value)


def put(properties: Properties, path: str, value: Any) -> None:
    if value not in (None, [], {}):
        *parents, last = path.split(".")
        for parent in parents:
            properties = properties.setdefault(parent, {})
        earlier = properties.get(last)
        properties[last] = earlier | value if isinstance(earlier, dict) and isinstance(value, dict) else value


class Shape(Struct, frozen=True):
    """How a block's arguments become properties."""

    fields: str = ""
    one: Mapping[str, "Shape"] = {}  # nested blocks, by `block[:Property]`; the property "." is the parent itself
    many: Mapping[str, "Shape"] = {}  # the same, for those that become lists
    idle: str = ""  # arguments that have no counterpart, as `argument=value` with the one value that needs none

    def read(self, arguments: Arguments) -> Properties:
        properties: Properties = {}
        for each in parse_fields(self.fields):
            if each.is_required:
                arguments.require(each.argument)
            value = _READERS[each.kind](arguments, each.argument)
            put(properties, each.property, each.default if value is None else value)
        for spec, shape in self.one.items():
            (each,) = parse_fields(spec)
            inner = shape.read(block) if (block := arguments.block(each.argument)) else {}
            for path, value in inner.items() if each.property == "." else [(each.property, inner)]:
                put(properties, path, value)
        for spec, shape in self.many.items():
            (each,) = parse_fields(spec)
            put(properties, each.property, [shape.read(block) for block in arguments.blocks(each.argument)])
        for each in parse_fields(self.idle):
            if not arguments.allow(each.argument, each.default) and arguments.has(each.argument):
                arguments.fail(each.argument, f"Only {each.argument} = {json.dumps(each.default)} can be exported.")
        return properties


class Build(Struct):
    """One resource instance on its way into the template."""

    id: str
    arguments: Arguments
    draft: Draft
    properties: Properties
    parts: list[str] = field(default_factory=list)  # the entries that must exist for this resource to
    deletion_policy: str = ""

    def put(self, path: str, value: Any) -> None:
        put(self.properties, path, value)

    def add(self, suffix: str, type_: str, properties: Properties) -> None:
        """Add an entry. Most rules have just the one without a suffix."""
        id, arguments = self.id + suffix, self.arguments
        if id in self.draft.entries:
            arguments.fail("", f"{self.draft.entries[id].address} has the logical id {id} too. Rename one of them.")
        self.draft.entries[id] = Entry(type_, properties, arguments.address, arguments.range())
        self.parts.append(id)

    def entry_of(self, value: Any) -> Entry | None:
        """The entry that a value refers to, if it is one in this stack."""
        return self.draft.entries.get(value.target) if isinstance(value, Ref | GetAtt) else None

    def host(self, argument: str, type_: str) -> Properties:
        """The properties of the entry that an argument names, for what CloudFormation sets only there."""
        value = self.arguments.get(argument)
        entry = self.entry_of(value)
        if entry is None or entry.type != type_:
            detail = f'In CloudFormation this is part of the {type_}, so "{argument}" must refer to one in this stack.'
            self.arguments.fail(argument, detail)
            return {}
        self.parts.append(value.target)
        return entry.properties

    def fold(self, argument: str, type_: str, properties: Properties) -> None:
        """Set properties on the host. Lists grow; anything else can be set only once."""
        host = self.host(argument, type_)
        for name, value in properties.items():
            if isinstance(host.get(name), list) and isinstance(value, list):
                host[name] = [*host[name], *[item for item in value if item not in host[name]]]
            elif name in host:
                self.arguments.fail(argument, f"The {name} of this {type_} is already set elsewhere.")
            else:
                host[name] = value


class Rule(Struct, frozen=True):
    type: str  # of the entry; for a rule with a `host`, of the host
    shape: Shape = Shape()
    # `attribute` is the Ref, `attribute:Name` a Fn::GetAtt, and `attribute/argument` the value of an argument.
    gives: str = "id"
    derived: Callable[[str, Mapping[str, Any]], Mapping[str, Term | Value]] | None = (
        None  # given the id and the arguments
    )
    adjust: Callable[[Build], None] | None = None
    tags: str = "Tags"  # the property, or nothing if the type has none
    host: str = ""  # the argument that names the entry that this resource is folded into
    skips: str = ""  # arguments that only steer the provider
    is_plain: bool = True  # false if `adjust` adds the entries itself


def retain_if_skipped(build: Build) -> None:
    if build.arguments.switch("skip_destroy"):
        build.deletion_policy = "Retain"


def pairs(mapping: Mapping[str, Any], key: str = "Key", value: str = "Value") -> list[Properties]:
    return [{key: name, value: text(item)} for name, item in sorted(mapping.items())]


def listed_attributes(arguments: Arguments, spec: str) -> Properties:
    """Arguments that CloudFormation takes as keys and values, whose keys hold dots."""
    found = {each.property: arguments.get(each.argument) for each in parse_fields(spec)}
    return {key: value for key, value in found.items() if value is not None}
