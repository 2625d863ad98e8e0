"""Which providers a directory needs, and the names under which each may be locked, mirrored or installed."""

from collections.abc import Collection

from msgspec import Struct

from landform.addresses import BUILTIN_PROVIDER, Provider
from landform.config.model import Config
from landform.config.versions import Constraints, Version, parse_constraints
from landform.install.hosts import PUBLIC_HOSTS, display, spellings
from landform.install.lock_file import Lock, LockFile


class Need(Struct, frozen=True):
    provider: Provider  # as the configuration or the state calls it
    names: tuple[Provider, ...]  # best first; two if either public registry will do
    constraints: Constraints | None
    lock: Lock | None  # the entry of the first name

    @property
    def constraint_text(self) -> str:
        return "" if self.constraints is None else str(self.constraints)

    def allows(self, version: Version) -> bool:
        return self.constraints is None or self.constraints.allows(version)

    def __str__(self) -> str:
        return display(self.provider)


def list_needs(config: Config, state_providers: Collection[Provider], locks: LockFile) -> list[Need]:
    wanted = {
        provider: spellings(provider) if provider in config.hostless else (provider,)
        for provider in config.requirements
    }
    for provider in sorted(state_providers):
        # The state's spelling of a configured provider is not a second provider.
        if not any(name in wanted for name in spellings(provider)):
            wanted[provider] = spellings(provider)
    wanted.pop(BUILTIN_PROVIDER, None)
    registry = locks.registry

    def need(provider: Provider) -> Need:
        names = sorted(
            (name for name in wanted[provider] if name == provider or name not in wanted),
            key=lambda name: (name not in locks.entries, name.host != registry),
        )
        text = ", ".join(filter(str.strip, config.requirements.get(provider, ())))
        return Need(provider, tuple(names), parse_constraints(text) if text else None, locks.entries.get(names[0]))

    return [need(provider) for provider in sorted(wanted)]


def merge_locks(locks: LockFile, needs: list[Need], chosen: dict[Provider, Lock]) -> dict[Provider, Lock]:
    """The chosen entries, and those to leave alone: of needed providers, or of a public registry that is not ours."""
    needed = {name for need in needs for name in spellings(need.provider)}
    ours = {locks.registry, *(provider.host for provider in chosen)}
    kept = {
        provider: lock
        for provider, lock in locks.entries.items()
        if provider in needed or (provider.host in PUBLIC_HOSTS and provider.host not in ours)
    }
    return kept | chosen
