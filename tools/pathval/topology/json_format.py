"""Node-link JSON, as networkx, TopoHub, D3 and NetJSON have it.

networkx's reader would invent the unknown end of a link, and takes only one name for the links.
"""

import json
from typing import Any

from pathval.support.errors import PathvalError, quoted
from pathval.topology.graphs import GraphLink, GraphNode, assemble, in_lower_case, node_with
from pathval.topology.measures import demands_in
from pathval.topology.model import FORMATS, Topology


def parse_json(text: str) -> Topology:
    try:
        return _topology(json.loads(text, parse_int=str, parse_float=str))
    except json.JSONDecodeError as error:
        raise PathvalError(f"bad JSON: {error}") from None
    except RecursionError:
        raise PathvalError("brackets are nested too deeply") from None


def _topology(document: object) -> Topology:
    members = _members(document, "the file")
    nodes = members.get("nodes")
    links = members.get("edges")
    if not links:
        links = members.get("links", links)
    if not isinstance(nodes, list) or not isinstance(links, list):
        raise PathvalError(
            f"node-link JSON has a list of 'nodes', and one of 'edges' or 'links'; {FORMATS}"
        )
    graph_nodes = [_node(node, position) for position, node in enumerate(nodes)]
    graph_links = _between_ids([_link(link) for link in links], graph_nodes)
    about = members.get("graph")
    matrix = in_lower_case(about).get("demands") if isinstance(about, dict) else None
    return assemble(graph_nodes, graph_links, demands_in(matrix))


def _between_ids(links: list[GraphLink], nodes: list[GraphNode]) -> list[GraphLink]:
    """Where no link names an id, they go by labels or by positions, as D3 allows."""
    ends = {link.source for link in links} | {link.target for link in links}
    if any(node.identity in ends for node in nodes):
        return links
    by_label = {node.label: node.identity for node in nodes}
    by_position = {str(position): node.identity for position, node in enumerate(nodes)}
    for ids in (by_label, by_position):
        if len(ids) == len(nodes) and ends <= ids.keys():
            return [GraphLink(ids[a], ids[b], attributes) for a, b, attributes in links]
    return links


def _node(value: object, position: int) -> GraphNode:
    """One without an id goes by its position."""
    members = _members(value, "a node")
    return node_with(_identity(members.get("id", position)), members)


def _link(value: object) -> GraphLink:
    members = _members(value, "a link")
    if "source" not in members or "target" not in members:
        raise PathvalError(f"the link {quoted(value)} needs a 'source' and a 'target'")
    return GraphLink(_identity(members["source"]), _identity(members["target"]), members)


def _identity(value: object) -> str:
    if isinstance(value, dict):  # D3 puts the node itself at a link's end
        return _identity(value.get("id", value.get("index")))
    if isinstance(value, list):  # networkx writes this for a tuple, as in its grids
        return " ".join(_identity(part) for part in value)
    return str(value)


def _members(value: object, what: str) -> dict[str, Any]:
    """By their names in lower case."""
    if not isinstance(value, dict):
        raise PathvalError(f"{what} must be a JSON object, not {quoted(value)}")
    return in_lower_case(value)
