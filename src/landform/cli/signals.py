"""Ctrl-C and SIGTERM: the first winds the work down, the second exits at once."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Signals:
    def __init__(self) -> None:
        self._wind_down: Callable[[], None] | None = None
        self._winding_down = False

    def install(self) -> None:
        signal.signal(signal.SIGINT, self._handle)
        signal.signal(signal.SIGTERM, self._handle)

    @contextmanager
    def handled_by(self, wind_down: Callable[[], None] | None) -> Iterator[None]:
        """With None, a signal raises KeyboardInterrupt: right for a prompt, or for work that changes no state."""
        outer, self._wind_down = self._wind_down, wind_down
        try:
            yield
        finally:
            self._wind_down = outer

    def _handle(self, _number: int, _frame: object) -> None:
        if self._winding_down:
            with suppress(OSError):
                os.write(2, b"\nError: Interrupted twice\n\nExiting now. The next command recovers the state.\n")
            os._exit(1)
        if self._wind_down is None:
            raise KeyboardInterrupt
        self._winding_down = True
        self._wind_down()
