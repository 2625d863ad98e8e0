"""Evaluating source text in tests."""

import pathlib

from landform.diagnostics import Source
from landform.lang.evaluate import evaluate
from landform.lang.functions.table import FunctionTable
from landform.lang.scope import ConstantScope
from landform.syntax.parse import parse_expression, parse_file


def expression(text):
    return parse_expression(Source("test.tf", text))


def body(text, name="test.tf"):
    return parse_file(Source(name, text))


def scope(directory=pathlib.Path(__file__).parent, /, **variables):
    return ConstantScope(variables, FunctionTable(directory, pure=True))


def value(text, **variables):
    return evaluate(expression(text), scope(**variables))
