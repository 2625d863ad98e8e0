"""A gzip compressor that makes the same choices as the peers', and so the same bytes.

zlib's output is as valid but differs, and a change in `user_data` replaces a server. This module finds the
matches; `deflate_blocks` codes them.
"""

import struct
import zlib
from array import array
from collections.abc import Iterator
from functools import lru_cache

from landform.lang.functions.deflate_blocks import BlockWriter, Token

_WINDOW = 32768
_SHORTEST, _LONGEST = 4, 258
_SHORTEST_REACH = 4096  # the shortest match pays only when it is this near
_LAZY_BELOW = 16  # a shorter match is dropped if the next byte starts a better one
_LONG_ENOUGH = 128
_TRIES = 128
_BLOCK_TOKENS = 16384
_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"


# Every instance of a resource tends to compress the same script, at plan and again at apply.
@lru_cache(maxsize=16)
def gzip(data: bytes) -> bytes:
    writer = BlockWriter()
    for tokens, original in _blocks(data):
        writer.write_block(tokens, original)
    writer.write_stored(b"", final=False)  # the peers flush before they close
    writer.write_stored(b"", final=True)
    return _HEADER + writer.output + struct.pack("<II", zlib.crc32(data), len(data) & 0xFFFFFFFF)


def _chains(data: bytes) -> "array[int]":
    """For each position, the nearest earlier one whose four bytes hash alike, or -1."""
    latest: dict[int, int] = {}
    earlier = array("q")
    word = int.from_bytes(data[:3])
    for position, byte in enumerate(data[3:]):
        word = (word << 8 | byte) & 0xFFFFFFFF
        bucket = (word * 0x1E35A7BD & 0xFFFFFFFF) >> 15
        earlier.append(latest.get(bucket, -1))
        latest[bucket] = position
    return earlier


def _best_match(data: bytes, earlier: "array[int]", position: int, oldest: int) -> tuple[int, int]:
    """The length and distance of the best match, whose length is below `_SHORTEST` if there is none."""
    ahead = data[position : position + _LONGEST]
    length, distance = _SHORTEST - 1, 0
    candidate = earlier[position]
    for _ in range(_TRIES):
        if candidate < oldest:
            break
        if data.startswith(ahead[: length + 1], candidate):
            difference = int.from_bytes(ahead) ^ int.from_bytes(data[candidate : candidate + len(ahead)])
            shared = len(ahead) - (difference.bit_length() + 7) // 8
            if shared > _SHORTEST or position - candidate <= _SHORTEST_REACH:
                length, distance = shared, position - candidate
                if length >= min(_LONG_ENOUGH, len(ahead)):
                    break
        candidate = earlier[candidate]
    return length, distance


def _tokens(data: bytes) -> Iterator[tuple[Token, int, int]]:
    """Each token, the position after it, and the first position that is still buffered."""
    earlier = _chains(data)
    position = base = 0
    held: tuple[int, int] | None = None  # the best match at the position before
    while position < len(data):
        # The peers buffer two windows, and drop the older when the lookahead runs short.
        if base + 2 * _WINDOW < min(len(data), position + _SHORTEST + _LONGEST):
            base += _WINDOW
        held_length = held[0] if held else _SHORTEST - 1
        found = (_SHORTEST - 1, 0)
        if held_length < min(_LAZY_BELOW, len(data) - position):
            found = _best_match(data, earlier, position, max(base, position - _WINDOW))
        if held and held_length >= max(_SHORTEST, found[0]):
            position += held_length - 1
            yield held, position, base
            held = None
            continue
        if held:
            yield data[position - 1], position, base
        held = found
        position += 1
    if held:
        yield data[-1], position, base


def _blocks(data: bytes) -> Iterator[tuple[list[Token], bytes | None]]:
    """The tokens of each block, and the bytes they stand for unless those have left the buffer."""
    tokens: list[Token] = []
    start = 0
    for token, end, base in _tokens(data):
        tokens.append(token)
        if len(tokens) == _BLOCK_TOKENS or end == len(data):
            yield tokens, data[start:end] if start >= base else None
            tokens, start = [], end
