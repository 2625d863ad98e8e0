"""Objects of a schema, between their stored form and their marked values."""

from collections.abc import Iterable

from msgspec import Struct, structs

from landform.diagnostics import error
from landform.schema.model import Block, ResourceSchema
from landform.schema.secrets import sensitive_paths
from landform.state.model import StoredObject
from landform.values.convert import ConversionError
from landform.values.json_codec import decode_json, encode_json
from landform.values.marks import mark_paths, unmark_paths
from landform.values.value import SENSITIVE, Null, Path, Value, contains_marks

_SENSITIVE = frozenset({SENSITIVE})


class LiveObject(Struct, gc=False):
    """An object in its provider's current schema."""

    value: Value  # without marks
    secrets: tuple[Path, ...] = ()  # where it is sensitive, the schema's paths included
    private: bytes = b""
    identity: Value | None = None

    @property
    def marked(self) -> Value:
        return mark_paths(self.value, [(path, _SENSITIVE) for path in self.secrets]) if self.secrets else self.value


def live_object(
    block: Block, value: Value, secrets: Iterable[Path], private: bytes = b"", identity: Value | None = None
) -> LiveObject:
    """An object that is sensitive at those of `secrets` that exist in it, and where its schema says."""
    if isinstance(value, Null):
        return LiveObject(value)
    paths = [*secrets, *sensitive_paths(block, value)]
    if paths:
        # Marking and unmarking drops duplicates and absent paths, and lifts paths out of sets.
        paths = list(split_secrets(mark_paths(value, [(path, _SENSITIVE) for path in paths]))[1])
    return LiveObject(value, tuple(paths), private, None if isinstance(identity, Null) else identity)


def split_secrets(value: Value) -> tuple[Value, tuple[Path, ...]]:
    """A value without marks, and where it was sensitive."""
    if not contains_marks(value):
        return value, ()
    bare, marks = unmark_paths(value)
    return bare, tuple([path for path, found in marks if SENSITIVE in found])


def store(live: LiveObject, schema: ResourceSchema, like: StoredObject) -> StoredObject:
    """The stored form of an object, with everything that is not about its value taken from `like`."""
    identity = None
    if live.identity is not None and schema.identity is not None:
        identity = encode_json(live.identity, schema.identity.type)
    return structs.replace(
        like,
        attributes=encode_json(live.value, schema.block.type),
        flatmap=None,
        schema_version=schema.version,
        private=live.private,
        sensitive_paths=live.secrets,
        identity=identity,
        identity_schema_version=schema.identity_version if identity is not None else 0,
    )


def load(stored: StoredObject, schema: ResourceSchema) -> LiveObject:
    """Read a stored object without its provider's help, so it must be in the current schema."""
    cure = 'Run "landform apply -refresh-only" to have its provider upgrade it.'
    if stored.attributes is None or stored.schema_version != schema.version:
        raise error("Stored object is in another schema version", cure)
    identity = None
    try:
        value = decode_json(stored.attributes, schema.block.type, drop_unknown_attributes=True)
        if stored.identity and schema.identity and stored.identity_schema_version == schema.identity_version:
            identity = decode_json(stored.identity, schema.identity.type, drop_unknown_attributes=True)
    except ConversionError as failure:
        raise error("Stored object does not fit its schema", f"{failure}. {cure}") from None
    return live_object(schema.block, value, stored.sensitive_paths, stored.private, identity)


def decode_stored(stored: StoredObject, schema: ResourceSchema) -> Value:
    return load(stored, schema).marked
