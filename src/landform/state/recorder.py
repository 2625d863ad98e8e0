"""What an apply needs from persistence."""

from collections.abc import Collection, Mapping
from typing import Protocol

from landform.addresses import ObjectKey
from landform.state.model import State, StoredObject


class Recorder(Protocol):
    """A locked state being changed. Each coroutine returns once its record is durable, or raises `Error`."""

    @property
    def state(self) -> State:
        """The state with every record so far. Change it only through the methods here."""

    async def replace(self, state: State, refreshed: Collection[ObjectKey] = ()) -> None:
        """Adopt a whole new state, keeping our lineage and serial, and record it if it differs.

        `refreshed` names objects that their providers have just read, which settles interrupted updates and deletes.
        """

    async def begin(self, key: ObjectKey, action: str) -> None:
        """Note that a provider is about to be asked to create, update or delete an object."""

    async def record(self, updates: Mapping[ObjectKey, StoredObject | None], settles: ObjectKey | None = None) -> None:
        """Set objects, or remove them with None, all at once; `settles` closes that object's `begin`.

        `state` changes before the first await, and stays changed if the write fails.
        """
