"""The local-exec provisioner."""

import asyncio
import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from landform.addresses import quote
from landform.diagnostics import error
from landform.provision.job import Job

_SUMMARY = "local-exec provisioner error"
_LINES_KEPT = 40
_LONGEST_LINE = 64 * 1024
_DRAIN_SECONDS = 1.0  # a command's background children may hold its output open for ever


class _Lines(asyncio.SubprocessProtocol):
    def __init__(self, emit: Callable[[str], None]) -> None:
        self._emit = emit
        self._partial = b""
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        *lines, self._partial = (self._partial + data).split(b"\n")
        for line in lines:
            self._emit(line.decode(errors="replace").rstrip("\r"))
        if len(self._partial) > _LONGEST_LINE:
            self.flush()

    def flush(self) -> None:
        if self._partial:
            self._emit(self._partial.decode(errors="replace"))
            self._partial = b""

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()


async def run_local(job: Job, directory: Path, environ: Mapping[str, str], output: Callable[[str], None]) -> None:
    command = job.text("command")
    if not command:
        raise error(_SUMMARY, "The command must not be empty.")
    arguments = [*(job.texts("interpreter") or ["/bin/sh", "-c"]), command]
    if not job.secret:
        shown = f"[{' '.join(map(quote, arguments))}]"
        output(
            "local-exec: Executing: Suppressed by quiet=true"
            if job.argument("quiet") is True
            else f"Executing: {shown}"
        )
    tail: deque[str] = deque(maxlen=_LINES_KEPT)

    def emit(line: str) -> None:
        if not job.secret:
            tail.append(line)
            output(line)

    cwd = directory / job.text("working_dir")
    try:
        status = await _execute(arguments, cwd, {**environ, "PWD": str(cwd), **job.mapping("environment")}, emit)
    except (OSError, ValueError) as problem:
        cause = "Check its interpreter and working_dir." if job.secret else f"{problem}."
        raise error(_SUMMARY, f"The command could not be started. {cause}") from None
    if status:
        ending = f"exit status {status}" if status > 0 else f"signal {-status}"
        named = "The command" if job.secret or job.argument("quiet") is True else f"The command '{command}'"
        raise error(
            _SUMMARY, "\n".join([f"{named} ended with {ending}.", *(["Its last output:", *tail] if tail else [])])
        )


async def _execute(arguments: list[str], cwd: Path, env: dict[str, str], emit: Callable[[str], None]) -> int:
    transport, lines = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Lines(emit),
        *arguments,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        await lines.exited.wait()
        with suppress(TimeoutError):
            await asyncio.wait_for(lines.drained.wait(), _DRAIN_SECONDS)
        lines.flush()
        return transport.get_returncode() or 0
    finally:
        if not lines.exited.is_set():
            with suppress(ProcessLookupError):
                os.kill(transport.get_pid(), signal.SIGKILL)
            await lines.exited.wait()
        transport.close()
