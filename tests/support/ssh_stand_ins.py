"""In-process servers on loopback, for what sshd cannot do unprivileged: passwords, Windows and a faulty network."""

import asyncio
import base64
import subprocess
import threading
from contextlib import suppress

import asyncssh


class _Background:
    """A context manager that serves from an event loop in a thread."""

    def __enter__(self):
        ready = threading.Event()

        async def serve():
            self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
            server = await self._listen()
            self.port = server.sockets[0].getsockname()[1]
            ready.set()
            await self._stop.wait()
            server.close()

        self._thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
        self._thread.start()
        assert ready.wait(30)
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()


class Relay(_Background):
    """Passes TCP on to a loopback port, `delay` seconds late in each direction."""

    def __init__(self, target_port, delay=0.0):
        self.target_port = target_port
        self.frozen = False  # whether bytes are dropped, as when a peer dies without a word
        self.round_trips = 0  # that followed one another, TCP's handshakes included
        self._asked = 0
        self._delay = delay
        self._writers = []

    def cut(self):
        self._loop.call_soon_threadsafe(lambda: [writer.transport.abort() for writer in self._writers])

    async def _listen(self):
        return await asyncio.start_server(self._serve, "127.0.0.1", 0)

    async def _serve(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            if await self._admit(reader, writer):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target_port)
                self._writers += [writer, far_writer]
                await asyncio.gather(self._copy(reader, far_writer, True), self._copy(far_reader, writer, False))
        writer.close()

    async def _admit(self, reader, writer):
        await asyncio.sleep(2 * self._delay)  # the TCP handshake
        self.round_trips += 1
        return True

    def _deliver(self, writer, data, outward, trip):
        if outward:
            self._asked = max(self._asked, trip)
        else:
            self.round_trips = max(self.round_trips, trip)
        if not writer.is_closing():
            writer.write(data)

    async def _copy(self, reader, writer, outward):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if not self.frozen:
                    trip = self.round_trips + 1 if outward else self._asked
                    self._loop.call_later(self._delay, self._deliver, writer, data, outward, trip)
        await asyncio.sleep(self._delay + 0.001)
        writer.close()


class Proxy(Relay):
    """An HTTP proxy that allows CONNECT to one port, for one "user:password"."""

    def __init__(self, target_port, login):
        super().__init__(target_port)
        self._header = b"Proxy-Authorization: Basic " + base64.b64encode(login.encode())
        self.admitted = 0

    async def _admit(self, reader, writer):
        lines = (await reader.readuntil(b"\r\n\r\n")).split(b"\r\n")
        allowed = lines[0] == b"CONNECT 127.0.0.1:%d HTTP/1.1" % self.target_port
        status = 407 if self._header not in lines else 200 if allowed else 403
        writer.write(b"HTTP/1.1 %d Status\r\nVia: test\r\n\r\n" % status)
        self.admitted += status == 200
        return status == 200


class StandIn(_Background):
    """Takes a password by one method, records commands, runs only those for sh, and keeps files under `root`.

    As a bastion, it forwards to `forward_port` only, at most `most_tunnels` at a time on each connection.
    """

    def __init__(self, root, password, method="password", *, forward_port=None, most_tunnels=0):
        root.mkdir(parents=True, exist_ok=True)
        self.root, self.password, self.method = root, password, method
        self.forward_port, self.most_tunnels = forward_port, most_tunnels
        self.commands = []  # each with whether it had a terminal, and what it was sent
        self.logins = 0

    async def _listen(self):
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=lambda: _Gate(self),
            server_host_keys=[asyncssh.generate_private_key("ssh-ed25519")],
            process_factory=self._record,
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(self.root)),
            encoding=None,
            gss_host=None,
        )

    async def _record(self, process):
        sent = await process.stdin.read()
        self.commands.append((process.command, process.term_type is not None, sent))
        if not process.command.startswith("sh "):
            return process.exit(0)
        options = {"input": sent, "cwd": self.root, "shell": True, "capture_output": True, "timeout": 60}
        result = await asyncio.to_thread(subprocess.run, process.command, **options)
        process.stdout.write(result.stdout + result.stderr)
        return process.exit(result.returncode)


class _Gate(asyncssh.SSHServer):
    def __init__(self, owner):
        self._owner = owner
        self._tunnels = []

    def connection_made(self, conn):
        self._connection = conn

    def auth_completed(self):
        self._owner.logins += 1

    def password_auth_supported(self):
        return self._owner.method == "password"

    def validate_password(self, username, password):
        return password == self._owner.password

    def kbdint_auth_supported(self):
        return self._owner.method == "keyboard-interactive"

    def get_kbdint_challenge(self, username, lang, submethods):
        return "", "", "", [("Kennwort: ", False)]

    def validate_kbdint_response(self, username, responses):
        return list(responses) == [self._owner.password]

    def connection_requested(self, dest_host, dest_port, orig_host, orig_port):
        if (dest_host, dest_port) != ("127.0.0.1", self._owner.forward_port):
            return False
        self._tunnels = [channel for channel in self._tunnels if not channel.done()]
        if len(self._tunnels) >= self._owner.most_tunnels:
            raise asyncssh.ChannelOpenError(asyncssh.OPEN_RESOURCE_SHORTAGE, "Too many channels")
        channel = self._connection.create_tcp_channel()
        self._tunnels.append(asyncio.ensure_future(channel.wait_closed()))
        return channel, self._connection.forward_connection(dest_host, dest_port)
