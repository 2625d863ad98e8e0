import pytest

from landform.lang.evaluate import evaluate
from landform.lang.functions.table import FunctionTable
from landform.lang.scope import ConstantScope
from tests.lang.evaluating import expression


@pytest.fixture
def table(tmp_path):
    return FunctionTable(tmp_path, pure=False)


@pytest.fixture
def call(table):
    return lambda name, *arguments: table.get(name).call(arguments)


@pytest.fixture
def run(table):
    return lambda text, **names: evaluate(expression(text), ConstantScope(names, table))
