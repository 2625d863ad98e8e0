"""Finds the rules for a resource type."""

from functools import cache
from importlib import import_module

from landform.maps.rules.vocabulary import Kind, Table

_MODULES = {
    "aws": "aws",
    "azurerm": "azure",
    "flexibleengine": "openstack",
    "google": "google",
    "openstack": "openstack",
}
# Their resources live only in the state or on the machine that runs the apply.
_HELPERS = ("archive", "cloudinit", "external", "local", "null", "random", "template", "terraform", "time", "tls")
# Nearly every type of these is a thing in its own right, so one that is not listed is still drawn.
_OPEN_ENDED = ("flexibleengine", "openstack")

FALLBACK = Kind("node", "generic", regional=False)


def has_rules(type_: str) -> bool:
    return type_.partition("_")[0] in _MODULES


def is_helper(type_: str) -> bool:
    return type_.partition("_")[0] in _HELPERS


@cache
def kind_of(type_: str) -> Kind | None:
    """None for a type that its provider's table does not draw."""
    provider, _, name = type_.partition("_")
    if provider not in _MODULES:
        return FALLBACK
    table: Table = import_module(f"landform.maps.rules.{_MODULES[provider]}").TABLE
    return table.get(name, Kind("node", "generic") if provider in _OPEN_ENDED else None)
