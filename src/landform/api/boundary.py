"""What every call into the engine needs: room to recurse, and its failures turned into the public `Error`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from landform import diagnostics
from landform.api.errors import Error, failure, public_diagnostic
from landform.limits import RECURSION_LIMIT


class _Headroom:
    """Python has one recursion limit for all threads, so it is raised for as long as any call is under way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._former = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._former = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._former, RECURSION_LIMIT))
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls and sys.getrecursionlimit() == RECURSION_LIMIT:
                sys.setrecursionlimit(self._former)


_HEADROOM = _Headroom()


@contextmanager
def boundary() -> Iterator[None]:
    try:
        with _HEADROOM:
            yield
    except diagnostics.Error as problem:
        raise Error(map(public_diagnostic, problem.diagnostics)) from None
    except RecursionError:
        raise failure("Nesting is too deep", "The input nests too deeply to work on. Flatten it.") from None
    except OSError as problem:
        where = f"{problem.filename}: " if problem.filename else ""
        raise failure("System error", f"{where}{problem.strerror or type(problem).__name__}.") from problem
