"""A TOML topology's `links`, and its [[link]] tables."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from pathval.support.errors import PathvalError, quoted, within
from pathval.topology import quantities
from pathval.topology.model import NODE_NAME, Conditions, Endpoint, Link, Topology
from pathval.topology.toml_values import (
    bare_address_of,
    expect,
    fields_of,
    list_of,
    mtu_of,
    names_of,
    number_in,
    read_each,
)

PORTS = range(1, 65535)  # a tunnel also names the port after its own
VXLAN_PORT = 4789
ENDPOINT_FORMS = (
    re.compile(r"\[(?P<address>.*)\](?::(?P<port>\d{1,9}))?", re.ASCII),
    re.compile(r"(?P<address>[^:]*):(?P<port>\d{1,9})", re.ASCII),
)
CONDITION_READERS = {
    "delay": quantities.delay_of,
    "bandwidth": quantities.bandwidth_of,
    "queue": quantities.queue_of,
    "loss": quantities.probability_of,
    "reorder": quantities.probability_of,
}

T = TypeVar("T")


def read_links(chains: object, tables: object, topology: Topology) -> None:
    spellings: dict[str, str] = {}
    with within("links"):
        for chain in list_of(chains):
            _add_chain(names_of(chain), spellings, topology)
    for number, table in enumerate(list_of(tables), 1):
        with within(f"link {number}"):
            _read_link(table, spellings, topology)
    if not spellings:
        raise PathvalError('links: there are none; write them as in ["s r1 r2 d"]')


def _add_chain(names: Sequence[str], spellings: dict[str, str], topology: Topology) -> None:
    """`spellings` has every name so far, by its lower case."""
    for name in names:
        if not NODE_NAME.fullmatch(name):
            raise PathvalError(
                f"{quoted(name)} cannot name a node; use 1 to 63 ASCII letters, digits, "
                "'_', '.' and '-', not starting with '.' or '-'"
            )
        other = spellings.setdefault(name.lower(), name)
        if other != name:
            raise PathvalError(f"{other} and {name} differ only in letter case; use one")
    for a, b in pairwise(names):
        if a == b:
            raise PathvalError(f"{a} is linked to itself; remove the loop")
        topology.graph.add_edge(a, b)


def _read_link(table: object, spellings: dict[str, str], topology: Topology) -> None:
    optional = ("mtu", "udp", "nat", "routers", "weight", *CONDITION_READERS)
    fields = fields_of(table, required=("between",), optional=optional)
    ends = names_of(fields["between"])
    if len(ends) > 2:
        raise PathvalError("'between' names two nodes; give each link a [[link]] of its own")
    _add_chain(ends, spellings, topology)
    if frozenset(ends) in topology.links:
        raise PathvalError(f"an earlier [[link]] is between {ends[0]} and {ends[1]} too; join them")
    if "udp" in fields and "routers" in fields:
        raise PathvalError("give 'udp' or 'routers', not both")
    if "nat" in fields and "udp" not in fields:
        raise PathvalError("'nat' goes with 'udp'; only a tunnel can cross a NAT")

    link = Link(
        **read_each(fields, {"mtu": mtu_of, "weight": quantities.weight_of}),
        conditions=Conditions(**read_each(fields, CONDITION_READERS)),
    )
    if "udp" in fields:
        link = replace(link, udp=_tunnel(fields, ends))
    if "routers" in fields:
        with within("routers"):
            link = replace(link, routers=_at_both_ends(fields["routers"], ends, bare_address_of))
    topology.links[frozenset(ends)] = link


def _tunnel(fields: Mapping[str, Any], ends: Sequence[str]) -> dict[str, Endpoint]:
    with within("udp"):
        endpoints = _at_both_ends(fields["udp"], ends, _endpoint)
        first, second = (endpoint.address for endpoint in endpoints.values())
        if first.version != second.version:
            raise PathvalError("both ends need IPv4 addresses, or both IPv6")
        if first == second:
            raise PathvalError(f"both ends have the address {first}; give each its own")
    with within("nat"):
        for node, port in _by_end(fields.get("nat", {}), ends).items():
            endpoints[node] = replace(endpoints[node], port_behind_nat=number_in(PORTS, port))
    return endpoints


def _endpoint(value: object) -> Endpoint:
    """Reads "192.0.2.1:4789" or "[2001:db8::1]:4789". The port may be left out."""
    text = expect(str, value).strip()
    for form in ENDPOINT_FORMS:
        match = form.fullmatch(text)
        if match:
            with within("the port"):
                port = number_in(PORTS, int(match["port"] or VXLAN_PORT))
            return Endpoint(bare_address_of(match["address"]), port)
    return Endpoint(bare_address_of(text), VXLAN_PORT)


def _by_end(table: object, ends: Sequence[str]) -> dict[str, object]:
    """A table's values, by the ends of the link that its keys name."""
    fields = fields_of(table, optional=[end.lower() for end in ends])
    return {end: fields[end.lower()] for end in ends if end.lower() in fields}


def _at_both_ends(table: object, ends: Sequence[str], read: Callable[[object], T]) -> dict[str, T]:
    values = _by_end(table, ends)
    for end in ends:
        if end not in values:
            raise PathvalError(f"it has no address for {end}")
    return {end: read(values[end]) for end in ends}
