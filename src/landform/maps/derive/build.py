"""Puts the map of an inventory together."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from landform.maps.derive.compare import compare
from landform.maps.derive.dependencies import dependency_edges
from landform.maps.derive.firewalls import Firewalls
from landform.maps.derive.flows import connect_flows
from landform.maps.derive.grants import connect_grants, drop_stale_copies
from landform.maps.derive.links import Links
from landform.maps.derive.nodes import make_node, place
from landform.maps.derive.privacy import mark_private_targets
from landform.maps.derive.reader import Reader
from landform.maps.derive.wiring import Wiring
from landform.maps.inventory import Inventory
from landform.maps.model import EXTERNAL, INTERNET, Edge, Map, Node, View, counted
from landform.maps.rules.catalog import FALLBACK

_OUTSIDE = {INTERNET: ("Internet", "Any address"), EXTERNAL: ("Other networks", "Particular addresses")}


class Derived(NamedTuple):
    map: Map
    wiring: Wiring | None = None
    firewalls: Firewalls | None = None


def build_map(inventory: Inventory, view: View) -> Map:
    if inventory.before is None:
        result = derive(Reader(inventory.items), view).map
    else:
        before = derive(Reader(inventory.before), view)
        drop_stale_copies(inventory.before, inventory.items)
        after = derive(Reader(inventory.items), view, before.firewalls.separate if before.firewalls else ())
        result = compare(before.map, after.map, [*inventory.before, *inventory.items])
    result.notes += inventory.notes
    if not view.external_nodes:
        _drop_external(result)
    if view.clean:
        _clean(result)
    if not result.nodes:
        reason = "" if result.notes else " The input has no managed resources."
        result.notes.insert(0, f"The map is empty.{reason}")
    result.nodes.sort(key=lambda node: node.id)
    result.edges.sort(key=lambda edge: (edge.source, edge.target, edge.kind))
    return result


def derive(reader: Reader, view: View, retired: Collection[object] = ()) -> Derived:
    if view.raw:
        items = [item for item in reader.items if item.managed]
        nodes = {name: make_node(reader, name, "node", view) for name in dict.fromkeys(item.node for item in items)}
        return Derived(Map(nodes=list(nodes.values()), edges=dependency_edges(reader, items, nodes, raw=True)))
    wiring = Wiring(reader)
    connectors = {item.node for item, kind in reader.kinds.items() if kind.role == "connector"}
    links = Links(connectors, fold=view.connections)
    firewalls = Firewalls(wiring, links)
    firewalls.connect(retired)
    connect_flows(wiring, links)
    connect_grants(wiring, links)

    roles = {item.node: reader.kinds[item].role for item in wiring.drawn}
    nodes = {n: make_node(reader, n, "container" if role == "container" else "node", view) for n, role in roles.items()}
    edges = links.edges()
    mark_private_targets(reader, edges, firewalls.rules)
    placements = place(wiring, nodes)
    homes = {(edge.source, edge.target) for edge in placements}
    for edge in edges:
        # What a node may send to its own network matters only where something accepts it, and that has an edge.
        edge.implied = (edge.source, edge.target) in homes
    shown = links.hubs - nodes.keys() if view.connections else connectors
    nodes |= {name: make_node(reader, name, "connector", view) for name in sorted(shown)}
    dependents = wiring.drawn + [item for name in sorted(shown) for item in reader.instances[name]]
    dependencies = dependency_edges(reader, dependents, nodes, raw=False)
    edges += _not_yet_joined(edges, placements + dependencies, nodes)
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    for name, (label, title) in _OUTSIDE.items():
        if name in ends:
            nodes[name] = Node(id=name, type=name, label=label, title=title, role="external", icon=name)
    result = Map(nodes=list(nodes.values()), edges=edges, notes=_notes(reader, links, nodes, edges))
    return Derived(result, wiring, firewalls)


def _not_yet_joined(edges: list[Edge], dependencies: list[Edge], nodes: dict[str, Node]) -> list[Edge]:
    joined = {pair for edge in edges for pair in ((edge.source, edge.target), (edge.target, edge.source))}
    found: dict[tuple[str, str], Edge] = {}
    for edge in dependencies:
        if edge.implied or (edge.source, edge.target) not in joined:
            # Needing a network's id or addresses is not worth a line across the picture.
            edge.implied |= nodes[edge.target].role == "container"
            found.setdefault((edge.source, edge.target), edge)
    return list(found.values())


def _notes(reader: Reader, links: Links, nodes: dict[str, Node], edges: list[Edge]) -> list[str]:
    notes = []
    folded = {name for edge in edges for name in edge.via}
    rest = [items[0] for name, items in reader.instances.items() if name not in nodes and name not in folded]
    if missing := Counter(item.type for item in rest if item.managed):
        types = ", ".join(name + (f" ({n})" if n > 1 else "") for name, n in sorted(missing.items()))
        notes.append(f"-raw shows {counted(missing.total(), 'supporting resource')} that the map leaves out: {types}.")
    if plain := sorted({item.type.partition("_")[0] for item, kind in reader.kinds.items() if kind is FALLBACK}):
        notes.append(f"There are no traffic rules for {', '.join(plain)}, so the edges there are dependencies.")
    notes += [sentence.format(counted(n, "rule")) for sentence, n in sorted(links.omissions.items())]
    if inward := sum(edge.implied and edge.kind != "dependency" for edge in edges):
        notes.append(f"-format=json shows {counted(inward, 'edge')} from a node to the whole of its own network.")
    if private := sum(edge.no_public_address for edge in edges):
        notes.append(
            f'"No public IP" marks {counted(private, "edge")} whose rules admit any address, to a target that only '
            "private networks, or a balancer or gateway in front, can reach."
        )
    if links.hubs:
        notes.append(f"Drawn as nodes, for joining too many pairs: {counted(len(links.hubs), 'connector')}.")
    return notes


def _drop_external(result: Map) -> None:
    kept = [edge for edge in result.edges if edge.source not in _OUTSIDE and edge.target not in _OUTSIDE]
    if dropped := len(result.edges) - len(kept):
        result.notes.append(f"-external-nodes shows {counted(dropped, 'edge')} to or from the outside.")
    result.edges = kept
    result.nodes = [node for node in result.nodes if node.role != "external"]


def _clean(result: Map) -> None:
    parents = {node.id: node.parent for node in result.nodes}
    kept: set[str] = set()
    for edge in result.edges:
        for end in (edge.source, edge.target):
            name: str | None = end
            while name is not None and name not in kept:
                kept.add(name)
                name = parents[name]
    if dropped := sum(node.id not in kept and node.type != "region" for node in result.nodes):
        result.notes.append(f"-clean=false shows {counted(dropped, 'node')} without edges.")
    result.nodes = [node for node in result.nodes if node.id in kept]
