"""What we suggest to a provider as an object's next state: the configuration, plus what it computed before."""

from collections.abc import Hashable, Iterator

from landform.schema.model import Attribute, Block, Nested
from landform.schema.nesting import Key, children, map_members, members, per_block, with_changes
from landform.values.equality import identity_key, same
from landform.values.value import NULL, Null, Object, Unknown, Value


def proposed_new(block: Block, prior: Value, config: Value) -> Value:
    if not isinstance(config, Object) or not isinstance(prior, Object):
        return config
    return with_changes(config, _carried_over(block, prior, config))


def planned_data(block: Block, config: Value) -> Value:
    """Stand in for a read that waits for apply: whatever the provider may fill in is unknown."""
    if not isinstance(config, Object):
        return config
    return with_changes(config, _not_yet_read(block, config))


@per_block
def _open_to_provider(block: Block) -> list[tuple[str, Attribute | None, Nested | None]]:
    """The members that are computed or hold something computed. All others follow the configuration."""
    found: list[tuple[str, Attribute | None, Nested | None]] = []
    for name in block.type.attributes:
        attribute, nested = block.attributes.get(name), children(block).get(name)
        computed = attribute if attribute and attribute.computed else None
        holder = nested if nested and _open_to_provider(nested.block) else None
        if computed or holder:
            found.append((name, computed, holder))
    return found


def _carried_over(block: Block, prior: Object, config: Object) -> Iterator[tuple[str, Value]]:
    for name, computed, nested in _open_to_provider(block):
        before, wanted = prior.entries[name], config.entries[name]
        if computed and isinstance(wanted, Null):
            if not (computed.optional and computed.nested and _was_configured(computed.nested, before)):
                yield name, before
        elif nested:
            yield name, _propose_members(nested, before, wanted)


def _not_yet_read(block: Block, config: Object) -> Iterator[tuple[str, Value]]:
    for name, computed, nested in _open_to_provider(block):
        wanted = config.entries[name]
        if computed and isinstance(wanted, Null):
            yield name, Unknown(computed.type)
        elif nested and nested.nesting not in ("set", "map"):  # the peers leave these as configured
            yield name, _members_not_yet_read(nested, wanted)


def _members_not_yet_read(nested: Nested, config: Value) -> Value:
    return map_members(nested, config, lambda _, member: planned_data(nested.block, member))


def _was_configured(nested: Nested, value: Value) -> bool:
    """Whether a value holds something that only a configuration can have put there."""
    for member in members(nested, value).values():
        if not isinstance(member, Object):
            continue
        for name, attribute in nested.block.attributes.items():
            item = member.entries[name]
            if isinstance(item, Null):
                continue
            if not attribute.computed or (attribute.nested and _was_configured(attribute.nested, item)):
                return True
    return False


def _propose_members(nested: Nested, prior: Value, config: Value) -> Value:
    partners = members(nested, prior)
    if partners and nested.nesting == "set":
        partners = _pair_set(nested.block, partners, members(nested, config))
    return map_members(nested, config, lambda key, member: proposed_new(nested.block, partners.get(key, NULL), member))


def _pair_set(block: Block, prior: dict[Key, Value], config: dict[Key, Value]) -> dict[Key, Value]:
    """Give each configured element the first unused prior one that it could have led to."""
    unused: dict[Hashable, list[Value]] = {}
    for member in prior.values():
        unused.setdefault(_configured_part(block, member), []).append(member)
    partners = {}
    for key, member in config.items():
        candidates = unused.get(_configured_part(block, member), [])
        for position, candidate in enumerate(candidates):
            if _could_lead_to(block, member, candidate):
                partners[key] = candidates.pop(position)
                break
    return partners


def _configured_part(block: Block, member: Value) -> Hashable:
    """Equal for any two elements that can pair, so that a large set is not searched once per element."""
    if not isinstance(member, Object):
        return None
    return tuple(
        identity_key(member.entries[name])
        for name, attribute in block.attributes.items()
        if not attribute.computed and not attribute.nested
    )


def _could_lead_to(block: Block, config: Value, prior: Value) -> bool:
    """Whether the two differ only in computed attributes that the configuration leaves null."""
    if not isinstance(config, Object) or not isinstance(prior, Object):
        return same(config, prior)
    for name, before in prior.entries.items():
        wanted = config.entries[name]
        if same(wanted, before):
            continue
        if nested := children(block).get(name):
            if not _members_could_lead_to(nested, wanted, before):
                return False
        elif not (isinstance(wanted, Null) and block.attributes[name].computed):
            return False
    return True


def _members_could_lead_to(nested: Nested, config: Value, prior: Value) -> bool:
    if nested.nesting == "set":
        return False
    wanted = members(nested, config)
    return all(
        key in wanted and _could_lead_to(nested.block, wanted[key], member)
        for key, member in members(nested, prior).items()
    )
