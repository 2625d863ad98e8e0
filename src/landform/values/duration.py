"""Durations as Go writes them, such as 1h30m."""

import re

_SECOND = 10**9
_UNITS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": _SECOND}
_UNITS |= {"m": 60 * _SECOND, "h": 3600 * _SECOND}


def parse_duration(text: str) -> int | None:
    """In nanoseconds, or None if it is malformed or does not fit in 64 bits."""
    term = rf"(?=\.?[0-9])0*+([0-9]{{0,19}})(?:\.([0-9]*))?({'|'.join(_UNITS)})"
    if not re.fullmatch(f"[-+]?(?:0|(?:{term})+)", text):
        return None
    total = sum(
        int(integral or 0) * _UNITS[unit] + int(fraction[:18].ljust(18, "0")) * _UNITS[unit] // 10**18
        for integral, fraction, unit in re.findall(term, text)
    )
    total = -total if text.startswith("-") else total
    return total if -(2**63) <= total < 2**63 else None
