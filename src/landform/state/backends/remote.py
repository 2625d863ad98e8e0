"""What the remote backends share."""

import hashlib
from abc import abstractmethod
from pathlib import Path

from landform.state import files
from landform.state.backends.base import Backend, Store, check_workspace_name
from landform.state.codec import encode_state
from landform.state.lock_info import new_uuid, printable
from landform.state.locking import StateLock
from landform.state.model import State

CONNECT_SECONDS = 10
READ_SECONDS = 60


class RemoteBackend(Backend):
    def __init__(self, directory: Path, data_dir: Path) -> None:
        self.directory = directory
        self.data_dir = directory / data_dir

    @abstractmethod
    def store(self, workspace: str) -> "RemoteStore": ...

    def _create(self, name: str) -> None:
        """A remote workspace exists by having a state."""
        store = self.store(name)
        lock = StateLock(store, "workspace-new")
        try:
            lock.acquire()
            if not store.read_for_update():
                store.write(encode_state(State(new_uuid())))
        finally:
            lock.release()
            store.close()

    def _delete(self, name: str) -> None:
        store = self.store(name)
        try:
            store.delete()
        finally:
            store.close()
        files.discard(store.journal)


class RemoteStore(Store):
    def __init__(self, backend: RemoteBackend, workspace: str, location: str, *more_identity: str) -> None:
        """`more_identity` is whatever else tells this state from others, such as an endpoint. It may be secret."""
        check_workspace_name(workspace)
        identity = hashlib.sha256(repr((location, workspace, more_identity)).encode()).hexdigest()[:24]
        super().__init__(
            workspace=workspace,
            location=printable(location),
            identity=identity,
            journal=backend.data_dir / "landform" / "journals" / f"{identity}.journal",
            directory=backend.directory,
        )

    @abstractmethod
    def delete(self) -> None: ...
