"""Reading the values in a TOML topology: tables, lists, names and addresses."""

import re
from collections.abc import Callable, Collection, Mapping
from ipaddress import ip_address, ip_interface
from typing import Any, TypeVar

from pathval.support.errors import PathvalError, quoted, unknown, within
from pathval.topology.model import MTUS, Address, BareAddress, Topology

NEWEST_VERSION = 2
DEVICE_NAME = re.compile(r"\w[\w.-]{0,14}", re.ASCII)
KINDS = {
    bool: "true or false",
    int: "a whole number",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}

T = TypeVar("T")


def fields_of(
    value: object, required: Collection[str] = (), optional: Collection[str] = ()
) -> dict[str, Any]:
    """A table's values, by their keys in lower case."""
    fields = {}
    for key, item in expect(dict, value).items():
        if key.lower() not in (*required, *optional):
            raise unknown("key", key, (*required, *optional))
        if key.lower() in fields:
            raise PathvalError(f"the key {key.lower()!r} is given twice")
        fields[key.lower()] = item
    for key in required:
        if key not in fields:
            raise missing(key)
    return fields


def read_each(
    fields: Mapping[str, object], readers: Mapping[str, Callable[[object], object]]
) -> dict[str, Any]:
    """The values of those keys that are there and have a reader."""
    values = {}
    for key, read in readers.items():
        if key in fields:
            with within(key):
                values[key] = read(fields[key])
    return values


def missing(key: str) -> PathvalError:
    example = f"; start the file with 'version = {NEWEST_VERSION}'" if key == "version" else ""
    return PathvalError(f"the key {key!r} is missing{example}")


def refuse_in_version_1(fields: Collection[str], keys: Collection[str], version: int) -> None:
    for key in keys:
        if version == 1 and key in fields:
            raise PathvalError(f"the key {key!r} needs 'version = 2'")


def list_of(value: object) -> list[object]:
    """One item may stand without brackets."""
    return value if isinstance(value, list) else [value]


def expect(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise PathvalError(f"expected {KINDS[kind]}, not {quoted(value)}")
    return value


def number_in(allowed: range, value: object) -> int:
    number = expect(int, value)
    if isinstance(number, bool) or number not in allowed:
        raise PathvalError(f"must be from {allowed[0]} to {allowed[-1]}")
    return number


def mtu_of(value: object) -> int:
    return number_in(MTUS, value)


def node_of(value: object, topology: Topology) -> str:
    return topology.find(expect(str, value).strip())


def names_of(value: object) -> list[str]:
    """Reads "a b c", or ["a", "b", "c"]."""
    words = value if isinstance(value, list) else expect(str, value).split()
    if len(words) < 2:
        raise PathvalError(f'{quoted(value)} needs two nodes or more, as in "s r1 d"')
    return [expect(str, word) for word in words]


def device_of(value: object) -> str:
    device = expect(str, value)
    if not DEVICE_NAME.fullmatch(device):
        raise PathvalError(f"{quoted(device)} is not the name of a network device")
    return device


def address_of(value: object) -> Address:
    text = expect(str, value).strip()
    try:
        if "%" not in text:  # Python takes any text as an IPv6 zone
            return ip_interface(text)
    except ValueError:
        pass
    raise PathvalError(f"{quoted(text)} is not an address like 10.0.0.1/24 or fd00::1/64")


def bare_address_of(value: object) -> BareAddress:
    """The address of one machine, without a prefix."""
    text = expect(str, value).strip()
    try:
        address = ip_address(text)
    except ValueError:
        address = None
    if address is None or "%" in text or address.is_multicast or address.is_unspecified:
        raise PathvalError(f"{quoted(text)} is not an address like 192.0.2.1 or 2001:db8::1")
    return address
