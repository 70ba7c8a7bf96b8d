"""Many flows at once: drawn at random, or taken from a file's demands."""

import random
from statistics import fmean

import networkx as nx

from pathval.support.errors import PathvalError
from pathval.topology.model import Flow, Topology


def draw_flows(topology: Topology, count: int, seed: int) -> list[Flow]:
    """Between different pairs of nodes, in the largest part of the graph that hangs together."""
    largest_part = max(nx.connected_components(topology.graph), key=len)
    nodes = [node for node in topology.graph if node in largest_part]
    others = len(nodes) - 1
    pairs = len(nodes) * others
    if count > pairs:
        raise PathvalError(f"{len(nodes)} linked nodes have room for {pairs} flows, not {count}")

    flows = []
    for pair in random.Random(seed).sample(range(pairs), count):
        source, destination = divmod(pair, others)
        if destination >= source:  # it counts the other nodes only
            destination += 1
        flows.append(Flow(nodes[source], nodes[destination]))
    return flows


def largest_demands(topology: Topology, count: int) -> list[Flow]:
    """If there are fewer than `count`, all of them."""
    if not topology.demands:
        raise PathvalError("the topology has no demands; draw flows with --flows instead")
    by_size = sorted(topology.demands.items(), key=lambda demand: demand[1], reverse=True)
    chosen = dict(by_size[:count])
    mean = fmean(chosen.values())
    return [Flow(*ends, share=amount / mean) for ends, amount in chosen.items()]
