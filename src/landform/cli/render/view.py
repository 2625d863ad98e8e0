"""What a command may say, whoever is listening. `HumanView` and `JsonView` say it."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from landform.addresses import Provider
from landform.diagnostics import Diagnostic
from landform.engine.changes import Plan
from landform.engine.events import Event
from landform.schema.model import ProviderSchema
from landform.state.model import StoredOutput


class View(Protocol):
    def event(self, event: Event) -> None:
        """Progress. Warnings may be held until the next call of another method, so that repeats fold."""

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None: ...

    def plan(self, plan: Plan, schemas: Mapping[Provider, ProviderSchema], *, failed: bool = False) -> None:
        """The drift, the changes and the summary line, or that there is nothing to do. A failed plan is partial."""

    def applied(self, plan: Plan, schemas: Mapping[Provider, ProviderSchema]) -> None:
        """The summary of an apply that succeeded."""

    def outputs(self, outputs: Mapping[str, StoredOutput]) -> None:
        """The root outputs under their heading; nothing if there are none."""

    def message(self, text: str) -> None:
        """Any other text, without its final newline. Safe to call from a signal handler or another thread."""

    def close(self) -> None:
        """Write what is held back and stop the timers. Calling it again does nothing."""
