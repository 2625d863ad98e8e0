"""A process that works in a state session until it is killed."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

_PROGRAM = """
import asyncio, json, os, signal, sys
from pathlib import Path
from landform.state import session as sessions
from landform.state.backends.registry import open_backend
from tests.state.objects import create, key, stored

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

async def main():
    kind, settings, directory = json.loads(sys.argv[1])
    store = open_backend(kind, settings, Path(directory), Path(".terraform")).store("default")
    async with sessions.StateSession(store, "apply") as session:
{work}

asyncio.run(main())
"""


def start(directory, work, kind="local", settings=None):
    """`work` is Python that uses `session`, `store`, `die` and the helpers for objects."""
    program = _PROGRAM.format(work=textwrap.indent(textwrap.dedent(work), " " * 8))
    command = [sys.executable, "-c", program, json.dumps([kind, settings or {}, os.fspath(directory)])]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def killed(directory, work, kind="local", settings=None):
    with start(directory, work, kind, settings) as process:
        assert process.wait() == -signal.SIGKILL
