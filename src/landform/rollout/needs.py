"""Finding what each stack refers to, and from that their order."""

from collections.abc import Iterable, Iterator

from msgspec import structs

from landform.config.report import Report
from landform.diagnostics import Range, did_you_mean, error
from landform.engine.graph.order import sort_or_cycle
from landform.lang.references import body_references, references
from landform.rollout.model import Need, Rollout, StackBlock
from landform.syntax.tree import Expression, Node, Reference, Subscript
from landform.values.value import Attr, Index, Step


class _Vertex:
    """A stack or a local value."""

    def __init__(self, label: str, range: Range) -> None:
        self.label = label
        self.range = range
        self.needs: list[_Vertex] = []


def step_name(step: Step) -> str | None:
    """`.a` and `["a"]` mean the same."""
    if isinstance(step, Index):
        return step.key if isinstance(step.key, str) else None
    return step.name


def link_stacks(rollout: Rollout) -> None:
    """Check every reference, fill in the needs of each stack, and put the stacks in order."""
    found = {f"local.{name}": references(expression) for name, expression in rollout.locals.items()}
    vertices = {f"local.{name}": _Vertex(f"local.{name}", each.range) for name, each in rollout.locals.items()}
    report = Report()
    for label, used in found.items():
        _check(rollout, used, report, f"{label} is not inside a stack")
    for name, block in rollout.stacks.items():
        vertices[f"stack.{name}"] = _Vertex(f"stack.{name}", block.range)
        found[f"stack.{name}"] = [*_expansion_references(block), *_instance_references(block)]
        _check_stack(rollout, block, report)
    report.raise_errors()
    for label, vertex in vertices.items():
        vertex.needs = [vertices[_label(each)] for each in found[label] if each.root in ("local", "stack")]
    order, cycle = sort_or_cycle(vertices.values())
    if cycle:
        chain = " -> ".join(vertex.label for vertex in [*cycle, cycle[0]])
        raise error("Cycle between stacks", f"Each of these needs the next: {chain}.", cycle[0].range)
    behind: dict[str, tuple[Need, ...]] = {}  # the stacks behind each local value
    for vertex in order:
        kind, _, name = vertex.label.partition(".")
        if kind == "local":
            behind[vertex.label] = _needs(rollout, found[vertex.label], behind, set())
            continue
        block = rollout.stacks[name] = rollout.stacks.pop(name)
        block.expansion_needs = _needs(rollout, _expansion_references(block), behind, set())
        block.needs = _needs(rollout, _instance_references(block), behind, _picked_by_own_key(block))


def _expressions(block: StackBlock) -> list[Expression]:
    return [each for each in (block.inputs, block.backend, *block.depends_on) if each is not None]


def _expansion_references(block: StackBlock) -> list[Reference]:
    return references(block.for_each) if block.for_each else []


def _instance_references(block: StackBlock) -> list[Reference]:
    found = [reference for expression in _expressions(block) for reference in references(expression)]
    return [*found, *body_references(block.backend_body)] if block.backend_body else found


def _label(reference: Reference) -> str:
    return f"{reference.root}.{step_name(reference.steps[0])}"


def _check_stack(rollout: Rollout, block: StackBlock, report: Report) -> None:
    _check(rollout, _expansion_references(block), report, "for_each is what gives it a value")
    _check(rollout, _instance_references(block), report, "" if block.for_each else "this stack has no for_each")
    for item in block.depends_on:
        target = item.source if isinstance(item, Subscript) else item
        if not isinstance(target, Reference) or target.root != "stack":
            report.error("Invalid depends_on", 'List stacks, such as stack.net or stack.app["eu"].', item.range)


def _check(rollout: Rollout, used: Iterable[Reference], report: Report, why_no_each: str) -> None:
    declared = {"var": rollout.variables.keys(), "local": rollout.locals.keys(), "stack": rollout.stacks.keys()}
    for reference in used:
        root, name = reference.root, step_name(reference.steps[0]) if reference.steps else None
        if root == "each":
            if why_no_each:
                report.error("Invalid use of each", f"It cannot be used here: {why_no_each}.", reference.range)
        elif root not in declared or name is None:
            detail = "A rollout file can refer to var.NAME, local.NAME, stack.NAME and each."
            report.error("Invalid reference", detail, reference.range)
        elif name not in declared[root]:
            detail = f"This file has no {root}.{name}.{did_you_mean(name, declared[root])}"
            report.error(f"Reference to undeclared {'stack' if root == 'stack' else 'value'}", detail, reference.range)


def _needs(
    rollout: Rollout, used: Iterable[Reference], behind: dict[str, tuple[Need, ...]], by_own_key: set[Range]
) -> tuple[Need, ...]:
    needs: list[Need] = []
    for reference in used:
        if reference.root == "local":
            needs += behind[_label(reference)]
        elif reference.root == "stack":
            name = str(step_name(reference.steps[0]))
            keyed = rollout.stacks[name].for_each is not None
            key = step_name(reference.steps[1]) if keyed and len(reference.steps) > 1 else None
            needs.append(Need(name, key, keyed and len(reference.steps) == 1 and reference.range in by_own_key))
    return tuple(dict.fromkeys(needs))


def _picked_by_own_key(block: StackBlock) -> set[Range]:
    """Where a reference is followed by `[each.key]`, so that the other instances do not matter."""
    picked = set()
    for expression in _expressions(block):
        own_key = {each.range for each in references(expression) if (each.root, each.steps) == ("each", (Attr("key"),))}
        subscripts = (node for node in _nodes(expression) if isinstance(node, Subscript))
        picked |= {node.source.range for node in subscripts if node.key.range in own_key}
    return picked


def _nodes(expression: Expression) -> Iterator[Node]:
    pending: list[object] = [expression]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending += structs.astuple(item)
        elif isinstance(item, tuple):
            pending += item
