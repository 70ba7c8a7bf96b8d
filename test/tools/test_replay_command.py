"""pathval replay, on captures in every form."""

import gzip
import struct
import subprocess

import pytest
from scapy.layers.inet import IP
from scapy.layers.l2 import ARP, CookedLinux, CookedLinuxV2, Dot1AD, Dot1Q, Ether
from scapy.utils import RawPcapWriter, rdpcap

from command import FAT_TREE, call, complaint, every_engine, every_scheme, needs, result
from harness import V4, V6, assorted_packets, read_capture, udp, write_capture
from pathval.capture.files import CutOff, read_frames
from pathval.errors import PathvalError
from test_examples import RECORDED, RECORDED_PACKETS, ip_packet_in

PACKETS = [udp(V4), udp(V6, 33)]
ETHER = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")


def kind(packet):
    return 0x0800 if packet[0] >> 4 == 4 else 0x86DD


LINKS = {
    "ethernet": (1, lambda p: bytes(ETHER)[:12] + kind(p).to_bytes(2)),
    "two vlan tags": (1, lambda p: bytes(ETHER / Dot1AD() / Dot1Q(type=kind(p)))),
    "raw": (101, lambda p: b""),
    "cooked": (113, lambda p: bytes(CookedLinux(proto=kind(p)))),
    "cooked with a tag": (113, lambda p: bytes(CookedLinux(proto=0x8100) / Dot1Q(type=kind(p)))),
    "cooked v2": (276, lambda p: bytes(CookedLinuxV2(proto=kind(p)))),
    "loopback": (0, lambda p: struct.pack("<I", 2 if kind(p) == 0x0800 else 30)),
    "openbsd loopback": (108, lambda p: struct.pack(">I", 2 if kind(p) == 0x0800 else 24)),
}


def framed(link, packets=PACKETS):
    return [LINKS[link][1](packet) + packet + bytes(3) for packet in packets]


def block(order, kind, body):
    body += bytes(-len(body) % 4)
    size = struct.pack(f"{order}I", len(body) + 12)
    return struct.pack(f"{order}I", kind) + size + body + size


def section(order):
    """Two interfaces, of which the second counts 1/1024 seconds from second 100."""
    raw, ethernet = PACKETS[0], framed("ethernet")[1]
    options = struct.pack(f"{order}HHB3xHHq4x", 9, 1, 0x8A, 14, 8, 100)
    return b"".join(
        block(order, kind, struct.pack(order + layout, *values) + rest)
        for kind, layout, values, rest in [
            (0x0A0D0D0A, "IHHq", (0x1A2B3C4D, 1, 0, -1), b""),
            (1, "H2xI", (101, 0), b""),
            (1, "H2xI", (1, 0), options),
            (4, "I", (0,), b""),
            (6, "5I", (1, 0, 1536, len(ethernet), len(ethernet)), ethernet),
            (3, "I", (len(raw),), raw),
        ]
    )


def replay(capture, out, *options, scheme="opt"):
    answer = result("replay", capture, "--scheme", scheme, "--out", out, *options)
    return read_capture(out), answer


@pytest.fixture
def capture(tmp_path):
    return tmp_path / 'my "capture", $1.pcap'


@pytest.fixture
def out(tmp_path):
    return tmp_path / "delivered ); packets.pcap"


@every_engine
@every_scheme
def test_packets_come_out_byte_for_byte(engine, scheme, capture, out):
    write_capture(capture, framed("two vlan tags", assorted_packets()), 1)
    assert replay(capture, out, "--engine", engine, scheme=scheme)[0] == assorted_packets()


@pytest.mark.parametrize("link", LINKS)
def test_link_types(link, capture, out):
    write_capture(capture, framed(link))
    content = capture.read_bytes()  # scapy cannot write link type 0
    capture.write_bytes(content[:20] + struct.pack("I", LINKS[link][0]) + content[24:])
    assert replay(capture, out)[0] == PACKETS


@every_engine
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("nano", [False, True])
def test_byte_orders_and_precisions_keep_the_time(engine, order, nano, capture, out):
    with RawPcapWriter(str(capture), linktype=101, endianness=order, nano=nano, gz=nano) as writer:
        writer.write_header(None)
        writer.write_packet(PACKETS[0], sec=7, usec=250_000_000 if nano else 250_000)
    assert replay(capture, out, "--engine", engine)[0] == PACKETS[:1]
    assert rdpcap(str(out))[0].time == 7.25


def test_pcapng_with_sections_in_both_byte_orders(capture, out):
    capture.write_bytes(gzip.compress(section("<") + section(">")))
    assert replay(capture, out)[0] == PACKETS[::-1] * 2
    assert rdpcap(str(out))[2].time == 101.5


@needs("mergecap")
def test_pcapng_as_wireshark_writes_it(tmp_path, capture, out):
    for link in ("cooked v2", "ethernet"):
        write_capture(tmp_path / link, framed(link), LINKS[link][0])
    subprocess.run(["mergecap", "-aw", capture, "cooked v2", "ethernet"], cwd=tmp_path, check=True)
    assert replay(capture, out)[0] == PACKETS * 2


@pytest.mark.skipif(not RECORDED.is_dir(), reason="no recorded captures beside the checkout")
@pytest.mark.parametrize("name", RECORDED_PACKETS)
def test_recorded_captures(name, out):
    packets = [ip_packet_in(frame) for frame in rdpcap(str(RECORDED / name))]
    assert replay(RECORDED / name, out)[0] == packets


def test_every_other_frame_is_counted(capture, out):
    odd = [udp(V4)[:30], udp(IP(src=V4.src, dst=V4.dst, len=0)), b"\x41" + udp(V4)[1:]]
    frames = [LINKS["ethernet"][1](packet) + packet for packet in (*odd, *PACKETS)]
    arp = ARP(hwsrc=ETHER.src, psrc=V4.src, pdst=V4.dst)
    write_capture(capture, [bytes(ETHER / arp), b"tiny", *frames], 1)
    capture.write_bytes(capture.read_bytes()[:-1])
    status, text, warning = call("replay", capture, "--scheme=opt", "--out", out)
    assert (status, read_capture(out)) == (0, PACKETS[:1])
    assert "ends in the middle of a record" in warning
    assert (
        "read 7 frames; left out 1 not IP, 3 cut short, "
        "1 with no IP length (segmentation offload), 1 with a malformed IP header\n"
    ) in text


@every_engine
def test_a_packet_with_no_room_for_the_header_is_rejected(engine, capture, out):
    write_capture(capture, [udp(V4, 65507), *PACKETS])
    delivered, answer = replay(capture, out, "--engine", engine)
    assert (delivered, answer["nodes"][0]["rejected"]) == (PACKETS, {"too big": 1})


def test_a_topology_and_a_fault(capture, out):
    write_capture(capture, PACKETS * 4)
    path = ["--topology", FAT_TREE, "--from=h0", "--to=h15", "--routing=ecmp"]
    delivered, answer = replay(capture, out, *path, "--alter=core0")
    assert (len(delivered), answer["rejected"]) == (6, 2)
    assert "takes one flow" in complaint("replay", capture, "--scheme=opt", "--out", out, *path[:2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not pcap or pcapng"),
        (gzip.compress(b"some text"), "not pcap or pcapng"),
        (gzip.compress(section("<"))[:-8] + bytes(8), "gzip data is damaged"),
        (section("<")[:-4] + bytes(4), "after frame 1: the file is damaged"),
        (struct.pack("<IHH8xII8xII", 0xA1B2C3D4, 2, 4, 0, 1, 2**31, 0), "claims 2147483648 bytes"),
        (
            struct.pack("<IHH8xII16x", 0xA1B2C3D4, 2, 4, 0, 127),
            "1 of the unsupported link type 127",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_capture_leaves_the_output_alone(capture, out, content, cause):
    capture.write_bytes(content)
    out.write_text("precious")
    assert cause in complaint("replay", capture, "--scheme=opt", "--out", out)
    assert out.read_text() == "precious"


def test_the_capture_is_never_overwritten(capture):
    write_capture(capture, PACKETS)
    assert "overwrite the capture" in complaint("replay", capture, "--scheme=opt", "--out", capture)


def test_damage_to_any_byte_is_read_or_refused(capture):
    whole, outcomes = section("<"), set()
    for at in range(len(whole)):
        capture.write_bytes(whole[:at] + bytes([whole[at] ^ 0x85]) + whole[at + 1 :])
        with capture.open("rb") as file:
            try:
                outcomes.add(type(list(read_frames(file))))
            except (PathvalError, CutOff) as error:
                outcomes.add(type(error))
    assert outcomes == {list, PathvalError, CutOff}
