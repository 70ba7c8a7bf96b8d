"""pathval replay"""

import shutil
from argparse import Namespace
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from pathval import authority, report, simulation, terminal
from pathval.capture.files import CutOff, RawIpWriter, read_frames
from pathval.capture.frames import CUT_SHORT, Unusable, ip_packet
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
    addresses and as fast as possible. Other frames are counted and left out."""
    scheme, engine = authority.find_scheme(arguments.scheme), choose_engine(arguments.engine)
    experiment = options.experiment_of(arguments, _network(arguments), scheme)
    options.require_folder_for(arguments.out)
    if arguments.out.exists() and arguments.out.samefile(arguments.capture):
        raise PathvalError("--out would overwrite the capture; choose another file")

    with TemporaryDirectory() as name:
        folder = Path(name)
        with terminal.working(f"reading {arguments.capture}"):
            packets, left_out = _extract(arguments.capture, folder / simulation.SENT_FILE)
        nodes = simulation.simulate(experiment, engine, captures=folder)
        with (
            (folder / simulation.DELIVERED_FILE).open("rb") as done,
            arguments.out.open("wb") as out,
        ):
            shutil.copyfileobj(done, out)

    frames = packets + left_out.total()
    if arguments.json:
        summary = {"scheme": scheme, "engine": engine.name, "frames": frames, "left_out": left_out}
        terminal.show_json({**summary, **report.totals(nodes), "nodes": list(map(asdict, nodes))})
    else:
        report.show_nodes(nodes, report.fault_remarks(experiment.faults))
        print(f"\nread {frames} frames; left out {_listed(left_out) or 'none'}")
        print(report.headline(scheme, engine.name, nodes))


def _network(arguments: Namespace) -> Network:
    if arguments.topology is None:
        if arguments.source or arguments.destination or arguments.routing:
            raise PathvalError("--from, --to and --routing go with --topology")
        return line(ROUTERS)
    network = options.network_of(arguments)
    if len(network.flows) > 1:
        raise PathvalError("a capture takes one flow; choose it with --from and --to")
    return network


def _extract(capture: Path, target: Path) -> tuple[int, Counter[str]]:
    """Copies the IP packets. Returns their number, and the other frames' by reason."""
    packets, left_out = 0, Counter[str]()
    with capture.open("rb") as source, target.open("wb") as file:
        writer = RawIpWriter(file)
        try:
            for frame in read_frames(source):
                try:
                    writer.write(frame.nanoseconds, ip_packet(frame))
                    packets += 1
                except Unusable as reason:
                    left_out[str(reason)] += 1
        except CutOff:
            terminal.warn(f"{capture} ends in the middle of a record")
            left_out[CUT_SHORT] += 1
        except PathvalError as error:
            frames = packets + left_out.total()
            place = f", after frame {frames}" if frames else ""
            raise PathvalError(f"{capture}{place}: {error}") from None
    if left_out and not packets:
        raise PathvalError(f"{capture} has no whole IP packet: {_listed(left_out)}")
    return packets, left_out


def _listed(left_out: Counter[str]) -> str:
    return ", ".join(f"{count} {reason}" for reason, count in left_out.items())
