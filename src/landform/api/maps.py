"""The library's way to a map."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from landform.api.arguments import text_of
from landform.api.boundary import boundary
from landform.api.jobs import run_job
from landform.api.settings import source_and_options
from landform.maps.api import draw
from landform.maps.model import View
from landform.maps.writers.formats import check_format, write
from landform.rollout.naming import is_estate
from landform.workspace.directory import WorkingDirectory
from landform.workspace.options import Options


def draw_map(
    path: str | os.PathLike[str] = ".",
    variables: Mapping[str, object] | None = None,
    *,
    var_files: Iterable[str | os.PathLike[str]] = (),
    format: str = "svg",
) -> bytes:
    """The map of a directory, or of a configuration, blueprint, rollout, state or plan file, in that format."""
    with boundary():
        check_format(text_of("format", format))
        source, options = source_and_options(path, variables, var_files)
        if is_estate(source):
            return run_job(lambda _: _draw_rollout(source, options, format), None)  # it needs an event loop of its own
        return draw(source, WorkingDirectory(options), format)


def _draw_rollout(file: Path, options: Options, format: str) -> bytes:
    from landform.rollout.drawing import map_rollout
    from landform.rollout.request import Request

    request = Request(
        operation="plan",
        file=file,
        environ=options.environ,
        variable_sources=options.variable_sources,
        variables=options.variables,
    )
    return write(map_rollout(request, View())[0], format, None)
