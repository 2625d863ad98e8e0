"""Copies files to a host, with scp or with SFTP, whichever it has."""

import asyncio
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import TypeAlias

import asyncssh
from asyncssh import SFTPClient, SSHClientConnection, SSHClientProcess

from landform.provision.sources import Entry, chunks
from landform.provision.ssh.shell import Lost, unix_path, windows_path

# The peers' modes. Local ones are not copied, and a file that exists keeps its own.
_FILE_MODE, _FOLDER_MODE = 0o644, 0o755
_GREETING_SECONDS = 30
_Message: TypeAlias = Iterable[bytes]  # of scp's protocol: a line, or a file's data


class Rejected(Exception):
    """The host would not take a file. The text is the host's own."""


class Unavailable(Exception):
    """The host does not run what would take the file. The text is what it said instead."""


async def upload(
    connection: SSHClientConnection, entries: Sequence[Entry], destination: str, *, into: bool, windows: bool
) -> None:
    """With `into`, the destination is a folder for all the entries.

    Otherwise there is one entry, which goes inside the destination if that is a folder and else becomes it.
    """
    reasons = []
    # SFTP needs no quoting, which is only partly possible on Windows. Elsewhere scp has fewer round trips.
    for way in (_by_sftp, _by_scp) if windows else (_by_scp, _by_sftp):
        try:
            return await way(connection, entries, destination, into, windows)
        except Unavailable as reason:
            if connection.is_closed():
                raise Lost("connection closed") from None
            reasons.append(str(reason))
    raise Unavailable(" ".join(filter(None, reasons)))


async def _by_scp(
    connection: SSHClientConnection, entries: Sequence[Entry], destination: str, into: bool, windows: bool
) -> None:
    path = windows_path(destination) if windows else unix_path(destination)
    command = f"scp -r -d -t {path}" if into else f"scp -r -t {path}"
    if into and not windows:
        command = f"mkdir -p {path}; {command}"
    try:
        process: SSHClientProcess[bytes] = await connection.create_process(command, encoding=None)
    except asyncssh.ChannelOpenError as problem:
        raise Unavailable(f"scp: {problem.reason}.") from None
    try:
        await _scp_greeting(process)
        await _scp_send(process, _scp_messages(entries))
        process.stdin.write_eof()
        result = await process.wait()
    except BrokenPipeError:
        raise Lost("connection closed") from None
    finally:
        process.close()
    if result.returncode is None:
        raise Lost("no exit status")
    if result.returncode:
        raise Rejected(_text(result.stderr) or f"scp ended with status {result.returncode}")


def _text(data: object) -> str:
    return data.decode(errors="replace").strip() if isinstance(data, bytes) else ""


async def _scp_greeting(process: SSHClientProcess[bytes]) -> None:
    """Whatever the user's shell prints as it starts comes first."""
    try:
        # A host that forces SFTP on every session says nothing and waits.
        await asyncio.wait_for(process.stdout.readuntil(b"\0"), _GREETING_SECONDS)
    except TimeoutError:
        raise Unavailable("scp does not answer.") from None
    except asyncio.IncompleteReadError as ended:
        said = _text(ended.partial.lstrip(b"\1\2") + await process.stderr.read())
        raise (Rejected if b"\1scp: " in ended.partial else Unavailable)(said) from None


def _scp_messages(entries: Sequence[Entry]) -> Iterator[_Message]:
    for entry in entries:
        name = os.fsencode(entry.name)
        if isinstance(entry.content, list):
            yield [b"D%04o 0 %s\n" % (_FOLDER_MODE, name)]
            yield from _scp_messages(entry.content)
            yield [b"E\n"]
        else:
            size, pieces = chunks(entry.content)
            yield [b"C%04o %d %s\n" % (_FILE_MODE, size, name)]
            yield chain(pieces, [b"\0"])


async def _scp_send(process: SSHClientProcess[bytes], messages: Iterable[_Message]) -> None:
    """Each waits for its answer, since scp would take the data of a file that it has refused for more messages."""
    for message, following in pairwise(chain(messages, [None])):
        for piece in message or ():
            process.stdin.write(piece)
            await process.stdin.drain()
        if following is None:
            process.stdin.write_eof()  # so that the exit status comes with the last answer
        if not (answer := await process.stdout.read(1)):
            raise Lost("scp ended early")
        if answer != b"\0":
            raise Rejected(_text(await process.stdout.readline()))


async def _by_sftp(
    connection: SSHClientConnection, entries: Sequence[Entry], destination: str, into: bool, windows: bool
) -> None:
    path = destination.replace("\\", "/") if windows else destination
    if path == "~" or path.startswith("~/"):
        path = f".{path[1:]}"
    try:
        sftp = await connection.start_sftp_client()
    except (asyncssh.ChannelOpenError, asyncssh.SFTPError):
        raise Unavailable from None
    try:
        target = os.fsencode(path)
        if into:
            await sftp.makedirs(target, asyncssh.SFTPAttrs(permissions=_FOLDER_MODE), exist_ok=True)
        inside = into or await sftp.isdir(target)
        for entry in entries:
            await _sftp_send(sftp, entry, _child(target, entry) if inside else target)
    except asyncssh.SFTPConnectionLost as problem:
        raise Lost(problem.reason) from None
    except asyncssh.SFTPError as problem:
        raise Rejected(f"SFTP: {destination}: {problem.reason}") from None
    finally:
        with suppress(OSError):
            sftp.exit()


def _child(folder: bytes, entry: Entry) -> bytes:
    return folder.rstrip(b"/") + b"/" + os.fsencode(entry.name)


async def _sftp_send(sftp: SFTPClient, entry: Entry, path: bytes) -> None:
    if isinstance(entry.content, list):
        if not await sftp.isdir(path):
            await sftp.mkdir(path, asyncssh.SFTPAttrs(permissions=_FOLDER_MODE))
        for child in entry.content:
            await _sftp_send(sftp, child, _child(path, child))
        return
    async with sftp.open(path, "wb", asyncssh.SFTPAttrs(permissions=_FILE_MODE)) as file:
        for piece in chunks(entry.content)[1]:
            await file.write(piece)
