"""`resource`, `data`, `ephemeral` and `check` blocks."""

from landform.addresses import Mode, Resource
from landform.config import arguments, provisioners
from landform.config.lifecycle import read_lifecycle
from landform.config.model import Check, LocalProvider, ProviderChoice, ResourceBlock
from landform.config.providers import read_choice
from landform.config.report import Report
from landform.syntax.tree import Block

MODES: dict[str, Mode] = {"resource": "managed", "data": "data", "ephemeral": "ephemeral"}
_ARGUMENTS = ("count", "for_each", "provider", "depends_on")
_BLOCKS = {"lifecycle": 0, "locals": 0, "_": 0}


def read_resource(block: Block, report: Report) -> ResourceBlock:
    mode, (type, name) = MODES[block.type], block.labels
    arguments.check_name(type, "resource type name", block, report)
    arguments.check_name(name, "resource name", block, report)
    content, rest = block.body.partial(_ARGUMENTS, _BLOCKS if mode == "data" else _BLOCKS | provisioners.BLOCKS)
    resource = ResourceBlock(
        address=Resource(mode, type, name),
        range=block.range,
        body=arguments.with_escaped(rest, content, report),
        provider=ProviderChoice(LocalProvider(type.partition("_")[0]), block.range),
        count=arguments.optional(content, "count"),
        for_each=arguments.optional(content, "for_each"),
        depends_on=arguments.depends_on(content, report),
    )
    if provider := arguments.optional(content, "provider"):
        with report:
            resource.provider = read_choice(provider, report)
    if not content.attributes and not content.blocks:
        return resource
    if lifecycle := arguments.single_block(content, "lifecycle", report):
        with report:
            read_lifecycle(lifecycle, resource, report)
    arguments.check_repetition(content, resource.enabled, report)
    arguments.refuse_reserved(content, ("locals",), block.type, report)
    if mode == "managed":
        resource.provisioners, resource.connection = provisioners.read_provisioners(content, report)
    else:
        arguments.refuse_reserved(content, [*provisioners.BLOCKS], block.type, report)
    return resource


def read_check(block: Block, report: Report) -> tuple[Check, ResourceBlock | None]:
    (name,) = block.labels
    arguments.check_name(name, "check block name", block, report)
    content = report.content(block.body, (), {"data": 2, "assert": 0})
    if not arguments.blocks_of(content, "assert"):
        report.error("Zero assert blocks", "A check needs at least one assert block.", block.range)
    check = Check(name=name, range=block.range, asserts=arguments.conditions(content, "assert", report))
    scoped = arguments.single_block(content, "data", report)
    if scoped is None:
        return check, None
    unsupported = scoped.body.partial(("count", "for_each"), {"lifecycle": 0})[0]
    arguments.refuse_reserved(unsupported, ("count", "for_each", "lifecycle"), "a check's data", report)
    data = read_resource(scoped, report)
    data.check, check.data = name, data.address
    return check, data
