"""The library's arguments as the workspace's options."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from landform.api.values import Sensitive, variable_values
from landform.diagnostics import error
from landform.values.value import is_wholly_known
from landform.workspace.options import Options

StrPath: TypeAlias = str | os.PathLike[str]


def options_for(
    directory: StrPath,
    variables: Mapping[str, object] | None,
    var_files: Iterable[StrPath] = (),
    *,
    name: str | None = None,
    backend_config: Mapping[str, object] | None = None,
    env: Mapping[str, str | Sensitive] | None = None,
    parallelism: int = 10,
    lock_timeout: float = 0.0,
) -> Options:
    """The directory and the environment are fixed now, whatever the process does later."""
    require_count("parallelism", parallelism)
    if not (isinstance(lock_timeout, int | float) and lock_timeout >= 0):
        raise error("Invalid option value", "lock_timeout must be a number of seconds, 0 or more.")
    files = [var_files] if isinstance(var_files, str | os.PathLike) else var_files
    settings = (backend_config or {}).items()
    return Options(
        directory=Path(directory).resolve(),
        environ={**os.environ, **{key: _variable(key, value) for key, value in (env or {}).items()}},
        name=name,
        variable_sources=tuple(("file", os.fspath(file)) for file in files),
        variables=variable_values(variables),
        backend_settings={key: _setting(value) for key, value in settings},
        parallelism=parallelism,
        lock_timeout=lock_timeout,
    )


def one_or_many(given: Iterable[str]) -> Iterable[str]:
    """A lone string would otherwise be taken letter by letter."""
    return [given] if isinstance(given, str) else given


def require_count(name: str, value: object) -> None:
    if not isinstance(value, int) or value < 1:
        raise error("Invalid option value", f"{name} must be a whole number, 1 or more.")


def require_known(options: Options) -> None:
    for name, value in options.variables.items():
        if not is_wholly_known(value):
            raise error("Invalid value for input variable", f'"{name}" must be known, not UNKNOWN.')


def _variable(name: object, value: object) -> str:
    """Checked now, as otherwise it would fail only when a provisioner starts, and leave its resource tainted."""
    text = _setting(value)
    if not (isinstance(name, str) and isinstance(text, str)) or "=" in name or "\0" in name + text:
        raise error("Invalid option value", f"env cannot set {name!r}. It takes strings, with no NUL or = in a name.")
    return text


def _setting(value: object) -> object:
    value = value.reveal() if isinstance(value, Sensitive) else value
    return os.fspath(value) if isinstance(value, os.PathLike) else value
