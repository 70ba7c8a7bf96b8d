"""Line, which takes packets through the real elements one node at a time; and docs/packets.md."""

import doctest
import re
import time

import pytest
from scapy.layers.inet import IP, TCP, UDP
from scapy.layers.l2 import ARP, Ether
from scapy.packet import Raw

from command import every_scheme
from harness import ROOT, V4, V6, assorted_packets, udp
from pathval.packets import Line, PathHeader
from pathval.support.errors import PathvalError

pytestmark = pytest.mark.filterwarnings("ignore:.*this is the proof as published")

PATH = "s r1 r2 d"
PACKETS = [V4 / UDP(sport=1, dport=2) / b"one", V6 / TCP(sport=1, dport=2) / b"two", IP(udp())]
ETHERNET = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")


def as_bytes(packets):
    return [bytes(packet) for packet in packets]


def through_routers(line, packets):
    for router in line.routers:
        outcome = line.route(router, packets)
        assert (outcome.rejected, outcome.reasons) == ([], {})
        packets = outcome.accepted
    return packets


def delivered(line, packets):
    outcome = line.verify(through_routers(line, packets))
    assert (outcome.rejected, outcome.reasons) == ([], {})
    return as_bytes(outcome.accepted)


@every_scheme
def test_packets_of_two_calls_arrive_together_and_copies_do_not(scheme):
    line = Line(PATH, scheme, seed=1)
    sent = line.protect(PACKETS[:2]) + line.protect(PACKETS[2])
    assert [packet[PathHeader].sequence_number for packet in sent] == [0, 1, 2]
    arriving = through_routers(line, sent)
    outcome = line.verify(arriving + arriving)
    assert as_bytes(outcome.accepted) == as_bytes(PACKETS)
    assert (len(outcome.rejected), outcome.reasons) == (3, {"replay": 3})


@every_scheme
def test_an_altered_payload_is_not_delivered(scheme):
    line = Line("s d", scheme, seed=1)
    (packet,) = line.protect(PACKETS[0])
    packet[Raw].load = b"eno"
    outcome = line.verify(packet)
    assert (outcome.accepted, as_bytes(outcome.rejected)) == ([], [bytes(packet)])
    assert sum(outcome.reasons.values()) == 1


def test_replay_windows_do_not_last():
    line = Line("s d", seed=1)
    sent = line.protect(PACKETS)
    assert delivered(line, sent) == delivered(line, sent) == as_bytes(PACKETS)


def test_a_skipped_router_is_noticed():
    line = Line(PATH, seed=1)
    from_r1 = line.route("r1", line.protect(PACKETS)).accepted
    assert line.verify(from_r1).reasons == {"wrong hop": 3}


def test_groups_are_cut_by_size_and_a_loss_costs_one():
    line = Line(PATH, "symphony", tune={"group": 4}, seed=1)
    sent = line.protect([udp()] * 10)
    assert [packet[PathHeader].GroupSize for packet in sent] == [4] * 8 + [2] * 2
    outcome = line.route("r1", sent[1:])
    assert (len(outcome.accepted), outcome.reasons) == (6, {"incomplete group": 3})


@pytest.mark.parametrize("scheme", ["opt", "mask"])
def test_the_real_time_does_not_matter(scheme):
    """To the nodes, a line of long ago is one whose user has waited since."""
    line = Line(PATH, scheme, tune={"TIME": 1000}, seed=1)
    sent = line.protect(PACKETS[0]) + line.protect(PACKETS[1])
    first, second = (packet[PathHeader].Timestamp for packet in sent)
    assert 1_000_000 <= first <= second < 1_100_000
    assert delivered(line, sent) == as_bytes(PACKETS[:2])


def test_the_clock_starts_at_the_present():
    before = int(time.time()) * 1000
    (packet,) = Line("s d", seed=1).protect(udp())
    assert (packet[PathHeader].Timestamp - before) % 2**32 < 60_000


def test_the_seed_makes_the_keys():
    line = Line("s d")
    sent = line.protect(PACKETS)
    assert delivered(Line("s d", seed=line.seed), sent) == as_bytes(PACKETS)
    assert Line("s d").verify(sent).accepted == []


def test_tuning_reaches_path_info():
    tune = {"WIRE": 1, "WEIGHT": ["r1 0", "r2 1"], "CHECK_ADDRESSES": False}
    line = Line(PATH, "MASK-selected", tune=tune, seed=1)
    headers = [packet[PathHeader] for packet in line.protect([udp()] * 20)]
    assert {(header.version, header.id) for header in headers} == {(1, 3)}


def test_packets_of_every_shape():
    line = Line(PATH, seed=1)
    packets = [*assorted_packets(), udp(V6, 65000)]
    assert delivered(line, line.protect(packets)) == packets


def test_the_forms_that_packets_may_take():
    line = Line("s d", seed=1)
    data = udp()
    forms = [data, bytearray(data), Raw(data), IP(data), ETHERNET / IP(data)]
    assert delivered(line, line.protect(iter(forms))) == [data] * len(forms)
    assert len(line.protect(data)) == 1
    assert [packet.ttl for packet in line.protect(IP(src=V4.src, ttl=(1, 3)))] == [1, 2, 3]
    assert line.protect([]) == []


def test_bytes_that_are_not_protected_come_back_rejected():
    given = [b"", b"x", b"\x45\x00", b"\x60" * 20, udp()]
    outcome = Line(PATH, seed=1).route("r1", given)
    assert as_bytes(outcome.rejected) == given
    assert outcome.reasons == {"malformed": 4, "unprotected": 1}


def test_a_source_that_rejects_a_packet_sends_none():
    line = Line(PATH, seed=1)
    with pytest.raises(PathvalError, match="s cannot protect every packet: 1 malformed"):
        line.protect([udp(), b"not IP"])
    assert line.protect(udp())[0][PathHeader].sequence_number == 0


def test_names_that_look_like_clicks_own():
    line = Line(["MTU", "FROM", "1", "a.b-c", "node"], seed=1)
    assert delivered(line, line.protect(PACKETS)) == as_bytes(PACKETS)


def test_an_insecure_scheme_warns():
    with pytest.warns(UserWarning, match="not a forger"):
        Line(PATH, "atomos-paper", seed=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "s"}, "needs a source and a destination"),
        ({"path": None}, "a path is node names"),
        ({"path": "s r, d"}, "'r,' is no name for a node"),
        ({"path": "s $r d"}, "is no name for a node"),
        ({"path": ["s", "r\n", "d"]}, "is no name for a node"),
        ({"path": "s r s"}, "visits s twice"),
        ({"scheme": "symphonie"}, "did you mean 'symphony'"),
        ({"seed": -1}, "a seed is a whole number"),
        ({"seed": "1, WIRE 1"}, "a seed is a whole number"),
        ({"tune": "HASH keyed"}, "tune is a dictionary"),
        ({"tune": {"HASHH": "keyed"}}, "did you mean 'HASH'"),
        ({"tune": {"FILE": "s.keys"}}, "unknown keyword 'FILE'"),
        ({"tune": {"MAX_AGE": "1s"}}, "an element's keyword"),
        ({"tune": {"DRKEY": True}}, "do not set up keys"),
        ({"tune": {"HASH": "sha3, WIRE 1"}}, "is no value for HASH"),
        ({"tune": {"HASH": "sha3) // "}}, "is no value for HASH"),
        ({"tune": {"HASH": None}}, "is no value for HASH"),
        ({"tune": {"HASH": "md5"}}, "HASH: expected one of"),
        ({"tune": {"TIME": "noon"}}, "TIME is whole seconds"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(PathvalError, match=re.escape(message)):
        Line(**{"path": PATH} | arguments)


@pytest.mark.parametrize(
    ("router", "packets", "message"),
    [
        ("s", [], "use protect()"),
        ("d", [], "use verify()"),
        ("r3", [], "unknown router 'r3'"),
        ("r1", "text", "a scapy packet or bytes, not 'text'"),
        ("r1", [None], "a scapy packet or bytes, not None"),
        ("r1", ETHERNET / ARP(), "has no IP or IPv6 layer"),
        ("r1", [bytes(200_000)], "too many for an IP packet"),
    ],
    ids=["source", "destination", "unknown", "text", "none", "arp", "huge"],
)
def test_wrong_calls(router, packets, message):
    with pytest.raises(PathvalError, match=re.escape(message)):
        Line(PATH, seed=1).route(router, packets)


def test_the_manuals_examples():
    page = (ROOT / "docs" / "packets.md").read_text()
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, "packets.md", None, 0)
    results = doctest.DocTestRunner().run(test)
    assert results.attempted > 0
    assert results.failed == 0
