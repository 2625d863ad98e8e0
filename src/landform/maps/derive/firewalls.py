"""Security groups and firewalls, folded into edges between the nodes that they apply to."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from landform.maps.derive.links import Links
from landform.maps.derive.permits import UNKNOWN_PEER, Permit, listed_ports, priority, read_permits
from landform.maps.derive.ports import ALL, covers
from landform.maps.derive.ranges import Ranges, is_open
from landform.maps.derive.reader import Block, whole
from landform.maps.derive.wiring import Ends, Wiring
from landform.maps.inventory import Item
from landform.maps.model import INTERNET, Rule
from landform.maps.rules.vocabulary import Ref

_ALLOW_ALL_OUT = "Not drawn: {} letting everything out to the internet, as most firewalls do. -raw shows the resources."
_NO_MEMBERS = "Left out: {} with nothing on the map at one end. -connections=false shows the groups."
_GOOGLE_DEFAULT_PRIORITY = 1000
_GOOGLE_NETWORK = Ref("network", "network")


class _Opening(NamedTuple):
    """A rule with both its ends resolved."""

    scope: object  # rules of one scope compete by priority
    members: Ends
    peers: Ends
    outward: bool
    rule: Rule
    allow: bool
    priority: int


class Firewalls:
    def __init__(self, wiring: Wiring, links: Links) -> None:
        self.ranges = Ranges(wiring)
        self.separate: set[object] = set()  # the meanings of rules that are resources of their own
        self._wiring = wiring
        self._reader = wiring.reader
        self._links = links
        self._networks: dict[Item, set[Item]] = {}

    def connect(self, retired: Collection[object]) -> None:
        """`retired` rules had resources before a plan, so the copies that their groups still report are stale."""
        permits = list(read_permits(self._reader, self._links))
        self.separate = {permit.meaning for permit in permits if permit.rule is not permit.group}
        copies = self.separate.union(retired)
        own = [permit for permit in permits if permit.rule is not permit.group or permit.meaning not in copies]
        self._draw([*map(self._resolve, own), *self._google()])

    def _draw(self, openings: list[_Opening]) -> None:
        denials: dict[object, list[_Opening]] = {}
        for opening in openings:
            if not opening.allow:
                denials.setdefault((opening.scope, opening.outward), []).append(opening)
        for opening in openings:
            if not opening.allow:
                continue
            if opening.outward and INTERNET in opening.peers and opening.rule.label in (ALL, ""):
                self._links.omissions[_ALLOW_ALL_OUT] += 1
            elif not opening.members or not opening.peers:
                self._links.omissions[_NO_MEMBERS] += 1
            else:
                members = _not_denied(opening, denials.get((opening.scope, opening.outward), ()))
                sources, targets = (members, opening.peers) if opening.outward else (opening.peers, members)
                self._links.join(sources, targets, opening.rule)

    def _resolve(self, permit: Permit) -> _Opening:
        wiring, peer = self._wiring, permit.peer
        members = wiring.members(permit.group)
        if narrowed := [self._selected(choice) for choice in permit.only]:
            members = {n: route for n, route in members.items() if any(s is None or n in s for s in narrowed)}
        peers = self.ranges.ends(peer, self._networks_of(permit.group)) if isinstance(peer, str) else wiring.users(peer)
        rule = Rule(permit.ports, permit.rule.node, peer if isinstance(peer, str) else "")
        return _Opening(permit.group, members, peers, permit.outward, rule, permit.allow, permit.priority)

    def _selected(self, choice: Item | str) -> Collection[str] | None:
        """The nodes in a group or range. None if that rules nobody out."""
        if not isinstance(choice, str):
            return self._wiring.users(choice)
        containers = [] if is_open(choice) else self.ranges.containers(choice)
        return {node for container in containers for node in self._wiring.users(container)} if containers else None

    def _networks_of(self, group: Item) -> set[Item]:
        if group not in self._networks:
            members = [item for node in self._wiring.members(group) for item in self._reader.instances[node]]
            using = [item for item in members if item is group or group in self._wiring.used.get(item, ())]
            self._networks[group] = {found for item in using for found in self._wiring.of_family(item, "network")}
        return self._networks[group]

    def _google(self) -> Iterator[_Opening]:
        firewalls = [item for item, kind in self._reader.kinds.items() if kind.family == "firewall"]
        machines = _Machines(self._wiring) if firewalls else None
        for item in firewalls:
            if machines is not None and self._reader.text(whole(item), "disabled") != "true":
                yield from self._google_firewall(whole(item), machines)

    def _google_firewall(self, block: Block, machines: "_Machines") -> Iterator[_Opening]:
        reader = self._reader
        networks = reader.find(block, _GOOGLE_NETWORK)
        scope = networks[0] if networks else next(iter(reader.tags(block, "network")), None)
        outward = reader.text(block, "direction").upper() == "EGRESS"
        range_path = "destination_ranges" if outward else "source_ranges"
        if reader.is_unknown(block, f"{range_path} source_tags target_tags"):
            self._links.omissions[UNKNOWN_PEER] += 1
        limited = reader.is_set(block, "target_tags") or reader.is_set(block, "target_service_accounts")
        members = machines.select(block, "target", scope) if limited else machines.tagged(None, scope)
        peers = [(text, self.ranges.ends(text, set(networks))) for text in reader.texts(block, range_path)]
        if not outward and (tagged := machines.select(block, "source", scope)):
            peers.append(("", tagged))
        denied = reader.blocks(block, "deny")
        labels = [
            p
            for each in denied or reader.blocks(block, "allow")
            for p in listed_ports(reader, each, "protocol", "ports")
        ]
        # At the same priority, a denial wins.
        rank = 2 * priority(reader, block, _GOOGLE_DEFAULT_PRIORITY) - bool(denied)
        for text, ends in peers:
            for label in labels or [""]:
                yield _Opening(scope, members, ends, outward, Rule(label, block.item.node, text), not denied, rank)


class _Machines:
    """Google's machines, by network and tag. A machine or firewall whose network is not known is in all of them."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._by_tag: dict[str | None, dict[object, Ends]] = {}
        reader = wiring.reader
        for item in wiring.drawn:
            carriers = [each for each in (item, *wiring.used[item]) if each in reader.kinds and reader.kinds[each].tags]
            if not carriers:
                continue
            tags = [tag for each in carriers for tag in reader.tags(whole(each), reader.kinds[each].tags)]
            networks: list[object] = [*wiring.of_family(item, "network")]
            networks = networks or [
                n for each in carriers for n in reader.tags(whole(each), reader.kinds[each].network)
            ]
            for tag in (None, *tags):
                for network in networks or [None]:
                    self._by_tag.setdefault(tag, {}).setdefault(network, {})[item.node] = ()

    def tagged(self, tag: str | None, network: object) -> Ends:
        by_network = self._by_tag.get(tag, {})
        chosen = by_network.values() if network is None else [by_network.get(each, {}) for each in (network, None)]
        return _union(chosen)

    def select(self, firewall: Block, side: str, network: object) -> Ends:
        reader = self._wiring.reader
        accounts = reader.find(firewall, Ref("identity", f"{side}_service_accounts", guess=False))
        tagged = [self.tagged(tag, network) for tag in reader.tags(firewall, f"{side}_tags")]
        return _union([*tagged, *map(self._wiring.users, accounts)])


def _union(several: Iterable[Ends]) -> Ends:
    return {node: route for ends in several for node, route in ends.items()}


def _not_denied(opening: _Opening, denials: Iterable[_Opening]) -> Ends:
    """A denial counts only where it surely cancels the whole rule."""
    members = opening.members
    for denial in denials:
        everyone = denial.rule.detail in ("*", "0.0.0.0/0") and ":" not in opening.rule.detail
        same = denial.rule.detail == opening.rule.detail and denial.peers.keys() >= opening.peers.keys()
        if denial.priority < opening.priority and (everyone or same) and covers(denial.rule.label, opening.rule.label):
            members = {node: route for node, route in members.items() if node not in denial.members}
    return members
