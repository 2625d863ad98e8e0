"""Points the engine's diagnostics at the YAML, which is the file that people edit."""

import re
from collections.abc import Sequence

from msgspec import structs

from landform.blueprints.zones.stack import Stack
from landform.diagnostics import Diagnostic
from landform.engine.events import Event
from landform.rollout.address import StackAddress
from landform.rollout.results import Activity, Observer, Outcome, StackResult


class Explainer(Observer):
    def __init__(self, inner: Observer, stacks: Sequence[Stack], warnings: list[Diagnostic]) -> None:
        self._inner = inner
        self._stacks = {stack.name: stack for stack in stacks}
        self._warnings = warnings

    def waiting(self, addresses: Sequence[StackAddress]) -> None:
        self._inner.waiting(addresses)

    def started(self, address: StackAddress, activity: Activity) -> None:
        self._inner.started(address, activity)

    def event(self, address: StackAddress, event: Event) -> None:
        self._inner.event(address, event)

    def finished(self, result: StackResult, applying: bool) -> None:
        self._inner.finished(self._explained(result), applying)

    def planned(self, outcome: Outcome) -> None:
        self._inner.planned(self.with_warnings(outcome))

    def replanned(self, result: StackResult) -> None:
        self._inner.replanned(self._explained(result))

    def with_warnings(self, outcome: Outcome) -> Outcome:
        return structs.replace(outcome, warnings=[*self._warnings, *outcome.warnings])

    def _explained(self, result: StackResult) -> StackResult:
        result.diagnostics = [explain(self._stacks[result.address.name], each) for each in result.diagnostics]
        return result


def explain(stack: Stack, problem: Diagnostic) -> Diagnostic:
    if problem.range is not None and problem.range.filename not in ("main.tf.json", "rollout.hcl"):
        return problem
    address = problem.address.partition("[")[0]
    if address in stack.existing and stack.phase != "project" and re.search(r"\bError 409\b", problem.summary):
        advice = "If it is yours already, adopt it with -import-existing."
        problem = structs.replace(problem, detail=f"{problem.detail}\n\n{advice}".strip())
    place = stack.place_of(address, problem.range)
    return (
        problem
        if place is None
        else structs.replace(problem, range=place.range, address=problem.address or place.field)
    )
