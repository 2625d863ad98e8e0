"""One try at a template, with a given set of variables as parameters and the rest fixed."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from landform.cloudformation import sections
from landform.cloudformation.conditions import check_conditions, check_expansions
from landform.cloudformation.functions import SymbolicFunctions
from landform.cloudformation.ordering import order_entries
from landform.cloudformation.provider import provider_settings
from landform.cloudformation.report import Report
from landform.cloudformation.resources import build, reference_value, rule_of
from landform.cloudformation.rewrite import Rewriter
from landform.cloudformation.rules.model import Build
from landform.cloudformation.template import Draft
from landform.cloudformation.variables import Input
from landform.cloudformation.writer import Writer
from landform.config.model import Config
from landform.diagnostics import Error
from landform.engine.graph.model import Graph
from landform.engine.graph.nodes import Node
from landform.engine.outline import Declared, Outline, outline
from landform.values.value import Value


class Attempt(Struct):
    template: dict[str, Any]
    report: Report
    graph: Graph


class Exporter:
    def __init__(self, config: Config, directory: Path, inputs: Mapping[str, Input], workspace: str) -> None:
        self._rewriter = Rewriter()
        self._config = self._rewriter.config(config)
        self._directory = directory
        self._inputs = inputs
        self._workspace = workspace

    def attempt(self, free: Collection[str]) -> Attempt:
        draft, inputs = Draft(), self._inputs
        result, values = self._outline(free, draft)
        report = draft.report
        report.errors += result.errors
        report.notes += result.warnings
        settings = provider_settings(result, report)
        builds: dict[Node, list[Build]] = {}
        for declared, value in zip(result.resources, values, strict=True):
            node = declared.instance.node
            _test_conditions(result, declared, value, report)
            # An instance whose arguments failed to evaluate has been reported, and has none.
            if (rule := rule_of(declared)) and (declared.arguments.entries or not result.errors):
                builds.setdefault(node, []).append(build(declared, rule, draft, settings[node.provider.node]))
        check_expansions(result, report)
        check_conditions(result, report, [name for name in free if not inputs[name].obstacle])
        order_entries(result.graph.nodes, builds, draft)
        writer = Writer(draft, {*draft.entries, *draft.added, *[each.id for each in inputs.values()]})
        resources = sections.resources(draft, writer)
        outputs = sections.outputs(result.evaluator.root, draft, writer)
        regions = [each["region"] for each in settings.values() if isinstance(each["region"], str)]
        template = {
            "AWSTemplateFormatVersion": "2010-09-09",
            "Description": "Exported by landform" + (f", for the region {regions[0]}." if regions else "."),
            "Parameters": sections.parameters(inputs, free, draft, writer),
            "Resources": resources,
            "Outputs": outputs,
        }
        return Attempt({name: section for name, section in template.items() if section}, report, result.graph)

    def _outline(self, free: Collection[str], draft: Draft) -> tuple[Outline, list[Value]]:
        values: list[Value] = []

        def value_of(declared: Declared) -> Value:
            values.append(reference_value(declared, draft))
            return values[-1]

        variables = {
            name: each.symbol if name in free or each.value is None else each.value
            for name, each in self._inputs.items()
        }
        functions = SymbolicFunctions(self._directory, self._rewriter)
        result = outline(
            self._config, self._directory, variables, value_of, workspace=self._workspace, functions=functions
        )
        for where, count in functions.zones_needed.items():
            detail = f'CloudFormation does not wrap around as "element" does, so the region must have {count} zones.'
            draft.report.note("Zones needed", detail, where)
        return result, values


def _test_conditions(result: Outline, declared: Declared, value: Value, report: Report) -> None:
    try:
        result.evaluator.preconditions(declared.instance)
        result.evaluator.postconditions(declared.instance, value)
    except Error as failure:
        report.errors += failure.diagnostics
