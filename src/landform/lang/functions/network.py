"""Functions of IPv4 and IPv6 address ranges."""

import re
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple

from landform.lang.function import FunctionError, Param
from landform.lang.functions.arguments import STRINGS, builtin, string_list, strings, text_function, whole
from landform.values.types import BOOL, NUMBER, STRING
from landform.values.value import Number, Value

_MAPPED = 0xFFFF << 32  # ::ffff:0:0/96, where IPv6 holds the IPv4 addresses


class _Network(NamedTuple):
    first: int
    length: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << (self.bits - self.length)

    def __str__(self) -> str:
        network = _unmapped(self)
        return f"{_address_text(network.first, network.bits)}/{network.length}"


def _unmapped(network: _Network) -> _Network:
    if network.length >= 96 and network.first >> 32 == _MAPPED >> 32:
        return _Network(network.first - _MAPPED, network.length - 96, 32)
    return network


def _address_text(address: int, bits: int) -> str:
    address, _, bits = _unmapped(_Network(address, bits, bits))
    return str(IPv4Address(address) if bits == 32 else IPv6Address(address))


def _address(text: str) -> _Network:
    # The language allows leading zeros, and never reads them as octal.
    plain = re.sub(r"(?<![0-9A-Fa-f])0+(?=[0-9A-Fa-f])", "", text)
    if "%" in plain:
        raise ValueError("a zone is not allowed")
    address = IPv6Address(plain) if ":" in plain else IPv4Address(plain)
    return _Network(int(address), address.max_prefixlen, address.max_prefixlen)


def _network(text: str, argument: int = 0) -> _Network:
    address, _, length = text.partition("/")
    try:
        first, _, bits = _address(address)
        if length.isascii() and length.isdigit() and int(length) <= bits:
            host_bits = bits - int(length)
            return _Network(first >> host_bits << host_bits, int(length), bits)
    except ValueError:
        pass
    raise FunctionError("invalid CIDR address; it must look like 10.0.0.0/16 or fd00::/56", argument, f'"{text}"')


def _integer(number: Number, argument: int) -> int:
    return number if isinstance(number, int) else whole(number, argument)


def _cidrhost(prefix: str, number: Number) -> Value:
    network, host = _network(prefix), _integer(number, 1)
    if not -network.size <= host < network.size:
        raise FunctionError("the prefix has no room for a host with this number", 1)
    return _address_text(network.first + host % network.size, network.bits)


def _cidrnetmask(prefix: str) -> str:
    network = _network(prefix)
    if network.bits != 32:
        raise FunctionError("only IPv4 networks have a netmask", 0)
    return str(IPv4Address(2**32 - network.size))


def _extended(network: _Network, newbits: Number, argument: int, fewest: int) -> _Network:
    extension = whole(newbits, argument)
    if extension < fewest:
        raise FunctionError(f"the number of new bits must be at least {fewest}", argument)
    if network.length + extension > network.bits:
        raise FunctionError(f"the prefix would be longer than the {network.bits} bits of an address", argument)
    return network._replace(length=network.length + extension)


def _cidrsubnet(prefix: str, newbits: Number, netnum: Number) -> Value:
    network = _network(prefix)
    subnet = _extended(network, newbits, 1, fewest=0)
    offset = _integer(netnum, 2) * subnet.size
    if not 0 <= offset < network.size:
        raise FunctionError("the new bits have no room for a subnet with this number", 2)
    return str(subnet._replace(first=network.first + offset))


def _cidrsubnets(prefix: str, *extensions: Number) -> Value:
    network = _network(prefix)
    subnets: list[Value] = []
    free = network.first
    for argument, newbits in enumerate(extensions, 1):
        subnet = _extended(network, newbits, argument, fewest=1)
        first = free + -free % subnet.size
        free = first + subnet.size
        if free > network.first + network.size:
            raise FunctionError("not enough address space remains for this subnet", argument)
        subnets.append(str(subnet._replace(first=first)))
    return string_list(subnets)


def _cidrcontains(prefix: str, candidate: str) -> Value:
    outer = _unmapped(_network(prefix))
    try:
        inner = _unmapped(_address(candidate))
    except ValueError:
        inner = _unmapped(_network(candidate, 1))
    if inner.bits != outer.bits:
        raise FunctionError("one argument is IPv4 and the other IPv6")
    return outer.first <= inner.first and inner.first + inner.size <= outer.first + outer.size


_PREFIX = Param("prefix", STRING)

FUNCTIONS = {
    "cidrcontains": builtin(
        _cidrcontains, BOOL, *strings("containing_prefix", "contained_ip_or_prefix"), not_null=False
    ),
    "cidrhost": builtin(_cidrhost, STRING, _PREFIX, Param("hostnum", NUMBER)),
    "cidrnetmask": text_function(_cidrnetmask, "prefix"),
    "cidrsubnet": builtin(_cidrsubnet, STRING, _PREFIX, Param("newbits", NUMBER), Param("netnum", NUMBER)),
    "cidrsubnets": builtin(_cidrsubnets, STRINGS, _PREFIX, variadic=Param("newbits", NUMBER)),
}
