"""Many tasks' records made durable by few writes, none of them on the event loop."""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue

from landform.diagnostics import error
from landform.state.records import Record, encode_record

_Entry = tuple[bytes, asyncio.Future[None]]


class GroupCommit:
    """Whatever arrives during one write goes out together in the next, in order of arrival."""

    def __init__(self, append: Callable[[bytes], None]) -> None:
        self._append = append
        self._queue: SimpleQueue[_Entry | None] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._closed = False

    async def commit(self, record: Record) -> None:
        """Cancelling this does not withdraw the record."""
        if self._closed:
            raise error("The state session has ended", "Nothing more can be recorded in it.")
        loop = asyncio.get_running_loop()
        if self._thread is None:
            self._thread = threading.Thread(target=self._write, args=(loop,), name="landform-journal", daemon=True)
            self._thread.start()
        durable: asyncio.Future[None] = loop.create_future()
        self._queue.put((encode_record(record), durable))
        await durable

    def close(self) -> None:
        """Blocks until all that was handed in has been written."""
        self._closed = True
        if self._thread is not None:
            self._queue.put(None)
            self._thread.join()

    def _write(self, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            entries = [self._queue.get()]
            while not self._queue.empty():
                entries.append(self._queue.get())
            if group := [entry for entry in entries if entry is not None]:
                failure = None
                try:
                    self._append(b"".join([line for line, _ in group]))
                except Exception as problem:
                    failure = problem
                loop.call_soon_threadsafe(_wake, group, failure)
            if len(group) < len(entries):
                return


def _wake(group: list[_Entry], failure: Exception | None) -> None:
    for _, durable in group:
        if durable.cancelled():
            continue
        if failure is None:
            durable.set_result(None)
        else:
            durable.set_exception(failure)
