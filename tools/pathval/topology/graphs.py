"""From the nodes and links of another program's graph to a topology."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from pathval.support.errors import PathvalError, quoted
from pathval.topology.measures import Attributes, Demand, Position, link_with, position_in
from pathval.topology.model import LONGEST_NAME, Link, Topology, name_from

LABEL_ATTRIBUTES = ("label", "name")
LONGEST_SUFFIX = len("-1000000")

T = TypeVar("T")


class GraphNode(NamedTuple):
    identity: str  # what the file's links call it
    label: str  # empty if it has none
    position: Position | None = None


class GraphLink(NamedTuple):
    source: str
    target: str
    attributes: Attributes


def in_lower_case(attributes: Mapping[str, T]) -> dict[str, T]:
    """By their keys in lower case. Of `ID` and `id`, the one that is so already counts."""
    folded = {key.lower(): value for key, value in attributes.items()}
    return folded | {key: value for key, value in attributes.items() if key.islower()}


def label_in(attributes: Mapping[str, object]) -> str:
    """Empty if there is none. The keys must be in lower case."""
    for key in LABEL_ATTRIBUTES:
        value = attributes.get(key)
        if isinstance(value, str) and value.strip():
            return value.strip()
    return ""


def node_with(identity: str, attributes: Attributes) -> GraphNode:
    return GraphNode(identity, label_in(attributes), position_in(attributes))


def assemble(
    nodes: Iterable[GraphNode], links: Iterable[GraphLink], demands: Iterable[Demand] = ()
) -> Topology:
    labels: dict[str, str] = {}
    positions: dict[str, Position] = {}
    for identity, label, position in nodes:
        if identity in labels:
            raise PathvalError(f"two nodes have the id {quoted(identity)}")
        labels[identity] = label or identity.strip()
        if position:
            positions[identity] = position
    if not labels:
        raise PathvalError("the graph has no nodes")

    names = _unique_names(labels)
    topology = Topology(labels={names[node]: label for node, label in labels.items()}, ids=names)
    topology.graph.add_nodes_from(names.values())
    for link in links:
        _add_link(link, positions, topology)
    for source, destination, amount in demands:
        if source != destination and source in names and destination in names:
            ends = names[source], names[destination]
            topology.demands[ends] = topology.demands.get(ends, 0) + amount
    return topology


def _add_link(link: GraphLink, positions: Mapping[str, Position], topology: Topology) -> None:
    """Of parallel links, the first counts."""
    for end in (link.source, link.target):
        if end not in topology.ids:
            raise PathvalError(f"a link names the unknown node {quoted(end)}")
    a, b = topology.ids[link.source], topology.ids[link.target]
    if a == b or topology.graph.has_edge(a, b):
        return
    topology.graph.add_edge(a, b)
    measured = link_with(link.attributes, positions.get(link.source), positions.get(link.target))
    if measured != Link():
        topology.links[frozenset((a, b))] = measured


def _unique_names(labels: Mapping[str, str]) -> dict[str, str]:
    """Nodes whose labels give one name are numbered in the file's order: Paris-1, Paris-2."""
    stems = {node: name_from(label) or "node" for node, label in labels.items()}
    uses = Counter(stem.lower() for stem in stems.values())
    taken = set(uses)
    numbers = Counter[str]()  # by the part of a stem that no number displaces
    names = {}
    for node, stem in stems.items():
        name = stem
        series = stem.lower()[: LONGEST_NAME - LONGEST_SUFFIX]
        while uses[stem.lower()] > 1 and name.lower() in taken:
            numbers[series] += 1
            suffix = f"-{numbers[series]}"
            name = stem[: LONGEST_NAME - len(suffix)] + suffix
        taken.add(name.lower())
        names[node] = name
    return names
