"""The configuration as one run sees it: with the test's providers put in, and overridden modules emptied."""

from collections.abc import Mapping

from msgspec import structs

from landform.addresses import ConfigResource, ModulePath, ProviderAddress, format_module_path
from landform.config.model import Config, LocalProvider, Module, ModuleTree
from landform.config.suite_model import Mock, Override, RunBlock, SuiteFile, SuiteProvider
from landform.diagnostics import Diagnostic, did_you_mean, error, warning
from landform.lang.scope import Scope
from landform.syntax.bodies import empty_body
from landform.syntax.tree import Literal
from landform.testing.bound_body import BoundBody, bind
from landform.testing.stand_ins import StandIns
from landform.values.value import NULL


def stage(config: Config, file: SuiteFile, run: RunBlock, scope: Scope) -> tuple[Config, StandIns]:
    """`scope` gives `var` and `run` to the provider blocks. The result's warnings are this run's."""
    resources = file.overrides.resources | run.overrides.resources
    modules = file.overrides.modules | run.overrides.modules
    warnings = _check_targets(config.root, resources, modules)
    root = _with_overrides(config.root, modules)
    root.module = structs.replace(
        root.module, providers=dict(root.module.providers), provider_names=dict(root.module.provider_names)
    )
    mocks: dict[ProviderAddress, Mock] = {}
    for local, provider in _chosen_providers(file, run).items():
        known = (tree.module.provider_names.get(local.name) for tree in config.root.walk())
        if (found := next(filter(None, known), None)) is None:
            continue  # it is for another module that the file runs
        block = provider.block
        root.module.provider_names[local.name] = found
        root.module.providers[local] = structs.replace(
            block,
            local=local,
            body=empty_body(block.range) if provider.mock else BoundBody(block.body, scope),
            for_each=None if block.for_each is None else bind(block.for_each, scope),
        )
        if provider.mock is not None:
            mocks[ProviderAddress((), found, local.alias)] = provider.mock
    return structs.replace(config, root=root, warnings=warnings), StandIns(mocks, resources)


def _chosen_providers(file: SuiteFile, run: RunBlock) -> dict[LocalProvider, SuiteProvider]:
    for choice in run.providers.values():
        if choice.local not in file.providers:
            hint = did_you_mean(str(choice.local), map(str, file.providers))
            detail = f"{file.name} has no provider or mock_provider block for it.{hint}"
            raise error(f"Missing provider definition for {choice.local}", detail, choice.range)
    return {local: file.providers[choice.local] for local, choice in run.providers.items()} or file.providers


def _check_targets(
    root: ModuleTree, resources: Mapping[ConfigResource, Override], modules: Mapping[ModulePath, Override]
) -> list[Diagnostic]:
    for address, override in resources.items():
        tree = root.find(address.module)
        if tree is None or address.resource not in tree.module.resources:
            detail = "The module that this run uses does not have it. Move the override into the runs that do."
            raise error(f"Resource not found: {address}", detail, override.range)
    warnings = []
    for path, override in modules.items():
        if (tree := root.find(path)) is None:
            detail = "The module that this run uses does not call it. Move the override into the runs that do."
            raise error(f"Module not found: {format_module_path(path)}", detail, override.range)
        for name in sorted(override.values.keys() - tree.module.outputs.keys()):
            detail = f"The value is not used.{did_you_mean(name, tree.module.outputs)}"
            warnings.append(warning(f"Output not found: {name}", detail, override.range))
    return warnings


def _with_overrides(tree: ModuleTree, modules: Mapping[ModulePath, Override]) -> ModuleTree:
    if tree.path in modules:
        return ModuleTree(tree.path, _emptied(tree.module, modules[tree.path]), tree.call)
    children = {name: _with_overrides(child, modules) for name, child in tree.children.items()}
    return ModuleTree(tree.path, tree.module, tree.call, children)


def _emptied(module: Module, override: Override) -> Module:
    outputs = {
        name: structs.replace(
            output, expression=Literal(override.range, override.values.get(name, NULL)), depends_on=(), preconditions=()
        )
        for name, output in module.outputs.items()
    }
    variables = {name: structs.replace(variable, validations=()) for name, variable in module.variables.items()}
    return Module(
        directory=module.directory, variables=variables, outputs=outputs, provider_names=module.provider_names
    )
