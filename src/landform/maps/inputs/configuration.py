"""A configuration as an inventory, through the engine's evaluator."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from landform.addresses import InstanceAddress, ModulePath, ProviderAddress
from landform.config.model import Config
from landform.diagnostics import Diagnostic, Error
from landform.engine.evaluation.evaluator import Instance
from landform.engine.graph.nodes import CallNode, Node, ProviderNode, ResourceNode
from landform.engine.graph.subjects import subject_of
from landform.engine.outline import Declared, outline
from landform.lang.decode import decode_loose
from landform.lang.references import body_references, references
from landform.maps.inputs.tracing import fill, to_plain, traced, unknown_from
from landform.maps.inventory import PENDING, Inventory, Item, Tokens, leaves
from landform.maps.model import counted
from landform.syntax.tree import Body
from landform.values.value import UNKNOWN, Object, Value, is_wholly_known, unmark


def configuration_inventory(
    config: Config,
    directory: Path,
    variables: Mapping[str, Value],
    *,
    workspace: str = "default",
    planned: Mapping[InstanceAddress, Value] | None = None,
) -> Inventory:
    """`planned` values take the place of arguments in references, as far as they are known."""
    tokens = Tokens()
    arguments: dict[InstanceAddress, dict[str, Value]] = {}

    def value_of(declared: Declared) -> Value:
        instance = declared.instance
        own = arguments[instance.address] = declared.arguments.entries or _salvage(instance)
        if not instance.values.expansion.known:
            return unknown_from(tokens.of(instance.address))
        if isinstance(result := unmark((planned or {}).get(instance.address, UNKNOWN))[0], Object):
            own = own | {k: v for k, v in result.entries.items() if k not in own or is_wholly_known(v)}
        return traced(own, tokens.of(instance.address))

    result = outline(config, directory, variables, value_of, workspace=workspace)
    regions = {address: _region(settings) for address, settings in result.providers.items()}
    written = _References(result.graph.nodes, tokens)
    items = [
        _item(declared.instance, arguments[declared.instance.address], written, regions)
        for declared in result.resources
        if declared.instance.address.resource.mode != "ephemeral"
    ]
    for item in items:
        # A role on a project reaches only the resources in it.
        settings = result.providers.get(item.provider) if item.provider and item.type.startswith("google_") else None
        if settings is not None and item.attributes.get("project") is None and "project" in settings.entries:
            item.attributes["project"] = to_plain(settings.entries["project"])
    items.sort(key=lambda item: item.address.order())
    notes = _notes(len(result.graph.resources) - len({str(d.instance.node) for d in result.resources}), result.errors)
    return Inventory(items, notes=notes, warnings=[structs.replace(e, severity="warning") for e in result.errors])


def _notes(absent: int, errors: list[Diagnostic]) -> list[str]:
    notes = []
    if absent:
        notes.append(
            f"With these variables, there are no instances of {counted(absent, 'resource')}. -var sets others."
        )
    if errors:
        notes.append(f"Treated as unknown: {counted(len(errors), 'expression')} that failed to evaluate.")
    return notes


def _region(settings: Object) -> str:
    region = to_plain(settings.entries.get("region", ""))
    return region if isinstance(region, str) and re.fullmatch(r"[\w-]{1,40}", region) else ""


def _pieces(body: Body) -> dict[str, list[Body]]:
    """For each attribute or type of block, bodies that hold nothing else."""
    content = body.guess()
    everything = {*content.attributes}, {block.type: len(block.labels) for block in content.blocks}
    pieces = {name: [body.partial(everything[0] - {name}, everything[1])[1]] for name in content.attributes}
    for type_ in everything[1]:
        piece = body.partial(everything[0], {k: n for k, n in everything[1].items() if k != type_})[1]
        names = {block.labels[0] for block in content.blocks if block.type == type_ == "dynamic" and block.labels}
        for name in names or {type_}:
            pieces.setdefault(name, []).append(piece)
    return pieces


def _salvage(instance: Instance) -> dict[str, Value]:
    """One argument that fails should not cost a resource all the others."""
    found: dict[str, Value] = {}
    with suppress(Error):
        for name, bodies in _pieces(instance.node.block.body).items():
            found[name] = UNKNOWN
            with suppress(Error):
                found[name] = decode_loose(bodies[0], instance.scope, instance.bindings()).entries.get(name, UNKNOWN)
    return found


def _item(
    instance: Instance, arguments: dict[str, Value], written: "_References", regions: dict[ProviderAddress, str]
) -> Item:
    node, attributes = instance.node, {}
    for name, value in arguments.items():
        attributes[name] = to_plain(value)
        if not is_wholly_known(value) and PENDING in leaves(attributes[name]):
            attributes[name] = fill(attributes[name], written.of_argument(node, name))
    provider = node.provider.node.address
    scope, known = instance.scope, instance.values.expansion.known
    while scope.parent is not None:
        known = known and scope.parent.calls[scope.address[-1][0]].expansion.known
        scope = scope.parent
    return Item(
        address=instance.address,
        node=str(node),
        attributes=attributes,
        provider=provider,
        dependencies=written.of_resource(node),
        tokens=(written.tokens.of(instance.address), written.tokens.of(f"all {node}")),
        region=regions.get(provider, ""),
        count_known=known,
    )


class _References:
    """What the source text refers to. It serves where evaluation lost the trail, as `try` does with an unknown."""

    def __init__(self, nodes: list[Node], tokens: Tokens) -> None:
        self.tokens = tokens
        self._by_label: dict[tuple[ModulePath, str], Node] = {
            (node.tree.path, node.label): node for node in nodes if not isinstance(node, CallNode)
        }
        self._resources: dict[Node, tuple[str, ...]] = {}
        self._arguments: dict[tuple[Node, str], str] = {}

    def of_resource(self, node: ResourceNode) -> tuple[str, ...]:
        if node not in self._resources:
            self._resources[node] = _resources_behind(node.needs)
        return self._resources[node]

    def of_argument(self, node: ResourceNode, name: str) -> str:
        if (node, name) not in self._arguments:
            try:
                starts = [found for body in _pieces(node.block.body).get(name, ()) for found in self._named(node, body)]
            except Error:
                starts = []
            self._arguments[node, name] = "".join(self.tokens.of(f"all {each}") for each in _resources_behind(starts))
        return self._arguments[node, name]

    def _named(self, node: ResourceNode, body: Body) -> Iterable[Node]:
        path = node.tree.path
        found = body_references(body)
        if node.block.for_each is not None and any(reference.root == "each" for reference in found):
            found = [*found, *references(node.block.for_each)]
        for reference in found:
            if reference.root in ("count", "each", "self"):
                continue
            subject = subject_of(reference, node.tree)
            if subject.resource is not None:
                key = path, str(subject.resource)
            elif subject.kind == "module" and subject.output:
                key = (*path, subject.name), f"output.{subject.output}"
            else:
                key = path, f"{reference.root}.{subject.name}"
            if key in self._by_label:
                yield self._by_label[key]


def _resources_behind(starts: Iterable[Node]) -> tuple[str, ...]:
    """The first resources on every way through variables, locals and outputs."""
    queue = list(starts)
    seen = set(queue)
    for node in queue:
        if not isinstance(node, ResourceNode | CallNode | ProviderNode):
            fresh = [need for need in node.needs if need not in seen]
            seen.update(fresh)
            queue += fresh
    return tuple(sorted({str(node) for node in queue if isinstance(node, ResourceNode)}))
