"""Visiting stacks in order, each as soon as all that it needs has given its outputs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct, field

from landform.diagnostics import Diagnostic, Error, did_you_mean, error
from landform.engine.evaluation.expansion import SINGLE, Expansion, expand_for_each
from landform.lang.evaluate import evaluate
from landform.limits import MAX_STACKS
from landform.rollout.address import StackAddress
from landform.rollout.jobs import Reply
from landform.rollout.model import Need, Rollout, StackBlock
from landform.rollout.results import StackResult, Status
from landform.rollout.scope import RolloutScope
from landform.values.value import UNKNOWN, Object, Value, is_wholly_known


class Stack(Struct, kw_only=True):
    """One instance of a block; or the whole block, while its instances are not known."""

    address: StackAddress
    block: StackBlock
    upstream: "list[Step]"
    inputs: dict[str, Value] = field(default_factory=dict)
    backend: Value = UNKNOWN
    obstacle: str = ""  # what is too unknown for any work on it to start

    @property
    def is_known(self) -> bool:
        return not self.obstacle and all(map(is_wholly_known, self.inputs.values()))

    @property
    def upstream_changes(self) -> bool:
        return any(step.changes for step in self.upstream)

    def step(self, status: Status, reason: str = "", diagnostics: Iterable[Diagnostic] = ()) -> "Step":
        located = [each.located(self.block.range if each.is_error else None) for each in diagnostics]
        result = StackResult(
            address=self.address, source=self.block.source, status=status, reason=reason, diagnostics=located
        )
        return Step(self, result, changes=self.upstream_changes or status in ("planned", "deferred", "applied"))


class Step(Struct):
    """A visit to a stack, with what the stacks after it need to know."""

    stack: Stack
    result: StackResult
    value: Value = UNKNOWN  # its outputs
    changes: bool = False  # whether this run changes it, or anything before it
    lacking: bool = False  # whether some outputs are unknown, and this run will not give them
    reply: Reply = field(default_factory=Reply)


Visit: TypeAlias = Callable[[Stack], Awaitable[Step]]


class _Instances(Struct):
    upstream: list[Step]
    expansion: Expansion = SINGLE
    problems: Sequence[Diagnostic] = ()


class Walk:
    def __init__(
        self,
        rollout: Rollout,
        scope: RolloutScope,
        visit: Visit,
        *,
        waiting: Callable[[Sequence[StackAddress]], None],
        finished: Callable[[Step], None],
        settled: Mapping[StackAddress, Step] | None = None,
    ) -> None:
        """`settled` holds the steps of stacks that are not to be visited."""
        self._rollout = rollout
        self._scope = scope
        self._visit = visit
        self._waiting = waiting
        self._finished = finished
        self._settled = settled or {}
        self._expansions: dict[str, asyncio.Task[_Instances]] = {}
        self._tasks: dict[StackAddress, asyncio.Task[Step]] = {}
        self._count = 0
        self.steps: dict[StackAddress, Step] = {}
        self.keys: dict[str, set[str | None]] = {}  # of the blocks whose instances are known

    async def run(self, wanted: Sequence[StackAddress]) -> None:
        """Visit these stacks and all that they need. It returns only when nothing is under way."""
        try:
            await self._gather([Need(*address) for address in wanted], None)
        finally:
            while pending := [t for t in (*self._expansions.values(), *self._tasks.values()) if not t.done()]:
                await asyncio.wait(pending)

    def in_order(self) -> list[Step]:
        rank = {name: position for position, name in enumerate(self._rollout.stacks)}
        return [self.steps[each] for each in sorted(self.steps, key=lambda each: (rank[each.name], each.key or ""))]

    async def _gather(self, needs: Iterable[Need], own_key: str | None) -> list[Step]:
        found = await asyncio.gather(*(self._steps_of(n.name, own_key if n.same_key else n.key) for n in needs))
        return list({step.result.address: step for steps in found for step in steps}.values())

    async def _steps_of(self, name: str, key: str | None) -> list[Step]:
        block = self._rollout.stacks[name]
        if name not in self._expansions:
            self._expansions[name] = asyncio.create_task(self._expand(block))
        instances = await self._expansions[name]
        keys = self._scope.outputs[name]
        if key is not None and None not in keys and key not in keys:
            return instances.upstream  # evaluating the reference reports it, unless a condition guards it
        addresses = [StackAddress(name, each) for each in (keys if key is None or None in keys else [key])]
        if new := [address for address in addresses if address not in self._tasks]:
            self._waiting([address for address in new if address not in self._settled])
            self._tasks |= {address: asyncio.create_task(self._step(address, block, instances)) for address in new}
        return [await self._tasks[address] for address in addresses] or instances.upstream

    async def _expand(self, block: StackBlock) -> _Instances:
        instances = _Instances(await self._gather(block.expansion_needs, None))
        if block.for_each is not None:
            instances.expansion = Expansion("for_each", known=False)
            try:
                if not any(step.result.stopped for step in instances.upstream):
                    instances.expansion = self._counted(expand_for_each(block.for_each, self._scope), block)
            except Error as failure:
                instances.problems = failure.diagnostics
        keys = [None if key is None else str(key) for key in instances.expansion.keys]
        self._scope.outputs[block.name] = dict.fromkeys(keys, UNKNOWN)
        if instances.expansion.known:
            self.keys[block.name] = set(keys)
        return instances

    def _counted(self, expansion: Expansion, block: StackBlock) -> Expansion:
        self._count += len(expansion.keys)
        if self._count > MAX_STACKS:
            raise error("Too many stacks", f"for_each can give {MAX_STACKS:,} stacks in one rollout.", block.range)
        return expansion

    async def _step(self, address: StackAddress, block: StackBlock, instances: _Instances) -> Step:
        upstream = [*instances.upstream, *await self._gather(block.needs, address.key)]
        step = self._settled.get(address)
        if step is None:
            step = await self._attempt(Stack(address=address, block=block, upstream=upstream), instances)
            self._finished(step)
        self.steps[address] = step
        self._scope.outputs[address.name][address.key] = step.value if instances.expansion.known else UNKNOWN
        return step

    async def _attempt(self, stack: Stack, instances: _Instances) -> Step:
        if stopped := [step.result for step in stack.upstream if step.result.stopped]:
            return stack.step("skipped", held_up_by(stopped[0]))
        if instances.problems:
            return stack.step("failed", diagnostics=instances.problems)
        try:
            self._evaluate(stack, instances.expansion)
            return await self._visit(stack)
        except Error as failure:
            return stack.step("failed", diagnostics=failure.diagnostics)

    def _evaluate(self, stack: Stack, expansion: Expansion) -> None:
        if not expansion.known:
            stack.obstacle = "its for_each is not known"
            return
        each = expansion.bindings(stack.address.key)
        try:
            for expression in stack.block.depends_on:  # a misspelt key would quietly order nothing
                evaluate(expression, self._scope, each)
            inputs, stack.backend = self._scope.inputs(stack.block, each), self._scope.backend(stack.block, each)
        except RecursionError:
            raise error("Too deeply nested", "The stack depends on too long a chain of local values.") from None
        stack.inputs = inputs or {}
        if not is_wholly_known(stack.backend):
            entries = stack.backend.entries if isinstance(stack.backend, Object) else {}
            names = ", ".join(sorted(name for name, value in entries.items() if not is_wholly_known(value)))
            stack.obstacle = f"its backend settings {f'({names}) ' if names else ''}are not known"
        elif inputs is None:
            stack.obstacle = "its inputs are not known"


def held_up_by(result: StackResult) -> str:
    """Why a stack is skipped. It names the first cause, however far back that is."""
    if result.status == "skipped":
        return result.reason
    return f"{result.address} {'failed' if result.status == 'failed' else 'was not approved'}"


def check_selection(rollout: Rollout, selection: Iterable[StackAddress], keys: Mapping[str, set[str | None]]) -> None:
    for address in selection:
        if address.name not in rollout.stacks:
            hint = did_you_mean(address.name, rollout.stacks)
        elif address.key is not None and address.key not in keys.get(address.name, {address.key}):
            hint = did_you_mean(str(address), [str(StackAddress(address.name, key)) for key in keys[address.name]])
        else:
            continue
        raise error("No such stack", f"{rollout.path.name} has no stack {address}.{hint}")
