"""What each flow of a simulation sends."""

from collections.abc import Mapping
from dataclasses import dataclass

from pathval.configuration.experiment import Experiment
from pathval.running.mtu import ETHERNET, header_size
from pathval.running.simulation import COUNT, LENGTH
from pathval.support.errors import PathvalError
from pathval.support.terminal import warn
from pathval.topology.model import Flow
from pathval.topology.quantities import UDP_HEADERS, Sizes

RATE = 10_000  # packets a second: enough to fill a group before its timeout
LEAST_RATE, MOST_RATE = 1e-3, 1e9
MOST_PACKETS = 10**9
LONGEST_DURATION = 1e6  # seconds


@dataclass(frozen=True)
class Traffic:
    """What the user has asked of all flows. A flow's own rate and sizes go before these."""

    rate: float = RATE
    count: int | None = None
    duration: float | None = None  # instead of a count
    length: int | None = None  # of the UDP payload
    sizes: Sizes | None = None  # instead of a length
    poisson: bool = False


@dataclass(frozen=True)
class Stream:
    """One flow's packets."""

    source: str
    destination: str
    rate: float
    count: int
    lengths: Mapping[int, int]  # the weight of each length of UDP payload

    @property
    def duration(self) -> float:
        return self.count / self.rate


def plan_streams(experiment: Experiment, traffic: Traffic, mtu: int | None) -> list[Stream]:
    """No packet may outgrow the `mtu` with its header, if there is one."""
    flows = experiment.network.wanted_flows
    room = max(mtu - _headers(experiment), 0) if mtu else None

    duration = traffic.duration
    has_own_rates = any(flow.rate or flow.share for flow in flows)
    if has_own_rates and traffic.count is None:
        duration = duration or 1
    streams = []
    for flow in flows:
        rate = _rate_of(flow, traffic)
        count = max(round(rate * duration), 1) if duration else traffic.count or COUNT
        lengths = _lengths_of(flow, traffic, room)
        streams.append(Stream(flow.source, flow.destination, rate, count, lengths))
        _check_limits(streams[-1])
    return streams


def _rate_of(flow: Flow, traffic: Traffic) -> float:
    if flow.rate:
        return flow.rate
    return min(max(traffic.rate * (flow.share or 1), LEAST_RATE), MOST_RATE)


def _lengths_of(flow: Flow, traffic: Traffic, room: int | None) -> dict[int, int]:
    """Sizes are cut to the room that the MTU leaves, as a host would. A --length is not."""
    sizes = flow.sizes or traffic.sizes
    if not sizes and traffic.length is not None:
        return {traffic.length: 1}
    lengths: dict[int, int] = {}
    for size, weight in sizes or [(UDP_HEADERS + LENGTH, 1)]:
        length = size - UDP_HEADERS
        if room is not None:
            length = min(length, room)
        lengths[length] = lengths.get(length, 0) + weight
    return lengths


def _check_limits(stream: Stream) -> None:
    flow = f"the flow from {stream.source} to {stream.destination}"
    if stream.count > MOST_PACKETS:
        raise PathvalError(f"{flow} would have over {MOST_PACKETS} packets; shorten --duration")
    if stream.duration > LONGEST_DURATION:
        raise PathvalError(f"{flow} would last over {LONGEST_DURATION:.0f} s; raise its rate")


def _headers(experiment: Experiment) -> int:
    return UDP_HEADERS + header_size(experiment, quiet=True)


def warn_if_too_long(experiment: Experiment, length: int, mtu: int | None) -> None:
    headers = _headers(experiment)
    room = (mtu or ETHERNET) - headers
    if length <= room:
        return
    size = f"under {experiment.scheme_name}, packets take up to {headers + length} bytes"
    if mtu is None:
        warn(f"{size}, too many for Ethernet; no MTU is stated, so none is enforced")
    elif room < 0:
        warn(f"{size}; the headers alone outgrow the MTU of {mtu}, so raise that")
    else:
        warn(f"{size}; the MTU of {mtu} leaves room for --length {room}")
