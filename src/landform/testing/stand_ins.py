"""Decides which resources of a run are served by a mock."""

from collections.abc import Callable, Mapping

from landform.addresses import ConfigResource, ProviderAddress
from landform.config.suite_model import Mock, Override
from landform.engine.run import Run
from landform.providers.interface import ProviderClient
from landform.schema.model import ProviderSchema
from landform.testing.mock_client import MockClient


class StandIns:
    """The engine's `Harness`."""

    def __init__(self, mocks: Mapping[ProviderAddress, Mock], overrides: Mapping[ConfigResource, Override]) -> None:
        self._mocks = mocks
        self._overrides = overrides
        self.latest: Run | None = None

    def mocks(self, provider: ProviderAddress) -> bool:
        return provider._replace(key=None) in self._mocks

    def serves(self, provider: ProviderAddress, resource: ConfigResource) -> bool:
        return resource in self._overrides or self.mocks(provider)

    def stand_in(
        self,
        provider: ProviderAddress,
        resource: ConfigResource,
        schema: ProviderSchema,
        unconfigured: Callable[[], ProviderClient],
    ) -> ProviderClient | None:
        if not self.serves(provider, resource):
            return None
        override = self._overrides.get(resource)
        if override is None:
            mock = self._mocks[provider._replace(key=None)]
            override = mock.resources.get(resource) or mock.defaults.get(resource.resource[:2])
        return MockClient(schema, unconfigured, override)

    def watch(self, run: Run) -> None:
        self.latest = run
