"""`replace_triggered_by`: whether a planned change elsewhere forces a replacement."""

from collections.abc import Mapping
from typing import TypeAlias

from landform.addresses import InstanceAddress, ModuleAddress, Resource
from landform.diagnostics import error
from landform.engine.changes import Action, Change
from landform.engine.evaluation.evaluator import Instance
from landform.lang.evaluate import evaluate
from landform.syntax.tree import Expression, Reference, Subscript, Traverse
from landform.values.equality import same
from landform.values.marks import unmark_deep
from landform.values.paths import get_path
from landform.values.value import NULL, Attr, Index, Path, unmark

Verdicts: TypeAlias = dict[tuple[ModuleAddress, Resource, Path], bool]  # on whole resources, which are planned by now


def is_triggered(instance: Instance, changes: Mapping[InstanceAddress, Change], verdicts: Verdicts) -> bool:
    return any(_fires(each, instance, changes, verdicts) for each in instance.node.block.replace_triggered_by)


def _fires(
    expression: Expression, instance: Instance, changes: Mapping[InstanceAddress, Change], verdicts: Verdicts
) -> bool:
    root, steps = _traversal(expression, instance)
    if root == "resource" and isinstance(steps[0], Attr):
        root, steps = steps[0].name, steps[1:]
    resource = Resource("managed", root, steps[0].name) if steps and isinstance(steps[0], Attr) else None
    values = None if resource is None else instance.scope.resources.get(resource)
    if resource is None or values is None:
        raise error("Invalid replace_triggered_by expression", "Name a managed resource.", expression.range)
    module, path = instance.address.module, steps[1:]
    if path and isinstance(path[0], Index) and values.expansion.kind in ("count", "for_each"):
        key = path[0].key
        # An instance that this plan deletes may still be named.
        if not isinstance(key, str | int) or (
            key not in values.expansion and InstanceAddress(instance.address.module, resource, key) not in changes
        ):
            raise error(
                "Invalid replace_triggered_by expression", f"{resource} has no such instance.", expression.range
            )
        return _is_changed(changes.get(InstanceAddress(module, resource, key)), path[1:])
    if (whole := (module, resource, path)) not in verdicts:
        found = (changes.get(InstanceAddress(module, resource, each)) for each in values.expansion.keys)
        verdicts[whole] = any(_is_changed(change, path) for change in found)
    return verdicts[whole]


def _is_changed(change: Change | None, path: Path) -> bool:
    if change is None or not (change.action is Action.UPDATE or change.action.is_replace):
        return False
    return not path or _differs(change, path)


def _differs(change: Change, path: Path) -> bool:
    before, after = (get_path(unmark_deep(value)[0], path) for value in (change.before, change.after))
    return not same(NULL if before is None else before, NULL if after is None else after)


def _traversal(expression: Expression, instance: Instance) -> tuple[str, Path]:
    if isinstance(expression, Reference):
        return expression.root, expression.steps
    if isinstance(expression, Traverse):
        root, steps = _traversal(expression.source, instance)
        return root, steps + expression.steps
    if isinstance(expression, Subscript):
        root, steps = _traversal(expression.source, instance)
        return root, (*steps, Index(unmark(evaluate(expression.key, instance.scope, instance.bindings()))[0]))
    raise error("Invalid replace_triggered_by expression", "Name a resource or an attribute.", expression.range)
