"""Worker processes on this machine. Each is started when it is first needed, and serves one job after another."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from landform.diagnostics import Diagnostic
from landform.engine.events import Event
from landform.rollout.jobs import Job, Reply


def lost_worker(job: Job, how: str) -> Reply:
    detail = f"Its worker {how}."
    if job.activity == "apply":
        detail += " The stack may be partly applied, and was not started again. Run the rollout again to carry on."
    return Reply(diagnostics=[Diagnostic("Worker lost", detail)])


class LocalWorkers:
    def __init__(self) -> None:
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._interrupted = False

    def run(self, job: Job, emit: Callable[[Event], None]) -> Reply:
        process = self._take(job)
        assert process.stdin and process.stdout
        if self._interrupted:
            return Reply(withdrawn=True)
        try:
            process.stdin.write(pickle.dumps(job))
            process.stdin.flush()
            while not isinstance(message := pickle.load(process.stdout), Reply):
                emit(message)
        except (EOFError, OSError, pickle.UnpicklingError):
            process.kill()
            code = process.wait()
            return lost_worker(job, f"was ended by signal {-code}" if code < 0 else f"exited with status {code}")
        self._idle.append(process)
        return message

    def _take(self, job: Job) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                pass
            return process
        # In a group of its own, so that Ctrl-C reaches it once, through `interrupt`.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "landform.rollout.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=job.options.environ,
            start_new_session=True,
        )
        self._all.append(process)
        return process

    def interrupt(self) -> None:
        self._interrupted = True
        for process in list(self._all):
            process.send_signal(signal.SIGTERM)

    def close(self) -> None:
        """A worker ends when its input does."""
        for process in self._all:
            assert process.stdin and process.stdout
            with suppress(OSError):
                process.stdin.close()
        for process in self._all:
            process.wait()
            assert process.stdout
            process.stdout.close()
