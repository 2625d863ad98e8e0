"""What a rollout reports, while it runs and when it ends."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct, field

from landform.addresses import Provider
from landform.diagnostics import Diagnostic, warning
from landform.engine.changes import Plan
from landform.engine.events import Event
from landform.rollout.address import StackAddress
from landform.rollout.record import Entry
from landform.schema.model import ProviderSchema
from landform.state.model import StoredOutput

Activity: TypeAlias = Literal["read", "plan", "apply"]
Status: TypeAlias = Literal[
    "read",  # only its state was looked at
    "unchanged",
    "planned",  # it has changes
    "deferred",
    "applied",
    "destroyed",
    "failed",
    "declined",
    "skipped",  # because of another stack, or of an interrupt
]


class StackResult(Struct, kw_only=True):
    address: StackAddress
    source: str
    status: Status
    reason: str = ""  # why it was deferred or skipped, or is asked about again
    diagnostics: list[Diagnostic] = field(default_factory=list)  # warnings too
    plan: Plan | None = None  # for showing: it has no prior state, variables or untouched objects
    schemas: dict[Provider, ProviderSchema] = field(default_factory=dict)  # of the types in the plan
    outputs: dict[str, StoredOutput] = field(default_factory=dict)  # as last seen in its state; empty if never seen
    resources: int = 0  # likewise
    place: str = ""  # where its state is; it holds no secret
    last_run: str = ""  # as the record had it before this run: applied, failed, started, or nothing

    @property
    def stopped(self) -> bool:
        return self.status in ("failed", "declined", "skipped")


class Outcome(Struct, kw_only=True):
    stacks: list[StackResult] = field(default_factory=list)  # each after those that it needs
    removed: list[Entry] = field(default_factory=list)  # applied once, and no longer in the file
    warnings: list[Diagnostic] = field(default_factory=list)
    cancelled: bool = False  # the plan was not approved

    @property
    def succeeded(self) -> bool:
        return not self.cancelled and not any(stack.stopped for stack in self.stacks)

    @property
    def has_changes(self) -> bool:
        return any(stack.status in ("planned", "deferred", "applied", "destroyed") for stack in self.stacks)


def removal_warnings(outcome: Outcome) -> list[Diagnostic]:
    return [
        warning(
            f"The stack {entry.address} has been removed from the rollout",
            f"It was applied from {entry.source} and has not been destroyed. Its state is at {entry.state}. Put it "
            f"back and destroy it with -only, or, to keep its resources, delete its entry from the .stacks.json file.",
        )
        for entry in outcome.removed
    ]


class Observer:
    """Override what is of interest. Every method is called on the event loop's thread."""

    def waiting(self, addresses: Sequence[StackAddress]) -> None:
        """These stacks will be worked on, once what they need is done."""

    def started(self, address: StackAddress, activity: Activity) -> None:
        pass

    def event(self, address: StackAddress, event: Event) -> None:
        """Progress. Warnings come with the stack's result instead."""

    def finished(self, result: StackResult, applying: bool) -> None:
        """Called once a stack while planning, and once more while applying."""

    def planned(self, outcome: Outcome) -> None:
        """The plan of the whole rollout, before anything is asked."""

    def replanned(self, result: StackResult) -> None:
        """A plan made while applying that the approved one does not cover, before it is asked about."""
