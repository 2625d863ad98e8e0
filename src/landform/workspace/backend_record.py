"""`.terraform/terraform.tfstate`, where `init` notes the backend that a directory uses, as the peers write it."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import msgspec
from msgspec import Struct

from landform.diagnostics import error
from landform.workspace.files import write_private

Settings: TypeAlias = Mapping[str, object]

_NAME = "terraform.tfstate"
_FORMAT = 3


class BackendRecord(Struct, frozen=True):
    type: str = ""
    config: dict[str, object] | None = None  # the block with `-backend-config` on top; the peers add nulls
    hash: int = 0  # of the block alone

    @property
    def settings(self) -> dict[str, object]:
        return without_nulls(self.config or {})

    def describes(self, type_: str, block: Settings) -> bool:
        """Whether the backend block is still the one that `init` saw, or now spells out the same backend."""
        if type_ != self.type:
            return False
        return self.hash == block_hash(type_, block, self.config or {}) or same_settings(block, self.settings)


class _File(Struct):
    version: int
    backend: BackendRecord | None = None


def read_record(data_dir: Path) -> BackendRecord | None:
    path = data_dir / _NAME
    try:
        data = path.read_bytes()
        content = msgspec.json.decode(data, type=_File) if data.strip() else _File(_FORMAT)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise error(
            "Damaged backend record",
            f'{path} says which backend this directory uses, and cannot be read. Run "landform init -reconfigure".',
        ) from None
    if content.version != _FORMAT:
        raise error(
            "Unsupported backend record",
            f'{path} has format {content.version}, not {_FORMAT}. Run "landform init -reconfigure" to replace it.',
        )
    return content.backend if content.backend and content.backend.type else None


def write_record(data_dir: Path, type_: str, block: Settings, settings: Settings) -> None:
    # With all of a backend's settings listed, our hash is the one that the peers compute.
    config = {**({"path": None, "workspace_dir": None} if type_ == "local" else {}), **block, **settings}
    record = BackendRecord(type_, config, block_hash(type_, block, config))
    data_dir.mkdir(parents=True, exist_ok=True)
    write_private(data_dir / _NAME, msgspec.json.format(msgspec.json.encode(_File(_FORMAT, record))) + b"\n")


def remove_record(data_dir: Path) -> None:
    (data_dir / _NAME).unlink(missing_ok=True)


def without_nulls(settings: Settings) -> dict[str, object]:
    return {
        name: without_nulls(value) if isinstance(value, dict) else value
        for name, value in settings.items()
        if value is not None
    }


def same_settings(first: Settings, second: Settings) -> bool:
    """Equal once converted: `-backend-config` gives "true" where a record holds true."""
    return _comparable(dict(first)) == _comparable(dict(second))


def _comparable(value: object) -> object:
    if isinstance(value, dict):
        return {name: _comparable(item) for name, item in value.items() if item not in (None, [], {})}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    return _as_text(value)


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def block_hash(type_: str, block: Settings, recorded: Settings) -> int:
    """The peers' checksum of a block. It covers unset settings too, whose names and types a record supplies."""
    return zlib.crc32(f'<"{type_}";{_hashed(dict(block), dict(recorded))};>'.encode())


def _hashed(value: object, like: object) -> str:
    if value is None:
        return "~"
    if isinstance(value, dict):
        model = like if isinstance(like, dict) else {}
        return "<" + "".join(f"{_hashed(value.get(key), model.get(key))};" for key in sorted(value | model)) + ">"
    if isinstance(value, list):
        return "[" + "".join(f"{_hashed(item, None)};" for item in value) + "]"
    kind, text = value if like is None else like, _as_text(value)
    if isinstance(kind, bool) and text in ("true", "false"):
        return text[0].upper()
    return json.dumps(text, ensure_ascii=False) if isinstance(kind, str) else text
