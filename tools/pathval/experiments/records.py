"""A study's results as plain data: nested for JSON, and flat for CSV and for Python."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import asdict, fields

from pathval.experiments.metrics import Latency, Metrics
from pathval.experiments.simulator import Outcome
from pathval.experiments.study import Results, Series
from pathval.running import report
from pathval.topology.quantities import NUMBER

Row = dict[str, object]


def as_json(results: Results) -> dict[str, object]:
    runs = []
    for series in results.series:
        runs += [_run_as_json(series, outcome) for outcome in series.outcomes]
    return {
        "engine": results.engine.name,
        "simulated_time": results.engine.simulates_time,
        "paths": results.study.points[0].trial.experiment.network.flow_paths,
        "parameter": results.study.parameter,
        "runs": runs,
    }


def _run_as_json(series: Series, outcome: Outcome) -> dict[str, object]:
    """In a run's totals, `sent` has only the packets that their sources took."""
    flows = []
    for (source, destination), metrics in outcome.flows.items():
        flows.append({"source": source, "destination": destination, **asdict(metrics)})
    return {
        "scheme": series.scheme,
        "seed": outcome.trial.seed,
        "value": _number_or_text(series.value),
        **asdict(outcome.total),
        **report.totals(outcome.nodes),
        "suspects": outcome.suspects,
        "flows": flows,
        "nodes": [asdict(node) for node in outcome.nodes],
    }


def _number_or_text(value: str | None) -> object:
    if value is None or not re.fullmatch(NUMBER, value):
        return value
    return int(value) if value.isdecimal() else float(value)


def rows_of(results: Results, *, by_flow: bool) -> list[Row]:
    """One for each run, or for each flow of each run."""
    rows: list[Row] = []
    for series in results.series:
        for outcome in series.outcomes:
            run: Row = {"scheme": series.scheme, "seed": outcome.trial.seed}
            if results.study.parameter:
                run |= {
                    "parameter": results.study.parameter,
                    "value": _number_or_text(series.value),
                }
            if not by_flow:
                suspects = [list(nodes) for nodes in outcome.suspects]
                rows.append({**run, **_flat(outcome.total), "suspects": suspects})
                continue
            for (source, destination), metrics in outcome.flows.items():
                rows.append({**run, "source": source, "destination": destination, **_flat(metrics)})
    return rows


def _flat(metrics: Metrics) -> Row:
    row: Row = asdict(metrics)
    del row["latency"]
    for field in fields(Latency):
        row[f"latency_{field.name}"] = getattr(metrics.latency, field.name, None)
    return row


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, fieldnames=list(rows[0]))
    writer.writeheader()
    for row in rows:
        writer.writerow({name: _cell(value) for name, value in row.items()})
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list):  # the sets of suspects
        return "; ".join(" ".join(nodes) for nodes in value)
    return value
