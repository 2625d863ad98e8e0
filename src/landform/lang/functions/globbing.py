"""The patterns of `fileset`: `*`, `**`, `?`, `[class]`, `{a,b}` and backslash escapes."""

import os
import re
from collections.abc import Iterator
from fnmatch import translate

from landform.lang.function import FunctionError

_MAX_ALTERNATIVES = 10_000
_CLASS = r"\[(?:\\.|[^\]\\])*+\]"


def matching_files(directory: str, pattern: str) -> set[str]:
    """The paths of the regular files that match, each starting with `directory`."""
    found: set[str] = set()
    for alternative in _alternatives(pattern):
        segments = [segment for segment in alternative.split("/") if segment]
        found.update(filter(os.path.isfile, _walk(directory, segments, frozenset())))
    return found


def _invalid(reason: str) -> FunctionError:
    return FunctionError(f"invalid pattern: {reason}", 1)


def _alternatives(pattern: str) -> list[str]:
    enclosing: list[tuple[list[str], list[str]]] = []  # for each open brace: what precedes it, and its choices
    current = [""]
    for token in re.findall(rf"\\.|{_CLASS}|.", pattern, re.DOTALL):
        if token in ("\\", "[", "[]", "[^]", "[!]"):
            raise _invalid("a bracket or an escape is incomplete")
        if token == "{":
            enclosing.append((current, []))
            current = [""]
        elif token == "," and enclosing:
            enclosing[-1][1].extend(current)
            current = [""]
        elif token == "}" and enclosing:
            starts, choices = enclosing.pop()
            if len(starts) * len(choices + current) > _MAX_ALTERNATIVES:
                raise _invalid(f"it has more than {_MAX_ALTERNATIVES:,} alternatives")
            current = [start + choice for start in starts for choice in choices + current]
        else:
            current = [text + token for text in current]
    if enclosing:
        raise _invalid("a brace is never closed")
    return current


def _segment_regex(segment: str) -> re.Pattern[str]:
    def in_fnmatch_syntax(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "\\":
            return f"[{token[1]}]" if token[1] in "*?[" else token[1]
        negated = token[1] in "^!"
        members = token[1 + negated : -1]
        # fnmatch has no escapes: it reads "]" as a member only if first, and "-" only if last.
        plain = re.sub(r"\\[]-]|\\(.)", r"\1", members)
        return "[" + "!" * negated + "]" * ("\\]" in members) + plain + "-" * ("\\-" in members) + "]"

    return re.compile(translate(re.sub(rf"\\.|{_CLASS}", in_fnmatch_syntax, segment)))


def _entries(directory: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as listing:
            return list(listing)
    except OSError:  # like the peers, find nothing where there is nothing to list
        return []


def _walk(path: str, segments: list[str], entered: frozenset[str]) -> Iterator[str]:
    if not segments:
        yield path
        return
    segment, rest = segments[0], segments[1:]
    if segment == "**":
        while rest[:1] == ["**"]:
            rest = rest[1:]
        real = os.path.realpath(path)
        if real in entered:  # a link back to a parent
            return
        yield from _walk(path, rest or ["*"], frozenset())
        for entry in _entries(path):
            if os.path.isdir(entry.path):
                yield from _walk(entry.path, segments, entered | {real})
    elif re.search(r"[*?\[\\]", segment):
        regex = _segment_regex(segment)
        for entry in _entries(path):
            if regex.match(entry.name):
                yield from _walk(entry.path, rest, entered)
    else:
        yield from _walk(os.path.join(path, segment), rest, entered)
