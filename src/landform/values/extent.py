"""How deep and how large a value is once its shared parts are written out."""

from collections.abc import Iterable

from landform.limits import MAX_VALUE_DEPTH, MAX_VALUE_SIZE
from landform.values.value import List, Map, Marked, Object, Set, Tuple, Value

_CHARACTERS_PER_ELEMENT = 8


def excess(value: Value) -> str | None:
    """Which limit a value passes, if any. Parts that were measured before cost nothing."""
    depth, size = _extent(value)
    if depth > MAX_VALUE_DEPTH:
        return f"is nested more than {MAX_VALUE_DEPTH:,} levels deep"
    return f"has more than {MAX_VALUE_SIZE:,} elements, or as much text" if size > MAX_VALUE_SIZE else None


def _extent(value: Value) -> tuple[int, int]:
    if isinstance(value, str):
        return 0, 1 + len(value) // _CHARACTERS_PER_ELEMENT
    if isinstance(value, (Object, Map, List, Tuple, Set)):
        if value._extent is None:
            items: Iterable[Value] = value.entries.values() if isinstance(value, (Object, Map)) else value.items
            extents = [_extent(item) for item in items]
            value._extent = 1 + max(extents, default=(0, 0))[0], 1 + sum([size for _, size in extents])
        return value._extent
    return _extent(value.value) if isinstance(value, Marked) else (0, 1)
