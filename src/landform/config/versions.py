"""Versions and the constraints on them. Providers and modules follow slightly different rules."""

import operator
import re
from collections.abc import Callable
from functools import total_ordering
from typing import NamedTuple

_VERSION = r"v?([0-9]{1,19}(?:\.[0-9]{1,19}){0,2})(?:-([\w-]+(?:\.[\w-]+)*))?(?:\+([\w-]+(?:\.[\w-]+)*))?"
_Key = tuple[tuple[int, int, int], bool, tuple[tuple[bool, int, str], ...]]
_COMPARISONS: dict[str, Callable[[_Key, _Key], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "~>": operator.ge,
    "<=": operator.le,
    "<": operator.lt,
    "!=": operator.ne,
}  # in the order that lock files list them for one version


@total_ordering
class Version:
    """Ordered as in semantic versioning, where build metadata does not count."""

    __slots__ = ("key", "metadata", "numbers", "prerelease")

    def __init__(self, major: int, minor: int = 0, patch: int = 0, prerelease: str = "", metadata: str = "") -> None:
        self.numbers = major, minor, patch
        self.prerelease = prerelease
        self.metadata = metadata
        words = [(False, int(word), "") if word.isdigit() else (True, 0, word) for word in prerelease.split(".")]
        self.key: _Key = self.numbers, not prerelease, tuple(words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Version) and self.key == other.key

    def __lt__(self, other: "Version") -> bool:
        return self.key < other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def format(self, parts: int = 3) -> str:
        text = ".".join(map(str, self.numbers[:parts]))
        return text + (self.prerelease and f"-{self.prerelease}") + (self.metadata and f"+{self.metadata}")

    def __str__(self) -> str:
        return self.format()

    def __repr__(self) -> str:
        return f"Version({self})"


class _Term(NamedTuple):
    operator: str
    version: Version
    fixed: int  # how many leading numbers `~>` holds still

    def holds(self, version: Version) -> bool:
        same_series = version.numbers[: self.fixed] == self.version.numbers[: self.fixed]
        return same_series and _COMPARISONS[self.operator](version.key, self.version.key)

    def admits_prerelease(self, version: Version) -> bool:
        """By the rules for modules, where a range reaches the prereleases of the version that it names."""
        if self.operator in ("=", "!="):
            return True
        if not version.prerelease:
            return not (self.operator == "~>" and self.version.prerelease)
        return bool(self.version.prerelease) and version.numbers == self.version.numbers

    def __str__(self) -> str:
        if self.operator == "=":
            return str(self.version)
        return f"{self.operator} {self.version.format(self.fixed + 1 if self.operator == '~>' else 3)}"


class Constraints(NamedTuple):
    terms: tuple[_Term, ...]
    for_modules: bool = False

    def allows(self, version: Version) -> bool:
        if not all(term.holds(version) for term in self.terms):
            return False
        if self.for_modules and not all(term.admits_prerelease(version) for term in self.terms):
            return False
        # A prerelease is never picked unless it was asked for.
        return not version.prerelease or any(
            term.operator == "=" or (self.for_modules and term.operator != "!=") for term in self.terms
        )

    def __str__(self) -> str:
        """The form that lock files must have."""
        return ", ".join(map(str, self.terms))


def _parse(text: str) -> tuple[Version, int]:
    match = re.fullmatch(_VERSION, text, re.ASCII)
    if not match:
        raise ValueError(f'"{text}" is not a version such as 1.2.0')
    numbers = [int(number) for number in match[1].split(".")]
    major, minor, patch = [*numbers, 0, 0][:3]
    return Version(major, minor, patch, match[2] or "", match[3] or ""), len(numbers)


def parse_version(text: str) -> Version:
    return _parse(text.strip())[0]


def parse_constraints(text: str, *, for_modules: bool = False) -> Constraints:
    """Comma-separated terms; empty text allows every release.

    `for_modules` selects the rules of module versions and `required_version`: there `~> 1` has no upper bound,
    and a range can match a prerelease.
    """
    terms = {_term(part.strip(), for_modules) for part in text.split(",")} if text.strip() else set()
    rank = list(_COMPARISONS).index
    ordered = sorted(terms, key=lambda term: (term.version.key, rank(term.operator), -term.fixed))
    return Constraints(tuple(ordered), for_modules)


def _term(text: str, for_modules: bool) -> _Term:
    rest = text.lstrip("<>=!~^")
    symbol = text.removesuffix(rest) or "="
    if symbol not in _COMPARISONS:
        raise ValueError(f'"{symbol}" is not one of the operators {" ".join(_COMPARISONS)}')
    version, parts = _parse(rest.lstrip())
    return _Term(symbol, version, max(parts - 1, 0 if for_modules else 1) if symbol == "~>" else 0)
