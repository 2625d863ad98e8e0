"""Saves round trips that asyncssh spends waiting.

It has no options for these, and no way to subclass its connections or channels, so methods of one object are replaced.
"""

from collections.abc import Awaitable
from typing import Any

from asyncssh import SSHClientChannel, SSHClientConnection, SSHKeyPair
from asyncssh.packet import Boolean, String


def sign_at_once(connection: SSHClientConnection, pair: SSHKeyPair) -> None:
    """Begin the login with a signature, as RFC 4252 allows. It goes out only after the host key has passed.

    That saves waiting for the service, asking which methods exist, and asking whether the key would do.
    If it is refused, the login goes on in the usual way.
    """
    request_service, request_login = connection.send_service_request, connection.send_userauth_request

    def service_and_signature(service: bytes) -> None:
        request_service(service)
        pair.set_sig_algorithm(pair.sig_algorithms[0])  # for RSA, SHA-2
        fields = Boolean(True), String(pair.algorithm), String(pair.public_data)
        connection.create_task(request_login(b"publickey", *fields, key=pair, trivial=False))

    async def all_but_the_probe(method: bytes, *fields: bytes, **options: Any) -> None:
        if method != b"none":
            await request_login(method, *fields, **options)

    vars(connection).update(send_service_request=service_and_signature, send_userauth_request=all_but_the_probe)


def hold_command(channel: SSHClientChannel[bytes], until: Awaitable[None]) -> None:
    """Lets a session open and get its terminal while what its command needs is still on the way."""
    request = channel._make_request

    async def when_ready(name: bytes, *fields: bytes) -> bool | None:
        if name == b"exec":
            await until
        return await request(name, *fields)

    vars(channel).update(_make_request=when_ready)
