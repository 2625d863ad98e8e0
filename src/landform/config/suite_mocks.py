"""A test file's `mock_provider` and `override_*` blocks."""

from typing import TypeVar

from landform.addresses import ConfigResource, Mode, ModulePath, Target, module_path
from landform.config import arguments
from landform.config.providers import read_provider
from landform.config.report import Report
from landform.config.suite_model import Mock, Override, Overrides, SuiteProvider
from landform.diagnostics import error
from landform.syntax.address import target_of
from landform.syntax.tree import Block, Content
from landform.values.value import Object

K = TypeVar("K")

OVERRIDE_BLOCKS = {"override_resource": 0, "override_data": 0, "override_module": 0}
_MOCK_BLOCKS = {"mock_resource": 1, "mock_data": 1, "override_resource": 0, "override_data": 0}
_MODES: dict[str, Mode] = {"resource": "managed", "data": "data"}


def read_mock_provider(block: Block, report: Report) -> SuiteProvider:
    content = block.body.content(("alias", "for_each"), _MOCK_BLOCKS)
    defaults: dict[tuple[Mode, str], Override] = {}
    for inner in content.blocks:
        if inner.type.startswith("mock_"):
            key = _MODES[inner.type.removeprefix("mock_")], inner.labels[0]
            _add(defaults, key, inner, _values(inner.body.content(("defaults",), {}), "defaults", inner), report)
    plain = Block(block.range, block.type, block.labels, block.body.partial((), _MOCK_BLOCKS)[1])
    return SuiteProvider(read_provider(plain, True, report), Mock(defaults, read_overrides(content, report).resources))


def read_overrides(content: Content, report: Report) -> Overrides:
    resources: dict[ConfigResource, Override] = {}
    modules: dict[ModulePath, Override] = {}
    for block in content.blocks:
        if block.type not in OVERRIDE_BLOCKS:
            continue
        with report:
            name = "outputs" if block.type == "override_module" else "values"
            inner = block.body.content(("target", name), {})
            target, override = _target(inner, block, report), _values(inner, name, block)
            if target.resource is None:
                _add(modules, module_path(target.module), block, override, report)
            else:
                _add(resources, ConfigResource(module_path(target.module), target.resource), block, override, report)
    return Overrides(resources, modules)


def _target(content: Content, block: Block, report: Report) -> Target:
    reference = arguments.static_reference(arguments.required(content, "target", block), report)
    target, kind = target_of(reference), block.type.removeprefix("override_")
    if (target.resource.mode if target.resource else None) != _MODES.get(kind):
        raise error("Invalid override target", f"{target} is not what {block.type} overrides.", reference.range)
    if target.key is not None or any(key is not None for _, key in target.module):
        detail = "Overriding a single instance is not supported. Remove the key to override them all."
        raise error("Invalid override target", detail, reference.range)
    return target


def _values(content: Content, name: str, block: Block) -> Override:
    expression = arguments.optional(content, name)
    if expression is None:
        return Override(block.range, {})
    value = arguments.constant(expression)
    if not isinstance(value, Object):
        raise error("Object expected", f'Write "{name}" as {{ name = value, ... }}.', expression.range)
    return Override(block.range, value.entries)


def _add(found: dict[K, Override], key: K, block: Block, override: Override, report: Report) -> None:
    if (first := found.setdefault(key, override)) is not override:
        report.duplicate(f"{block.type} block", first.range, block.range)
