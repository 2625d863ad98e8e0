"""Running downloads side by side."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from landform.diagnostics import Diagnostic, Error, raise_errors
from landform.install.files import reporting_os_errors
from landform.install.web import Web

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKERS = 8


def run_all(work: Callable[[Item], Result], items: Sequence[Item], web: Web) -> list[Result]:
    """The result for every item, or an Error with the problems of all that failed."""
    from concurrent.futures import ThreadPoolExecutor

    results = []
    problems: list[Diagnostic] = []
    with ThreadPoolExecutor(_WORKERS) as pool:
        try:
            for future in [pool.submit(work, item) for item in items]:
                try:
                    with reporting_os_errors("Failed to install provider"):
                        results.append(future.result())
                except Error as problem:
                    problems += problem.diagnostics
        except BaseException:
            web.cancel()  # or Ctrl-C would wait for every download
            pool.shutdown(cancel_futures=True)
            raise
    raise_errors(problems)
    return results


def one_at_a_time(report: Callable[[str], None]) -> Callable[[str], None]:
    lock = threading.Lock()

    def guarded(line: str) -> None:
        with lock:
            report(line)

    return guarded
