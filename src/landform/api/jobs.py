"""Runs the engine on a thread of its own, so that the caller's event loop, or lack of one, does not matter.

Events come back to the caller's thread. Whatever goes wrong there, be it Ctrl-C, a cancelled task or a failing
callback, the work is wound down and waited for: breaking off a provider's write would lose the object.
"""

import asyncio
import inspect
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeAlias, TypeVar

from msgspec import structs

from landform.api.boundary import boundary
from landform.api.errors import failure
from landform.api.events import Event, public_event
from landform.engine import events
from landform.engine.context import Interrupt

T = TypeVar("T")
OnEvent: TypeAlias = Callable[[Event], object]
_Post: TypeAlias = Callable[[Event | None], object]  # None says that the work has ended


class Job:
    """What running work is given."""

    def __init__(self, post: _Post) -> None:
        self.interrupt = Interrupt()
        self._post = post

    def emit(self, event: events.Event, stack: str = "") -> None:
        if (found := public_event(event)) is not None:
            self._post(structs.replace(found, stack=stack))

    def say(self, text: str) -> None:
        self._post(Event(kind="message", message=text))

    def start(self, work: "Callable[[Job], T]") -> Future[T]:
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                with boundary():
                    result = work(self)
                outcome.set_result(result)
            except BaseException as problem:
                outcome.set_exception(problem)
            finally:
                self._post(None)

        threading.Thread(target=run, name="landform", daemon=True).start()
        return outcome

    def wind_down(self) -> None:
        with suppress(RuntimeError):  # the work's event loop closed just now
            self.interrupt.request()


def _require_callable(on_event: object) -> None:
    if on_event is not None and not callable(on_event):
        raise failure("Invalid option value", "on_event must be a function that takes an event.")


def run_job(work: Callable[[Job], T], on_event: OnEvent | None) -> T:
    _require_callable(on_event)
    if inspect.iscoroutinefunction(on_event):
        raise failure("Invalid option value", "Only AsyncWorkspace can await on_event. Give a plain function here.")
    inbox: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    job = Job(inbox.put)
    outcome = job.start(work)
    try:
        while (event := inbox.get()) is not None:
            if on_event is not None:
                on_event(event)
    except BaseException:
        job.wind_down()
        outcome.exception()
        raise
    return outcome.result()


async def await_job(work: Callable[[Job], T], on_event: OnEvent | None) -> T:
    _require_callable(on_event)
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[Event | None] = asyncio.Queue()

    def post(event: Event | None) -> None:
        with suppress(RuntimeError):  # the caller's loop is gone
            loop.call_soon_threadsafe(inbox.put_nowait, event)

    job = Job(post)
    outcome = job.start(work)
    try:
        while (event := await inbox.get()) is not None:
            if on_event is not None and inspect.isawaitable(pending := on_event(event)):
                await pending
    except (Exception, asyncio.CancelledError, KeyboardInterrupt, SystemExit):
        job.wind_down()
        while not outcome.done():
            with suppress(asyncio.CancelledError):
                await inbox.get()
        raise
    return outcome.result()
