"""DEFLATE blocks (RFC 1951): each is written stored, with the fixed code or with its own, whichever is smallest."""

import struct
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

Token: TypeAlias = int | tuple[int, int]  # a byte, or a length and a distance

_END_OF_BLOCK = 256
_FIXED_LITERALS = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8
_FIXED_DISTANCES = [5] * 30
_HEADER_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
_LITERAL, _DISTANCE = 0, 1


class _Symbol(NamedTuple):
    code: int
    extra: int = 0
    extra_bits: int = 0
    alphabet: int = _LITERAL


def _symbols(tokens: Sequence[Token]) -> Iterator[_Symbol]:
    for token in tokens:
        if isinstance(token, int):
            yield _Symbol(token)
            continue
        length, distance = token[0] - 3, token[1] - 1
        bits = max(length.bit_length() - 3, 0)
        yield _Symbol(285) if length == 255 else _Symbol(257 + 4 * bits + (length >> bits), length % (1 << bits), bits)
        bits = max(distance.bit_length() - 2, 0)
        yield _Symbol(2 * bits + (distance >> bits), distance % (1 << bits), bits, _DISTANCE)
    yield _Symbol(_END_OF_BLOCK)


def _code_lengths(counts: Mapping[int, int], longest: int) -> list[int]:
    """Optimal lengths of at most `longest` bits, by package-merge. On equal weight a package goes first."""
    leaves = sorted((count, [code]) for code, count in counts.items())
    row = leaves
    for _ in range(min(longest, len(leaves) - 1) - 1):
        packages = [(a[0] + b[0], a[1] + b[1]) for a, b in zip(row[::2], row[1::2], strict=False)]
        row = sorted(packages + leaves, key=itemgetter(0))
    lengths = [0] * (max(counts) + 1)
    for _, codes in row[: max(2 * len(leaves) - 2, 1)]:
        for code in codes:
            lengths[code] += 1
    return lengths


def _canonical(lengths: Sequence[int]) -> dict[int, tuple[int, int]]:
    """Each symbol's bits, reversed for writing, and their number."""
    codes, bits, previous = {}, 0, 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        bits <<= length - previous
        codes[symbol] = (int(f"{bits:0{length}b}"[::-1], 2), length)
        bits, previous = bits + 1, length
    return codes


def _run_length_coded(lengths: Sequence[int]) -> Iterator[_Symbol]:
    for length, group in groupby(lengths):
        count = len(list(group))
        if length:
            yield _Symbol(length)
            count -= 1
        while count >= 3:
            run = min(count, 6 if length else 138)
            yield (
                _Symbol(16, run - 3, 2) if length else _Symbol(18, run - 11, 7) if run > 10 else _Symbol(17, run - 3, 3)
            )
            count -= run
        yield from [_Symbol(length)] * count


def _dynamic_header(literals: list[int], distances: list[int]) -> list[tuple[int, int]]:
    """The fields that describe a block's own codes, each a value and its number of bits."""
    symbols = list(_run_length_coded(literals + distances))
    codes = _canonical(_code_lengths(Counter(symbol.code for symbol in symbols), 7))
    lengths = [codes[code][1] if code in codes else 0 for code in _HEADER_ORDER]
    while len(lengths) > 4 and not lengths[-1]:
        lengths.pop()
    fields = [(len(literals) - 257, 5), (len(distances) - 1, 5), (len(lengths) - 4, 4)]
    fields += [(length, 3) for length in lengths]
    for symbol in symbols:
        fields += [codes[symbol.code], (symbol.extra, symbol.extra_bits)]
    return fields


def _cost(counts: Sequence[Mapping[int, int]], lengths: Sequence[Sequence[int]]) -> int:
    return sum(n * table[code] for used, table in zip(counts, lengths, strict=True) for code, n in used.items())


class BlockWriter:
    def __init__(self) -> None:
        self.output = bytearray()
        self._pending = 0
        self._pending_bits = 0

    def _write(self, value: int, bits: int) -> None:
        self._pending |= value << self._pending_bits
        self._pending_bits += bits
        while self._pending_bits >= 8:
            self.output.append(self._pending & 0xFF)
            self._pending >>= 8
            self._pending_bits -= 8

    def write_stored(self, data: bytes, final: bool) -> None:
        self._write(final, 3)
        self._write(0, -self._pending_bits % 8)
        self.output += struct.pack("<HH", len(data), len(data) ^ 0xFFFF) + data

    def write_block(self, tokens: Sequence[Token], original: bytes | None) -> None:
        symbols = list(_symbols(tokens))
        # A block with no match still describes one distance, and is charged for it.
        counts = [Counter(s.code for s in symbols if s.alphabet == kind) or {0: 1} for kind in (_LITERAL, _DISTANCE)]
        own = [_code_lengths(used, 15) for used in counts]
        header = _dynamic_header(*own)
        fixed = [_FIXED_LITERALS, _FIXED_DISTANCES]
        own_size, fixed_size = sum(bits for _, bits in header) + _cost(counts, own), _cost(counts, fixed)
        size = 3 + min(own_size, fixed_size) + sum(symbol.extra_bits for symbol in symbols)
        if original is not None and len(original) <= 0xFFFF and (len(original) + 5) * 8 < size:
            self.write_stored(original, final=False)
            return
        for field in [(4, 3), *header] if own_size < fixed_size else [(2, 3)]:
            self._write(*field)
        codes = [_canonical(lengths) for lengths in (own if own_size < fixed_size else fixed)]
        for symbol in symbols:
            value, bits = codes[symbol.alphabet][symbol.code]
            self._write(value | symbol.extra << bits, bits + symbol.extra_bits)
