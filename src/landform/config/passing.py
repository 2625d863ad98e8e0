"""The rules for handing provider configurations from a module to those it calls."""

from landform.addresses import Provider
from landform.config.model import LocalProvider, Module, ModuleCall, ModuleTree, ProviderChoice
from landform.config.report import Report
from landform.config.requirements import choices
from landform.diagnostics import Range, did_you_mean


def check_passing(root: ModuleTree, report: Report) -> None:
    checked: set[tuple[str, Range | None, Range | None]] = set()

    def visit(tree: ModuleTree, parent: Module | None, repeated_at: Range | None) -> None:
        module, call = tree.module, tree.call
        repeated_at = (_repetition(call) if call else None) or repeated_at
        if (case := (module.directory, call.range if call else None, repeated_at)) not in checked:
            checked.add(case)
            _check_choices(module, call, report)
            if call and parent:
                _check_call(call, parent, module, report)
                _check_own_configurations(module, repeated_at, report)
        for child in tree.children.values():
            visit(child, module, repeated_at)

    visit(root, None, None)


def _repetition(call: ModuleCall) -> Range | None:
    return next((given.range for given in (call.count, call.for_each, call.enabled, *call.depends_on) if given), None)


def _declared_aliases(module: Module) -> list[LocalProvider]:
    requirements = module.required_providers.items()
    return [LocalProvider(name, alias) for name, entry in requirements for alias in entry.configuration_aliases]


def _check_own_configurations(module: Module, repeated_at: Range | None, report: Report) -> None:
    own = next((block for block in module.providers.values() if not block.is_proxy), None)
    if own and repeated_at:
        detail = (
            f"The module in {module.directory} configures a provider itself, at {own.range}, so no call above it can "
            "use these arguments. Configure the provider in the root module and pass it down."
        )
        report.error("Module is incompatible with count, for_each, enabled and depends_on", detail, repeated_at)


def _check_call(call: ModuleCall, parent: Module, child: Module, report: Report) -> None:
    passed = call.providers or {}
    declared = _declared_aliases(child)
    for local in declared:
        block = child.providers.get(local)
        if local not in passed and (block is None or block.is_proxy):
            detail = f'The module "{call.name}" expects {local}. Add it to "providers".'
            report.error("Missing required provider configuration", detail, call.range)
    for local, choice in passed.items():
        block = child.providers.get(local)
        inner, outer = child.provider_names.get(local.name), parent.provider_names[choice.local.name]
        if block and not block.is_proxy:
            detail = f'The module "{call.name}" configures {local} itself, at {block.range}.'
            report.error("Cannot override provider configuration", detail, choice.range)
        elif inner and inner != outer:
            detail = (
                f'"{choice.local.name}" here is {outer}, but "{local.name}" in the module "{call.name}" is {inner}. '
                "Give both the same source in required_providers."
            )
            report.error("Provider type mismatch", detail, choice.range)
        elif not (block or local in declared or (local.name in child.required_providers and not local.alias)):
            detail = f'The module "{call.name}" does not declare {local} in its required_providers.'
            report.warn("Reference to undefined provider", detail, choice.range)


def _check_choices(module: Module, call: ModuleCall | None, report: Report) -> None:
    """A default configuration always exists; one with an alias is never inherited."""
    names = module.provider_names
    available = [*_declared_aliases(module), *((call and call.providers) or ()), *module.providers]
    # Two local names can mean one provider, so a configuration is identified by the provider and the alias.
    known: dict[tuple[Provider | None, str], LocalProvider] = {(names.get(it.name), it.alias): it for it in available}
    for choice in choices(module):
        local = known.get((names[choice.local.name], choice.local.alias))
        if local is None and choice.local.alias:
            hint = did_you_mean(str(choice.local), map(str, available))
            detail = f"No provider block in this module configures {choice.local}, and no caller passes it.{hint}"
            report.error("Provider configuration not present", detail, choice.range)
        else:
            block = module.providers.get(local) if local else None
            _check_key(choice, bool(block and block.for_each), report)


def _check_key(choice: ProviderChoice, has_instances: bool, report: Report) -> None:
    if has_instances and choice.key is None:
        detail = f"{choice.local} has for_each, so pick one instance: {choice.local}[KEY]."
        report.error("Missing provider instance key", detail, choice.range)
    elif choice.key and not has_instances:
        detail = f"{choice.local} has no for_each in this module, so it takes no key."
        report.error("Unexpected provider instance key", detail, choice.range)
