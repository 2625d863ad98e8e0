"""Writes lines in batches from a thread of its own, so that a slow or closed reader never holds up an apply."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

TICK_SECONDS = 0.05


class Outlet:
    """Queued text is written at the next tick. A footer is text that stays below the rest until it is replaced."""

    def __init__(self, stream: TextIO, tick: Callable[[], str]) -> None:
        """`tick` may queue more text, and gives the footer."""
        self._stream = stream
        self._tick = tick
        self._queue: deque[str] = deque()
        self._footer = ""
        self.used = False
        self._lock = threading.RLock()
        self._writing = False
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def queue(self, line: str) -> None:
        self._queue.append(line + "\n")
        self.start()

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="landform-output", daemon=True)
            self._thread.start()

    def write(self, line: str) -> None:
        self._queue.append(line + "\n")
        self.flush()

    def flush(self, footer: str = "") -> None:
        with self._lock, suppress(BrokenPipeError):
            if self._writing:  # a signal handler interrupted a write; that write goes on to empty the queue
                return
            self._writing = True
            try:
                while self._queue or footer != self._footer:
                    self._write_batch(footer)
            finally:
                self._writing = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The screen is clear of the footer, and nothing is written here, while another stream is used."""
        with self._lock:
            self.flush()
            yield

    def close(self) -> None:
        self._closed.set()
        if self._thread:
            self._thread.join()
        self.flush()

    def _write_batch(self, footer: str) -> None:
        height = self._footer.count("\n")
        erase = f"\r\x1b[{height}A\x1b[J" if height else ""
        self._footer, self.used = footer, True
        self._stream.write(erase + "".join([self._queue.popleft() for _ in range(len(self._queue))]) + footer)
        self._stream.flush()

    def _run(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._lock, suppress(OSError):  # the command's next own write reports a lasting fault
                self.flush(self._tick())
