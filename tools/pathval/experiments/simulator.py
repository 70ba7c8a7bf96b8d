"""Running one trial on an engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pathval.configuration.experiment import TAMPER_ACTIONS, Experiment
from pathval.experiments.evidence import account_handlers, evidence_of, with_accounts
from pathval.experiments.metrics import Counts, Metrics, counts_in, metrics_of
from pathval.experiments.traffic import Stream, plan_streams
from pathval.experiments.trial import Trial
from pathval.experiments.wiring import configuration_of, detours_in, part_name
from pathval.running import report
from pathval.running.counters import EngineError, Readings, readings_of
from pathval.running.engines import Engine
from pathval.running.locating import Evidence, Suspects, forgetful_nodes, locate
from pathval.running.report import Gauge, NodeReport
from pathval.running.simulation import Refused
from pathval.support.errors import PathvalError
from pathval.topology.routing import Ends

RESULTS = "tally.results"


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    total: Metrics
    flows: Mapping[Ends, Metrics]
    nodes: Sequence[NodeReport]
    evidence: Evidence | None  # if the nodes kept accounts
    suspects: Sequence[Suspects]
    warnings: Sequence[str]


def simulate(trial: Trial, engine: Engine) -> Outcome:
    streams = plan_streams(trial.experiment, trial.traffic, trial.mtu)
    experiment = _patient(with_accounts(trial.experiment, streams))
    trial = replace(trial, experiment=experiment)

    gauges = _gauges(experiment)
    handlers = [RESULTS, *report.handlers_of(gauges, experiment.scheme)]
    readings = _run(trial, streams, [*handlers, *account_handlers(experiment)], engine)
    flows = _flows(streams, readings, engine)

    by_flow = {(flow[0].source, flow[0].destination): metrics_of([flow]) for flow in flows}
    nodes = _node_reports(experiment, gauges, readings, by_flow)
    evidence = evidence_of(trial, readings, nodes)
    suspects = locate(evidence) if evidence else []
    warnings = readings.warnings()
    if evidence and forgetful_nodes(evidence):
        warnings.append("some accounts overflowed, so their nodes are suspects; raise ACCOUNT_ROWS")
    return Outcome(trial, metrics_of(flows), by_flow, nodes, evidence, suspects, warnings)


def check_limits(trial: Trial) -> None:
    """Fails as simulate() would under any scheme, but at once."""
    plan_streams(trial.experiment, trial.traffic, trial.mtu)
    detours_in(trial.experiment)


def _patient(experiment: Experiment) -> Experiment:
    """Packets do not go stale on slow links, or on a busy engine, unless MAX_AGE is set."""
    role_tuning = {}
    for role in ("source", "router", "destination"):
        role_tuning[role] = experiment.keywords_of(role, MAX_AGE="3600s")
    return replace(experiment, role_tuning={**experiment.role_tuning, **role_tuning})


def _gauges(experiment: Experiment) -> list[Gauge]:
    gauges = []
    for name, node in experiment.network.nodes.items():
        parts = {}  # the kind of each
        if experiment.scheme:
            parts["next"] = "next"
        if experiment.scheme and node.is_router:
            parts["check"] = "check"
        if experiment.scheme and node.is_host:
            parts |= {"source": "source", "destination": "destination"}
        if experiment.faults.get(name) in TAMPER_ACTIONS:
            parts["tamper"] = "tamper"
        gauges += [Gauge(name, kind, part_name(name, part)) for part, kind in parts.items()]
        if experiment.scheme and experiment.control and node.is_host:
            gauges.append(Gauge(name, "control", part_name(name, "source")))
    if experiment.scheme:
        for name, swap in experiment.swaps().items():
            gauges.append(Gauge(name, "check", part_name(name, "early")))
            gauges.append(Gauge(swap.late, "check", part_name(name, "late")))
    return gauges


def _run(
    trial: Trial, streams: Sequence[Stream], handlers: Sequence[str], engine: Engine
) -> Readings:
    configuration = configuration_of(
        trial, streams, handlers, in_real_time=not engine.simulates_time
    )
    arguments = ["--simtime"] if engine.simulates_time else []
    result = engine.run(arguments, text=configuration, timeout=None)
    try:
        return readings_of(engine, result)
    except EngineError as error:
        raise Refused(trial.experiment, error) from None


def _flows(
    streams: Sequence[Stream], readings: Readings, engine: Engine
) -> list[tuple[Stream, Counts]]:
    """Click exits as if all were well when a signal stops it."""
    counts = counts_in(readings.values.get(RESULTS, ""))
    ended = sum(flow["sent"] for flow in counts.values())
    expected = sum(stream.count for stream in streams)
    if ended != expected:
        raise PathvalError(f"{engine.name} stopped after {ended} of {expected} packets")
    return [(stream, counts[number]) for number, stream in enumerate(streams, 1)]


def _node_reports(
    experiment: Experiment,
    gauges: Sequence[Gauge],
    readings: Readings,
    flows: Mapping[Ends, Metrics],
) -> list[NodeReport]:
    reports = {name: NodeReport(name) for name in experiment.network.nodes}
    for summary in report.summarize(gauges, experiment.scheme, readings):
        reports[summary.node] = summary
    if not experiment.scheme:  # there is no element that would count these
        for (source, destination), metrics in flows.items():
            reports[source].sent += metrics.sent - metrics.honest_rejected
            report.add_counts(reports[source].rejected, {"too big": metrics.honest_rejected})
            reports[destination].delivered += metrics.delivered
    return list(reports.values())
