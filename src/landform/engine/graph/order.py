"""Orders, cycles and closures of anything with `needs`, without recursion."""

from collections.abc import Iterable, Sequence

from landform.engine.schedule import S


def sort_or_cycle(steps: Iterable[S]) -> tuple[list[S], list[S]]:
    """The steps with needs first; or, second in the pair, a cycle in which each step needs the next."""
    order: list[S] = []
    finished: dict[S, bool] = {}
    for start in steps:
        if start in finished:
            continue
        finished[start] = False
        trail = [(start, iter(start.needs))]
        while trail:
            step, needs = trail[-1]
            for need in needs:
                state = finished.get(need)
                if state is None:
                    finished[need] = False
                    trail.append((need, iter(need.needs)))
                    break
                if not state:
                    path = [entry for entry, _ in trail]
                    return [], path[path.index(need) :]
            else:
                finished[step] = True
                order.append(step)
                trail.pop()
    return order, []


def with_needs(wanted: Iterable[S], order: Sequence[S]) -> list[S]:
    """The wanted steps and all that they need. `order` has needs first, and so has the result."""
    kept = set(wanted)
    for step in reversed(order):
        if step in kept:
            kept.update(step.needs)
    return [step for step in order if step in kept]


def dependents_of(roots: Iterable[S], order: Sequence[S]) -> set[S]:
    """All that needs one of the roots, directly or not."""
    tainted = set(roots)
    found: set[S] = set()
    for step in order:
        if not tainted.isdisjoint(step.needs):
            found.add(step)
            tainted.add(step)
    return found
