"""Running a whole network in one process, as fast as it goes, with perfect links."""

from collections.abc import Iterable
from typing import NamedTuple

from pathval.configuration.experiment import Experiment
from pathval.configuration.rendering import render
from pathval.running import report
from pathval.running.counters import (
    EngineError,
    Readings,
    first_complaint,
    print_handlers,
    readings_of,
)
from pathval.running.engines import Engine
from pathval.running.report import Gauge, NodeReport
from pathval.support.errors import PathvalError
from pathval.support.terminal import warn, working

COUNT = 200
LENGTH = 1000


class Files(NamedTuple):
    """The descriptors of two pcap files: one to send, and one for what is delivered."""

    sent: int
    delivered: int


class Refused(PathvalError):
    """The scheme cannot run on this network, or with this tuning."""

    def __init__(self, experiment: Experiment, error: EngineError) -> None:
        super().__init__(f"{experiment.scheme_name}: {first_complaint(str(error))}")


def simulate(
    experiment: Experiment,
    engine: Engine,
    *,
    count: int = COUNT,
    length: int = LENGTH,
    files: Files | None = None,
    quiet: bool = False,
) -> list[NodeReport]:
    """Sends `count` UDP packets along each flow, or the `count` packets that `files` has."""
    gauges = report.gauges(experiment)
    config = render(
        "network.click",
        experiment=experiment,
        count=count,
        length=length,
        files=files,
        ending=print_handlers(report.handlers_of(gauges, experiment.scheme)),
    )
    with working(f"running {experiment.scheme} on {engine.name}"):
        result = engine.run([], text=config, descriptors=files or (), timeout=None)
    try:
        readings = readings_of(engine, result)
    except EngineError as error:
        raise Refused(experiment, error) from None

    handled = _handled_by_sources(gauges, readings)
    expected = count * len(experiment.network.flows)
    if handled != expected:
        raise PathvalError(f"{engine.name} stopped after {handled} of {expected} packets")
    if not quiet:
        warn(*readings.warnings())
    return report.summarize(gauges, experiment.scheme, readings)


def _handled_by_sources(gauges: Iterable[Gauge], readings: Readings) -> int:
    """Click exits as if all were well when a signal stops it, or when it cannot read on."""
    handled = 0
    for gauge in gauges:
        if gauge.kind == "source":
            handled += readings[f"{gauge.element}.count"]
            handled += sum(readings.table(f"{gauge.element}.drop_details").values())
    return handled
