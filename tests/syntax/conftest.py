import sys

import pytest


@pytest.fixture(autouse=True, scope="package")
def recursion_limit_of_the_entry_points():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(10_000)
    yield
    sys.setrecursionlimit(before)
