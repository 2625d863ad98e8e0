"""What stands for a value that exists only once the stack is deployed.

The rules work on plain Python data, in which any part may be one of these terms.
"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from landform.diagnostics import Range


class Term(Struct, frozen=True):
    pass


class Ref(Term, frozen=True):
    """A resource, a pseudo parameter, or a parameter that we add, such as an image from SSM."""

    target: str


class Stored(Ref, frozen=True):
    """A value in SSM, which the provider marks as sensitive, whatever it is."""


class GetAtt(Term, frozen=True):
    target: str
    attribute: str


class Given(Term, frozen=True):
    """The parameter of a root variable. It `is_tame` if it can hold nothing that JSON would escape."""

    target: str
    is_tame: bool = False
    is_zero: bool = False  # by default


class Intrinsic(Term, frozen=True):
    """Such as `Fn::Base64`, with its argument."""

    name: str
    argument: Any


class Text(Term, frozen=True):
    """Text and terms, one after another."""

    parts: tuple[Any, ...]


class Json(Term, frozen=True):
    """The result of `jsonencode`. A policy takes the data; any other use needs the text."""

    data: Any
    text: Any


class Secret(Term, frozen=True):
    """A secret that is known now. It keeps no value, and becomes a NoEcho parameter."""


class Hidden(Term, frozen=True):
    """Something whose parameters must be NoEcho."""

    inner: Any


class InterfaceOf(Term, frozen=True):
    """An instance's first network interface, which CloudFormation can name only in a route."""

    instance: Any


class Opaque(Term, frozen=True):
    """A value that a template cannot have. Using it is an error."""

    reason: str = "It depends on a value that exists only at deploy time, in a way that a template cannot express."
    range: Range | None = None


ZONES = Intrinsic("Fn::GetAZs", "")


def text(*parts: Any) -> Any:
    """The parts joined: a string if they all are."""
    joined: list[Any] = []
    for part in parts:
        for piece in part.parts if isinstance(part, Text) else (part,):
            if isinstance(piece, bool | int | float):
                piece = str(piece).lower()
            if isinstance(piece, str) and joined and isinstance(joined[-1], str):
                joined[-1] += piece
            elif piece != "":
                joined.append(piece)
    return Text(tuple(joined)) if len(joined) > 1 else next(iter(joined), "")


def join(separator: str, items: Any) -> Any:
    if isinstance(items, Term):
        return Intrinsic("Fn::Join", [separator, items])
    return text(*[part for item in items for part in (separator, item)][1:])


def terms_in(data: Any) -> Iterator[Term]:
    if isinstance(data, Term):
        yield data
    if isinstance(data, dict):
        data = list(data.values())
    elif isinstance(data, Text | Intrinsic | Json | Hidden):
        data = [getattr(data, data.__struct_fields__[-1 if isinstance(data, Intrinsic) else 0])]
    for item in data if isinstance(data, list | tuple) else ():
        yield from terms_in(item)


def arn(service: str, *resource: Any, regional: bool = True) -> Any:
    region = Ref("AWS::Region") if regional else ""
    return text("arn:", Ref("AWS::Partition"), f":{service}:", region, ":", Ref("AWS::AccountId"), ":", *resource)
