"""Running a whole network in one process."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pathval import report
from pathval.configs import render
from pathval.counters import EngineError, first_complaint, print_handlers, readings_of
from pathval.engines import Engine
from pathval.errors import PathvalError
from pathval.experiment import Experiment
from pathval.report import NodeReport
from pathval.terminal import warn, working

COUNT = 200
LENGTH = 1000
SENT_FILE, DELIVERED_FILE = "sent.pcap", "delivered.pcap"


class Refused(PathvalError):
    """The scheme cannot run on this network, or with this tuning."""


def simulate(
    experiment: Experiment,
    engine: Engine,
    *,
    count: int = COUNT,
    length: int = LENGTH,
    captures: Path | None = None,
    quiet: bool = False,
) -> list[NodeReport]:
    """Sends `count` UDP packets along each flow.

    Given the folder `captures`, it sends its SENT_FILE instead, and writes DELIVERED_FILE.
    """
    probes = report.probes(experiment)
    config = render(
        "network.click",
        experiment=experiment,
        count=count,
        length=length,
        captures=captures and (SENT_FILE, DELIVERED_FILE),
        ending=print_handlers(handler for probe in probes for handler in probe.handlers()),
    )
    with TemporaryDirectory() as folder, working(f"running {experiment.scheme} on {engine.name}"):
        file = Path(folder, "network.click")
        file.write_text(config)
        try:
            readings = readings_of(engine, engine.run([file], cwd=captures, timeout=None))
        except EngineError as error:
            raise Refused(f"{experiment.scheme}: {first_complaint(str(error))}") from None
    if not quiet:
        warn(*readings.warnings())
    return report.summarize(probes, readings)
