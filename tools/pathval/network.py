"""From a topology and its flows to paths, and to what each node on them has to do."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Interface, IPv6Interface
from itertools import count, islice, pairwise, zip_longest

import networkx as nx

from pathval.errors import PathvalError
from pathval.terminal import warn
from pathval.topology.model import Address, Flow, Route, Topology

MOST_HOPS = 63
MOST_EQUAL_COST_PATHS = 16


@dataclass(frozen=True)
class Node:
    name: str
    number: int
    devices: Mapping[str, str]  # by neighbour, in the order of the node's ports
    is_router: bool
    addresses: Sequence[Address]  # only a host has any; the first is IPv4
    peers: Sequence[str]  # the hosts that it talks to

    @property
    def neighbours(self) -> list[str]:
        return list(self.devices)

    @property
    def is_host(self) -> bool:
        return bool(self.peers)

    @property
    def prefixes(self) -> list[str]:
        return list(dict.fromkeys(str(address.network) for address in self.addresses))


@dataclass(frozen=True)
class Network:
    topology: Topology
    flows: Mapping[tuple[str, str], Sequence[Route]]  # the paths from one host to another
    paths: Sequence[Route]  # those, and the ways back
    nodes: Mapping[str, Node]  # those on a path, flow by flow and hop by hop

    @property
    def hosts(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.is_host]

    @property
    def flow_paths(self) -> list[Route]:
        return [path for paths in self.flows.values() for path in paths]

    @property
    def links(self) -> list[tuple[Node, Node]]:
        pairs = ((node, self.nodes[name]) for node in self.nodes.values() for name in node.devices)
        return [(a, b) for a, b in pairs if a.number < b.number]


def plan(topology: Topology, flows: Sequence[Flow]) -> Network:
    """Replies take a flow's paths backwards, unless they are a flow of their own."""
    routed: dict[tuple[str, str], Sequence[Route]] = {}
    for flow in flows:
        if (flow.source, flow.destination) in routed:
            raise PathvalError(
                f"two flows run from {flow.source} to {flow.destination}; give one all the paths"
            )
        routed[flow.source, flow.destination] = _route(topology, flow)
    paths = [path for routes in routed.values() for path in routes]
    paths += [path[::-1] for path in paths if (path[-1], path[0]) not in routed]
    hops = (hop for routes in routed.values() for hop in zip_longest(*routes))
    order = dict.fromkeys(name for hop in hops for name in hop if name)
    return Network(topology, routed, paths, _nodes(topology, paths, order))


def line(routers: int) -> Network:
    """s, r1, r2, ..., d."""
    topology = Topology()
    topology.graph.add_edges_from(pairwise(["s", *(f"r{i + 1}" for i in range(routers)), "d"]))
    return plan(topology, [Flow("s", "d")])


def _route(topology: Topology, flow: Flow) -> Sequence[Route]:
    ends = f"from {flow.source} to {flow.destination}"
    if flow.source == flow.destination:
        raise PathvalError(f"a flow runs {ends}; it needs two different nodes")
    try:
        paths = flow.paths or _shortest_paths(topology, flow)
    except nx.NetworkXNoPath:
        raise PathvalError(f"there is no route {ends}; no chain of links joins them") from None
    if (hops := max(map(len, paths)) - 1) > MOST_HOPS:
        raise PathvalError(f"the path {ends} has {hops} hops; {MOST_HOPS} is the most")
    return paths


def _shortest_paths(topology: Topology, flow: Flow) -> Sequence[Route]:
    if flow.routing == "shortest":
        return [tuple(nx.shortest_path(topology.graph, flow.source, flow.destination))]
    every = nx.all_shortest_paths(topology.graph, flow.source, flow.destination)
    paths = [tuple(path) for path in islice(every, MOST_EQUAL_COST_PATHS + 1)]
    if len(paths) > MOST_EQUAL_COST_PATHS:
        warn(
            f"using the first {MOST_EQUAL_COST_PATHS} equal-cost paths from {flow.source} to "
            f"{flow.destination}; a flow's 'paths' can list more"
        )
    return paths[:MOST_EQUAL_COST_PATHS]


def _nodes(topology: Topology, paths: Sequence[Route], order: Iterable[str]) -> dict[str, Node]:
    # Dictionaries serve as sets that keep their order.
    neighbours: dict[str, dict[str, None]] = defaultdict(dict)
    peers: dict[str, dict[str, None]] = defaultdict(dict)
    for path in paths:
        peers[path[0]][path[-1]] = None
        for a, b in pairwise(path):
            neighbours[a][b] = None
            neighbours[b][a] = None
    routers = {name for path in paths for name in path[1:-1]}
    addresses = _addresses(topology, list(peers))
    return {
        name: Node(
            name,
            number,
            _devices(topology.devices.get(name, {}), list(neighbours[name])),
            name in routers,
            addresses.get(name, []),
            list(peers.get(name, [])),
        )
        for number, name in enumerate(order, 1)
    }


def _devices(given: Mapping[str, str], neighbours: Sequence[str]) -> dict[str, str]:
    spare = (device for i in count() if (device := f"pv{i}") not in given.values())
    return {neighbour: given.get(neighbour) or next(spare) for neighbour in neighbours}


def _addresses(topology: Topology, hosts: Sequence[str]) -> dict[str, list[Address]]:
    """A host that was given no IPv4 or no IPv6 address gets the next free one."""
    owners: dict[object, str] = {}
    for host in hosts:
        for address in topology.addresses.get(host, []):
            if (owner := owners.setdefault(address.network, host)) != host:
                raise PathvalError(
                    f"{owner} and {host} both have {address.network}; give each host a prefix "
                    "of its own, or addresses without a length"
                )
    given = [address for host in hosts for address in topology.addresses.get(host, [])]

    def free(candidates: Iterator[Address]) -> Iterator[Address]:
        yield from (new for new in candidates if not any(old.ip in new.network for old in given))
        raise PathvalError("there are too many hosts to give each an address")

    numbers = range(1, 1 << 16)
    spare = {
        4: free(IPv4Interface(f"10.{i >> 8}.{i & 255}.1/24") for i in numbers),
        6: free(IPv6Interface(f"fd00:{i:x}::1/64") for i in numbers),
    }
    return {
        host: [
            address
            for version in spare
            for address in [a for a in topology.addresses.get(host, []) if a.version == version]
            or [next(spare[version])]
        ]
        for host in hosts
    }
