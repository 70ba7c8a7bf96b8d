"""pathval replay"""

import sys
from argparse import Namespace
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from pathval import authority, outputs, report, simulation, terminal
from pathval.commands import options
from pathval.engines import choose_engine
from pathval.errors import PathvalError
from pathval.network import Network, line

ROUTERS = 3


def register(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "replay",
        replay,
        "send a capture's packets over a path, and write those that are delivered",
        example="replay traffic.pcapng --scheme symphony --out delivered.pcap",
    )
    parser.add_argument(
        "capture", type=Path, metavar="CAPTURE", help="pcap or pcapng, plain or in gzip"
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="the raw-IP pcap to write"
    )
    options.add_topology(parser, "--topology", " with one flow (default: s r1 r2 r3 d)")
    options.add_scheme(parser)
    options.add_faults(parser)
    options.add_engine(parser)


def replay(arguments: Namespace) -> None:
    """Sends every whole IP packet of a capture from one source to one destination, whatever its
    addresses and as fast as possible. Other frames are counted and left out. It does not verify
    packets that were captured with a pathval header."""
    from pathval.capture.transit import transit  # scapy is slow to import

    scheme, engine = authority.find_scheme(arguments.scheme), choose_engine(arguments.engine)
    experiment = options.experiment_of(arguments, _network(arguments), scheme)
    outputs.check_target(arguments.out, capture=arguments.capture, topology=arguments.topology)
    results = sys.stderr if outputs.is_standard_output(arguments.out) else sys.stdout

    with transit() as capture:
        with terminal.working(f"reading {arguments.capture}"):
            capture.load(arguments.capture)
        if capture.left_out and not capture.packets:
            raise PathvalError(
                f"{arguments.capture} has no whole IP packet: {_listed(capture.left_out)}"
            )
        if capture.protected:
            terminal.warn(
                f"{capture.protected} of {capture.packets} packets have a pathval header already "
                "(IP protocol 253 or 254). replay does not verify it: it adds a second header, "
                "and checks only that one"
            )
        files = simulation.Files(capture.sent.fileno(), capture.delivered.fileno())
        nodes = simulation.simulate(experiment, engine, count=capture.packets, files=files)
        totals = report.totals(nodes)
        capture.save(arguments.out, totals["delivered"])

    with redirect_stdout(results):
        if arguments.json:
            terminal.show_json(
                {
                    "scheme": scheme,
                    "engine": engine.name,
                    "frames": capture.frames,
                    "left_out": capture.left_out,
                    "already_protected": capture.protected,
                    **totals,
                    "nodes": [asdict(node) for node in nodes],
                }
            )
            return
        report.show_nodes(nodes, report.fault_remarks(experiment.faults))
        terminal.say(
            f"\nread {capture.frames} frames; left out {_listed(capture.left_out) or 'none'}"
        )
        if capture.protected:
            terminal.say(f"the earlier headers of {capture.protected} packets were not verified")
        terminal.say(report.headline(scheme, engine.name, nodes))


def _network(arguments: Namespace) -> Network:
    if arguments.topology is None:
        if arguments.source or arguments.destination or arguments.routing:
            raise PathvalError("--from, --to and --routing go with --topology")
        return line(ROUTERS)
    network = options.network_of(arguments)
    if len(network.flows) > 1:
        raise PathvalError("a capture takes one flow; choose it with --from and --to")
    return network


def _listed(left_out: Counter[str]) -> str:
    return ", ".join(f"{count} {reason}" for reason, count in left_out.items())
