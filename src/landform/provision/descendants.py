"""Ends all that a local command started.

The command stays in our process group, since in another it could not prompt on the terminal, as sudo and ssh do.
So its family is found through /proc. Where there is none, only the command itself is signalled.
"""

import asyncio
import os
import signal
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

_GRACE_SECONDS = 2.0


def _family(roots: set[int], pipe_inode: int) -> set[int]:
    """The living roots, the orphans that still write to the command's pipe, and the descendants of both."""
    children: dict[int, list[int]] = defaultdict(list)
    found: list[int] = []
    for entry in Path("/proc").glob("[0-9]*"):
        pid = int(entry.name)
        with suppress(OSError):
            state, parent = (entry / "stat").read_bytes().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                children[int(parent)].append(pid)
                if pid in roots or any(os.readlink(f"{entry}/fd/{fd}") == f"pipe:[{pipe_inode}]" for fd in (1, 2)):
                    found.append(pid)
    for pid in found:
        found += children.pop(pid, ())
    return set(found)


def _signal(pids: set[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, number)


async def end_family(command: int | None, pipe_inode: int) -> None:
    """Ask first, so that traps can tidy up, then kill. `command` is None if it has exited already."""
    roots = set() if command is None else {command}
    family = roots | _family(roots, pipe_inode)
    _signal(family, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while (family := _family(family, pipe_inode)) and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
    _signal(family, signal.SIGKILL)
