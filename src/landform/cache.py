"""Where landform keeps what it can fetch or compute again."""

import os
import pathlib


def cache_dir() -> pathlib.Path:
    """The root of the cache. It may not exist yet."""
    if chosen := os.environ.get("LANDFORM_CACHE_DIR"):
        return pathlib.Path(chosen).absolute()
    base = os.environ.get("XDG_CACHE_HOME", "")
    # The XDG specification says to ignore a relative path.
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.cache")
    return pathlib.Path(base, "landform")
