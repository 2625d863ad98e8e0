"""`provider` blocks, entries of `required_providers`, and references to provider configurations."""

from landform.addresses import Provider
from landform.config import arguments
from landform.config.model import LocalProvider, ProviderBlock, ProviderChoice, ProviderRequirement
from landform.config.report import Report
from landform.config.versions import parse_constraints
from landform.diagnostics import Error, Range, did_you_mean, error
from landform.syntax.address import is_provider_part, parse_provider_source
from landform.syntax.tree import Attribute, Block, Expression, Literal, ObjectOf, Subscript
from landform.values.numbers import format_number
from landform.values.value import Attr, Index, Real

_REQUIREMENT_KEYS = ("source", "version", "configuration_aliases")
_RESERVED = ("count", "depends_on", "source")


def check_local_name(name: str, range: Range) -> None:
    if not is_provider_part(name) or name != name.lower():
        detail = f'"{name}" cannot name a provider. Use lower-case letters and digits, with single dashes between them.'
        raise error("Invalid provider local name", detail, range)


def provider_from(source: str, range: Range) -> Provider:
    try:
        return parse_provider_source(source)
    except Error as problem:
        raise Error(diagnostic.located(range) for diagnostic in problem.diagnostics) from None


def _constraint(expression: Expression | None) -> str:
    if expression is None:
        return ""
    value = arguments.constant(expression)
    if isinstance(value, int | Real) and not isinstance(value, bool):
        value = format_number(value)
    if not isinstance(value, str):
        raise error("Invalid version constraint", 'Write it as a string, such as "~> 1.2".', expression.range)
    try:
        parse_constraints(value)
    except ValueError as problem:
        raise error("Invalid version constraint", f"{problem}.", expression.range) from None
    return value.strip()


def read_provider(block: Block, is_root: bool, report: Report) -> ProviderBlock:
    check_local_name(block.labels[0], block.range)
    content, rest = block.body.partial(
        ("alias", "version", "for_each", *_RESERVED), {"_": 0, "lifecycle": 0, "locals": 0}
    )
    arguments.refuse_reserved(content, (*_RESERVED, "lifecycle", "locals"), "provider", report)
    alias = arguments.text(content, "alias")
    if "alias" in content.attributes:
        arguments.check_name(alias, "provider configuration alias", block, report)
    if version := arguments.optional(content, "version"):
        summary = "Version constraints inside provider configuration blocks are deprecated"
        report.warn(summary, "Move it to required_providers, in the terraform block.", version.range)
    for_each = arguments.optional(content, "for_each")
    if for_each and not alias:
        report.error(
            'Alias required when using "for_each"', "A default configuration has one instance.", for_each.range
        )
    body = arguments.with_escaped(rest, content, report)
    settings = body.guess()
    return ProviderBlock(
        local=LocalProvider(block.labels[0], alias),
        range=block.range,
        body=body,
        constraint=_constraint(version),
        for_each=for_each,
        is_proxy=not (is_root or settings.attributes or settings.blocks or version or for_each),
    )


def read_requirement(attribute: Attribute, report: Report) -> ProviderRequirement:
    name, expression = attribute.name, attribute.expression
    check_local_name(name, attribute.range)
    # A string alone is the version, as written before providers had sources.
    entries = _entries(expression) if isinstance(expression, ObjectOf) else {"version": expression}
    source, range = name, attribute.range
    if "source" in entries:
        value, range = arguments.constant(entries["source"]), entries["source"].range
        if not isinstance(value, str):
            raise error("Invalid source", 'Write it as a string, such as "hashicorp/aws".', range)
        source = value
    aliases = []
    for item in arguments.items_of(entries.get("configuration_aliases")):
        choice = read_choice(item, report)
        if choice.local.name != name or choice.key:
            raise error("Invalid configuration_aliases value", f"Write each entry as {name}.ALIAS.", item.range)
        aliases.append(choice.local.alias)
    return ProviderRequirement(
        provider=provider_from(source, range),
        range=attribute.range,
        constraint=_constraint(entries.get("version")),
        configuration_aliases=tuple(aliases),
        has_host=source.count("/") == 2,
    )


def _entries(expression: ObjectOf) -> dict[str, Expression]:
    entries = {}
    for key, value in expression.items:
        name = arguments.constant(key)
        if not isinstance(name, str) or name not in _REQUIREMENT_KEYS:
            detail = f"The keys are {', '.join(_REQUIREMENT_KEYS)}.{did_you_mean(str(name), _REQUIREMENT_KEYS)}"
            raise error("Invalid required_providers object", detail, key.range)
        entries[name] = value
    return entries


def read_choice(expression: Expression, report: Report) -> ProviderChoice:
    """`aws`, `aws.west` or `aws.by_region[each.key]`."""
    form = arguments.unquoted(expression, report)
    key = form.key if isinstance(form, Subscript) else None
    reference = arguments.bare_reference(form.source if isinstance(form, Subscript) else form)
    steps = list(reference.steps) if reference else []
    if key is None and steps and isinstance(last := steps[-1], Index):
        key = Literal(expression.range, last.key)
        steps.pop()
    alias = steps[0].name if steps and isinstance(steps[0], Attr) else ""
    if reference is None or len(steps) > bool(alias) or (key and not alias):
        detail = "Write a provider's name, then optionally a dot and an alias, then optionally an instance key."
        raise error("Invalid provider configuration reference", detail, expression.range)
    check_local_name(reference.root, expression.range)
    return ProviderChoice(LocalProvider(reference.root, alias), expression.range, key)
