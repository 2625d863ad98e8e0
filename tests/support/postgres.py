"""A PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

_NOBODY = 65534


class Postgres:
    def __init__(self, tools, directory):
        self._tools = tools
        self._directory = directory
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def url(self, database="postgres", user="postgres"):
        return f"postgres://{user}@127.0.0.1:{self.port}/{database}?sslmode=disable"

    def run(self, program, *arguments):
        # PostgreSQL refuses to run as root.
        identity = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        command = [self._tools.bin / program, "-D", self._directory / "data", *arguments]
        subprocess.run(command, cwd=self._directory, check=True, stdout=subprocess.DEVNULL, **identity)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "-l", self._directory / "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "-m", "fast")


@contextmanager
def running_postgres(tools):
    with tempfile.TemporaryDirectory(prefix="postgres-") as name:
        if os.geteuid() == 0:
            shutil.chown(name, _NOBODY, _NOBODY)
        server = Postgres(tools, Path(name))
        server.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()
