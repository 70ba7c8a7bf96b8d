"""Sending packets through one element, in a miniclick that runs only for that."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scapy.data import DLT_EN10MB
from scapy.utils import RawPcapWriter

from pathval.capture.files import read_frames
from pathval.capture.stream import CaptureStream, CutOff
from pathval.running.counters import (
    EngineError,
    Readings,
    first_complaint,
    print_handlers,
    readings_of,
)
from pathval.running.engines import choose_engine
from pathval.support.errors import PathvalError, naming

# Far more than IP allows, so that the element is the one to say what is too big.
LONGEST_PACKET = 1 << 17

REASON_HANDLERS = ("node.drop_details", "node.control_drop_details")
TAKEN_HANDLER = "taken.count"

CONFIGURATION = """require(package "pathval");
net :: {info};
FromDump(in.pcap, STOP true) -> taken :: Counter -> node :: {element};
node[0] -> ToDump(accepted.pcap, ENCAP IP, SNAPLEN 0);
node[1] -> ToDump(rejected.pcap, ENCAP IP, SNAPLEN 0);
DriverManager(pause, write net.flush, {printing}, stop);
"""


@dataclass(frozen=True)
class Run:
    accepted: list[bytes]
    rejected: list[bytes]
    reasons: dict[str, int]
    warnings: list[str]


def run_element(info: str, element: str, packets: Sequence[bytes]) -> Run:
    """`info` and `element` are a PathInfo and the element, in Click's language."""
    with (
        naming(f"the temporary folder {tempfile.gettempdir()}"),
        tempfile.TemporaryDirectory(prefix="pathval-") as name,
    ):
        folder = Path(name)
        _write(folder / "in.pcap", packets)
        readings = _run_miniclick(info, element, folder)
        if readings[TAKEN_HANDLER] != len(packets):
            raise PathvalError(
                f"miniclick stopped after {readings[TAKEN_HANDLER]} of {len(packets)} packets"
            )
        accepted = _read(folder / "accepted.pcap")
        rejected = _read(folder / "rejected.pcap")
    return Run(accepted, rejected, _reasons(readings), readings.warnings())


def _run_miniclick(info: str, element: str, folder: Path) -> Readings:
    printing = ", ".join(print_handlers([TAKEN_HANDLER, *REASON_HANDLERS]))
    configuration = CONFIGURATION.format(info=info, element=element, printing=printing)
    engine = choose_engine("miniclick")
    result = engine.run([], text=configuration, cwd=folder, timeout=None)
    try:
        return readings_of(engine, result)
    except EngineError as error:
        raise PathvalError(first_complaint(str(error))) from None


def _reasons(readings: Readings) -> dict[str, int]:
    reasons: Counter[str] = Counter()
    for handler in REASON_HANDLERS:
        reasons.update(readings.table(handler))
    return dict(reasons)


def _write(file: Path, packets: Sequence[bytes]) -> None:
    """The file claims to be of Ethernet. From one of raw IP, FromDump would drop what is not IP."""
    with RawPcapWriter(str(file), linktype=DLT_EN10MB, snaplen=LONGEST_PACKET) as writer:
        writer.write_header(None)
        for packet in packets:
            if len(packet) > LONGEST_PACKET:
                raise PathvalError(f"{len(packet)} bytes are too many for an IP packet")
            writer.write_packet(packet, sec=1, usec=0)


def _read(file: Path) -> list[bytes]:
    with file.open("rb") as stream:
        try:
            return [frame.data for frame in read_frames(CaptureStream(stream))]
        except CutOff:
            raise PathvalError(f"miniclick could not write all of {file}") from None
