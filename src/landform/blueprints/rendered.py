"""What a blueprint of any kind compiles to."""

from msgspec import Struct, field

from landform.blueprints.problems import Place
from landform.diagnostics import Diagnostic


class Rendered(Struct):
    files: dict[str, str]  # texts by relative path
    warnings: list[Diagnostic] = field(default_factory=list)
    origins: dict[str, Place] = field(default_factory=dict)  # the field that each resource address comes from
