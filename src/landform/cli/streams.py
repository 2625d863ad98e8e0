"""Standard output and error that never raise, so that a closed pipe cannot break off an apply."""

import io
import os
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class Sink(io.FileIO):
    """Drops everything after the first failed write, and remembers the failure."""

    problem: OSError | None = None

    def write(self, data: "ReadableBuffer", /) -> int:
        if self.problem is None:
            try:
                return super().write(data)
            except OSError as problem:
                self.problem = problem
        return memoryview(data).nbytes


def open_sink(descriptor: int) -> tuple[TextIO, Sink]:
    try:
        sink = Sink(descriptor, "w", closefd=False)
    except OSError:  # it was closed by whoever started us
        sink = Sink(os.devnull, "w")
    buffer = io.BufferedWriter(sink)
    return io.TextIOWrapper(buffer, encoding="utf-8", errors="backslashreplace", line_buffering=True), sink
