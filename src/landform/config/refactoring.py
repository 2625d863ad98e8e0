"""`moved`, `removed` and `import` blocks."""

from landform.addresses import Resource, Target
from landform.config import arguments, provisioners
from landform.config.model import Import, Module, ModuleTree, Moved, Removed
from landform.config.providers import read_choice
from landform.config.report import Report
from landform.diagnostics import Range, error
from landform.syntax.address import target_of
from landform.syntax.static import as_native, as_reference
from landform.syntax.tree import Block, Expression, Literal, Reference, Subscript, Traverse
from landform.values.value import Attr, Index, Step


def _target(expression: Expression) -> Target:
    reference = as_reference(expression)
    if reference is None:
        detail = "The address of a resource or module is needed here, without quotes and with constant keys."
        raise error("Invalid address", detail, expression.range)
    return target_of(reference)


def read_moved(block: Block, report: Report) -> Moved:
    content = report.content(block.body, ("from", "to"), {})
    source, destination = (_target(arguments.required(content, name, block)) for name in ("from", "to"))
    modes = {target.resource and target.resource.mode for target in (source, destination)}
    if "ephemeral" in modes:
        raise error('Invalid "moved" address', "An ephemeral resource is not in the state to be moved.", block.range)
    if len(modes) > 1:
        detail = '"from" and "to" must be of one kind: both modules, both resources or both data sources.'
        raise error('Invalid "moved" addresses', detail, block.range)
    return Moved(range=block.range, source=source, destination=destination)


def read_removed(block: Block, report: Report) -> Removed:
    content = report.content(block.body, ("from",), {"lifecycle": 0, **provisioners.BLOCKS})
    address = arguments.required(content, "from", block)
    source = _target(address)
    if source.key is not None or any(key is not None for _, key in source.module):
        raise error("Instance keys not allowed", "A removed block covers all instances. Drop the key.", address.range)
    if source.resource and source.resource.mode != "managed":
        raise error('Invalid "removed" address', "Only managed resources and modules can be removed.", address.range)
    lifecycle = arguments.single_block(content, "lifecycle", report)
    settings = report.content(lifecycle.body, ("destroy",), {}) if lifecycle else None
    if settings is None or not settings.attributes:
        detail = "The objects will be forgotten, where Terraform would destroy them. Set lifecycle { destroy = ... }."
        report.warn("Missing lifecycle from the removed block", detail, block.range)
    removed = Removed(range=block.range, source=source, destroy=bool(settings and arguments.flag(settings, "destroy")))
    removed.provisioners, removed.connection = provisioners.read_provisioners(content, report)
    for provisioner in removed.provisioners:
        if source.resource is None:
            report.error('Invalid "removed" block', "A module cannot have provisioners.", provisioner.range)
        elif provisioner.when != "destroy":
            report.error('Invalid "removed.provisioner" block', "It must have when = destroy.", provisioner.range)
        elif not removed.destroy:
            summary = "Removed block provisioners will not be executed"
            report.warn(summary, "They run only with lifecycle { destroy = true }.", provisioner.range)
    return removed


def check_removed(tree: ModuleTree, report: Report) -> None:
    for removed in tree.module.removed:
        resource = removed.source.resource
        found = tree.find(tuple([name for name, _ in removed.source.module]))
        if found and (resource is None or resource in found.module.resources):
            summary = f"Removed {'resource' if resource else 'module'} block still exists"
            report.error(summary, f"{removed.source} is still declared. Delete one of the two blocks.", removed.range)


def read_import(block: Block, report: Report) -> Import:
    content = report.content(block.body, ("to", "id", "identity", "for_each", "provider"), {})
    to = arguments.required(content, "to", block)
    numbered, keys = _number_keys(as_native(to), to.range)
    module, resource, key = target_of(numbered)
    if resource is None or resource.mode != "managed":
        raise error("Invalid import address", "Only a managed resource can be imported.", to.range)
    if ("id" in content.attributes) == ("identity" in content.attributes):
        raise error("Invalid import block", 'It needs either "id" or "identity", and not both.', block.range)
    provider = arguments.optional(content, "provider")
    return Import(
        range=block.range,
        module=tuple([(name, keys[place] if isinstance(place, int) else None) for name, place in module]),
        resource=resource,
        key=keys[key] if isinstance(key, int) else None,
        id=arguments.optional(content, "id"),
        identity=arguments.optional(content, "identity"),
        for_each=arguments.optional(content, "for_each"),
        provider=read_choice(provider, report) if provider else None,
    )


def _number_keys(address: Expression, range: Range) -> tuple[Reference, list[Expression]]:
    """The address with each key replaced by its place in a list of the keys' expressions, and that list."""
    backwards: list[Step | Expression] = []
    while isinstance(address, Subscript | Traverse):
        backwards += [address.key] if isinstance(address, Subscript) else reversed(address.steps)
        address = address.source
    if not isinstance(address, Reference):
        raise error("Invalid import address", "The address of a resource is needed here, without quotes.", range)
    steps: list[Step] = []
    keys: list[Expression] = []
    for part in (*address.steps, *reversed(backwards)):
        if isinstance(part, Attr):
            steps.append(part)
        else:
            steps.append(Index(len(keys)))
            keys.append(Literal(range, part.key) if isinstance(part, Index) else part)
    return Reference(range, address.root, tuple(steps)), keys


def check_imports(module: Module, report: Report) -> None:
    seen: dict[tuple[Resource, str], Range] = {}
    for item in module.imports:
        keys = [key for _, key in item.module] + [item.key]
        if not item.for_each and all(key is None or isinstance(key, Literal) for key in keys):
            values = [key.value if isinstance(key, Literal) else None for key in keys]
            identity = item.resource, repr(([name for name, _ in item.module], values))
            if seen.setdefault(identity, item.range) is not item.range:
                detail = f"The block at {seen[identity]} already imports to this address."
                report.error(f'Duplicate import configuration for "{item.resource}"', detail, item.range)
        declared = None if item.module else module.resources.get(item.resource)
        if item.provider and (item.module or (declared and declared.provider.local != item.provider.local)):
            detail = "The resource's own block decides its provider. Set the provider there, or in the module call."
            report.error("Invalid import provider argument", detail, item.provider.range)
