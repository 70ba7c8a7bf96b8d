"""Drawing a finding's rows as SVG."""

import io
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from pathval.reproduce.findings import NOT_MEASURED, Cell, Plot, Row, shown

# Okabe and Ito's colours, with a marker each for readers who cannot tell them apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#222222", "#e69f00", "#56b4e9")
MARKERS = "osD^vPX"
GREY = "#777777"
MOST_TICKS = 9
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pathval",
    "font.size": 9,
    "xtick.labelsize": 8,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}


def draw(plot: Plot, rows: Sequence[Row]) -> str:
    rows = [row for row in rows if row.get(plot.y) is not None]
    panels = _distinct(rows, plot.panel) if plot.panel else [None]
    height = 1.2 + 0.24 * len(_distinct(rows, plot.x)) if plot.ranking else 3.2
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((8, height), layout="constrained")
        frames = figure.subplots(1, len(panels), squeeze=False)[0]
        for panel, frame in zip(panels, frames, strict=True):
            own = [row for row in rows if not plot.panel or row[plot.panel] == panel]
            (_rank if plot.ranking else _trace)(frame, plot, own, rows)
            if plot.panel:
                frame.set_title(_named(plot.panel, panel))
        _align(list(frames), plot)
        entries = {
            label: handle
            for frame in frames
            for handle, label in zip(*frame.get_legend_handles_labels(), strict=True)
        }
        if len(entries) > 1:
            columns = len(entries) if len(entries) <= 5 else 4
            figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _distinct(rows: Sequence[Row], column: str) -> list[Cell]:
    return list(dict.fromkeys(row[column] for row in rows))


def _numbers(rows: Sequence[Row], column: str) -> list[float]:
    return [cell for row in rows if isinstance(cell := row.get(column), int | float)]


def _named(column: str, value: Cell) -> str:
    if column == "PAYLOAD":
        return f"PAYLOAD {value}"
    return value if isinstance(value, str) else f"{shown(value)} {column}"


def _trace(frame: Axes, plot: Plot, rows: Sequence[Row], everything: Sequence[Row]) -> None:
    for i, series in enumerate(_distinct(everything, plot.series)):
        if not (own := [row for row in rows if row[plot.series] == series]):
            continue
        quoted = str(series).endswith(NOT_MEASURED)
        frame.plot(
            _numbers(own, plot.x),
            _numbers(own, plot.y),
            "--" if quoted else "-",
            color=GREY if quoted else COLOURS[i],
            marker=MARKERS[i],
            markersize=4,
            markerfacecolor="white" if quoted else None,
            linewidth=1.3,
            label=_named(plot.series, series),
            clip_on=False,
        )
    places = sorted(set(_numbers(rows, plot.x)))
    if plot.log_x:
        frame.set_xscale("log")
        frame.minorticks_off()
    gap = min((right - left for left, right in pairwise(places)), default=1)
    if plot.log_x or (len(places) <= MOST_TICKS and gap * 20 > places[-1] - places[0]):
        frame.set_xticks(places, [shown(place) for place in places])
    else:
        frame.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if plot.log:
        frame.set_yscale("log")
        _label_powers(frame.yaxis, (1, 2, 5))
    frame.set_xlabel(plot.x)
    frame.grid(axis="y")


def _rank(frame: Axes, plot: Plot, rows: Sequence[Row], everything: Sequence[Row]) -> None:
    names = _distinct(everything, plot.x)
    for i, series in enumerate(_distinct(everything, plot.series)):
        own = [row for row in rows if row[plot.series] == series]
        values, places = _numbers(own, plot.y), [names.index(row[plot.x]) for row in own]
        label = _named(plot.series, series)
        frame.plot(values, places, MARKERS[i], color=COLOURS[i], markersize=5, label=label)
        for value, place in zip(values, places, strict=True) if plot.reference else ():
            frame.annotate(
                f"{value:,.0f}",
                (value, place),
                (6, 0),
                textcoords="offset points",
                va="center_baseline",
                fontsize=8,
            )
    if plot.reference:
        label = plot.reference.removesuffix(" ns")
        at = median(_numbers(rows, plot.reference))
        frame.axvline(at, color=GREY, linestyle="--", linewidth=1, label=label, zorder=1)
    if plot.log:
        frame.set_xscale("log")
        _label_powers(frame.xaxis, (1,))
    frame.set_yticks(range(len(names)), [str(name) for name in names])
    frame.set_ylim(len(names) - 0.5, -0.5)
    frame.set_xlabel(plot.label or plot.y)
    frame.grid(axis="y")


def _label_powers(axis: Axis, multiples: Sequence[int]) -> None:
    prefixes = ((1e6, "M"), (1e3, "k"), (1, ""))

    def short(value: float, _: int) -> str:
        unit, prefix = next((pair for pair in prefixes if value >= pair[0]), (1, ""))
        return f"{value / unit:g}{prefix}"

    axis.set_major_locator(LogLocator(subs=multiples, numticks=20))
    axis.set_major_formatter(FuncFormatter(short))
    axis.set_minor_locator(NullLocator())


def _align(frames: Sequence[Axes], plot: Plot) -> None:
    """One scale for all frames. A linear one starts at zero, unless it is of high percentages."""
    ranges = [frame.get_xlim() if plot.ranking else frame.get_ylim() for frame in frames]
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    if not plot.log and not plot.y.startswith("goodput ratio"):
        low, high = 0, high * 1.05
    for frame in frames:
        if plot.ranking:
            frame.set_xlim(
                low, high * ((high / low) ** 0.2 if plot.reference else 1)
            )  # room for the last value
        else:
            frame.set_ylim(low, high)
        frame.tick_params(labelleft=frame is frames[0])
    if not plot.ranking:
        frames[0].set_ylabel(plot.label or plot.y)
