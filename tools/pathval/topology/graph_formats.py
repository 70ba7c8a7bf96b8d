"""GraphML and GML, as the Internet Topology Zoo publishes them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from xml.etree import ElementTree

import networkx as nx

from pathval.errors import PathvalError, quoted
from pathval.topology.model import LONGEST_NAME, Topology, name_from

LABEL_ATTRIBUTES = ("label", "name")


def parse_gml(text: str) -> Topology:
    # The Zoo has parallel links in graphs that do not declare them.
    text = re.sub(r"^[ \t]*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1, flags=re.MULTILINE)
    try:
        graph = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label="id")
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise PathvalError(f"bad GML: {str(error).splitlines()[0]}") from None
    labels = {str(node): _label(node, attributes) for node, attributes in graph.nodes(data=True)}
    return _assemble(labels, ((str(a), str(b)) for a, b in graph.edges()))


def parse_graphml(text: str) -> Topology:
    """networkx would invent the unknown end of a link, and trip over attributes of no use here."""
    try:
        root = ElementTree.fromstring(re.sub(r"<\?xml .*?\?>", "", text, count=1))
    except ElementTree.ParseError as error:
        raise PathvalError(f"bad GraphML: {error}") from None
    keys = {key.get("id"): key.get("attr.name", "") for key in root.iterfind("{*}key")}
    labels: dict[str, str] = {}
    for node in root.iterfind(".//{*}node"):
        identity = node.get("id", "")
        if identity in labels:
            raise PathvalError(f"two nodes have the id {quoted(identity)}")
        data = {keys.get(item.get("key"), ""): item.text for item in node.iterfind("{*}data")}
        labels[identity] = _label(identity, data)
    edges = root.iterfind(".//{*}edge")
    return _assemble(labels, ((edge.get("source", ""), edge.get("target", "")) for edge in edges))


def _label(identity: object, attributes: Mapping[str, object]) -> str:
    folded = {key.lower(): value for key, value in attributes.items()}
    return str(next((folded[key] for key in LABEL_ATTRIBUTES if folded.get(key)), identity)).strip()


def _assemble(labels: Mapping[str, str], links: Iterable[tuple[str, str]]) -> Topology:
    if not labels:
        raise PathvalError("the graph has no nodes")
    names = _unique_names(labels)
    topology = Topology(labels={names[node]: label for node, label in labels.items()})
    topology.graph.add_nodes_from(names.values())
    for a, b in links:
        if stranger := {a, b} - names.keys():
            raise PathvalError(f"a link names the unknown node {quoted(min(stranger))}")
        if a != b:
            topology.graph.add_edge(names[a], names[b])
    return topology


def _unique_names(labels: Mapping[str, str]) -> dict[str, str]:
    """Nodes whose labels give one name are numbered in the file's order: Paris-1, Paris-2."""
    stems = {node: name_from(label) or "node" for node, label in labels.items()}
    uses = Counter(stem.lower() for stem in stems.values())
    taken, numbers, names = set(uses), Counter[str](), {}
    for node, stem in stems.items():
        name = stem
        while uses[stem.lower()] > 1 and name.lower() in taken:
            numbers[stem.lower()] += 1
            suffix = f"-{numbers[stem.lower()]}"
            name = stem[: LONGEST_NAME - len(suffix)] + suffix
        taken.add(name.lower())
        names[node] = name
    return names
