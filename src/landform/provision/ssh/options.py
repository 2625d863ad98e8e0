"""The environment variables that tune SSH."""

from collections.abc import Mapping

from landform.diagnostics import error
from landform.values.duration import parse_duration

STRICT = "LANDFORM_SSH_STRICT"
DEAD_AFTER = "LANDFORM_SSH_DEAD_AFTER"


def is_strict(environ: Mapping[str, str]) -> bool:
    word = environ.get(STRICT, "").strip().lower()
    if word not in ("", "0", "false", "1", "true"):
        raise error(f"Invalid {STRICT}", "It must be 1 or 0.")
    return word in ("1", "true")


def dead_after(environ: Mapping[str, str]) -> float:
    """The seconds for which a server may leave keep-alives unanswered."""
    nanoseconds = parse_duration(environ.get(DEAD_AFTER, "").strip() or "2m")
    if nanoseconds is None or nanoseconds < 10**9:
        raise error(f"Invalid {DEAD_AFTER}", 'It must be a duration of a second or more, such as "30s".')
    return nanoseconds / 1e9
