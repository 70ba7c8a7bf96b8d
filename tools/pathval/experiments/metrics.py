"""What PathTally has counted, as the figures that a researcher reports."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pathval.experiments.traffic import Stream
from pathval.topology.quantities import UDP_HEADERS

NANOSECONDS = 1e9  # in a second

Counts = dict[str, Any]  # one flow's, with the members that PathTally's manual lists


@dataclass(frozen=True)
class Latency:
    """In seconds."""

    mean: float
    p50: float
    p90: float
    p99: float


@dataclass(frozen=True)
class Metrics:
    """Of one flow, or of all together. A figure is None if no packet gave one."""

    sent: int
    delivered: int
    lost: int
    overflowed: int
    honest_rejected: int
    attacked: int
    caught: int
    missed: int
    goodput: float  # bits of UDP payload a second
    latency: Latency | None
    mean_header_bytes: float | None
    time_to_detect: float | None  # in seconds


def counts_in(results: str) -> dict[int, Counts]:
    """By the flows' numbers."""
    flows = (json.loads(line) for line in results.splitlines())
    return {flow["flow"]: flow for flow in flows}


def metrics_of(flows: Sequence[tuple[Stream, Counts]]) -> Metrics:
    every = [counts for _, counts in flows]

    def total(name: str) -> int:
        return sum(counts[name] for counts in every)

    headers = total("headers")
    payload_bits = 8 * (total("intact_bytes") - UDP_HEADERS * total("intact"))
    return Metrics(
        sent=total("sent"),
        delivered=total("delivered"),
        lost=total("lost"),
        overflowed=total("overflowed"),
        honest_rejected=total("honest_rejected"),
        attacked=total("attacked"),
        caught=total("caught"),
        missed=total("missed"),
        goodput=payload_bits / max(_duration(stream, counts) for stream, counts in flows),
        latency=_latency(every),
        mean_header_bytes=total("header_bytes") / headers if headers else None,
        time_to_detect=_time_to_detect(every),
    )


def _duration(stream: Stream, counts: Counts) -> float:
    """A queue can make the deliveries last longer than the sending did."""
    delivering: float = (counts["last_delivery"] - counts["first_delivery"]) / NANOSECONDS
    return max(stream.duration, delivering)


def _latency(flows: Iterable[Counts]) -> Latency | None:
    packets_by_time = Counter[int]()
    for counts in flows:
        for time, packets in counts["latencies"]:
            packets_by_time[time] += packets
    total = packets_by_time.total()
    if total == 0:
        return None
    in_order = sorted(packets_by_time.items())
    mean = sum(time * packets for time, packets in in_order) / total
    percentiles = (_time_of_rank(in_order, math.ceil(total * p / 100)) for p in (50, 90, 99))
    return Latency(mean / NANOSECONDS, *(time / NANOSECONDS for time in percentiles))


def _time_of_rank(in_order: Sequence[tuple[int, int]], rank: int) -> int:
    for time, packets in in_order[:-1]:
        rank -= packets
        if rank <= 0:
            return time
    return in_order[-1][0]


def _time_to_detect(flows: Sequence[Counts]) -> float | None:
    """From the first attack on a packet to the first rejection of an attacked one."""
    catches: list[int] = [counts["first_catch"] for counts in flows if counts["caught"]]
    if not catches:
        return None
    attacks: list[int] = [counts["first_attack"] for counts in flows if counts["first_attack"]]
    return (min(catches) - min(attacks)) / NANOSECONDS
