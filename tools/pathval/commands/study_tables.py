"""What `pathval run` prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from pathval.commands import tables
from pathval.experiments.figures import Figure, figures_for
from pathval.experiments.metrics import Metrics
from pathval.experiments.simulator import Outcome
from pathval.experiments.study import Results, Series, Study
from pathval.running import report
from pathval.support import terminal
from pathval.support.sequences import distinct

MOST_SETS_IN_A_ROW = 4

Row = dict[str, str]  # cells, by their headings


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
    for remark in _remarks_on_suspects(results):
        terminal.say(remark)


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
    return " ".join(sentences)


def _remarks_on_suspects(results: Results) -> list[str]:
    """For where they are not what the user would expect."""
    remarks = []
    for series in results.series:
        for outcome in series.outcomes:
            has_other_cause = outcome.total.overflowed or not outcome.total.attacked
            if outcome.suspects and has_other_cause:
                remarks.append("Full queues and timeouts make suspects of their links too.")
            if outcome.evidence and outcome.total.attacked and not outcome.suspects:
                remarks.append(
                    "An attack has no suspects if the counts fall no more than loss could explain."
                )
    return distinct(remarks)


def _show_figures(results: Results, *, by_flow: bool) -> None:
    rows: list[Row] = []
    for series in results.series:
        names = {"scheme": series.scheme}
        if results.study.parameter:
            names[results.study.parameter] = str(series.value)
        if by_flow:
            rows += [names | row for row in _rows_of_flows(series, results.study)]
        else:
            rows.append(names | _row_of_totals(series, results.study))

    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    table = terminal.table(*headings)
    for row in rows:
        table.add_row(*(row[heading] for heading in headings))
    terminal.show(table)


def _rows_of_flows(series: Series, study: Study) -> Iterator[Row]:
    for ends in series.outcomes[0].flows:
        runs = [outcome.flows[ends] for outcome in series.outcomes]
        yield {"flow": " to ".join(ends), **_means(runs, study)}


def _row_of_totals(series: Series, study: Study) -> Row:
    row = _means([outcome.total for outcome in series.outcomes], study)
    if study.is_one_run:  # it has its nodes' table, and lines for its suspects
        return row
    return {**row, "suspects": _suspects_of(series), "notes": _notes_of(series)}


def _means(runs: Sequence[Metrics], study: Study) -> Row:
    row = {
        ">sent": _mean([run.sent for run in runs]),
        ">delivered": _mean([run.delivered for run in runs]),
    }
    for figure in figures_for(has_attacker=study.has_attacker):
        row[">" + _heading(figure)] = _mean(figure.values_in(runs))
    return row


def _heading(figure: Figure) -> str:
    lines = figure.name.rsplit(" ", 1)
    if figure.unit != "packets":
        lines.append(figure.unit)
    return "\n".join(lines)


def _mean(values: Sequence[float]) -> str:
    """To four digits, or as a whole number."""
    if not values:
        return "-"
    mean = round(fmean(values), 3)
    return f"{mean:.0f}" if mean >= 1000 else f"{mean:.4g}"


def _suspects_of(series: Series) -> str:
    """The smallest sets come first. One that only some seeds name says how many."""
    if not series.outcomes[0].evidence:
        return "-"
    seeds = len(series.outcomes)
    named = Counter(suspects for outcome in series.outcomes for suspects in outcome.suspects)
    sets = []
    for suspects in sorted(named, key=len)[:MOST_SETS_IN_A_ROW]:
        share = f" in {named[suspects]} of {seeds}" if named[suspects] < seeds else ""
        sets.append("{" + " ".join(suspects) + "}" + share)
    if len(named) > len(sets):
        sets.append(f"and {len(named) - len(sets)} more")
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
        either = f"{', '.join(others)} or " if others else ""
        terminal.say(f"suspects: {either}{last}")
