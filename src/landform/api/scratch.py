"""A throwaway copy of a module, which cannot reach the original's state."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_LEFT_BEHIND = (".terraform", ".git", ".venv", "*.tfstate", "*.tfstate.*", ".*.tfstate.*")
_LOCAL_BACKEND = 'terraform {\n  backend "local" {}\n}\n'


def copy_module(module: Path, scratch: Path) -> Path:
    """Copy a module to its own path under `scratch`, with links to all around it, so that `../` keeps its meaning."""
    original, copy = Path(module.anchor), scratch
    for part in module.parts[1:]:
        copy.mkdir(exist_ok=True)
        with suppress(PermissionError):  # an ancestor that can be entered but not listed
            for name in set(os.listdir(original)) - {part}:
                (copy / name).symlink_to(original / name)
        original, copy = original / part, copy / part
    shutil.copytree(module, copy, ignore=shutil.ignore_patterns(*_LEFT_BEHIND), ignore_dangling_symlinks=True)
    # Override files are merged in the order of their names, and the last backend wins.
    last = max(os.listdir(copy), default="").lstrip(".")
    (copy / f"{last}~landform_override.tf").write_text(_LOCAL_BACKEND)
    return copy
