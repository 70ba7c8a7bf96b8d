"""What nodes need among plain IP routers: PathICMP, PathPass, and a source's DF."""

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_Router_Alert, fragment
from scapy.layers.inet6 import (
    ICMPv6DestUnreach,
    ICMPv6EchoRequest,
    ICMPv6PacketTooBig,
    ICMPv6TimeExceeded,
    IPv6,
    IPv6ExtHdrDestOpt,
    IPv6ExtHdrFragment,
    IPv6ExtHdrHopByHop,
)

from harness import DEFAULT_SCHEME, V4, V6, dump, example, pipe, read_capture, udp
from pathval.running.counters import EngineError

INFO = "PATH s r d, ADDRESS s 10.0.0.0/24 2001:db8::/64, ADDRESS d 10.0.9.0/24 2001:db8:9::/64"
FROM_V4 = IP(src="192.0.2.1", dst=V4.src)
FROM_V6 = IPv6(src="2001:db8:5::1", dst=V6.src)
QUOTED = 64


def protected(engine, folder, packets, scheme=DEFAULT_SCHEME, info=INFO):
    return pipe(engine, folder, f"SCHEME {scheme}, {info}", "PathSource(s)", packets)[0]


def translated(engine, folder, packets, scheme=DEFAULT_SCHEME):
    """The errors for the host, the packets that passed, and the reasons for the rest."""
    chain = f"e :: PathICMP(s); e[1] -> {dump('errors')}; e"
    passed, readings = pipe(
        engine,
        folder,
        f"SCHEME {scheme}, {INFO}",
        chain,
        packets,
        handlers=["e.control_drop_details"],
    )
    return read_capture(folder / "errors.pcap"), passed, readings.table("e.control_drop_details")


def too_big(quote, mtu=1400):
    if quote[0] >> 4 == 4:
        return bytes(FROM_V4 / ICMP(type=3, code=4, nexthopmtu=mtu) / quote)
    return bytes(FROM_V6 / ICMPv6PacketTooBig(mtu=mtu) / quote)


def test_too_big_is_about_the_hosts_own_packet_and_leaves_room_for_the_header(
    engine, scheme, tmp_path
):
    with_options = IP(src=V4.src, dst=V4.dst, options=[IPOption_Router_Alert()])
    plain = {20: V4, 24: with_options, 40: V6, 48: V6 / IPv6ExtHdrHopByHop()}
    sent = [udp(ip, 2000) for ip in plain.values()]
    quotes = protected(engine, tmp_path, sent, scheme)
    errors = [too_big(quote[:1000], mtu=2000) for quote in quotes]
    expected = [
        too_big(packet[: headers + QUOTED], mtu=2000 - (len(quote) - len(packet)))
        for headers, packet, quote in zip(plain, sent, quotes, strict=True)
    ]
    assert translated(engine, tmp_path, errors, scheme) == (expected, [], {})


@pytest.mark.parametrize(
    ("ip", "error"),
    [
        (V4, FROM_V4 / ICMP(type=11)),
        (V4, FROM_V4 / ICMP(type=3, code=1)),
        (V6, FROM_V6 / ICMPv6TimeExceeded()),
        (V6, FROM_V6 / ICMPv6DestUnreach(code=3)),
    ],
)
def test_other_errors_lose_only_the_header(engine, tmp_path, ip, error):
    packet = udp(ip, 21)
    (quote,) = protected(engine, tmp_path, [packet])
    assert translated(engine, tmp_path, [bytes(error / quote)])[0] == [bytes(error / packet)]


def test_all_else_passes_unchanged(engine, tmp_path):
    (ours,) = protected(engine, tmp_path, [udp()])
    (other_scheme,) = protected(engine, tmp_path, [udp()], "epic")
    anothers = udp(IP(src="10.0.7.1", dst=V4.dst))
    (anothers,) = protected(engine, tmp_path, [anothers], info="PATH s r d")
    packets = [
        ours,
        b"?",
        too_big(udp()),
        too_big(other_scheme),
        too_big(anothers),
        too_big(ours[:24]),
        bytes(FROM_V4 / ICMP(type=8) / ours),
        bytes(FROM_V4 / ICMP(type=12) / ours),
        bytes(FROM_V6 / ICMPv6TimeExceeded() / ours),
    ]
    assert translated(engine, tmp_path, packets) == ([], packets, {})


def test_an_error_that_is_of_no_use_is_counted(engine, tmp_path):
    v4, v6 = protected(engine, tmp_path, [udp(V4), udp(V6)])
    header = len(v4) - len(udp(V4))
    damaged = too_big(v4)[:-1] + b"\xff"
    for_another = bytes(IP(src="192.0.2.1", dst="10.0.0.2") / ICMP(type=11) / v4)
    claims_to_be_short = v4[:2] + (24).to_bytes(2) + v4[4:]
    errors = [damaged, too_big(v4[: 20 + header + 7]), too_big(claims_to_be_short), for_another]
    from_the_far_host = bytes(IP(src=V4.dst, dst=V4.src) / ICMP(type=11) / v4)
    errors += [from_the_far_host, too_big(v4, mtu=0), too_big(v6, mtu=1279 + header)]
    reasons = {"malformed": 3, "wrong address": 2, "too big": 2}
    assert translated(engine, tmp_path, errors) == ([], [], reasons)


@pytest.mark.parametrize("wire", [1, 2])
def test_a_source_can_forbid_fragmentation(engine, tmp_path, wire):
    pieces = fragment(V4 / UDP() / bytes(100), 48)
    chain = "PathSource(s, DF true) -> PathRouter(r) -> PathDestination(d)"
    out, _ = pipe(engine, tmp_path, f"{INFO}, WIRE {wire}", chain, [*map(bytes, pieces), udp(V6)])
    for piece in pieces:
        piece.flags |= "DF"
    assert out == [*map(bytes, pieces), udp(V6)]


TRAFFIC = {
    "error": V4 / ICMP(type=11) / udp(),
    "error6": V6 / ICMPv6PacketTooBig() / udp(V6),
    "ping": V4 / ICMP(),
    "ping6": V6 / ICMPv6EchoRequest(),
    "query": V4 / UDP(sport=999, dport=53),
    "query6": V6 / IPv6ExtHdrHopByHop() / IPv6ExtHdrDestOpt() / UDP(sport=999, dport=53),
    "answer": V4 / UDP(sport=53, dport=999),
    "piece": IP(src=V4.src, dst=V4.dst, frag=1) / UDP(sport=53, dport=53),
    "piece6": V6 / IPv6ExtHdrFragment(offset=1) / UDP(sport=53, dport=53),
    "tcp": V4 / TCP(dport=53),
    "ospf": IP(src=V4.src, dst=V4.dst, proto=89),
}


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("errors", "error error6"),
        ("ICMP", "error error6 ping ping6"),
        ("udp", "query query6 answer piece piece6"),
        ("udp to 53", "query query6"),
        ("udp from 53, 89, tcp to 80", "answer ospf"),
        ("all", " ".join(TRAFFIC)),
    ],
)
def test_only_the_named_traffic_passes_and_never_our_own(engine, tmp_path, arguments, names):
    plain = [bytes(packet) for packet in TRAFFIC.values()]
    ours = protected(engine, tmp_path, plain)
    ours += [bytes(V6 / IPv6ExtHdrFragment(nh=253) / bytes(8)), bytes(IP(proto=254)), b"?"]
    chain = f"p :: PathPass({arguments}); p[1] -> {dump('exempt')}; p"
    rest, _ = pipe(engine, tmp_path, INFO, chain, plain + ours)
    exempt = [bytes(TRAFFIC[name]) for name in names.split()]
    assert read_capture(tmp_path / "exempt.pcap") == exempt
    assert rest == [packet for packet in plain + ours if packet not in exempt]


@pytest.mark.parametrize(
    "arguments", ["", "253", "udp 53", "icmp to 1", "udp to 65536", "udp to 1 2", "ssh"]
)
def test_a_mistake_in_the_traffic_is_named(engine, tmp_path, arguments):
    with pytest.raises(EngineError, match=r"names no traffic|name the traffic"):
        pipe(engine, tmp_path, INFO, f"p :: PathPass({arguments}); p[1] -> Discard; p", [])


def test_the_example(engine, tmp_path):
    if engine.name == "miniclick":
        pytest.skip("miniclick has no ICMPError")
    errors = tmp_path / "errors.pcap"
    output = example(engine, "partial.click", f"ERRORS={errors}")
    assert output == "delivered 10 packets, and told the host of 2 that were not\n"
    narrow, expired = (IP(error) for error in read_capture(errors))
    assert (narrow[ICMP].nexthopmtu, expired[ICMP].type) == (1400 - 96, 11)
    assert [error["UDP in ICMP"].dport for error in (narrow, expired)] == [1234, 1234]
