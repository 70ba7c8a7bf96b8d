"""The reference against the key files and captures of version 1, which test/golden keeps.

In each folder, NODE.pcap has the packets as they reached that node.
"""

import importlib
from pathlib import Path

import pytest
from scapy.utils import RawPcapReader

from . import drkey, keys, mask, opt, wire
from .drkey_messages import Kind, Message
from .test_opt_reference import NODES

GOLDEN = Path(__file__).parents[1] / "golden" / "wire-1-keys-1"
LINES = sorted(folder.name for folder in GOLDEN.iterdir() if folder.name != "opt-drkey")
RECORDED_NEAR_MS = 1_798_192_800_000  # within 24 days, which makes the 32-bit timestamps whole
TUNING = {"symphony": {"group": 3}, "mask": {"epoch_packets": 30}}

# Where a session's first header has its Timestamp.
TIMESTAMP_AT = {"opt": 40, "mask": 32, "atomos": 40, "swiftparade": 32, "epic": 24, "icing": 120}
TIMESTAMP_AT |= {"symphony": 27, "symphony-pr": 28}


def stored(name, capture):
    with RawPcapReader(str(GOLDEN / name / f"{capture}.pcap")) as reader:
        packets = [packet for packet, _ in reader]
    assert packets
    if name in ("atomos", "swiftparade"):  # pairings are slow
        return packets[:1]
    return packets


def keys_of(name, node):
    return keys.load(GOLDEN / name / f"{node}.keys")


def family(name):
    return name.split("-")[0]


def module(name):
    return importlib.import_module(f".{family(name)}", __package__)


def recorded_at(name):
    at = TIMESTAMP_AT.get(name, TIMESTAMP_AT[family(name)])
    header = wire.Packet.parse(stored(name, "r1")[0]).body
    stamp = int.from_bytes(header[at : at + 4], "big")
    return RECORDED_NEAR_MS + (stamp - RECORDED_NEAR_MS + 2**31) % 2**32 - 2**31


def through(name, node, packets):
    role = module(name).destination if node == "d" else module(name).router
    previous = NODES[NODES.index(node) - 1]
    return role(keys_of(name, node), packets, previous=previous, now_ms=recorded_at(name))


@pytest.mark.parametrize("name", [name for name in LINES if not name.endswith("-paper")])
def test_the_source_sends_the_stored_first_packet(name):
    """Later packets may have later timestamps."""
    options = TUNING.get(family(name), {})
    originals = stored(name, "s")
    sent = module(name).source(keys_of(name, "s"), originals, now_ms=recorded_at(name), **options)
    assert sent[0] == stored(name, "r1")[0]


@pytest.mark.parametrize("name", LINES)
def test_each_receiver_sends_what_is_stored(name):
    is_random = name == "mask-trace" or name.endswith("-paper")
    for node, following in (("r1", "r2"), ("r2", "d")):
        forwarded = through(name, node, stored(name, node))
        if is_random:
            assert len(through(name, following, forwarded)) == len(stored(name, following))
        else:
            assert forwarded == stored(name, following)
    assert through(name, "d", stored(name, "d")) == stored(name, "s")


@pytest.mark.parametrize("name", ["opt", "opt-pathtrace", "opt-extended"])
def test_a_stored_confirmation(name):
    assert opt.check_confirmation(keys_of(name, "s"), *stored(name, "control"))


@pytest.mark.parametrize("name", ["mask", "mask-selected", "mask-trace"])
def test_a_stored_acknowledgement(name):
    source = keys_of(name, "s")
    first, field, rows = mask.read_acknowledgement(source, *stored(name, "control"))
    (length,) = mask.epoch_lengths(source, 1, **TUNING["mask"])
    assert (first, field, sum(expected for expected, *_ in rows)) == (0, 0, length)


def test_a_stored_request_sets_up_the_session_of_the_stored_data():
    name = "opt-drkey"
    arriving = stored(name, "d")
    setup = [p for p in arriving if wire.Packet.parse(p).protocol == wire.CONTROL_PROTOCOL]
    now = int.from_bytes(wire.Packet.parse(setup[0]).body[24:32], "big")

    destination = drkey.Destination(keys_of(name, "d"))
    (reply,) = [reply for packet in setup for reply in destination.receive(packet, now)]
    assert (Message.parse(reply).kind, Message.parse(reply).prefix.version) == (Kind.KEYS, 1)
    held = destination.keys_with_session()
    assert opt.destination(held, arriving, previous="r2", now_ms=now) == stored(name, "s")
