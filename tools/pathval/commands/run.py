"""pathval run"""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pathval import authority, outputs, report, simulation, terminal
from pathval.commands import options
from pathval.engines import choose_engine
from pathval.errors import PathvalError
from pathval.experiment import Experiment
from pathval.mtu import ETHERNET, header_size
from pathval.report import NodeReport

PICTURE_TYPES = (".svg", ".png", ".pdf")
UDP_HEADERS = 28  # those of IPv4 and UDP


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
    schemes = authority.list_schemes() if comparing else [authority.find_scheme(arguments.scheme)]
    network, engine = options.network_of(arguments), choose_engine(arguments.engine)
    mtu = arguments.mtu or network.topology.mtu

    results, failures = {}, []
    for scheme in schemes:
        experiment = options.experiment_of(arguments, network, scheme)
        try:
            length = _payload_length(experiment, arguments.length, mtu)
            results[scheme] = simulation.simulate(
                experiment, engine, count=arguments.count, length=length, mtu=mtu
            )
        except simulation.Refused as error:
            failures.append(str(error))
    if not results:
        raise PathvalError(failures[0])

    if arguments.json:
        runs = [
            {"scheme": scheme, **report.totals(nodes), "nodes": [asdict(node) for node in nodes]}
            for scheme, nodes in results.items()
        ]
        terminal.show_json({"engine": engine.name, "paths": network.flow_paths, "runs": runs})
    elif comparing:
        _show_comparison(results)
    else:
        report.show_nodes(results[scheme], report.fault_remarks(experiment.faults))
        terminal.say(f"\n{report.headline(scheme, engine.name, results[scheme])}")
    if arguments.draw:
        from pathval.drawing import draw  # matplotlib takes a second to load

        title = report.headline(scheme, engine.name, results[scheme])
        draw(experiment, results[scheme], title, arguments.draw)
    if failures:
        raise PathvalError("; ".join(failures))


def _payload_length(experiment: Experiment, wanted: int | None, mtu: int | None) -> int:
    """The one that is wanted, with a warning if it does not fit; or else one that fits."""
    if wanted is None and mtu is None:
        return simulation.LENGTH
    headers = UDP_HEADERS + header_size(experiment, quiet=True)
    room = (mtu or ETHERNET) - headers
    length = min(simulation.LENGTH, max(room, 0)) if wanted is None else wanted
    if length <= room:
        return length

    size = f"under {experiment.scheme}, packets take up to {headers + length} bytes"
    if mtu is None:
        terminal.warn(f"{size}, too many for Ethernet; no MTU is stated, so none is enforced")
    elif room < 0:
        terminal.warn(f"{size}; the headers alone outgrow the MTU of {mtu}, so raise that")
    else:
        terminal.warn(f"{size}; the MTU of {mtu} leaves room for --length {room}")
    return length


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
