"""`convert(value, type)`. Its second argument is a type, so the evaluator hands over the call unevaluated."""

from landform.diagnostics import Error
from landform.lang.evaluation import Evaluation
from landform.lang.type_constraints import parse_type
from landform.syntax.tree import Call
from landform.values.convert import ConversionError
from landform.values.value import UNKNOWN, Value


def call_convert(run: Evaluation, node: Call) -> Value:
    if len(node.arguments) != 2 or node.expand_last:
        return run.fail("Error in function call", '"convert" takes a value and a type constraint.', node.range)
    source, type = node.arguments
    try:
        return parse_type(type).convert(run.value(source))
    except Error as failure:
        run.problems += failure.diagnostics
        return UNKNOWN
    except ConversionError as problem:
        return run.fail("Invalid function argument", f'Invalid value for "value": {problem}.', source.range)
