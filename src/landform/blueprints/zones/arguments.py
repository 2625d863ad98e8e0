"""The provider arguments of a resource in the YAML, with what the zone insists on."""

import re
from collections.abc import Iterator
from typing import Any

from landform.blueprints.document import Entries, Items, Node, Scalar, plain
from landform.blueprints.problems import Place
from landform.blueprints.zones.model import Resource
from landform.blueprints.zones.stack import Arguments, Stack

_NOT_PASSED_ON = ("count", "for_each", "provisioner", "connection", "dynamic")


def arguments(stack: Stack, resource: Resource, **fixed: object) -> dict[str, Any]:
    """`fixed` are set by the zone. The file may repeat them, but not differ."""
    node: Entries = resource.__dict__["node"]
    body = Arguments()
    body.entry = resource
    for key, item in node.entries.items():
        if key.startswith("_") or not resource.has(key):
            continue
        body[key] = getattr(resource, key) if key in resource.__struct_fields__ else plain(item)
        place = resource.at(key)
        if key in _NOT_PASSED_ON:
            detail = f'A list entry cannot have "{key}". Declare the resource under terraform_deployments.'
            stack.problems.error(place, "Unsupported field", detail)
        elif key in fixed and body[key] not in (fixed[key], [fixed[key]]):
            stack.problems.error(place, "Field is set by the zone", f'The zone decides "{key}" here. Remove it.')
        for scalar in _scalars(item):
            if re.search(r"\$\{\s*(google_\w+|data|module|local|var)\.", scalar.text):
                detail = "This is kept as text. A resource that refers to another belongs under terraform_deployments."
                stack.problems.warn(Place(place.field, scalar.range), "Reference is not evaluated", detail)
    if body.get("provider") == "google-beta" and "google-beta" not in stack.providers:
        stack.providers.append("google-beta")
    body.update(fixed)
    return body


def extend(body: dict[str, Any], key: str, more: list[Any]) -> None:
    """Add to a list, or to a nested block that may be written as one mapping."""
    given = body.get(key, [])
    items = given if isinstance(given, list) else [given]
    if merged := items + [each for each in more if each not in items]:
        body[key] = merged


def _scalars(node: Node) -> Iterator[Scalar]:
    if isinstance(node, Scalar):
        yield node
    else:
        for item in node.items if isinstance(node, Items) else node.entries.values():
            yield from _scalars(item)
