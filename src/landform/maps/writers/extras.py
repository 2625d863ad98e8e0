"""The optional packages that pictures need."""

from importlib import import_module
from types import ModuleType

from landform.diagnostics import error


def import_extra(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        detail = (
            f"SVG, PNG and HTML maps need {name}. In landform's source folder, run: pip install '.[maps]'. "
            "The formats json, dot and mermaid need nothing."
        )
        raise error("Missing extra: maps", detail) from None
