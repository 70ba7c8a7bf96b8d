"""A picture of a network, with its paths, its faults, who rejected what, and the suspects."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import networkx as nx
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from pathval.configuration.experiment import Experiment
from pathval.running.locating import Suspects
from pathval.running.report import NodeReport
from pathval.support.outputs import whole_file
from pathval.topology.network import Network

MOST_IDLE_NODES = 150
MOST_INCHES = 40
IDLE, HONEST, FAULTY, REJECTING = "#c8c8c8", "#0072b2", "#e69f00", "#c1121f"
SUSPECT = "#7b2cbf"
LEGEND = {
    HONEST: ("on a path", "o"),
    FAULTY: ("misbehaves", "D"),
    REJECTING: ("rejects", "X"),
    IDLE: ("on no path", "."),
}
CAPTION_COLOURS = {IDLE: "gray", REJECTING: REJECTING}  # by the node's colour

Places = dict[str, tuple[float, float]]


def draw(
    experiment: Experiment,
    reports: Sequence[NodeReport],
    suspects: Sequence[Suspects],
    title: str,
    file: Path,
) -> None:
    network = experiment.network
    graph = network.topology.graph
    if len(graph) - len(network.nodes) > MOST_IDLE_NODES:
        graph = graph.subgraph(network.nodes)
    places = _lay_out(graph, network)
    columns = Counter(x for x, _ in places.values())
    tallest = max(columns.values())
    width = min(max(8, 1.6 * len(columns)), MOST_INCHES)
    height = min(1.6 + 0.85 * tallest, MOST_INCHES)
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xmargin=0.1, ylim=(-tallest / 2 - 0.3, tallest / 2))
    axes.set_axis_off()

    used = [(a.name, b.name) for a, b in network.links]
    for links, colour, thickness in ((list(graph.edges), IDLE, 0.8), (used, HONEST, 2)):
        lines = [(places[a], places[b]) for a, b in links]
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=thickness, zorder=1))
    _draw_nodes(axes, places, experiment, {report.node: report for report in reports})
    _mark_suspects(axes, places, suspects)
    figure.legend(loc="outside lower center", ncols=len(LEGEND) + 1, frameon=False)
    save(figure, file)


def save(figure: Figure, file: Path) -> None:
    """In the format that the file's name ends in."""
    with rc_context({"svg.fonttype": "none"}), whole_file(file) as stream:
        figure.savefig(stream, format=file.suffix[1:].lower(), dpi=150)


def _lay_out(graph: "nx.Graph[str]", network: Network) -> Places:
    """Columns by distance from the first source. Nodes that it cannot reach come last."""
    columns = list(nx.bfs_layers(graph, network.paths[0][0]))
    reached = set(chain.from_iterable(columns))
    columns.append([node for node in graph if node not in reached])
    places: Places = {}
    for x, column in enumerate(columns):
        top = (len(column) - 1) / 2
        for row, node in enumerate(column):
            places[node] = (x, top - row)
    return places


def _colour(report: NodeReport | None, fault: str | None) -> str:
    if report is None:
        return IDLE
    if fault:
        return FAULTY
    if report.rejected:
        return REJECTING
    return HONEST


def _caption(node: str, report: NodeReport | None, fault: str | None) -> str:
    lines = [node]
    if fault:
        lines.append(fault)
    if report:
        counts = {"sent": report.sent, "delivered": report.delivered, **report.rejected}
        lines += [f"{count} {what}" for what, count in counts.items() if count]
    return "\n".join(lines)


def _draw_nodes(
    axes: Axes, places: Places, experiment: Experiment, reports: dict[str, NodeReport]
) -> None:
    groups: dict[str, list[tuple[float, float]]] = {}
    for node, place in places.items():
        report = reports.get(node)
        fault = experiment.faults.get(node)
        colour = _colour(report, fault)
        groups.setdefault(colour, []).append(place)
        axes.annotate(
            _caption(node, report, fault),
            place,
            xytext=(0, -11),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=9,
            color=CAPTION_COLOURS.get(colour, "black"),
            bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1},
        )
    for colour, (label, marker) in LEGEND.items():
        if colour in groups:
            xs, ys = zip(*groups[colour], strict=True)
            axes.scatter(xs, ys, s=160, c=colour, marker=marker, label=label, zorder=2)


def _mark_suspects(axes: Axes, places: Places, suspects: Sequence[Suspects]) -> None:
    """A ring round each, and a band along each set."""
    if not suspects:
        return
    bands = [[places[node] for node in nodes] for nodes in suspects]
    axes.add_collection(LineCollection(bands, colors=SUSPECT, linewidths=8, alpha=0.3, zorder=1))
    xs, ys = zip(*set(chain.from_iterable(bands)), strict=True)
    axes.scatter(xs, ys, s=480, c="none", edgecolors=SUSPECT, label="suspect", gid="suspects")
