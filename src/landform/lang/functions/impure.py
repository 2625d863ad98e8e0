"""Functions whose result differs from one run to the next."""

import os
import time

from msgspec import structs

from landform.lang.function import Function, FunctionError, Param
from landform.lang.functions.arguments import builtin, whole
from landform.lang.functions.table import FunctionTable
from landform.values.types import NUMBER, STRING
from landform.values.value import Number, Unknown, Value

_DEFAULT_COST = 10
_MAX_COST = 31


def _bcrypt(text: str, *costs: Number) -> Value:
    import bcrypt

    if len(costs) > 1:
        raise FunctionError("too many arguments: the function takes one or two", 2)
    cost = whole(costs[0], 1) if costs else _DEFAULT_COST
    if cost > _MAX_COST:
        raise FunctionError(f"the cost must not be over {_MAX_COST}", 1)
    if len(text.encode()) > 72:
        raise FunctionError("bcrypt cannot hash more than 72 bytes", 0)
    return bcrypt.hashpw(text.encode(), bcrypt.gensalt(cost if cost >= 4 else _DEFAULT_COST, b"2a")).decode()


def _uuid() -> Value:
    digits = os.urandom(16).hex()
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def bind(table: FunctionTable) -> dict[str, Function]:
    functions = {
        "bcrypt": builtin(_bcrypt, STRING, Param("str", STRING), variadic=Param("cost", NUMBER)),
        "timestamp": builtin(lambda: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), STRING),
        "uuid": builtin(_uuid, STRING),
    }
    if table.pure:
        functions = {
            name: structs.replace(function, implementation=lambda _: Unknown(STRING))
            for name, function in functions.items()
        }
    return {**functions, "plantimestamp": builtin(lambda: table.plan_time or Unknown(STRING), STRING)}
