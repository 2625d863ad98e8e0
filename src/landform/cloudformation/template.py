"""The template while it is being put together."""

from typing import Any

from msgspec import Struct, field

from landform.cloudformation.report import Report
from landform.cloudformation.terms import Ref
from landform.diagnostics import Range


class Entry(Struct, eq=False):
    """One CloudFormation resource."""

    type: str
    properties: dict[str, Any]
    address: str
    range: Range
    depends_on: set[str] = field(default_factory=set)
    deletion_policy: str = ""
    update_policy: dict[str, Any] = field(default_factory=dict)


class Added(Struct):
    """A parameter that no variable stands behind. It is in the template only if something refers to it."""

    definition: dict[str, Any]
    note: str
    range: Range


class Draft(Struct):
    report: Report = field(default_factory=Report)
    entries: dict[str, Entry] = field(default_factory=dict)
    added: dict[str, Added] = field(default_factory=dict)

    def add_parameter(self, name: str, definition: dict[str, Any], range: Range, note: str = "") -> Ref:
        self.added[name] = Added(definition, note, range)
        return Ref(name)
