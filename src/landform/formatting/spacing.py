"""Whether two neighbouring tokens have a space between them."""

from collections.abc import Sequence

from landform.formatting.tokens import (
    CLOSE_SEQUENCE,
    CLOSE_STRING,
    CLOSERS,
    NAME,
    NEWLINE,
    NUMBER,
    OPEN_SEQUENCE,
    OPEN_STRING,
    OPENERS,
    TEXT,
    Token,
)

_CLINGS_LEFT = frozenset((NEWLINE, ".", ",", "...", "::", TEXT, CLOSE_STRING))
_CLINGS_RIGHT = frozenset((".", "::", "!", TEXT, OPEN_STRING))
_INDEXABLE = CLOSERS | {NAME, NUMBER}
_OPERATORS = ("+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||", "!")
# After these a minus is a sign. "" is the start of a line.
_BEFORE_OPERAND = frozenset(("", "(", "[", "{", "=", ":", ",", "?", *_OPERATORS))


def spaced(tokens: Sequence[Token]) -> str:
    parts, earlier = [], ""
    for index, token in enumerate(tokens):
        if index:
            left = tokens[index - 1]
            if _has_space(earlier, left, token.kind):
                parts.append(" ")
            earlier = left.kind
        parts.append(token.text)
    return "".join(parts)


def _has_space(earlier: str, token: Token, right: str) -> bool:
    left = token.kind
    if right in _CLINGS_LEFT or left in _CLINGS_RIGHT or (left, right) == (NAME, "("):
        return False
    if left == "," or (earlier, left, token.text) == (NAME, NAME, "in"):
        return True
    if left == "-":
        return earlier not in _BEFORE_OPERAND
    if right == "[" and left in _INDEXABLE:
        return False
    if left == "{" or right == "}":
        return (left, right) != ("{", "}")
    if (left, right) in ((OPEN_SEQUENCE, "{"), ("}", CLOSE_SEQUENCE)):
        return True
    return left not in OPENERS and right not in CLOSERS and (left, right) != (CLOSE_SEQUENCE, OPEN_SEQUENCE)
