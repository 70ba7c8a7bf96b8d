"""The Click configuration of one simulation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address
from itertools import pairwise

from pathval.configuration.experiment import Experiment
from pathval.configuration.rendering import element_name, render
from pathval.experiments.traffic import Stream
from pathval.experiments.trial import Trial
from pathval.running import schemes
from pathval.running.counters import print_handlers
from pathval.running.tuning import GENERATED_ROLES
from pathval.support.errors import PathvalError, within
from pathval.support.sequences import distinct
from pathval.topology.model import Route
from pathval.topology.network import Network
from pathval.topology.quantities import UDP_HEADERS, duration_of
from pathval.topology.routing import way_round

FIRST_PLAIN_ADDRESS = IPv4Address("100.64.0.1")
LONGEST_HEADER = 2048
LATENESS = 0.005  # seconds, of a packet that PathLink reorders
LONGEST_WAIT = 3600  # seconds, of one instruction


@dataclass(frozen=True)
class Detour:
    """A packet that would go from way[0] through `skipped` to way[-1] takes this way instead."""

    skipped: str
    way: Route


def part_name(node: str, part: str) -> str:
    """The name of one of a node's elements. No node's own name has '@_'."""
    return f"{element_name(node)}@_{part}"


def configuration_of(
    trial: Trial, streams: Sequence[Stream], handlers: Sequence[str], *, in_real_time: bool
) -> str:
    """It prints the handlers when all packets have come to their end."""
    experiment = trial.experiment
    detours = detours_in(experiment)
    # A flush lets go of what is still held. In real time, that is not worth waiting for.
    timeout = 0 if in_real_time else _longest_timeout(experiment)
    return render(
        "simulation.click",
        trial=trial,
        experiment=experiment,
        streams=streams,
        detours=detours,
        plain=None if experiment.scheme else PlainRoutes(experiment.network),
        part_name=part_name,
        udp_headers=UDP_HEADERS,
        waits=_waits(_time_to_drain(trial, streams, detours, timeout)),
        ending=print_handlers(handlers),
    )


def detours_in(experiment: Experiment) -> dict[tuple[str, str], list[Detour]]:
    """By the attacker and the router that it goes round."""
    network = experiment.network
    stretches: list[Route] = []
    for path in network.flow_paths:
        stretches += zip(path, path[1:], path[2:], strict=False)

    detours = defaultdict(list)
    for attacker, skipped, rejoined in distinct(stretches):
        if experiment.faults.get(attacker) != "detour":
            continue
        way = way_round(network.topology, attacker, skipped, rejoined)
        if way:
            detours[attacker, skipped].append(Detour(skipped, way))

    attackers = {attacker for attacker, _ in detours}
    for node, fault in experiment.faults.items():
        if fault == "detour" and node not in attackers:
            raise PathvalError(
                f"--detour {node}: it has no next hop to go round; that must be a router, "
                "with a way past it by other links"
            )
    return dict(detours)


class PlainRoutes:
    """Without a scheme, each path has a destination address of its own, and nodes route by that."""

    def __init__(self, network: Network) -> None:
        self.addresses: dict[Route, IPv4Address] = {}
        self._next_hops: dict[str, dict[IPv4Address, str]] = defaultdict(dict)
        for number, path in enumerate(network.flow_paths):
            address = FIRST_PLAIN_ADDRESS + number
            self.addresses[path] = address
            for node, next_node in pairwise([*path, path[-1]]):
                self._next_hops[node][address] = next_node

    def table(self, node: str, outputs: Sequence[str]) -> list[str]:
        """For StaticIPLookup, as PathForward(node, TO outputs) would route. The node itself stands
        for what ends there, and one more output takes the rest."""
        ports = {neighbour: port for port, neighbour in enumerate(outputs)}
        routes = []
        for address, next_node in self._next_hops[node].items():
            if next_node in ports:
                routes.append(f"{address}/32 {ports[next_node]}")
        return [*routes, f"0.0.0.0/0 {len(outputs)}"]


def _time_to_drain(
    trial: Trial,
    streams: Sequence[Stream],
    detours: dict[tuple[str, str], list[Detour]],
    timeout: float,
) -> float:
    """By when the last packet has crossed the network, and an answer has come back."""
    network = trial.experiment.network
    ways = [detour.way for some in detours.values() for detour in some]
    packets = 2 * sum(stream.count for stream in streams)  # with replays, or answers
    longest = UDP_HEADERS + LONGEST_HEADER + max(max(stream.lengths) for stream in streams)

    holding = 2.5 * timeout  # at both ends, whose timers may run late

    def time_on(hop: tuple[str, str]) -> float:
        link = trial.conditions_between(*hop)
        waiting = min((link.queue or 0) + 1, packets)
        sending = waiting * 8 * longest / (link.bandwidth or math.inf)
        return sending + (link.delay or 0) + LATENESS + holding

    def time_along(path: Route) -> float:
        return sum(time_on(hop) for hop in pairwise(path))

    return 2 * max(map(time_along, network.flow_paths)) + sum(map(time_along, ways))


def _longest_timeout(experiment: Experiment) -> float:
    """For how long a node may hold a packet."""
    if not experiment.scheme:
        return 0
    timeouts = [0.0]
    scheme = schemes.describe(experiment.scheme)
    for role in GENERATED_ROLES:
        for keyword in schemes.role_of(scheme, role)["keywords"]:
            if keyword["name"] == "TIMEOUT":
                text = experiment.keywords_of(role).get("TIMEOUT", keyword["default"])
                with within("TIMEOUT"):
                    timeouts.append(duration_of(text))
    return max(timeouts)


def _waits(seconds: float) -> list[int]:
    """In milliseconds."""
    count = math.ceil(seconds / LONGEST_WAIT)
    return [math.ceil(1000 * seconds / count)] * count
