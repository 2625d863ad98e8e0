"""Splits valid native syntax into tokens, keeping the comments and line breaks that the parser's scanner drops."""

import re
from collections.abc import Iterator
from typing import NamedTuple

NAME, NUMBER, COMMENT, NEWLINE = "name", "number", "comment", "newline"
TEXT = "text"  # literal characters of a string or heredoc
OPEN_STRING, CLOSE_STRING = "open string", "close string"  # quotes, or a heredoc's first and last line
OPEN_SEQUENCE, CLOSE_SEQUENCE = "open sequence", "close sequence"  # around an interpolation or directive

OPENERS = frozenset(("(", "[", "{", OPEN_SEQUENCE))
CLOSERS = frozenset((")", "]", "}", CLOSE_SEQUENCE))

_NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-,./:-@\[-^`{-\x7f]*+"
_CODE = re.compile(
    rf"[ \t]*+(?:(?P<name>{_NAME})|(?P<newline>\r?\n)"
    r"|(?P<comment>(?:#|//)[^\n]*+\n?|/\*.*?\*/)"
    r"|(?P<number>[0-9]++(?:\.*+(?:[0-9]++|[eE][+-]?[0-9]))*+)"
    rf"|(?P<heredoc><<-?{_NAME}\r?\n)"
    r"|(?P<mark>\.\.\.|[=!<>]=|=>|&&|\|\||::|~\}|[^ \t]))",
    re.DOTALL,
)
_SEQUENCE = re.compile(r"[$%]\{~?")
_QUOTED = re.compile(r'(?:[^"\\$%]++|\\.|\$\$\{|%%\{|[$%](?!\{))++')
_LINE = re.compile(r"(?:[^\n$%]++|\$\$\{|%%\{|[$%](?!\{))*+\n?")


class Token(NamedTuple):
    kind: str  # one of the names above; punctuation is its own kind
    text: str

    @property
    def ends_line(self) -> bool:
        return self.kind in (NEWLINE, COMMENT) and self.text.endswith("\n")


def tokenize(text: str) -> list[Token]:
    """All of the text but the blanks between tokens."""
    return list(_Tokenizer(text).tokens())


class _Tokenizer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        # What is open, innermost last: "{", "${", a quote, or "<<" and a heredoc's marker.
        self._open: list[str] = ["{"]

    def tokens(self) -> Iterator[Token]:
        while self._at < len(self._text):
            inside = self._open[-1]
            if inside.endswith("{"):
                match = _CODE.match(self._text, self._at)
                if match is None:
                    return
                yield self._code(match)
            elif match := _SEQUENCE.match(self._text, self._at):
                self._open.append("${")
                yield self._take(OPEN_SEQUENCE, match[0])
            else:
                yield self._quoted() if inside == '"' else self._heredoc(inside[2:])

    def _take(self, kind: str, text: str) -> Token:
        self._at += len(text)
        return Token(kind, text)

    def _code(self, match: re.Match[str]) -> Token:
        kind = match.lastgroup or ""
        text, self._at = match[kind], match.end()
        if kind == "heredoc" or text == '"':
            self._open.append(text.rstrip("\r\n").replace("<<-", "<<", 1))
            return Token(OPEN_STRING, text)
        if text == "{":
            self._open.append(text)
        elif text in ("}", "~}") and self._open.pop() == "${":
            return Token(CLOSE_SEQUENCE, text)
        return Token(text if kind == "mark" else kind, text)

    def _quoted(self) -> Token:
        if match := _QUOTED.match(self._text, self._at):
            return self._take(TEXT, match[0])
        self._open.pop()
        return self._take(CLOSE_STRING, '"')

    def _heredoc(self, marker: str) -> Token:
        match = _LINE.match(self._text, self._at)
        assert match is not None
        line = match[0]
        whole = self._text[self._at - 1] == "\n" and (line.endswith("\n") or match.end() == len(self._text))
        if whole and line.strip() == marker:
            self._open.pop()
            return self._take(CLOSE_STRING, line.removesuffix("\n").removesuffix("\r"))
        return self._take(TEXT, line)
