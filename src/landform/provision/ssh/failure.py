"""Why one attempt to connect failed."""

from typing import Literal, TypeAlias

from landform.provision.connection import Endpoint

Stage: TypeAlias = Literal["name", "TCP", "proxy", "handshake", "host key", "login"]


class Failure(Exception):
    """`final` says that waiting cannot help."""

    def __init__(self, where: Endpoint, stage: Stage, cause: str, *, final: bool = False) -> None:
        super().__init__(f"Failed at the {stage} stage for {where.label}: {cause}")
        self.stage = stage
        self.final = final
