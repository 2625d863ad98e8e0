"""Finding the processes that a command left behind."""

import contextlib
import os
from pathlib import Path


def processes_in(directory):
    """The ids of the processes that work in a directory, as a project's providers do."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with contextlib.suppress(OSError):
            if os.readlink(link) == str(directory):
                found.append(int(link.parent.name))
    return found
