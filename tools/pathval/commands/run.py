"""pathval run"""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pathval.commands import options, tables
from pathval.configuration.experiment import Experiment
from pathval.running import report, simulation
from pathval.running.comparison import try_schemes
from pathval.running.engines import choose_engine
from pathval.running.mtu import narrowest_stated
from pathval.running.report import NodeReport
from pathval.running.schemes import find_scheme, list_schemes
from pathval.support import outputs, terminal
from pathval.support.errors import PathvalError

PICTURE_TYPES = (".svg", ".png", ".pdf")


def register(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "run",
        run,
        "send traffic through a topology, and show who rejects what",
        example="run line.toml --scheme opt --skip r2",
    )
    options.add_topology(parser)
    options.add_scheme(parser, ", or 'all' to compare them")
    options.add_faults(parser)
    options.add_engine(parser)
    parser.add_argument(
        "--count",
        type=options.number_in(range(1, 10**9 + 1)),
        default=simulation.COUNT,
        metavar="N",
        help="packets in each flow (default: %(default)s)",
    )
    parser.add_argument(
        "--length",
        type=options.number_in(range(65508)),
        metavar="BYTES",
        help=f"UDP payload of each packet (default: {simulation.LENGTH}, or what the MTU leaves)",
    )
    options.add_mtu(parser, "no limit")
    parser.add_argument(
        "--draw", type=Path, metavar="FILE", help="draw the result, as .svg, .png or .pdf"
    )


def run(arguments: Namespace) -> None:
    """Runs every node in one process, sends UDP packets along each flow, and prints what each
    node sent, forwarded, delivered and rejected."""
    comparing = arguments.scheme.lower() == "all"
    if arguments.draw:
        _check_picture(arguments.draw, comparing)
        outputs.check_target(arguments.draw, topology=arguments.topology)
    schemes = list_schemes() if comparing else [find_scheme(arguments.scheme)]
    network = options.network_of(arguments).without_backups()
    engine = choose_engine(arguments.engine)
    experiment = options.experiment_of(arguments, network, schemes[0])
    results, refusals = try_schemes(
        experiment,
        schemes,
        engine,
        count=arguments.count,
        length=arguments.length,
        mtu=narrowest_stated(network, arguments.mtu),
    )

    if arguments.json:
        runs = [_as_json(scheme, nodes) for scheme, nodes in results.items()]
        terminal.show_json({"engine": engine.name, "paths": network.flow_paths, "runs": runs})
    elif comparing:
        _show_comparison(results)
    else:
        _show_run(experiment, engine.name, results[schemes[0]])
    if arguments.draw:
        _draw(experiment, engine.name, results[schemes[0]], arguments.draw)
    for refusal in refusals:
        terminal.warn(refusal)
    if refusals:
        raise PathvalError(f"{len(refusals)} of the {len(schemes)} schemes could not run")


def _as_json(scheme: str, nodes: Sequence[NodeReport]) -> dict[str, object]:
    return {"scheme": scheme, **report.totals(nodes), "nodes": [asdict(node) for node in nodes]}


def _show_run(experiment: Experiment, engine: str, nodes: Sequence[NodeReport]) -> None:
    tables.show_nodes(nodes, tables.fault_remarks(experiment.faults))
    terminal.say(f"\n{report.headline(experiment.scheme, engine, nodes)}")


def _draw(experiment: Experiment, engine: str, nodes: Sequence[NodeReport], file: Path) -> None:
    from pathval.running.drawing import draw  # matplotlib takes a second to load

    draw(experiment, nodes, report.headline(experiment.scheme, engine, nodes), file)


def _check_picture(file: Path, comparing: bool) -> None:
    if comparing:
        raise PathvalError("--draw shows one scheme; name one instead of 'all'")
    if file.suffix.lower() not in PICTURE_TYPES:
        raise PathvalError(f"--draw needs a file whose name ends in {', '.join(PICTURE_TYPES)}")


def _show_comparison(results: Mapping[str, Sequence[NodeReport]]) -> None:
    table = terminal.table("scheme", ">header", ">sent", ">delivered", "rejected", "notes")
    for scheme, nodes in results.items():
        totals = report.totals(nodes)
        counts = (str(totals[what]) for what in ("header_bytes", "sent", "delivered"))
        table.add_row(scheme, *counts, report.rejections(nodes), report.findings(nodes))
    terminal.show(table)
