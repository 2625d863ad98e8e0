"""Writes rendered files to a folder, without harming what the user keeps or has changed there."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import msgspec

from landform.diagnostics import Diagnostic, error, raise_errors
from landform.install.files import reporting_os_errors, write_file

MANIFEST = ".landform-blueprint.json"
_VERSION = 1


class _Manifest(msgspec.Struct):
    version: int
    files: dict[str, str] = {}  # the SHA-256 of each file as it was rendered


def write_folder(directory: Path, files: Mapping[str, str], *, force: bool = False) -> None:
    """`files` are texts by relative path. Files of an earlier render that are no longer wanted are removed."""
    with reporting_os_errors("Failed to write the rendered files"):
        earlier = _read_manifest(directory)
        wanted = {name: _digest(text.encode()) for name, text in files.items()}
        names = sorted(earlier.keys() | wanted.keys())
        raise_errors([_outside(name) for name in names if _escapes(name)])
        found = {name: _digest((directory / name).read_bytes()) for name in names if (directory / name).exists()}
        if not force:
            foreign = [name for name, digest in found.items() if digest not in (earlier.get(name), wanted.get(name))]
            raise_errors([_in_the_way(directory / name) for name in foreign])
        for name in names:
            if name not in wanted:
                (directory / name).unlink(missing_ok=True)
            elif found.get(name) != wanted[name]:
                write_file(directory / name, files[name].encode())
        manifest = json.dumps({"version": _VERSION, "files": wanted}, indent=2, sort_keys=True)
        write_file(directory / MANIFEST, f"{manifest}\n".encode())


def _digest(data: bytes) -> str:
    # Git may have changed the line ends, which is not an edit.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _read_manifest(directory: Path) -> dict[str, str]:
    path = directory / MANIFEST
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=_Manifest)
    except FileNotFoundError:
        return {}
    except msgspec.MsgspecError:
        raise error("Damaged list of rendered files", f"{path} cannot be read. Delete it and render again.") from None
    if manifest.version > _VERSION:
        raise error("Unsupported list of rendered files", f"A newer landform wrote {path}. Upgrade landform.")
    return manifest.files


def _escapes(name: str) -> bool:
    path = PurePosixPath(name)
    return path.is_absolute() or ".." in path.parts or "\0" in name


def _outside(name: str) -> Diagnostic:
    return Diagnostic("File outside the output folder", f'"{name}" does not lie inside it, so nothing was written.')


def _in_the_way(path: Path) -> Diagnostic:
    detail = f"{path} was edited, or was not rendered from a blueprint. Move it away, or replace it with -force."
    return Diagnostic("File would be lost", detail)
