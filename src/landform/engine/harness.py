"""What a test runner may put between the engine and its providers."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from landform.addresses import ConfigResource, ProviderAddress
from landform.providers.interface import ProviderClient
from landform.schema.model import ProviderSchema

if TYPE_CHECKING:
    from landform.engine.run import Run


class Harness(Protocol):
    def mocks(self, provider: ProviderAddress) -> bool:
        """Whether a provider block is never to be configured."""

    def stand_in(
        self,
        provider: ProviderAddress,
        resource: ConfigResource,
        schema: ProviderSchema,
        unconfigured: Callable[[], ProviderClient],
    ) -> ProviderClient | None:
        """What serves a resource in its provider's place, if anything does."""

    def watch(self, run: "Run") -> None:
        """Told of each phase as it starts, to look at its values afterwards."""
