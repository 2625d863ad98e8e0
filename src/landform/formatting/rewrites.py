"""Older spellings that have a plainer form: bare labels, quoted types, and strings that are one interpolation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from landform.addresses import quote
from landform.formatting.tokens import (
    CLOSE_SEQUENCE,
    CLOSE_STRING,
    NEWLINE,
    OPEN_SEQUENCE,
    OPEN_STRING,
    TEXT,
    Token,
    tokenize,
)
from landform.syntax.tree import Block, Body

_TYPES = {
    '"string"': "string",
    '"list"': "list(string)",
    '"map"': "map(string)",
    "list": "list(any)",
    "map": "map(any)",
    "set": "set(any)",
}


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def rewrite(body: Body, *, across_lines: bool) -> str:
    """The text of a file's body. `across_lines` also unwraps interpolations that span lines."""
    text, parts, at = body.range.source.text, [], 0
    for edit in sorted(_edits(body, (), across_lines)):
        parts += [text[at : edit.start], edit.text]
        at = edit.end
    return "".join([*parts, text[at:]])


def _edits(body: Body, within: tuple[str, ...], across_lines: bool) -> Iterator[_Edit]:
    content = body.guess()
    for name, attribute in content.attributes.items():
        range = attribute.expression.range
        old = new = range.text
        if (within, name) == (("variable",), "type"):
            new = _TYPES.get(old, old)
        elif old.startswith('"${') and (across_lines or "\n" not in old):
            new = _unwrapped(old)
        if new != old:
            yield _Edit(range.start, range.end, new)
    for block in content.blocks:
        if block.labels:
            yield _quoted_labels(block)
        yield from _edits(block.body, (*within, block.type), across_lines)


def _quoted_labels(block: Block) -> _Edit:
    keyword = re.match(r'[^ \t"/]++', block.range.text)
    assert keyword is not None
    return _Edit(block.range.start + keyword.end(), block.range.end, " ".join(["", *map(quote, block.labels)]))


def _unwrapped(text: str) -> str:
    tokens = tokenize(text)
    inner = tokens[2:-2]
    if (tokens[-2].kind, tokens[-1].kind) != (CLOSE_SEQUENCE, CLOSE_STRING) or _is_template(inner):
        return text
    code = [index for index, token in enumerate(inner) if token.kind != NEWLINE]
    inner = inner[code[0] : code[-1] + 1]
    bare = text[len(tokens[1].text) + 1 : -len(tokens[-2].text) - 1].lstrip(" \t\r\n")
    bare = bare[: bare.rindex(inner[-1].text) + len(inner[-1].text)]
    needs_parentheses = any(token.kind == NEWLINE for token in inner) and (inner[0].kind, inner[-1].kind) != ("(", ")")
    return f"({bare})" if needs_parentheses else bare


def _is_template(tokens: list[Token]) -> bool:
    """Whether there is a sequence outside all the quoted strings among these."""
    quotes = 0
    for token in tokens:
        if token.text == '"' and token.kind != TEXT:
            quotes += 1 if token.kind == OPEN_STRING else -1
        elif not quotes and token.kind in (OPEN_SEQUENCE, CLOSE_SEQUENCE):
            return True
    return False
