"""The output formats, each loaded only when it is asked for."""

from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from landform.diagnostics import did_you_mean, error
from landform.maps.model import Map

FORMATS = ("svg", "png", "html", "dot", "mermaid", "json")
_EXTENSIONS = {name: name for name in FORMATS} | {"htm": "html", "gv": "dot", "mmd": "mermaid"}


class Style(NamedTuple):
    icons: bool = True
    max_nodes: int = 120  # in a picture; past this, similar nodes are stacked


def write(map_: Map, format: str, style: Style | None = None) -> bytes:
    check_format(format)
    writer = import_module(f"landform.maps.writers.{format}_file")
    data: bytes = writer.write(map_, style or Style())
    return data


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise error("Unknown map format", f"The formats are {', '.join(FORMATS)}.{did_you_mean(format, FORMATS)}")


def format_of(file_name: str) -> str | None:
    return _EXTENSIONS.get(PurePath(file_name).suffix.lower().removeprefix("."))
