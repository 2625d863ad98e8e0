"""What a plugin prints: its log goes where TF_LOG says, and the rest is kept to explain a failure."""

import os
import pathlib
import re
import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF")
_LOG_ENTRY = rb'(?i)\{"@.*?level": ?"(trace|debug|info|warn|error)"|[-\d/:.+TZ ]*\[(trace|debug|info|warn|error)\]'
_CRASH_STARTS = (b"panic: ", b"fatal error: ")
_KEPT_LINES = 30
_KEPT_WIDTH = 500
_LONGEST_LINE = 1 << 20


def log_level(env: Mapping[str, str]) -> str:
    """The least level of plugin log that the user wants. As in the peers, an unknown word means all."""
    level = (env.get("TF_LOG_PROVIDER") or env.get("TF_LOG") or "OFF").strip().upper()
    return level if level in _LEVELS else "TRACE"


class Output:
    """Safe to use from several threads."""

    def __init__(self, label: str, env: Mapping[str, str], cwd: pathlib.Path) -> None:
        self._prefix = f"provider.{label}: ".encode()
        self._wanted = _LEVELS[_LEVELS.index(log_level(env)) : -1]
        self._log_path = cwd / env["TF_LOG_PATH"] if env.get("TF_LOG_PATH") else None
        self._lock = threading.Lock()
        self._unfinished: dict[str, bytes] = {}
        self._tail: deque[bytes] = deque(maxlen=_KEPT_LINES)
        self._level = ""  # of the log entry that the last line belonged to
        self._crashed = False

    def feed(self, stream: str, data: bytes) -> None:
        with self._lock:
            *lines, rest = (self._unfinished.get(stream, b"") + data).split(b"\n")
            self._unfinished[stream] = rest[:_LONGEST_LINE]
            logged = [line for line in lines if (self._note(line) or "DEBUG") in self._wanted]
        if logged:
            self._log(b"".join(self._prefix + line + b"\n" for line in logged))

    def last_lines(self) -> str:
        """Without the routine log, which can hold whole requests and their secrets."""
        with self._lock:
            for rest in self._unfinished.values():
                self._note(rest)
            self._unfinished.clear()
            text = b"\n".join(self._tail).decode(errors="replace")
        return "".join(char if char.isprintable() or char in "\n\t" else "\ufffd" for char in text)

    def _note(self, line: bytes) -> str:
        """Keep a line if it may explain a failure, and give its log level, if it has one."""
        if not self._crashed and line.startswith(_CRASH_STARTS):
            self._crashed = True
            self._tail.clear()
        if entry := re.match(_LOG_ENTRY, line):
            self._level = (entry[1] or entry[2]).decode().upper()
        elif self._crashed or not line.startswith((b" ", b"\t", b"{", b"}", b"<", b"[", b"]")):
            self._level = ""
        # The cause of a Go crash comes first, and thousands of lines of stacks after it.
        full = self._crashed and len(self._tail) == _KEPT_LINES
        if line.strip() and not full and self._level in ("", "ERROR"):
            self._tail.append(line.rstrip()[:_KEPT_WIDTH])
        return self._level or ("ERROR" if self._crashed else "")

    def _log(self, data: bytes) -> None:
        # A log that cannot be written must not stop the draining, or the plugin would block.
        with suppress(OSError):
            target = os.open(self._log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600) if self._log_path else 2
            with open(target, "wb", closefd=self._log_path is not None) as log:
                log.write(data)
