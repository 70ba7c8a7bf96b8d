"""pathval replay"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from pathval.capture.replay import Replay, replay_capture
from pathval.commands import options, tables
from pathval.configuration.experiment import Experiment
from pathval.running import report
from pathval.running.engines import choose_engine
from pathval.running.report import counted
from pathval.running.schemes import find_scheme
from pathval.support import outputs, terminal
from pathval.support.errors import PathvalError
from pathval.topology.network import Network, line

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
    scheme = find_scheme(arguments.scheme)
    engine = choose_engine(arguments.engine)
    experiment = options.experiment_of(arguments, _network(arguments), scheme)
    outputs.check_target(arguments.out, capture=arguments.capture, topology=arguments.topology)
    results = sys.stderr if outputs.is_standard_output(arguments.out) else sys.stdout

    outcome = replay_capture(arguments.capture, experiment, engine, arguments.out)
    with redirect_stdout(results):
        if arguments.json:
            terminal.show_json({"scheme": scheme, "engine": engine.name, **_as_json(outcome)})
        else:
            _show(outcome, experiment, engine.name)


def _as_json(outcome: Replay) -> dict[str, object]:
    return {
        "frames": outcome.frames,
        "left_out": outcome.left_out,
        "already_protected": outcome.protected,
        **report.totals(outcome.nodes),
        "nodes": [asdict(node) for node in outcome.nodes],
    }


def _show(outcome: Replay, experiment: Experiment, engine: str) -> None:
    tables.show_nodes(outcome.nodes, tables.fault_remarks(experiment.faults))
    terminal.say(f"\nread {outcome.frames} frames; left out {counted(outcome.left_out) or 'none'}")
    if outcome.protected:
        terminal.say(f"the earlier headers of {outcome.protected} packets were not verified")
    terminal.say(report.headline(experiment.scheme, engine, outcome.nodes))


def _network(arguments: Namespace) -> Network:
    if arguments.topology is None:
        if arguments.source or arguments.destination or arguments.routing or arguments.metric:
            raise PathvalError("--from, --to, --routing and --metric go with --topology")
        return line(ROUTERS)
    network = options.network_of(arguments).without_backups()
    if len(network.flows) > 1:
        raise PathvalError("a capture takes one flow; choose it with --from and --to")
    return network
