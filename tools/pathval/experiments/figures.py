"""The figures that tables and plots show of a run, each in a unit that suits the eye."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pathval.experiments.metrics import Metrics


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    read: Callable[[Metrics], float | None]
    is_about_attacks: bool = False

    def values_in(self, runs: Iterable[Metrics]) -> list[float]:
        """Of the runs that have one."""
        values = (self.read(metrics) for metrics in runs)
        return [value for value in values if value is not None]


def _milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else 1000 * seconds


def _latency(percentile: str) -> Callable[[Metrics], float | None]:
    return lambda metrics: _milliseconds(getattr(metrics.latency, percentile, None))


FIGURES = (
    Figure("goodput", "Mbit/s", lambda metrics: metrics.goodput / 1e6),
    Figure("median latency", "ms", _latency("p50")),
    Figure("99% latency", "ms", _latency("p99")),
    Figure("mean header", "bytes", lambda metrics: metrics.mean_header_bytes),
    Figure("lost", "packets", lambda metrics: metrics.lost),
    Figure("honest rejected", "packets", lambda metrics: metrics.honest_rejected),
    Figure("caught", "packets", lambda metrics: metrics.caught, is_about_attacks=True),
    Figure("missed", "packets", lambda metrics: metrics.missed, is_about_attacks=True),
    Figure(
        "time to detect",
        "ms",
        lambda metrics: _milliseconds(metrics.time_to_detect),
        is_about_attacks=True,
    ),
)


def figures_for(*, has_attacker: bool) -> list[Figure]:
    return [figure for figure in FIGURES if has_attacker or not figure.is_about_attacks]
