"""The configuration that a server blueprint is being compiled to."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from landform.blueprints.problems import Place, Problems
from landform.blueprints.records import Record
from landform.blueprints.servers.model import Blueprint, RouteTable, Subnet, Tagged
from landform.blueprints.servers.parameters import DEPLOYMENT, Parameters
from landform.blueprints.tf_json import Raw, expression, identifier, template

T = TypeVar("T", bound=Tagged | Subnet | RouteTable)
_MAX_TAGS = 50


class Stack:
    def __init__(self, blueprint: Blueprint, directory: Path, problems: Problems) -> None:
        self.blueprint = blueprint
        self.directory = directory  # where the blueprint's relative paths start
        self.problems = problems
        self.parameters = Parameters(blueprint, problems)
        self.sections: dict[str, dict[str, Any]] = {"data": {}, "locals": {}, "resource": {}, "output": {}}
        self.origins: dict[str, Place] = {}
        self._collided: set[tuple[str, str]] = set()
        self.scripts: dict[str, str] = {}  # the user data of servers that we add ourselves, by name

    def resource(self, type_: str, name: str, place: Place, /, **arguments: Any) -> str:
        """Add a resource, without the arguments that are None, and give its address."""
        label = identifier(name)
        address = f"{type_}.{label}"
        self._claim(address, place)
        self.sections["resource"].setdefault(type_, {})[label] = _present(arguments)
        return address

    def data(self, type_: str, name: str, place: Place, /, **arguments: Any) -> str:
        """Add a lookup. Asking for the same one again shares it."""
        label, body = identifier(name), _present(arguments)
        address = f"data.{type_}.{label}"
        lookups = self.sections["data"].setdefault(type_, {})
        if lookups.get(label) != body:
            self._claim(address, place)
            lookups[label] = body
        return address

    def local(self, name: str, place: Place, value: Any) -> str:
        label = identifier(name)
        self._claim(f"local.{label}", place)
        self.sections["locals"][label] = value
        return f"local.{label}"

    def output(self, name: str, place: Place, value: str) -> None:
        label = identifier(name)
        self._claim(f"output.{label}", place)
        self.sections["output"][label] = {"value": value}

    def _claim(self, address: str, place: Place) -> None:
        first = self.origins.setdefault(address, place)
        # Two servers or VPCs whose names collide do so in everything that they bring. Once is enough to say.
        owners = first.field.partition(".")[0], place.field.partition(".")[0]
        if first != place and (owners[0] == owners[1] or owners not in self._collided):
            self._collided.add(owners)
            detail = f"This and {first.field} would both become {address}. Rename one of them."
            self.problems.error(place, "Names collide", detail)

    def account_fact(self, type_: str, attribute: str) -> Raw:
        """The partition, region or account that the stack is deployed in."""
        return expression(f"{self.data(type_, 'current', self.blueprint.at('appname'))}.{attribute}")

    def text(self, record: Record, field: str) -> Any:
        """A field's value with its parameters put in."""
        return self.parameters.fill(getattr(record, field), record.at(field))

    def either(self, record: Record, *fields: str) -> str | None:
        """Which of several fields that exclude one another is written."""
        given = [field for field in fields if record.has(field)]
        if len(given) > 1:
            detail = f'"{given[0]}" and "{given[1]}" cannot both be set. Keep one.'
            self.problems.error(record.at(given[1]), "Conflicting fields", detail)
        return given[0] if given else None

    def by_name(self, records: Iterable[T], noun: str) -> dict[str, T]:
        found: dict[str, T] = {}
        for record in records:
            if (name := record.name) and (first := found.setdefault(name, record)) is not record:
                detail = f'There is already a {noun} "{name}" at {first.at().range}. Rename one of them.'
                self.problems.error(record.at("name"), "Repeated name", detail)
        return found

    def is_scrubbed(self, owner: Tagged) -> bool:
        return self.blueprint.scrub_mu_isms if owner.scrub_mu_isms is None else owner.scrub_mu_isms

    def tags(self, owner: Tagged, name: str = "", **more: str) -> dict[str, Any] | None:
        """Our own tags unless they are scrubbed, and the user's, which win."""
        tags: dict[str, Any] = {}
        if not self.is_scrubbed(owner):
            deployment = self.parameters.builtin(DEPLOYMENT)
            ours = {"app": self.blueprint.appname, "deployment": deployment, **more}
            tags["Name"] = template(deployment, f"-{name or owner.name}")
            tags |= {f"landform:{key}": value for key, value in ours.items()}
        seen: set[str] = set()
        for tag in filter(lambda tag: tag.key, owner.tags):
            if tag.key in seen:
                self.problems.error(tag.at("key"), "Repeated tag", f'"{tag.key}" is set twice. Keep one.')
            elif tag.key.lower().startswith("aws:") or "${param." in tag.key:
                detail = 'A key cannot start with "aws:", which AWS reserves, or use a parameter.'
                self.problems.error(tag.at("key"), "Invalid tag", detail)
            seen.add(tag.key)
            tags[tag.key] = self.text(tag, "value")
        if len(tags) > _MAX_TAGS:
            detail = f"AWS allows {_MAX_TAGS} tags on a resource, the standard ones included."
            self.problems.error(owner.at("tags"), "Too many tags", detail)
        return tags or None


def id_of(address: str) -> Raw:
    return expression(f"{address}.id")


def _present(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None and value != []}
