"""A networkx graph that a Python program has in memory."""

from typing import Any

import networkx as nx

from pathval.topology.graphs import GraphLink, assemble, in_lower_case, node_with
from pathval.topology.measures import demands_in
from pathval.topology.model import Topology


def from_networkx(graph: "nx.Graph[Any]") -> Topology:
    nodes = [node_with(str(node), _by_name(data)) for node, data in graph.nodes(data=True)]
    links = [GraphLink(str(a), str(b), _by_name(data)) for a, b, data in graph.edges(data=True)]
    return assemble(nodes, links, demands_in(graph.graph.get("demands")))


def _by_name(attributes: dict[Any, Any]) -> dict[str, object]:
    return in_lower_case({str(name): value for name, value in attributes.items()})
