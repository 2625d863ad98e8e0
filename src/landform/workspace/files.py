"""Files that may hold secrets."""

import os
from contextlib import suppress
from pathlib import Path


def write_private(path: Path, data: bytes) -> None:
    """Replace a file all at once with one that only its owner can read."""
    if path.exists() and not path.is_file():  # such as /dev/null, which must stay what it is
        path.write_bytes(data)
        return
    path = Path(os.path.realpath(path))  # `resolve` has no OSError for a loop of links
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
        temporary.replace(path)
    except OSError as problem:
        raise OSError(problem.errno, problem.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
