"""Connections to one bastion, shared by all the steps that go through it."""

import asyncio
from collections.abc import Awaitable, Callable

from asyncssh import SSHClientConnection

# OpenSSH's default for MaxSessions. It does not count tunnels against that, but other servers do.
_TUNNELS_EACH = 10


class Shared:
    def __init__(self, connection: SSHClientConnection) -> None:
        self.connection = connection
        self.tunnels = 0
        self.capacity = _TUNNELS_EACH

    def release(self) -> None:
        self.tunnels -= 1
        if not self.tunnels and not self.capacity:
            self.connection.close()

    def found_full(self) -> bool:
        """Take a refused tunnel for the server's limit, unless it was the only one. Says whether it was taken so."""
        if self.tunnels > 1:
            self.capacity = min(self.capacity, self.tunnels - 1)
        return self.tunnels > 1

    def retire(self) -> None:
        """It may be dead, so let its tunnels finish and give it no more."""
        self.capacity = 0


class Bastion:
    def __init__(self) -> None:
        self._shared: list[Shared] = []
        self._opening: asyncio.Task[None] | None = None

    async def lease(self, log_in: Callable[[], Awaitable[SSHClientConnection]]) -> Shared:
        """Steps that arrive together wait for one login, and share its failure too."""
        while True:
            self._shared = [shared for shared in self._shared if not shared.connection.is_closed()]
            for shared in self._shared:
                if shared.tunnels < shared.capacity:
                    shared.tunnels += 1
                    return shared
            if self._opening is None or self._opening.done():
                self._opening = asyncio.create_task(self._open(log_in))
            await asyncio.shield(self._opening)

    async def _open(self, log_in: Callable[[], Awaitable[SSHClientConnection]]) -> None:
        connection = await log_in()
        self._shared.append(Shared(connection))

    async def close(self) -> None:
        if self._opening is not None:
            self._opening.cancel()
            await asyncio.gather(self._opening, return_exceptions=True)
        for shared in self._shared:
            shared.connection.close()
            await shared.connection.wait_closed()
