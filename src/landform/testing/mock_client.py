"""A provider that touches nothing: it makes up objects, and leaves only validation to the real one."""

from collections.abc import Callable, Sequence

from landform.addresses import Mode, Provider
from landform.config.suite_model import Override
from landform.diagnostics import Diagnostic, Error
from landform.providers.interface import ProviderClient, RawState, Reply
from landform.schema.model import ProviderSchema
from landform.testing.mock_values import complete
from landform.values.json_codec import decode_json
from landform.values.value import Null, Value


class MockClient:
    """Serves one resource. The real client is never configured, and its pool closes it."""

    def __init__(self, schema: ProviderSchema, real: Callable[[], ProviderClient], override: Override | None) -> None:
        self._schema = schema
        self._real = real
        self._override = override

    def _complete(self, mode: Mode, type_name: str, config: Value) -> Reply:
        block, override = self._schema.of_mode(mode)[type_name].block, self._override
        try:
            return Reply(complete(block, config, override.values if override else {}, type_name))
        except Error as problem:
            return Reply(
                diagnostics=[each.located(override.range if override else None) for each in problem.diagnostics]
            )

    async def validate_provider(self, config: Value) -> Reply:
        return Reply(config)

    async def configure(self, config: Value) -> list[Diagnostic]:
        return []

    async def validate(self, mode: Mode, type_name: str, config: Value) -> list[Diagnostic]:
        return await self._real().validate(mode, type_name, config)

    async def upgrade(self, type_name: str, raw: RawState) -> Reply:
        """A test's state is always of the installed version."""
        return Reply(decode_json(raw.json or b"null", self._schema.resources[type_name].block.type))

    async def upgrade_identity(self, type_name: str, raw: RawState) -> Reply:
        return Reply()

    async def read(self, type_name: str, prior: Value, private: bytes, identity: Value | None, meta: Value) -> Reply:
        return Reply(prior, private=private)

    async def plan(
        self,
        type_name: str,
        prior: Value,
        proposed: Value,
        config: Value,
        private: bytes,
        identity: Value | None,
        meta: Value,
    ) -> Reply:
        return Reply(proposed) if isinstance(config, Null) else self._complete("managed", type_name, config)

    async def apply(
        self,
        type_name: str,
        prior: Value,
        planned: Value,
        config: Value,
        private: bytes,
        identity: Value | None,
        meta: Value,
    ) -> Reply:
        return Reply(planned)

    async def import_objects(
        self, type_name: str, id: str, identity: Value | None
    ) -> tuple[list[Reply], list[Diagnostic]]:
        return [], [_unsupported("imported")]

    async def move(
        self,
        source_provider: Provider,
        source_type: str,
        raw: RawState,
        private: bytes,
        identity: RawState | None,
        type_name: str,
    ) -> Reply:
        return Reply(diagnostics=[_unsupported("moved from another resource type")])

    async def read_data(self, type_name: str, config: Value, meta: Value) -> Reply:
        return self._complete("data", type_name, config)

    async def open_ephemeral(self, type_name: str, config: Value) -> Reply:
        return self._complete("ephemeral", type_name, config)

    async def renew_ephemeral(self, type_name: str, private: bytes) -> Reply:
        return Reply()

    async def close_ephemeral(self, type_name: str, private: bytes) -> list[Diagnostic]:
        return []

    async def start(self) -> list[Diagnostic]:
        return await self._real().start()

    def call_function(self, name: str, arguments: Sequence[Value]) -> Reply:
        return self._real().call_function(name, arguments)

    async def stop(self) -> None:
        pass

    async def close(self) -> None:
        pass


def _unsupported(what: str) -> Diagnostic:
    return Diagnostic("Not supported in a test", f"A mocked or overridden resource cannot be {what}.")
