"""The values of `var` and `run` in a test file."""

import re
from collections.abc import Mapping

from msgspec import structs

from landform.config.inputs import automatic_files, collect_variables
from landform.config.model import Module, Variable
from landform.config.suite_model import RunBlock, SuiteFile
from landform.diagnostics import Range, Source, did_you_mean, error
from landform.lang.evaluate import evaluate
from landform.lang.function import Function
from landform.lang.functions.table import FunctionTable
from landform.lang.references import references
from landform.lang.scope import ConstantScope
from landform.lang.type_constraints import ANY
from landform.syntax.tree import Call, Expression, Reference
from landform.values.marks import unmark_deep
from landform.values.value import SENSITIVE, Attr, Value, mark
from landform.workspace.options import Options


def outside_values(options: Options, test_directory: str, module: Module, file: SuiteFile) -> dict[str, Value]:
    """From the environment, files and flags. A test may use a variable that its module does not declare."""
    flags = [text.partition("=")[0] for kind, text in options.variable_sources if kind == "var"]
    nowhere = Range(Source(file.name, ""), 0, 0)
    names = (*flags, *re.findall(r"\bvar\.([\w-]+)", file.text))
    declared = {name: Variable(name=name, range=nowhere, type=ANY) for name in names} | module.variables
    folder = options.directory / test_directory
    beside = [(kind, f"{test_directory}/{name}") for kind, name in automatic_files(folder)] if folder.is_dir() else []
    sources = [*beside, *options.variable_sources]
    values, _ = collect_variables(
        structs.replace(module, variables=declared), options.directory, sources, options.environ
    )
    return values | dict(options.variables)


class Inputs:
    """A scope with the variables of one run, each evaluated when first used, and the outputs of earlier runs."""

    def __init__(
        self,
        module: Module,
        outside: Mapping[str, Value],
        runs: Mapping[str, Value],
        functions: FunctionTable,
        expressions: Mapping[str, Expression],
        outer: "Inputs | None" = None,
    ) -> None:
        self._module = module
        self._outside = outside
        self._runs = runs
        self._functions = functions
        self._expressions = expressions
        self._outer = outer  # the scope of `expressions`; without one they are only a fallback
        self._values: dict[str, Value | None] = {}  # None while it is being evaluated

    def for_module(self) -> dict[str, Value]:
        given = (name for name in self._module.variables if name in self._expressions or name in self._outside)
        return {name: self._as_input(name, value) for name in given if (value := self._given(name)) is not None}

    def _as_input(self, name: str, value: Value) -> Value:
        """As between two root modules, the receiving variable says whether a value that is handed on is a secret."""
        expression = self._expressions.get(name)
        if expression is None or (isinstance(expression, Call) and expression.name == "sensitive"):
            return value
        return unmark_deep(value)[0] if references(expression) else value

    def _given(self, name: str) -> Value | None:
        variable = self._module.variables.get(name)
        if self._outer is not None and name in self._expressions:
            return self._evaluated(name, self._outer)
        if name in self._outside:
            return self._outside[name]
        if variable is not None and variable.default is not None:
            return variable.default
        return self._evaluated(name, self) if name in self._expressions else None

    def _evaluated(self, name: str, scope: "Inputs") -> Value:
        expression = self._expressions[name]
        if name not in self._values:
            self._values[name] = None
            try:
                self._values[name] = evaluate(expression, scope)
            except BaseException:
                del self._values[name]
                raise
        if (value := self._values[name]) is None:
            raise error("Variable refers to itself", f'"{name}" cannot be worked out from itself.', expression.range)
        return value

    def resolve(self, reference: Reference) -> tuple[Value, int]:
        step = reference.steps[0] if reference.steps else None
        if reference.root not in ("var", "run") or not isinstance(step, Attr):
            raise error("Invalid reference", "Only var.NAME and run.NAME can be used here.", reference.range)
        if reference.root == "run":
            if step.name not in self._runs:
                detail = f'No earlier run in this file is named "{step.name}".{did_you_mean(step.name, self._runs)}'
                raise error("Reference to unknown run block", detail, reference.range)
            return self._runs[step.name], 1
        if (value := self._given(step.name)) is None:
            hint = did_you_mean(step.name, [*self._expressions, *self._outside])
            raise error("Reference to unavailable variable", f'"{step.name}" has no value.{hint}', reference.range)
        if (variable := self._module.variables.get(step.name)) is None:
            return value, 1
        value = variable.type.with_defaults(value)  # but not converted: `var.list == ["a"]` holds in OpenTofu's tests
        return (mark(value, frozenset({SENSITIVE})) if variable.sensitive or variable.ephemeral else value), 1

    def function(self, name: str, range: Range) -> Function:
        return ConstantScope({}, self._functions).function(name, range)


def inputs_of(
    file: SuiteFile,
    run: RunBlock,
    module: Module,
    outside: Mapping[str, Value],
    runs: Mapping[str, Value],
    functions: FunctionTable,
) -> Inputs:
    """Inside a `variables` block, `var` is the outside value, else the module's default, else the file's."""
    outer = Inputs(module, outside, runs, functions, file.variables)
    return Inputs(module, outside, runs, functions, file.variables | run.variables, outer)
