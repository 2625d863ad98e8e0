"""Security groups and firewalls, folded into edges between the nodes that they apply to."""

from collections.abc import Collection, Iterable

from landform.maps.derive.azure_firewall import AzureFirewall
from landform.maps.derive.google_firewalls import GoogleFirewalls
from landform.maps.derive.links import Links
from landform.maps.derive.permits import Opening, Permit, read_permits
from landform.maps.derive.ports import ALL, covers
from landform.maps.derive.ranges import Ranges
from landform.maps.derive.wiring import Ends, Wiring
from landform.maps.inventory import Item
from landform.maps.model import INTERNET, Rule

_ALLOW_ALL_OUT = "Not drawn: {} letting everything out to the internet, as most firewalls do. -raw shows the resources."
_PROBES = "Not drawn: {} admitting Azure's health probes. -raw shows the resources."
_NO_MEMBERS = "Left out: {} with nothing on the map at one end. -connections=false shows the groups."


class Firewalls:
    def __init__(self, wiring: Wiring, links: Links) -> None:
        self.ranges = Ranges(wiring)
        self.separate: set[object] = set()  # the meanings of rules that are resources of their own
        self.rules: set[Rule] = set()  # those that were drawn
        self._wiring = wiring
        self._reader = wiring.reader
        self._links = links
        self._networks: dict[Item, set[Item]] = {}

    def connect(self, retired: Collection[object]) -> None:
        """`retired` rules had resources before a plan, so the copies that their groups still report are stale."""
        permits = list(read_permits(self._reader, self.ranges, self._links))
        self.separate = {permit.meaning for permit in permits if permit.rule is not permit.group}
        copies = self.separate.union(retired)
        own = [permit for permit in permits if permit.rule is not permit.group or permit.meaning not in copies]
        self._draw([*map(self._resolve, own), *GoogleFirewalls(self._wiring, self.ranges, self._links).openings()])
        AzureFirewall(self._wiring, self.ranges, self._links).connect()

    def _draw(self, openings: list[Opening]) -> None:
        denials: dict[object, list[Opening]] = {}
        for opening in openings:
            if not opening.allow:
                denials.setdefault((opening.scope, opening.outward), []).append(opening)
        for opening in openings:
            if not opening.allow:
                continue
            if opening.outward and INTERNET in opening.peers and opening.rule.label in (ALL, ""):
                self._links.omissions[_ALLOW_ALL_OUT] += 1
            elif opening.rule.detail.lower() == "azureloadbalancer":
                self._links.omissions[_PROBES] += 1
            elif not opening.members or not opening.peers:
                self._links.omissions[_NO_MEMBERS] += 1
            else:
                members = _not_denied(opening, denials.get((opening.scope, opening.outward), ()))
                sources, targets = (members, opening.peers) if opening.outward else (opening.peers, members)
                self.rules.add(opening.rule)
                self._links.join(sources, targets, opening.rule)

    def _resolve(self, permit: Permit) -> Opening:
        wiring, peer = self._wiring, permit.peer
        members = wiring.members(permit.group)
        if narrowed := [self._selected(choice) for choice in permit.only]:
            members = {n: route for n, route in members.items() if any(s is None or n in s for s in narrowed)}
        peers = (
            self.ranges.ends(peer, self._networks_of(permit.group)) if isinstance(peer, str) else wiring.members(peer)
        )
        rule = Rule(permit.ports, permit.rule.node, peer if isinstance(peer, str) else "")
        return Opening(permit.group, members, peers, permit.outward, rule, permit.allow, permit.priority)

    def _selected(self, choice: Item | str) -> Collection[str] | None:
        """The nodes in a group or range. None if that rules nobody out."""
        return self.ranges.nodes_in(choice) if isinstance(choice, str) else self._wiring.users(choice)

    def _networks_of(self, group: Item) -> set[Item]:
        if group not in self._networks:
            members = [item for node in self._wiring.members(group) for item in self._reader.instances[node]]
            using = [item for item in members if item is group or group in self._wiring.used.get(item, ())]
            self._networks[group] = {found for item in using for found in self._wiring.of_family(item, "network")}
        return self._networks[group]


def _not_denied(opening: Opening, denials: Iterable[Opening]) -> Ends:
    """A denial counts only where it surely cancels the whole rule."""
    members = opening.members
    for denial in denials:
        everyone = {
            "*": True,
            "0.0.0.0/0": ":" not in opening.rule.detail,
            "::/0": ":" in opening.rule.detail,
            "internet": INTERNET in opening.peers,
        }.get(denial.rule.detail.lower(), False)
        same = denial.rule.detail == opening.rule.detail and denial.peers.keys() >= opening.peers.keys()
        if denial.priority < opening.priority and (everyone or same) and covers(denial.rule.label, opening.rule.label):
            members = {node: route for node, route in members.items() if node not in denial.members}
    return members
