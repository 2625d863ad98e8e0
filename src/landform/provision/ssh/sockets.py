"""A TCP connection to the first hop, direct or through an HTTP proxy."""

import asyncio
import base64
import errno
import os
import re
import socket

from landform.provision.connection import Endpoint, Proxy, bracketed
from landform.provision.ssh.failure import Failure

_LONGEST_REPLY = 16 * 1024


def refused(where: Endpoint) -> str:
    return f"connection refused. The server may still be starting; if not, check {where.prefix}port."


def silent(where: Endpoint) -> str:
    return f"no answer. Check {where.prefix}host, and that firewalls and security groups let this port through."


async def open_socket(where: Endpoint, proxy: Proxy | None, seconds: float) -> socket.socket:
    sock = await _connect(proxy or where, seconds)
    try:
        if proxy is not None:
            await _ask_proxy(sock, proxy, where, seconds)
    except BaseException:
        sock.close()
        raise
    return sock


async def _connect(where: Endpoint, seconds: float) -> socket.socket:
    loop = asyncio.get_running_loop()
    try:
        addresses = await asyncio.wait_for(loop.getaddrinfo(where.host, where.port, type=socket.SOCK_STREAM), seconds)
    except OSError as problem:
        cause = f"the name does not resolve ({problem.strerror or 'no answer'}). Check {where.prefix}host and DNS."
        raise Failure(where, "name", cause) from None
    problems: list[OSError] = []
    for family, kind, protocol, _, address in addresses:
        try:
            return await asyncio.wait_for(_connect_to(socket.socket(family, kind, protocol), address), seconds)
        except OSError as problem:
            problems.append(problem)
    # A refusal shows that the host was reached, which says more than a missing route for another of its addresses.
    numbers = [problem.errno for problem in problems]
    if errno.ECONNREFUSED in numbers:
        raise Failure(where, "TCP", refused(where))
    if numbers[0] in (None, errno.ETIMEDOUT):
        raise Failure(where, "TCP", silent(where))
    raise Failure(where, "TCP", f"{os.strerror(numbers[0] or 0).lower()}. A private address needs a VPN or a bastion.")


async def _connect_to(sock: socket.socket, address: tuple[object, ...]) -> socket.socket:
    try:
        sock.setblocking(False)
        await asyncio.get_running_loop().sock_connect(sock, address)
    except BaseException:
        sock.close()
        raise
    return sock


async def _ask_proxy(sock: socket.socket, proxy: Proxy, where: Endpoint, seconds: float) -> None:
    authority = f"{bracketed(where.host)}:{where.port}"
    lines = [f"CONNECT {authority} HTTP/1.1", f"Host: {authority}"]
    if proxy.user or proxy.password:
        lines.append(
            f"Proxy-Authorization: Basic {base64.b64encode(f'{proxy.user}:{proxy.password}'.encode()).decode()}"
        )
    try:
        async with asyncio.timeout(seconds):
            await asyncio.get_running_loop().sock_sendall(sock, "\r\n".join([*lines, "", ""]).encode())
            reply = await _read_head(sock)
    except OSError:
        raise Failure(proxy, "proxy", f"it did not answer the request for {where.label}.") from None
    if not (status := re.match(rb"HTTP/1\.[01] (\d{3})", reply)):
        raise Failure(proxy, "proxy", "its answer is not HTTP. Check proxy_port, which must take CONNECT without TLS.")
    if status[1] == b"407":
        raise Failure(proxy, "proxy", "HTTP 407. Check proxy_user_name and proxy_user_password.", final=True)
    if not status[1].startswith(b"2"):
        hint = "It cannot reach that server yet." if status[1] >= b"500" else "It must allow CONNECT to that port."
        raise Failure(proxy, "proxy", f"HTTP {status[1].decode()} for {where.label}. {hint}")


async def _read_head(sock: socket.socket) -> bytes:
    """One byte at a time, since the SSH server's greeting may follow in the same packet."""
    loop, head = asyncio.get_running_loop(), bytearray()
    while not head.endswith((b"\n\r\n", b"\n\n")) and len(head) < _LONGEST_REPLY and b"HTTP/".startswith(head[:5]):
        if not (byte := await loop.sock_recv(sock, 1)):
            break
        head += byte
    return bytes(head)
