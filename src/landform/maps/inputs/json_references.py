"""Follows the references in the `configuration` of a JSON plan, through module inputs and outputs."""

import re
from typing import Any, NamedTuple

from msgspec import Struct, field

from landform.addresses import InstanceAddress, ModuleAddress, format_module, format_module_path, module_path
from landform.maps.inventory import Data, Tokens

_KEY = r'\[(?:[0-9]+|"(?:[^"\\]|\\.)*")\]'
_REFERENCE = rf"((?:data\.)?[\w-]+)\.([\w-]+)({_KEY})?(?:\.([\w-]+))?"


class Resource(Struct):
    address: str
    provider_config_key: str = ""
    expressions: Data = {}
    for_each_expression: Any = None
    depends_on: list[str] = []


class Call(Struct):
    expressions: Data = {}
    for_each_expression: Any = None
    module: "Module" = field(default_factory=lambda: Module())


class Module(Struct):
    resources: list[Resource] = []
    module_calls: dict[str, Call] = {}
    outputs: dict[str, Data] = {}
    variables: dict[str, Data] = {}


class _Found(NamedTuple):
    module: ModuleAddress
    resource: str
    key: str


class JsonConfiguration:
    def __init__(self, root: Module, tokens: Tokens) -> None:
        self.lost = 0  # unknown values whose trail ends at something that the format leaves out
        self._tokens = tokens
        self._modules: dict[tuple[str, ...], Module] = {(): root}
        self._resources: dict[tuple[tuple[str, ...], str], Resource] = {}
        self._dependencies: dict[tuple[tuple[str, ...], str], tuple[str, ...]] = {}
        queue = list(self._modules.items())
        for path, module in queue:
            self._modules[path] = module
            self._resources |= {(path, resource.address): resource for resource in module.resources}
            queue += [((*path, name), call.module) for name, call in module.module_calls.items()]

    def resource(self, address: InstanceAddress) -> Resource | None:
        return self._resources.get((module_path(address.module), str(address.resource)))

    def expressions(self, address: InstanceAddress) -> Data:
        return declared.expressions if (declared := self.resource(address)) else {}

    def tokens_of(self, address: InstanceAddress) -> tuple[str, ...]:
        """For the instance, for its resource in its module instance, and for the resource anywhere."""
        return tuple(map(self._tokens.of, (address, f"in {address._replace(key=None)}", f"all {address.config}")))

    def dependencies(self, address: InstanceAddress) -> tuple[str, ...]:
        key = module_path(address.module), str(address.resource)
        if key not in self._dependencies:
            declared = self._resources[key]
            written = [declared.expressions, declared.for_each_expression, {"references": declared.depends_on}]
            found, _ = self._follow(written, address.module, None)
            self._dependencies[key] = tuple(
                sorted({_in(format_module_path(module_path(f.module)), f.resource) for f in found})
            )
        return self._dependencies[key]

    def trace(self, written: object, address: InstanceAddress) -> str:
        declared = self.resource(address)
        found, dead_end = self._follow(written, address.module, declared and declared.for_each_expression)
        self.lost += dead_end
        keyed = {each[:2] for each in found if each.key}
        return "".join(sorted({self._token(each) for each in found if each.key or each[:2] not in keyed}))

    def _token(self, found: _Found) -> str:
        if any(key == "*" for _, key in found.module):
            return self._tokens.of("all " + _in(format_module_path(module_path(found.module)), found.resource))
        address = _in(format_module(found.module), found.resource)
        return self._tokens.of(address + found.key if found.key else f"in {address}")

    def _follow(self, written: object, start: ModuleAddress, for_each: object) -> tuple[set[_Found], bool]:
        found: set[_Found] = set()
        dead_end = False
        queue = [(start, text) for text in _references(written)]
        if any(text.startswith("each.value") for _, text in queue):
            queue += [(start, text) for text in _references(for_each)]
        seen = set(queue)
        for module, text in queue:
            if (match := re.match(_REFERENCE, text)) is None:
                continue
            root, name, key, output = match.groups()
            dead_end |= root == "local"
            if (module_path(module), f"{root}.{name}") in self._resources:
                found.add(_Found(module, f"{root}.{name}", key or ""))
            scope, expression = self._behind(module, root, name, output)
            fresh = [(scope, each) for each in _references(expression) if (scope, each) not in seen]
            seen.update(fresh)
            queue += fresh
        return found, dead_end

    def _behind(self, module: ModuleAddress, root: str, name: str, output: str | None) -> tuple[ModuleAddress, object]:
        """The expression that gives a variable or a module's output its value, and the module that it is in."""
        path = module_path(module)
        if root == "var" and module and path in self._modules:
            call = self._modules[path[:-1]].module_calls[path[-1]]
            argument = call.expressions.get(name)
            repeated = any(text.startswith("each.value") for text in _references(argument))
            return module[:-1], [argument, call.for_each_expression if repeated else None]
        if root == "module" and output and (child := self._modules.get((*path, name))):
            return (*module, (name, "*")), child.outputs.get(output)
        return module, None


def _in(module: str, resource: str) -> str:
    return f"{module}.{resource}" if module else resource


def _references(written: object) -> list[str]:
    found: list[str] = []
    stack = [written]
    while stack:
        top = stack.pop()
        if isinstance(top, list):
            stack += top
        elif isinstance(top, dict) and isinstance(names := top.get("references"), list):
            found += [name for name in names if isinstance(name, str)]
        elif isinstance(top, dict) and "constant_value" not in top:
            stack += top.values()
    return found
