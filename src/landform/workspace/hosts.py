"""Keeps a state that OpenTofu wrote in OpenTofu's spelling, which some of its commands insist on."""

from collections.abc import Collection, Mapping

from msgspec import structs

from landform.addresses import OPENTOFU_REGISTRY, ObjectKey, Provider
from landform.state.edit import adopt_hosts
from landform.state.model import State, StoredObject
from landform.state.recorder import Recorder


def keeping_hosts(recorder: Recorder, hostless: Collection[Provider]) -> Recorder:
    """The engine names a provider that has no host in its source by Terraform's registry."""
    stored = {each.provider.provider for each in recorder.state.objects.values()}
    names = {provider: provider._replace(host=OPENTOFU_REGISTRY) for provider in hostless}
    return recorder if stored.isdisjoint(names.values()) else _Respelling(recorder, names)


class _Respelling:
    def __init__(self, inner: Recorder, names: Mapping[Provider, Provider]) -> None:
        self._inner = inner
        self._names = names

    @property
    def state(self) -> State:
        return self._inner.state

    async def replace(self, state: State, refreshed: Collection[ObjectKey] = ()) -> None:
        await self._inner.replace(adopt_hosts(state, set(self._names.values())), refreshed)

    async def begin(self, key: ObjectKey, action: str) -> None:
        await self._inner.begin(key, action)

    async def record(self, updates: Mapping[ObjectKey, StoredObject | None], settles: ObjectKey | None = None) -> None:
        await self._inner.record({key: stored and self._respell(stored) for key, stored in updates.items()}, settles)

    def _respell(self, stored: StoredObject) -> StoredObject:
        name = self._names.get(stored.provider.provider)
        return stored if name is None else structs.replace(stored, provider=stored.provider._replace(provider=name))
