"""Our own topology format, which docs/topologies.md describes."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import rtoml

from pathval.support.errors import PathvalError, quoted, unknown, within
from pathval.support.sequences import distinct
from pathval.topology.model import FORMATS, ROUTINGS, Flow, Route, Topology
from pathval.topology.quantities import rate_of, sizes_of
from pathval.topology.settings import setting_of
from pathval.topology.toml_links import read_links
from pathval.topology.toml_nodes import read_node
from pathval.topology.toml_values import (
    NEWEST_VERSION,
    expect,
    fields_of,
    list_of,
    missing,
    mtu_of,
    names_of,
    node_of,
    read_each,
    refuse_in_version_1,
)

KEYS_OF_VERSION_2 = ("link", "probe", "settings")
FLOW_KEYS_OF_VERSION_2 = ("via", "backup", "rate", "sizes")
# A file that has no such line was not meant to be one of ours.
KEY_AND_VALUE = re.compile(r"^[ \t\"']*+(version|links)[ \t\"']*+=", re.IGNORECASE | re.MULTILINE)


def parse_toml(text: str) -> Topology:
    document = _document(text)
    # A later version may have other keys, so its number is the better thing to complain of.
    with within("version"):
        _check_version(document)
    optional = ("links", "mtu", "flow", "node", *KEYS_OF_VERSION_2)
    fields = fields_of(document, required=("version",), optional=optional)
    version = fields["version"]
    refuse_in_version_1(fields, KEYS_OF_VERSION_2, version)
    if "links" not in fields and "link" not in fields:
        raise missing("links")

    topology = Topology()
    read_links(fields.get("links", []), fields.get("link", []), topology)
    if "mtu" in fields:
        with within("mtu"):
            topology.mtu = mtu_of(fields["mtu"])
    if "probe" in fields:
        with within("probe"):
            topology.probe = expect(bool, fields["probe"])
    with within("settings"):
        for name, value in expect(dict, fields.get("settings", {})).items():
            keyword, text = setting_of(name, value)
            topology.settings[keyword] = text
    for number, flow in enumerate(list_of(fields.get("flow", [])), 1):
        with within(f"flow {number}"):
            topology.flows.append(_flow(flow, topology, version))
    with within("node"):
        nodes = expect(dict, fields.get("node", {}))
    for name, settings in nodes.items():
        with within(f"node {quoted(name)}"):
            read_node(node_of(name, topology), settings, topology, version)
    return topology


def _document(text: str) -> dict[str, Any]:
    """tomllib's memory grows with the square of a dotted key's length; rtoml has limits."""
    try:
        return rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        problem = str(error)
    if "recursion depth" in problem:
        raise PathvalError("brackets are nested too deeply")
    if "recursion limit" in problem:
        raise PathvalError("a dotted key has too many parts")
    if not KEY_AND_VALUE.search(text):
        raise PathvalError(f"this is in no format that we read; {FORMATS}")
    place = re.fullmatch(r"(.*) at line (\d+) column (\d+)", problem)
    if not place:
        raise PathvalError(f"bad TOML: {problem}")
    cause, line, column = place.groups()
    content = quoted(text.split("\n")[int(line) - 1])
    raise PathvalError(f"bad TOML: {cause} (at line {line}, column {column}): {content}")


def _check_version(document: dict[str, Any]) -> None:
    """A version that is missing, or is given twice, is left for fields_of() to complain of."""
    versions = [value for key, value in document.items() if key.lower() == "version"]
    if versions and not 1 <= expect(int, versions[0]) <= NEWEST_VERSION:
        raise PathvalError(f"this pathval reads versions 1 to {NEWEST_VERSION}, not {versions[0]}")


def _flow(table: object, topology: Topology, version: int) -> Flow:
    optional = ("routing", "paths", *FLOW_KEYS_OF_VERSION_2)
    fields = fields_of(table, required=("from", "to"), optional=optional)
    refuse_in_version_1(fields, FLOW_KEYS_OF_VERSION_2, version)
    ways = [key for key in ("routing", "paths", "via") if key in fields]
    if len(ways) > 1:
        raise PathvalError(f"give {ways[0]!r} or {ways[1]!r}, not both")
    routing = expect(str, fields.get("routing", ROUTINGS[0])).lower()
    if routing not in ROUTINGS:
        raise unknown("routing", routing, ROUTINGS)
    ends = node_of(fields["from"], topology), node_of(fields["to"], topology)
    return Flow(
        *ends,
        routing,
        paths=_paths(fields.get("paths", []), ends, topology),
        via=_waypoints(fields, topology),
        backups=_paths(fields.get("backup", []), ends, topology),
        **read_each(fields, {"rate": rate_of, "sizes": sizes_of}),
    )


def _waypoints(fields: Mapping[str, Any], topology: Topology) -> Route:
    """Reads "a b", or ["a", "b"]."""
    via = fields.get("via", [])
    names = via.split() if isinstance(via, str) else expect(list, via)
    return tuple(node_of(name, topology) for name in names)


def _paths(value: object, ends: tuple[str, str], topology: Topology) -> tuple[Route, ...]:
    paths = [_path(path, topology) for path in list_of(value)]
    for path in paths:
        if (path[0], path[-1]) != ends:
            raise PathvalError(
                f"the path {quoted(' '.join(path))} does not run from {ends[0]} to {ends[1]}"
            )
    return tuple(distinct(paths))


def _path(value: object, topology: Topology) -> Route:
    path = tuple(node_of(name, topology) for name in names_of(value))
    seen = set()
    for a, b in pairwise(path):
        seen.add(a)
        if b in seen:
            raise PathvalError(f"a path visits {b} twice; remove the loop")
        if not topology.graph.has_edge(a, b):
            raise PathvalError(f"a path goes from {a} to {b}, which have no link")
    return path
