"""What `-target` and `-exclude` leave of a plan."""

from collections.abc import Iterable

from landform.addresses import InstanceAddress, ObjectKey, Target, module_path
from landform.engine.changes import PlanOptions
from landform.engine.graph.model import Graph
from landform.engine.graph.nodes import Node, OutputNode, ProviderNode, ResourceNode
from landform.engine.graph.order import dependents_of, with_needs
from landform.state.model import State


def _touches(target: Target, node: Node) -> bool:
    """Whether a target names at least some instance of a node."""
    path = module_path(target.module)
    if target.resource is None:
        return node.tree.path[: len(path)] == path
    return isinstance(node, ResourceNode) and node.address == (path, target.resource)


def _is_keyed(target: Target) -> bool:
    return target.key is not None or any(key is not None for _, key in target.module)


class Selection:
    def __init__(self, graph: Graph, options: PlanOptions) -> None:
        self._graph = graph
        self._targets = options.targets
        self._excludes = options.excludes
        self.is_partial = bool(options.targets or options.excludes)
        named = options.targets or options.excludes
        self._named = {node for node in graph.nodes if any(_touches(each, node) for each in named)} if named else set()

    def nodes(self) -> list[Node]:
        """What to visit. Provider blocks are left to come in with whatever needs them."""
        order = self._graph.nodes
        wanted: Iterable[Node] = order
        if self._targets:
            kept = set(with_needs(self._named, order))
            left_out = [node for node in order if isinstance(node, ResourceNode) and node not in kept]
            # An output is brought up to date if it comes from resources, and all of those are in the plan.
            fresh = dependents_of([node for node in kept if isinstance(node, ResourceNode)], order)
            fresh -= dependents_of(left_out, order)
            wanted = [node for node in order if node in kept or (_is_root_output(node) and node in fresh)]
        elif self._excludes:
            named = {node for node in self._named if isinstance(node, ResourceNode)}
            whole = {n for n in named if any(_touches(each, n) and not _is_keyed(each) for each in self._excludes)}
            # What needs a part of an excluded module is out too, unless it lies inside that module.
            dropped = whole | dependents_of(whole, order) | (dependents_of(named, order) - self._named)
            wanted = [node for node in order if node not in dropped]
        return with_needs([node for node in wanted if not isinstance(node, ProviderNode)], order)

    def covers(self, node: ResourceNode, address: InstanceAddress) -> bool:
        """Whether an instance of a visited resource is in the plan. One that is only needed is in whole."""
        return node not in self._named or self.names(address)

    def names(self, address: InstanceAddress) -> bool:
        """Whether the options ask for an instance in its own right."""
        if self._targets:
            return any(target.contains(address) for target in self._targets)
        return not any(target.contains(address) for target in self._excludes)

    def doomed(self, state: State) -> list[ObjectKey]:
        """The objects of a destroy plan: a target takes its dependents along, an exclusion spares what it needs."""
        if not self.is_partial:
            return list(state.objects)
        needs: dict[str, set[str]] = {}
        for key, stored in state.objects.items():
            found = needs.setdefault(str(key.address.config), set())
            found.update(stored.dependencies)
            if (node := self._graph.resources.get(key.address.config)) is not None:
                found.update(self._graph.dependencies(node))
        chosen = {key for key in state.objects if self.names(key.address) == bool(self._targets)}
        reached, frontier = set[str](), {str(key.address.config) for key in chosen}
        while frontier:
            if self._targets:
                frontier = {name for name, found in needs.items() if not found.isdisjoint(frontier)} - reached
            else:
                frontier = {need for name in frontier for need in needs.get(name, ())} - reached
            reached |= frontier
        return [k for k in state.objects if (k in chosen or str(k.address.config) in reached) == bool(self._targets)]


def _is_root_output(node: Node) -> bool:
    return not node.tree.path and isinstance(node, OutputNode)
