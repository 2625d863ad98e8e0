"""DependsOn: the order that the configuration has and that references in the template do not already give."""

from graphlib import CycleError, TopologicalSorter

from landform.cloudformation.rules.model import Build
from landform.cloudformation.template import Draft
from landform.cloudformation.terms import GetAtt, Ref, terms_in
from landform.engine.graph.nodes import Node, ProviderNode, ResourceNode


def order_entries(nodes: list[Node], builds: dict[Node, list[Build]], draft: Draft) -> None:
    """`nodes` has each node after those that it needs."""
    entries = draft.entries
    referred = {
        id: {term.target for term in terms_in(entry.properties) if isinstance(term, Ref | GetAtt)} & entries.keys()
        for id, entry in entries.items()
    }
    by_id = {build.id: (node, build) for node, group in builds.items() for build in group}
    nearest: dict[Node, set[Node]] = {}  # the resources that a node needs, with no other resource between
    for node in nodes:
        nearest[node] = _through(node.needs, nearest, builds)
        explicit = _through(node.depends_on, nearest, builds) if isinstance(node, ResourceNode) else set()
        for build in builds.get(node, ()):
            # What is folded into another entry cannot wait for anything, or its host would have to.
            own = [id for id in build.parts if entries[id].address == build.arguments.address]
            named = [by_id[target] for id in own for target in referred[id] if target in by_id]
            implied = nearest[node] - {other for other, _ in named}
            needed = [other for _, other in named if other is not build]
            needed += [other for each in explicit | implied for other in builds[each]] if own else []
            parts = {part for other in needed for part in other.parts} - {*build.parts}
            for id in own:
                entries[id].depends_on = parts - referred[id]
    _check_cycles(draft, referred)


def _through(needs: list[Node], nearest: dict[Node, set[Node]], builds: dict[Node, list[Build]]) -> set[Node]:
    found: set[Node] = set()
    for need in needs:
        if not isinstance(need, ProviderNode):
            found |= {need} if need in builds else nearest.get(need, set())
    return found


def _check_cycles(draft: Draft, referred: dict[str, set[str]]) -> None:
    try:
        TopologicalSorter(
            {id: sorted(referred[id] | entry.depends_on) for id, entry in draft.entries.items()}
        ).prepare()
    except CycleError as failure:
        cycle = [draft.entries[id] for id in failure.args[1]]
        detail = "CloudFormation keeps attachments and settings inside the resource that they belong to, so these "
        detail += f"would wait for one another: {' -> '.join(entry.address for entry in cycle)}."
        draft.report.error("Cycle in the template", detail, cycle[0].range)
