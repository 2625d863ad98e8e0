"""Headless Chromium, driven over its debugging pipe.

The browser is LANDFORM_TEST_CHROMIUM, else one on PATH, else Debian's, unpacked beside the other test tools.
"""

import fcntl
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.tools import _OUTSIDE_ENVIRONMENT, locate

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync --disable-dev-shm-usage --window-size=1400,900 --remote-debugging-pipe --proxy-server=127.0.0.1:9"
)


def find_chromium():
    """The program, and what it needs in its environment."""
    chosen = _OUTSIDE_ENVIRONMENT.get("LANDFORM_TEST_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    return (chosen, {}) if chosen else unpacked_chromium(locate().root.parent / "chromium")


def unpacked_chromium(root):
    root.mkdir(parents=True, exist_ok=True)
    with open(root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "complete").exists():
            _unpack_debian_packages(root)
            (root / "complete").touch()
    libraries = {str(file.parent) for file in root.glob("**/lib*.so*")}
    return root / "usr/lib/chromium/chromium", {"LD_LIBRARY_PATH": os.pathsep.join(sorted(libraries))}


def _unpack_debian_packages(root):
    """With lists and a cache of its own, apt needs no privileges and changes nothing on the machine."""
    if shutil.which("apt-get") is None:
        raise RuntimeError("Install Chromium, or set LANDFORM_TEST_CHROMIUM to its program.")
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        settings = (f"Dir::State::lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1")
        apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
        download = [
            "install",
            "--reinstall",
            "--download-only",
            "--no-install-recommends",
            "chromium",
            "chromium-common",
        ]
        for action in (["update"], download):
            subprocess.run([*apt, *action], env=_OUTSIDE_ENVIRONMENT, check=True)
        for package in Path(scratch, "archives").glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)


class Page:
    def __init__(self, process):
        self.events = []
        self._process = process
        self._buffer = b""
        self._sent = 0
        self._session = {}
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self._session = {"sessionId": self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._buffer:
            chunk = os.read(self._process.stdout.fileno(), 1 << 16)
            assert chunk, "Chromium has exited"
            self._buffer += chunk
        message, _, self._buffer = self._buffer.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != self._sent:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while (
            not self.seen("Page.loadEventFired")
            or self.evaluate("document.readyState + location.protocol") != "completefile:"
        ):
            self._receive()

    def evaluate(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def box(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def mouse(self, kind, x, y, **more):
        self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def drag(self, x, y, dx=0, dy=0):
        self.mouse("mousePressed", x, y, button="left", clickCount=1)
        self.mouse("mouseMoved", x + dx, y + dy, button="left")
        self.mouse("mouseReleased", x + dx, y + dy, button="left", clickCount=1)

    def click(self, selector):
        box = self.box(selector)
        self.drag(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


@contextmanager
def open_page(browser=None):
    program, environment = browser or find_chromium()
    flags = [*_FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # The pipe is descriptors 3 and 4.
        command = [
            "sh",
            "-c",
            'exec "$@" 3<&0 4>&1 </dev/null >/dev/null',
            "sh",
            program,
            *flags,
            f"--user-data-dir={profile}",
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env={**os.environ, **environment}, **pipes) as process:
            try:
                yield Page(process)
            finally:
                process.terminate()
