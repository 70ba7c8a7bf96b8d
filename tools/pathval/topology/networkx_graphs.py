"""A networkx graph that a Python program has in memory."""

from dataclasses import replace
from typing import Any

import networkx as nx

from pathval.support.errors import within
from pathval.topology.graphs import GraphLink, assemble, in_lower_case, node_with
from pathval.topology.measures import demands_in
from pathval.topology.model import Conditions, Topology
from pathval.topology.toml_links import CONDITION_READERS
from pathval.topology.toml_values import read_each


def from_networkx(graph: "nx.Graph[Any]") -> Topology:
    nodes = [node_with(str(node), _by_name(data)) for node, data in graph.nodes(data=True)]
    links = [GraphLink(str(a), str(b), _by_name(data)) for a, b, data in graph.edges(data=True)]
    topology = assemble(nodes, links, demands_in(graph.graph.get("demands")))
    for link in links:
        _add_conditions(link, topology)
    return topology


def _add_conditions(link: GraphLink, topology: Topology) -> None:
    """The keys of a [[link]] table. In another program's file, they may mean something else."""
    a, b = topology.ids[link.source], topology.ids[link.target]
    with within(f"the link between {a} and {b}"):
        stated = read_each(link.attributes, CONDITION_READERS)
    if stated and a != b:
        conditions = Conditions(**stated)
        topology.links[frozenset((a, b))] = replace(topology.link(a, b), conditions=conditions)


def _by_name(attributes: dict[Any, Any]) -> dict[str, object]:
    return in_lower_case({str(name): value for name, value in attributes.items()})
