"""The `provider_config` table of a plan's configuration, and which of its entries each module uses."""

from landform.addresses import ModulePath, Provider, format_module_path
from landform.config.model import LocalProvider, Module, ModuleTree
from landform.config.versions import parse_constraints
from landform.formats.expressions_json import body_json
from landform.formats.masks import Json, present
from landform.formats.resources import Schemas


class ProviderConfigs:
    """A configuration that is passed or inherited has no entry of its own: it goes by its source's key."""

    def __init__(self, root: ModuleTree, schemas: Schemas) -> None:
        self._schemas = schemas
        self._entries: dict[str, Json] = {}
        self._keys: dict[tuple[ModulePath, LocalProvider], str] = {}
        for tree in root.walk():
            self._add_module(tree)

    def entries(self) -> Json:
        return dict(sorted(self._entries.items()))

    def key_of(self, path: ModulePath, local: LocalProvider) -> str:
        return self._keys.get((path, local)) or _own_key(path, local)

    def _add_module(self, tree: ModuleTree) -> None:
        module, path = tree.module, tree.path
        passed = (tree.call.providers if tree.call else None) or {}
        for local, choice in passed.items():
            self._keys[path, local] = self.key_of(path[:-1], choice.local)
        for local in module.providers:
            self._add_entry(tree, local)
        for name, provider in module.provider_names.items():
            requirement = module.required_providers.get(name)
            for alias in ("", *(requirement.configuration_aliases if requirement else ())):
                local = LocalProvider(name, alias)
                if (path, local) in self._keys:
                    continue
                inherited = self._inherited(path, local, provider)
                if inherited:
                    self._keys[path, local] = inherited
                else:
                    self._add_entry(tree, local)

    def _inherited(self, path: ModulePath, local: LocalProvider, provider: Provider) -> str | None:
        key = self._keys.get((path[:-1], local)) if path else None
        return key if key in self._entries and self._entries[key]["full_name"] == str(provider) else None

    def _add_entry(self, tree: ModuleTree, local: LocalProvider) -> None:
        provider = tree.module.provider_names[local.name]
        block = tree.module.providers.get(local)
        schema = self._schemas.get(provider)
        key = self._keys[tree.path, local] = _own_key(tree.path, local)
        self._entries[key] = present(
            name=local.name,
            full_name=str(provider),
            alias=local.alias if block else "",
            version_constraint=_constraint(tree.module, provider),
            module_address=format_module_path(tree.path),
            expressions=block and schema and body_json(block.body, schema.provider),
        )


def _own_key(path: ModulePath, local: LocalProvider) -> str:
    return f"{format_module_path(path)}:{local}" if path else str(local)


def _constraint(module: Module, provider: Provider) -> str:
    texts = [item.constraint for item in module.required_providers.values() if item.provider == provider]
    texts += [
        item.constraint for item in module.providers.values() if module.provider_names[item.local.name] == provider
    ]
    joined = ", ".join(filter(None, texts))
    return joined and str(parse_constraints(joined))
