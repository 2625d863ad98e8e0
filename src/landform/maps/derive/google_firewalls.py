"""Google's firewall rules and policies, which choose machines by network, tag and service account."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from landform.maps.derive.links import Links
from landform.maps.derive.permits import UNKNOWN_PEER, Opening, listed_ports, priority
from landform.maps.derive.ranges import Ranges
from landform.maps.derive.reader import Block, whole
from landform.maps.derive.wiring import Ends, Wiring
from landform.maps.inventory import Item
from landform.maps.model import Rule
from landform.maps.rules.vocabulary import Ref

_DEFAULT_PRIORITY = 1000
_NETWORK = Ref("network", "network")
_POLICY = Ref("rules", "firewall_policy")
_SECURE_TAGS = "Left out: {} choosing machines by secure tag. -raw shows the resources."


class GoogleFirewalls:
    def __init__(self, wiring: Wiring, ranges: Ranges, links: Links) -> None:
        self._wiring = wiring
        self._reader = wiring.reader
        self._ranges = ranges
        self._links = links

    def openings(self) -> Iterator[Opening]:
        for item, kind in self._reader.kinds.items():
            if kind.family in ("firewall", "policy_rule") and self._reader.text(whole(item), "disabled") != "true":
                yield from (self._firewall if kind.family == "firewall" else self._policy_rule)(whole(item))

    def _firewall(self, block: Block) -> Iterator[Opening]:
        reader = self._reader
        networks = reader.find(block, _NETWORK)
        scope = networks[0] if networks else next(iter(reader.tags(block, "network")), None)
        outward = reader.text(block, "direction").upper() == "EGRESS"
        path = "destination_ranges" if outward else "source_ranges"
        if reader.is_unknown(block, f"{path} source_tags target_tags"):
            self._links.omissions[UNKNOWN_PEER] += 1
        ranges = reader.texts(block, path)
        if outward and not (ranges or reader.is_unknown(block, path) or reader.is_stripped(block, path)):
            ranges = ["0.0.0.0/0"]  # Google's default
        peers = [(text, self._ranges.ends(text, set(networks))) for text in ranges]
        if not outward and (tagged := self._chosen(block, "source", scope)):
            peers.append(("", tagged))
        denied = reader.blocks(block, "deny")
        labels = self._labels(denied or reader.blocks(block, "allow"), "protocol")
        # At the same priority, a denial wins.
        rank = 2 * priority(reader, block, _DEFAULT_PRIORITY) - bool(denied)
        members = self._targets(block, scope)
        for text, ends in peers:
            for label in labels:
                yield Opening(scope, members, ends, outward, Rule(label, block.item.node, text), not denied, rank)

    def _policy_rule(self, block: Block) -> Iterator[Opening]:
        reader = self._reader
        action = reader.text(block, "action").lower()
        if action not in ("allow", "deny"):
            return
        if reader.is_set(block, "target_secure_tags.name match.src_secure_tags.name"):
            self._links.omissions[_SECURE_TAGS] += 1
            return
        outward = reader.text(block, "direction").upper() == "EGRESS"
        path = "match.dest_ip_ranges" if outward else "match.src_ip_ranges"
        if reader.is_unknown(block, path):
            self._links.omissions[UNKNOWN_PEER] += 1
        labels = self._labels(reader.blocks(block, "match.layer4_configs"), "ip_protocol")
        rank = priority(reader, block, _DEFAULT_PRIORITY)
        for policy in reader.find(block, _POLICY):
            networks = {network for network, used in self._wiring.used.items() if policy in used}
            networks = {network for network in networks if reader.kinds[network].family == "network"}
            members = _union(self._targets(block, network) for network in networks)
            for text in reader.texts(block, path):
                peers = self._ranges.ends(text, networks)
                for label in labels:
                    rule = Rule(label, block.item.node, text)
                    yield Opening(policy, members, peers, outward, rule, action == "allow", rank)

    def _labels(self, blocks: list[Block], protocol: str) -> list[str]:
        return [label for block in blocks for label in listed_ports(self._reader, block, protocol, "ports")] or [""]

    def _targets(self, rule: Block, network: object) -> Ends:
        limited = self._reader.is_set(rule, "target_tags") or self._reader.is_set(rule, "target_service_accounts")
        return self._chosen(rule, "target", network) if limited else self._tagged(None, network)

    def _chosen(self, rule: Block, side: str, network: object) -> Ends:
        accounts = self._reader.find(rule, Ref("identity", f"{side}_service_accounts", guess=False))
        holders = _union(map(self._wiring.users, accounts))
        # The same account may also run machines in other networks, and services that no firewall guards.
        inside = self._tagged(None, network) if holders else {}
        tagged = [self._tagged(tag, network) for tag in self._reader.tags(rule, f"{side}_tags")]
        return _union([*tagged, {node: route for node, route in holders.items() if node in inside}])

    def _tagged(self, tag: str | None, network: object) -> Ends:
        """A machine or firewall whose network is not known is in all of them."""
        by_network = self._machines.get(tag, {})
        return _union(by_network.values() if network is None else [by_network.get(n, {}) for n in (network, None)])

    @cached_property
    def _machines(self) -> dict[str | None, dict[object, Ends]]:
        """By tag, with all of them under None, and then by network."""
        reader = self._reader
        found: dict[str | None, dict[object, Ends]] = {}
        for item, used in self._wiring.used.items():
            carriers = [each for each in (item, *used) if each in reader.kinds and reader.kinds[each].tags]
            if not carriers:
                continue
            tags = [tag for each in carriers for tag in reader.tags(whole(each), reader.kinds[each].tags)]
            for tag in (None, *tags):
                for network in self._networks(item, carriers):
                    found.setdefault(tag, {}).setdefault(network, {})[item.node] = ()
        return found

    def _networks(self, item: Item, carriers: list[Item]) -> list[object]:
        if drawn := self._wiring.of_family(item, "network"):
            return [*drawn]
        reader = self._reader
        return [name for each in carriers for name in reader.tags(whole(each), reader.kinds[each].network)] or [None]


def _union(several: Iterable[Ends]) -> Ends:
    return {node: route for ends in several for node, route in ends.items()}
