"""A picture of a study: a panel for each figure, with its spread over the seeds."""

import math
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean

import matplotlib.figure
from matplotlib.axes import Axes

from pathval.experiments.figures import Figure, figures_for
from pathval.experiments.study import Results, Series
from pathval.running.drawing import save
from pathval.support.sequences import distinct

COLUMNS = 3
# Okabe and Ito's, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "^", "x", "D", "+")  # hollow, so that lines which coincide show


def plot(results: Results, caption: str, file: Path) -> None:
    study = results.study
    figures = figures_for(has_attacker=study.has_attacker)
    schemes = distinct(series.scheme for series in results.series)
    rows = math.ceil(len(figures) / COLUMNS)
    panel_height = 2.8 if study.parameter else 1 + 0.22 * len(schemes)
    picture = matplotlib.figure.Figure((13, 0.6 + rows * panel_height), layout="constrained")

    for number, figure in enumerate(figures):
        axes = picture.add_subplot(rows, COLUMNS, number + 1)
        axes.set_title(f"{figure.name}, {figure.unit}", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        if study.parameter:
            _draw_sweep(axes, figure, results, schemes)
        else:
            _draw_bars(axes, figure, results.series, is_labelled=number % COLUMNS == 0)
    if study.parameter:
        picture.legend(*picture.axes[0].get_legend_handles_labels(), loc="outside right upper")
    picture.supxlabel(caption, fontsize=9, wrap=True)
    save(picture, file)


def _values(figure: Figure, series: Series) -> list[float]:
    return figure.values_in(outcome.total for outcome in series.outcomes)


def _draw_bars(axes: Axes, figure: Figure, every: Sequence[Series], *, is_labelled: bool) -> None:
    """A bar for each scheme's mean, and a mark for each seed."""
    for row, series in enumerate(every):
        values = _values(figure, series)
        if not values:
            continue
        axes.barh(row, fmean(values), color=COLOURS[0], alpha=0.45)
        axes.plot(values, [row] * len(values), "|-", color="black", linewidth=0.8, clip_on=False)
    axes.set_yticks(range(len(every)), [series.scheme if is_labelled else "" for series in every])
    axes.set_ylim(len(every) - 0.5, -0.5)
    highest = max(axes.dataLim.x1, 0) or 1
    axes.set_xlim(0, 1.05 * highest)


def _draw_sweep(axes: Axes, figure: Figure, results: Results, schemes: Sequence[str]) -> None:
    """A line for each scheme's mean, in a band from the least seed to the greatest."""
    labels = [str(point.value) for point in results.study.points]
    for scheme, marker, colour in zip(schemes, cycle(MARKERS), cycle(COLOURS)):
        by_place = {}
        for series in results.series:
            if series.scheme == scheme and _values(figure, series):
                by_place[labels.index(str(series.value))] = _values(figure, series)
        places, samples = list(by_place), list(by_place.values())
        means = [fmean(values) for values in samples]
        axes.plot(places, means, marker=marker, fillstyle="none", color=colour, label=scheme)
        least, greatest = [min(values) for values in samples], [max(values) for values in samples]
        axes.fill_between(places, least, greatest, color=colour, alpha=0.2, linewidth=0)
    axes.set_xticks(range(len(labels)), labels)
    axes.set_xlabel(str(results.study.parameter))
    highest = max(axes.dataLim.y1, 0) or 1
    axes.set_ylim(0, 1.08 * highest)
