"""Indents lines by their brackets, and aligns the equals signs and the comments of neighbouring lines."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, takewhile

from msgspec import Struct

from landform.formatting.spacing import spaced
from landform.formatting.tokens import CLOSERS, COMMENT, NEWLINE, OPEN_STRING, OPENERS, Token, tokenize
from landform.values.strings import graphemes


class _Line(Struct):
    """`value` and `comment` are added to `text` as they are aligned."""

    text: str
    value: str  # from the equals sign on, if the value ends on this line
    comment: str


def lay_out(text: str) -> str:
    tokens = tokenize(text)
    lines = list(_lines(tokens))
    _align(lines, lambda line: line.value)
    _align(lines, lambda line: line.comment)
    # Blanks that end the file stay, as spaces.
    trailing = 0 if tokens and tokens[-1].text.endswith((" ", "\t")) else len(text) - len(text.rstrip(" \t"))
    return "".join(line.text for line in lines) + " " * trailing


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.ends_line or end == len(tokens):
            yield tokens[start:end]
            start = end


def _lines(tokens: list[Token]) -> Iterator[_Line]:
    levels: list[int] = []  # for each level of indentation, the brackets that its first line left open
    for line in _split(tokens):
        comment = line.pop().text if len(line) > 1 and line[-1].kind == COMMENT else ""
        equals = next((index for index, token in enumerate(line) if index and token.kind == "="), len(line))
        if _balance(line[equals:]):
            equals = len(line)
        head = line[:equals]
        depth = _indent(levels, _balance(_before_heredoc(head)))
        yield _Line(("" if head[0].kind == NEWLINE else "  " * depth) + spaced(head), spaced(line[equals:]), comment)


def _before_heredoc(tokens: list[Token]) -> Iterable[Token]:
    return takewhile(lambda token: token.kind != OPEN_STRING or token.text == '"', tokens)


def _balance(tokens: Iterable[Token]) -> int:
    return sum((token.kind in OPENERS) - (token.kind in CLOSERS) for token in tokens)


def _indent(levels: list[int], balance: int) -> int:
    """The depth of a line that opens so many more brackets than it closes."""
    if balance > 0:
        levels.append(balance)
        return len(levels) - 1
    while balance < 0 and levels:
        balance += levels.pop()
    if balance > 0:
        levels.append(balance)
    return len(levels)


def _align(lines: list[_Line], column: Callable[[_Line], str]) -> None:
    for has_column, group in groupby(lines, lambda line: bool(column(line))):
        if has_column:
            neighbours = [(line, _width(line.text)) for line in group]
            widest = max(width for _, width in neighbours)
            for line, width in neighbours:
                line.text += " " * (widest - width + 1) + column(line)


def _width(text: str) -> int:
    return len(text) if text.isascii() and "\r" not in text else len(graphemes(text))
