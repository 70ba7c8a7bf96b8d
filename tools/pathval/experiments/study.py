"""Many trials: under several schemes, with several seeds, and over the values of one parameter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pathval.experiments.metrics import Metrics
from pathval.experiments.simulator import Outcome, check_limits, simulate
from pathval.experiments.traffic import warn_if_too_long
from pathval.experiments.trial import Trial
from pathval.running.engines import Engine
from pathval.running.simulation import Refused
from pathval.running.tuning import tuned
from pathval.support.errors import PathvalError
from pathval.support.terminal import warn, working


@dataclass(frozen=True)
class Point:
    """One value of the parameter, and the trial that it makes."""

    value: str | None
    trial: Trial
    keywords: Mapping[str, str]


@dataclass(frozen=True)
class Study:
    schemes: Sequence[str | None]  # None is plain forwarding
    seeds: Sequence[int]
    parameter: str | None  # without one, there is one point
    points: Sequence[Point]

    @property
    def is_one_run(self) -> bool:
        return len(self.schemes) == len(self.seeds) == len(self.points) == 1

    @property
    def has_attacker(self) -> bool:
        return bool(self.points[0].trial.experiment.faults)


@dataclass(frozen=True)
class Series:
    """The outcomes of one scheme at one point: one for each seed."""

    scheme: str
    value: str | None
    outcomes: Sequence[Outcome]


@dataclass
class Results:
    study: Study
    engine: Engine
    series: list[Series] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # why the others could not run


def carry_out(study: Study, engine: Engine) -> Results:
    """Fails only if nothing can run."""
    for point in study.points:
        check_limits(point.trial)
    results = Results(study, engine)
    warned: set[str] = set()
    for scheme in study.schemes:
        for point in study.points:
            try:
                series = _series(scheme, point, study.seeds, engine)
            except Refused as error:
                results.refusals.append(str(error))
                continue
            results.series.append(series)
            warn(*(text for text in series.outcomes[0].warnings if text not in warned))
            warned.update(series.outcomes[0].warnings)
    if not results.series:
        raise PathvalError(results.refusals[0])
    if len(study.points) > 1 and _is_flat(results):
        warn(
            f"{study.parameter} made no difference; the topology's own values go before it, "
            "and a scheme ignores the keywords of others"
        )
    return results


def _is_flat(results: Results) -> bool:
    """Whether each scheme did just the same at every point."""
    first_totals: dict[str, list[Metrics]] = {}
    for series in results.series:
        totals = [outcome.total for outcome in series.outcomes]
        if totals != first_totals.setdefault(series.scheme, totals):
            return False
    return not results.refusals


def _series(scheme: str | None, point: Point, seeds: Sequence[int], engine: Engine) -> Series:
    experiment = tuned(replace(point.trial.experiment, scheme=scheme), point.keywords)
    if point.trial.traffic.length is not None:
        warn_if_too_long(experiment, point.trial.traffic.length, point.trial.mtu)
    outcomes = []
    for seed in seeds:
        with working(f"running {experiment.scheme_name} on {engine.name}, with the seed {seed}"):
            outcomes.append(
                simulate(replace(point.trial, experiment=experiment, seed=seed), engine)
            )
    return Series(experiment.scheme_name, point.value, outcomes)
