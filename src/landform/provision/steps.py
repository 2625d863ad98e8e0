"""The provisioners that exist, and the running of one."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from landform.diagnostics import Diagnostic, did_you_mean, error
from landform.provision.job import Job
from landform.provision.local import run_local
from landform.schema.model import Attribute, Block
from landform.values.types import BOOL, STRING, ListType, MapType

_SCHEMAS = {
    "local-exec": Block(
        {
            "command": Attribute(STRING, required=True),
            "interpreter": Attribute(ListType(STRING), optional=True),
            "working_dir": Attribute(STRING, optional=True),
            "environment": Attribute(MapType(STRING), optional=True),
            "quiet": Attribute(BOOL, optional=True),
        }
    ),
}
CONNECTION = Block()


def schema_of(type: str) -> Block:
    if type not in _SCHEMAS:
        raise error("Unsupported provisioner", f'There is no "{type}" provisioner.{did_you_mean(type, _SCHEMAS)}')
    return _SCHEMAS[type]


def check(job: Job, directory: Path, environ: Mapping[str, str]) -> list[Diagnostic]:
    """The problems in whatever is known of a job."""
    if job.argument("command") == "":
        return [Diagnostic("Invalid local-exec provisioner", "The command must not be empty.")]
    return []


class Provisioners:
    """What the provisioners of one apply share."""

    def __init__(self, directory: Path, environ: Mapping[str, str]) -> None:
        self._directory = directory
        self._environ = environ
        self._running: set[asyncio.Task[None]] = set()
        self._stopped = False

    async def run(
        self, job: Job, owner: str, output: Callable[[str], None], warn: Callable[[Diagnostic], None]
    ) -> None:
        """`owner` is the address of the object that is being provisioned."""
        if job.secret:
            output("(output suppressed due to sensitive value in config)")
        task = asyncio.create_task(run_local(job, self._directory, self._environ, output))
        self._running.add(task)
        try:
            if self._stopped:
                task.cancel()
            await task
        except asyncio.CancelledError:
            if not self._stopped:
                raise
            raise error(f"{job.type} provisioner interrupted", "It was stopped before it finished.") from None
        finally:
            self._running.discard(task)

    def stop(self) -> None:
        self._stopped = True
        for task in self._running:
            task.cancel()

    async def close(self) -> None:
        self.stop()
