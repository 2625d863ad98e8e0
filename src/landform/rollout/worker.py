"""A worker process: takes jobs on standard input, and answers each with its events and then its reply."""

import asyncio
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import BinaryIO

from landform.diagnostics import Diagnostic
from landform.engine.context import Interrupt
from landform.rollout.jobs import Job, Reply


def main() -> None:
    sys.setrecursionlimit(10_000)
    gc.set_threshold(200_000, 20, 100)
    interrupt = Interrupt()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupt.request())
    jobs: SimpleQueue[Job] = SimpleQueue()
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(_take_over(0, "rb"), jobs), daemon=True).start()
    threading.Thread(target=_send, args=(_take_over(1, "wb"), messages), daemon=True).start()
    while True:
        _answer(jobs.get(), lambda message: messages.put(pickle.dumps(message)), interrupt)


def _take_over(descriptor: int, mode: str) -> BinaryIO:
    """Keep a standard stream to ourselves, out of reach of libraries and child processes."""
    private: BinaryIO = open(os.dup(descriptor), mode)  # type: ignore[assignment]  # noqa: SIM115
    with open(os.devnull, mode) as null:
        os.dup2(null.fileno(), descriptor)
    return private


def _receive(stream: BinaryIO, jobs: SimpleQueue[Job]) -> None:
    try:
        while True:
            jobs.put(pickle.load(stream))
    finally:
        os._exit(0)  # the rollout is over or was killed; the journal has all that this process did


def _send(stream: BinaryIO, messages: SimpleQueue[bytes]) -> None:
    """In a thread, so that a slow reader never holds up an apply."""
    try:
        while True:
            stream.write(messages.get())
            stream.flush()
    finally:
        os._exit(1)


def _answer(job: Job, send: Callable[[object], None], interrupt: Interrupt) -> None:
    from landform.rollout.work import perform

    try:
        send(asyncio.run(perform(job, send, interrupt)))
    except Exception as problem:
        if job.options.environ.get("LANDFORM_DEBUG") == "1":
            import traceback

            traceback.print_exc()
        send(Reply(diagnostics=[_explain(problem)]))


def _explain(problem: Exception) -> Diagnostic:
    if isinstance(problem, OSError) and problem.strerror:
        return Diagnostic("System error", f"{problem.filename or 'A worker'}: {problem.strerror}.")
    # An exception's message may quote a secret, so only its class is shown.
    detail = f"A worker hit an unexpected {type(problem).__name__}. Run again with LANDFORM_DEBUG=1 for a traceback."
    return Diagnostic("Internal error", detail)


if __name__ == "__main__":
    main()
