"""What `pathval run` prints."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from pathval.commands import tables
from pathval.experiments.figures import Figure, figures_for
from pathval.experiments.metrics import Metrics
from pathval.experiments.simulator import Outcome
from pathval.experiments.study import Results, Series
from pathval.running import report
from pathval.support import terminal

MOST_SETS_SHOWN = 3


def show(results: Results, *, by_flow: bool) -> None:
    lone = results.series[0].outcomes[0] if results.study.is_one_run else None
    if lone:
        experiment = lone.trial.experiment
        tables.show_nodes(lone.nodes, tables.fault_remarks(experiment.faults))
        terminal.say(
            f"\n{report.headline(experiment.scheme_name, results.engine.name, lone.nodes)}\n"
        )
    _show_figures(results, by_flow=by_flow)
    if lone and lone.evidence:
        terminal.say()
        _show_suspects(lone)
    terminal.say(f"\n{caption(results)}")


def caption(results: Results) -> str:
    seeds = results.study.seeds
    sentences = [f"Seed {seeds[0]}."]
    if len(seeds) > 1:
        sentences = [f"Means over the seeds {seeds[0]} to {seeds[-1]}."]
    if results.engine.simulates_time:
        sentences.append("Time is simulated, so latency leaves out processor time.")
    else:
        sentences.append(
            f"This {results.engine.name} has no simulated time, so latency includes processor "
            "time, and a seed does not repeat the run exactly."
        )
    outcomes = (outcome for series in results.series for outcome in series.outcomes)
    if any(outcome.total.overflowed and outcome.suspects for outcome in outcomes):
        sentences.append("Queues overflowed, which makes suspects of their links too.")
    return " ".join(sentences)


def _show_figures(results: Results, *, by_flow: bool) -> None:
    figures = figures_for(has_attacker=results.study.has_attacker)
    parameter = results.study.parameter
    has_verdicts = not by_flow and not results.study.is_one_run
    headings = ["scheme", *([parameter] if parameter else []), *(["flow"] if by_flow else [])]
    headings += [">sent", ">delivered", *(">" + _heading(figure) for figure in figures)]
    table = terminal.table(*headings, *(["suspects", "notes"] if has_verdicts else []))

    for series in results.series:
        names = [series.scheme, *([str(series.value)] if parameter else [])]
        if by_flow:
            for ends in series.outcomes[0].flows:
                runs = [outcome.flows[ends] for outcome in series.outcomes]
                table.add_row(*names, " to ".join(ends), *_cells(runs, figures))
            continue
        cells = _cells([outcome.total for outcome in series.outcomes], figures)
        verdicts = [_suspects_of(series), _notes_of(series)] if has_verdicts else []
        table.add_row(*names, *cells, *verdicts)
    terminal.show(table)


def _heading(figure: Figure) -> str:
    lines = figure.name.rsplit(" ", 1)
    if figure.unit != "packets":
        lines.append(figure.unit)
    return "\n".join(lines)


def _cells(runs: Sequence[Metrics], figures: Sequence[Figure]) -> list[str]:
    counts = [[run.sent for run in runs], [run.delivered for run in runs]]
    return [_mean(values) for values in (*counts, *(each.values_in(runs) for each in figures))]


def _mean(values: Sequence[float]) -> str:
    """To four digits, or as a whole number."""
    if not values:
        return "-"
    mean = round(fmean(values), 3)
    return f"{mean:.0f}" if mean >= 1000 else f"{mean:.4g}"


def _suspects_of(series: Series) -> str:
    """The sets that most seeds name come first."""
    if not series.outcomes[0].evidence:
        return "-"
    named = Counter(suspects for outcome in series.outcomes for suspects in outcome.suspects)
    sets = ["{" + " ".join(suspects) + "}" for suspects, _ in named.most_common(MOST_SETS_SHOWN)]
    if len(named) > MOST_SETS_SHOWN:
        sets.append(f"and {len(named) - MOST_SETS_SHOWN} more")
    return " ".join(sets) or "none"


def _notes_of(series: Series) -> str:
    """Those of many flows or seeds would not fit a row."""
    first, *others = series.outcomes
    if others or len(first.flows) > 2:
        return ""
    rejections = report.rejections(first.nodes)
    notes = [rejections if rejections != "none" else "", report.findings(first.nodes)]
    return "; ".join(note for note in notes if note)


def _show_suspects(outcome: Outcome) -> None:
    if not outcome.suspects:
        terminal.say("suspects: none")
    for *others, last in outcome.suspects:
        terminal.say(f"suspects: {', '.join(others)} or {last}")
