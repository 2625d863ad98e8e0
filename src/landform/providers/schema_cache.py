"""Provider schemas on disk, with each type left as the plugin encoded it."""

import hashlib
import os
import pathlib
import zlib
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from landform.cache import cache_dir

_FORMAT = 1
# Some providers offer other types when such a variable is set, as with ARM_FIVEPOINTZERO_BETA.
_FEATURE_SWITCHES = ("BETA", "EXPERIMENT", "TF_X_")


class EncodedSchema(msgspec.Struct, frozen=True):
    protocol: int
    provider: memoryview
    provider_meta: memoryview | None
    resources: dict[str, memoryview]
    identities: dict[str, memoryview]
    data_sources: dict[str, memoryview]
    ephemerals: dict[str, memoryview]
    functions: dict[str, memoryview]
    plan_destroy: bool
    move_resource_state: bool
    schema_call_optional: bool


def entry_path(package_hash: str, env: Mapping[str, str]) -> pathlib.Path:
    """The format is in the path, so that versions of landform that share a cache never read each other's entries."""
    switches = sorted(item for item in env.items() if any(word in item[0] for word in _FEATURE_SWITCHES))
    key = hashlib.sha256(repr((package_hash, switches)).encode()).hexdigest()
    return cache_dir() / f"schemas-v{_FORMAT}" / key


def load(path: pathlib.Path) -> EncodedSchema | None:
    """None if the entry is missing or damaged."""
    try:
        data = memoryview(path.read_bytes())
        return msgspec.msgpack.decode(data[4:], type=EncodedSchema) if data[:4] == _checksum(data[4:]) else None
    except (OSError, msgspec.DecodeError):
        return None


def store(path: pathlib.Path, schema: EncodedSchema) -> None:
    """A cache that cannot be written costs only time."""
    data = msgspec.msgpack.encode(schema)
    draft = path.with_suffix(f".{os.urandom(6).hex()}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(_checksum(data) + data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
