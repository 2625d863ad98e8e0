"""Arithmetic, comparison and logic."""

from landform.lang.evaluation import Evaluation
from landform.syntax.tree import Binary, Expression, Unary
from landform.values import numbers
from landform.values.equality import equals
from landform.values.refinements import NOT_NULL, UNKNOWN_BOOL, facts_of
from landform.values.types import BOOL, NUMBER, Type
from landform.values.value import Marked, Marks, Null, Unknown, Value, mark, unmark

_UNKNOWN_NUMBER = Unknown(NUMBER, NOT_NULL)
_ARITHMETIC = {
    "+": numbers.add,
    "-": numbers.subtract,
    "*": numbers.multiply,
    "/": numbers.divide,
    "%": numbers.modulo,
}
_ORDERINGS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (1, 0)}


def unary(run: Evaluation, node: Unary) -> Value:
    type_ = BOOL if node.operator == "!" else NUMBER
    operand, marks = _operand(run, run.value(node.operand), type_, node.operand)
    if isinstance(operand, Null):
        return _null_operand(run, node, type_)
    if numbers.is_number(operand):
        return mark(numbers.negate(operand), marks)
    return mark(not operand if isinstance(operand, bool) else Unknown(type_, NOT_NULL), marks)


def binary(run: Evaluation, node: Binary) -> Value:
    # A long chain leans left, and walking it in a loop keeps the stack flat.
    chain = [node]
    while isinstance(first := chain[-1].left, Binary):
        chain.append(first)
    start = len(run.problems)
    left = run.value(first)
    for link in reversed(chain):
        middle = len(run.problems)
        right = run.value(link.right)
        if link.operator in ("&&", "||"):
            left = _logic(run, link, left, right, start, middle)
        elif link.operator in ("==", "!="):
            left = equals(left, right) if link.operator == "==" else _negated(equals(left, right))
        else:
            left = _numeric(run, link, left, right)
        if len(run.problems) > start:
            left = Unknown(NUMBER if link.operator in _ARITHMETIC else BOOL)
    return left


def _negated(value: Value) -> Value:
    if isinstance(value, Marked):
        return Marked(_negated(value.value), value.marks)
    return not value if isinstance(value, bool) else value


def _operand(run: Evaluation, value: Value, type_: Type, node: Expression) -> tuple[Value, Marks]:
    return unmark(run.converted(value, type_, "Invalid operand", "the operand", node.range))


def _null_operand(run: Evaluation, node: Unary | Binary, type_: Type) -> Value:
    run.fail("Operation failed", f'An operand of "{node.operator}" is null.', node.range)
    return Unknown(type_)


def _logic(run: Evaluation, node: Binary, left: Value, right: Value, start: int, middle: int) -> Value:
    """Either side can settle the result, and then the other side's problems do not count."""
    if type(left) is bool and type(right) is bool and len(run.problems) == start:
        return (left or right) if node.operator == "||" else (left and right)
    end = len(run.problems)
    left, left_marks = _operand(run, left, BOOL, node.left)
    right, right_marks = _operand(run, right, BOOL, node.right)
    if len(run.problems) > end:
        return UNKNOWN_BOOL
    settling = node.operator == "||"
    left_known, right_known = not isinstance(left, Unknown), not isinstance(right, Unknown)
    result: Value
    if left_known and (left is True) == settling:
        result = settling
        del run.problems[middle:]
    elif right_known and (right is True) == settling:
        result = settling
        del run.problems[start:middle]
    elif not left_known:
        result = UNKNOWN_BOOL
        if right_known or middle == start:
            del run.problems[middle:]
    elif not right_known:
        result = UNKNOWN_BOOL
    elif isinstance(left, Null) or isinstance(right, Null):
        return _null_operand(run, node, BOOL)
    else:
        result = not settling
    return mark(result, left_marks | right_marks)


def _numeric(run: Evaluation, node: Binary, left: Value, right: Value) -> Value:
    calculate = _ARITHMETIC.get(node.operator)
    if numbers.is_number(left) and numbers.is_number(right):
        if calculate is None:
            return numbers.compare(left, right) in _ORDERINGS[node.operator]
        try:
            return calculate(left, right)
        except ArithmeticError:
            return run.fail("Operation failed", "The result is undefined, as with zero divided by zero.", node.range)
    left, left_marks = _operand(run, left, NUMBER, node.left)
    right, right_marks = _operand(run, right, NUMBER, node.right)
    if isinstance(left, Null) or isinstance(right, Null):
        return _null_operand(run, node, NUMBER)
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        result = _UNKNOWN_NUMBER if calculate else _compare_bounds(node.operator, left, right)
    else:
        result = _numeric(run, node, left, right)
    return mark(result, left_marks | right_marks)


def _compare_bounds(operator: str, left: Value, right: Value) -> Value:
    a, b = facts_of(left), facts_of(right)
    if a.upper and b.lower and numbers.compare(a.upper[0], b.lower[0]) < 0:
        order = -1
    elif a.lower and b.upper and numbers.compare(a.lower[0], b.upper[0]) > 0:
        order = 1
    else:
        return UNKNOWN_BOOL
    return order in _ORDERINGS[operator]
