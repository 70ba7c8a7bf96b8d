"""The paths of each flow."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import cast

import networkx as nx

from pathval.support.errors import PathvalError
from pathval.support.terminal import warn
from pathval.topology.model import Flow, Route, Topology

MOST_HOPS = 63
MOST_EQUAL_COST_PATHS = 16

Ends = tuple[str, str]
Predecessors = Mapping[str, Sequence[str]]  # each node's, on its shortest paths from one source
Cost = Callable[[str, str, object], int]  # of the link between two nodes, as networkx asks for it


def route_flows(topology: Topology, flows: Sequence[Flow]) -> dict[Ends, Sequence[Route]]:
    """By the flows' ends, in the flows' order."""
    cost = cost_of_links(topology)
    routed: dict[Ends, Sequence[Route]] = {}
    equal_cost_flows: dict[str, list[Flow]] = defaultdict(list)  # by source
    for flow in flows:
        if flow.source == flow.destination:
            raise PathvalError(f"a flow runs {_ends(flow)}; it needs two different nodes")
        if (flow.source, flow.destination) in routed:
            raise PathvalError(f"two flows run {_ends(flow)}; give one all the paths")
        paths: Sequence[Route] = flow.paths
        if flow.via:
            paths = [_path_via(topology, flow, cost)]
        elif not paths:
            paths = [_shortest_path(topology, flow, cost)]
        _check_length(flow, [*paths, *flow.backups])
        routed[flow.source, flow.destination] = paths
        if flow.routing == "ecmp" and not flow.paths and not flow.via:
            equal_cost_flows[flow.source].append(flow)
    return routed | _route_at_equal_cost(topology, equal_cost_flows, cost)


def cost_of_links(topology: Topology) -> Cost | None:
    """None if paths go by hops. Costs are whole millionths, so that equal sums compare equal."""
    if topology.metric == "hops":
        return None
    stated = {}
    for ends, link in topology.links.items():
        value = link.weight if topology.metric == "weight" else link.distance
        if value is not None:
            stated[ends] = max(round(value * 1e6), 1)
    if topology.metric == "distance" and len(stated) < topology.graph.number_of_edges():
        raise PathvalError("not every link has a distance; choose another --metric")
    if not stated:
        return None
    return lambda a, b, _: stated.get(frozenset((a, b)), 1_000_000)


def way_round(topology: Topology, start: str, avoided: str, end: str) -> Route | None:
    """The shortest path that does not visit the `avoided` node, if there is any."""
    graph = nx.restricted_view(topology.graph, [avoided], [])
    try:
        return tuple(nx.shortest_path(graph, start, end, cost_of_links(topology)))
    except nx.NetworkXNoPath:
        return None


def _shortest_path(topology: Topology, flow: Flow, cost: Cost | None) -> Route:
    try:
        return tuple(nx.shortest_path(topology.graph, flow.source, flow.destination, cost))
    except nx.NetworkXNoPath:
        raise PathvalError(
            f"there is no route {_ends(flow)}; no chain of links joins them"
        ) from None


def _path_via(topology: Topology, flow: Flow, cost: Cost | None) -> Route:
    """From each stop, the shortest way to the next that meets no earlier node or later stop."""
    stops = [flow.source, *flow.via, flow.destination]
    if len(set(stops)) < len(stops):
        raise PathvalError(f"the flow {_ends(flow)} would visit a node twice; shorten its 'via'")
    path = [flow.source]
    for number, stop in enumerate(stops[1:], 1):
        avoided = [*path[:-1], *stops[number + 1 :]]
        graph = nx.restricted_view(topology.graph, avoided, [])
        try:
            path += nx.shortest_path(graph, path[-1], stop, cost)[1:]
        except nx.NetworkXNoPath:
            raise PathvalError(
                f"the flow {_ends(flow)} finds no way from {path[-1]} to {stop} that visits each "
                "node once; list its 'paths' instead"
            ) from None
    return tuple(path)


def _check_length(flow: Flow, paths: Sequence[Route]) -> None:
    hops = max(len(path) for path in paths) - 1
    if hops > MOST_HOPS:
        raise PathvalError(f"the path {_ends(flow)} has {hops} hops; {MOST_HOPS} is the most")


def _route_at_equal_cost(
    topology: Topology, flows_by_source: Mapping[str, Sequence[Flow]], cost: Cost | None
) -> dict[Ends, Sequence[Route]]:
    """networkx's all_shortest_paths would search the whole graph again for each flow."""
    routed: dict[Ends, Sequence[Route]] = {}
    with_more_paths: list[Flow] = []
    for source, flows in flows_by_source.items():
        predecessors = _predecessors(topology, source, cost)
        for flow in flows:
            every = _paths_to(flow.destination, predecessors)
            routed[source, flow.destination] = list(islice(every, MOST_EQUAL_COST_PATHS))
            _check_length(flow, routed[source, flow.destination])
            if next(every, None):
                with_more_paths.append(flow)
    if with_more_paths:
        others = len(with_more_paths) - 1
        also = f", and of {others} more flows" if others else ""
        warn(
            f"using the first {MOST_EQUAL_COST_PATHS} equal-cost paths "
            f"{_ends(with_more_paths[0])}{also}; a flow's 'paths' can list more"
        )
    return routed


def _predecessors(topology: Topology, source: str, cost: Cost | None) -> Predecessors:
    if cost is None:
        return cast(Predecessors, nx.predecessor(topology.graph, source))
    predecessors, _ = nx.dijkstra_predecessor_and_distance(topology.graph, source, weight=cost)
    return predecessors


def _paths_to(node: str, predecessors: Predecessors) -> Iterator[Route]:
    if not predecessors[node]:
        yield (node,)
    for previous in predecessors[node]:
        for path in _paths_to(previous, predecessors):
            yield (*path, node)


def _ends(flow: Flow) -> str:
    return f"from {flow.source} to {flow.destination}"
