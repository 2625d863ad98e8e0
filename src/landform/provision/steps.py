"""The provisioners that exist, and the running of one."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from landform.diagnostics import did_you_mean, error, raise_errors
from landform.provision.job import Audience, Job
from landform.provision.keyring import Keyring
from landform.schema.model import Attribute, Block
from landform.values.types import BOOL, STRING, ListType, MapType

if TYPE_CHECKING:
    from landform.provision.ssh.remote import Remote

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
    "remote-exec": Block(
        {
            "inline": Attribute(ListType(STRING), optional=True),
            "script": Attribute(STRING, optional=True),
            "scripts": Attribute(ListType(STRING), optional=True),
        }
    ),
    "file": Block(
        {
            "source": Attribute(STRING, optional=True),
            "content": Attribute(STRING, optional=True),
            "destination": Attribute(STRING, required=True),
        }
    ),
}


def schema_of(type: str) -> Block:
    if type not in _SCHEMAS:
        raise error("Unsupported provisioner", f'There is no "{type}" provisioner.{did_you_mean(type, _SCHEMAS)}')
    return _SCHEMAS[type]


class Provisioners:
    """What the provisioners of one apply share."""

    def __init__(self, directory: Path, environ: Mapping[str, str], keyring: Keyring) -> None:
        self._directory = directory
        self._environ = environ
        self._keyring = keyring
        self._remote: Remote | None = None
        self._running: set[asyncio.Task[None]] = set()
        self._stopped = False

    async def run(self, job: Job, owner: str, audience: Audience) -> None:
        """`owner` tells the object that is being provisioned from all others, including one that it replaces."""
        if job.secret:
            audience.output("(output suppressed due to sensitive value in config)")
        task = asyncio.create_task(self._run(job, owner, audience))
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

    async def _run(self, job: Job, owner: str, audience: Audience) -> None:
        from landform.provision.checks import check_settings

        raise_errors([problem for problem in check_settings(job) if problem.is_error])
        if job.type == "local-exec":
            from landform.provision.local import run_local

            return await run_local(job, self._directory, self._environ, audience.output)
        if self._remote is None:
            from landform.provision.ssh.remote import Remote

            self._remote = Remote(self._directory, self._environ, self._keyring)
        return await self._remote.run(job, owner, audience)

    def stop(self) -> None:
        if not self._stopped:
            self._stopped = True
            for task in self._running:
                task.cancel()

    async def close(self) -> None:
        self.stop()
        if self._remote is not None:
            await self._remote.close()
