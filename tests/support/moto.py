"""A moto server, which imitates AWS on loopback."""

import re
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_START_SECONDS = 120


class Moto(NamedTuple):
    url: str

    @property
    def environment(self):
        """Variables that send the AWS provider, the s3 backend and boto3 here."""
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
        }

    def reset(self):
        """Forget every resource."""
        urllib.request.urlopen(f"{self.url}/moto-api/reset", data=b"").close()


@contextmanager
def running_moto(tools, env=None):
    """Yield a `Moto` on a free port. `env` is the server's whole environment, by default ours."""
    with tempfile.TemporaryDirectory(prefix="moto-") as directory:
        log = Path(directory) / "log"
        with log.open("w") as output:
            command = [tools.moto_server, "-H", "127.0.0.1", "-p", "0"]
            server = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            yield Moto(_announced_url(server, log))
        finally:
            server.kill()
            server.wait()


def _announced_url(server, log):
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"Running on (http://127\.0\.0\.1:\d+)\s", log.read_text()):
            return found[1]
        time.sleep(0.05)
    raise RuntimeError(f"moto did not start:\n{log.read_text()}")
