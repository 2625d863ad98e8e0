"""The library's way to a map."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from landform.api.boundary import boundary
from landform.api.settings import options_for
from landform.maps.api import draw
from landform.maps.writers.formats import check_format
from landform.workspace.directory import WorkingDirectory


def draw_map(
    path: str | os.PathLike[str] = ".",
    variables: Mapping[str, object] | None = None,
    *,
    var_files: Iterable[str | os.PathLike[str]] = (),
    format: str = "svg",
) -> bytes:
    """The map of a directory, or of a configuration, blueprint, state or plan file, as a file of that format."""
    with boundary():
        check_format(format)
        source = Path(path).resolve()
        options = options_for(source if source.is_dir() else source.parent, variables, var_files)
        return draw(source, WorkingDirectory(options), format)
