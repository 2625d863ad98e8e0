"""Evaluating one expression, with no configuration."""

import os
import time
from collections.abc import Mapping
from typing import Any

from landform.api.arguments import resolved, text_of
from landform.api.boundary import boundary
from landform.api.values import public_value, variable_values
from landform.diagnostics import Source, did_you_mean, error
from landform.lang import evaluate as evaluation
from landform.lang.functions.table import FunctionTable
from landform.lang.references import references
from landform.lang.scope import ConstantScope
from landform.limits import MAX_SOURCE_BYTES
from landform.syntax.parse import parse_expression
from landform.syntax.tree import Expression
from landform.values.value import Attr, Object, Value


def evaluate(
    expression: str, variables: Mapping[str, object] | None = None, *, directory: str | os.PathLike[str] = "."
) -> Any:
    """The value of an expression. `variables` are its `var.*`, and file functions start from `directory`."""
    with boundary():
        if len(text_of("expression", expression)) > MAX_SOURCE_BYTES:
            raise error("Expression is too large", f"The limit is {MAX_SOURCE_BYTES >> 20} MiB.")
        parsed = parse_expression(Source("<expression>", expression.removeprefix("\ufeff") + "\n"))
        values = variable_values(variables)
        _check_variables(parsed, values)
        base = resolved("directory", directory)
        names = {"var": Object(values), "path": Object({"module": ".", "root": ".", "cwd": base.as_posix()})}
        functions = FunctionTable(base, pure=False, plan_time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
        return public_value(evaluation.evaluate(parsed, ConstantScope(names, functions)))


def _check_variables(expression: Expression, values: Mapping[str, Value]) -> None:
    for reference in references(expression):
        step = reference.steps[0] if reference.root == "var" and reference.steps else None
        if isinstance(step, Attr) and step.name not in values:
            detail = f'`variables` has no "{step.name}".{did_you_mean(step.name, values)}'
            raise error("Reference to undeclared input variable", detail, reference.range)
