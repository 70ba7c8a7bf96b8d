"""The elements and the Python reference agree on probes, and on each connection's path."""

import random
from dataclasses import replace
from ipaddress import ip_address

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_LSRR, IPOption_Router_Alert
from scapy.layers.inet6 import (
    ICMPv6DestUnreach,
    ICMPv6EchoReply,
    ICMPv6EchoRequest,
    ICMPv6TimeExceeded,
    IPv6,
    IPv6ExtHdrDestOpt,
    IPv6ExtHdrFragment,
    IPv6ExtHdrHopByHop,
    IPv6ExtHdrSegmentRouting,
)
from scapy.layers.sctp import SCTP

from harness import ETHERNET, dump, keygen, read_capture, run, write_capture
from reference import keys, spreading
from reference.spreading import Probe
from reference.wire import Packet
from test_addresses_agree import without_header
from test_probe import rounds
from test_spread import WAYS, packets_from

PATHS = [f"a {way}1 {way}2 b" for way in WAYS]
FAMILIES = {"ipv4": ("10.0.1.1", "10.0.2.1"), "ipv6": ("fd00:1::1", "fd00:2::1")}


def assorted_connections(rng):
    """A packet of each shape that the choice of a path tells apart, between random ends."""
    here, there, between = (str(ip_address(rng.randbytes(4))) for _ in range(3))
    here6, there6, between6 = (str(ip_address(rng.randbytes(16))) for _ in range(3))
    ports = {"sport": rng.getrandbits(16), "dport": rng.getrandbits(16)}
    echo = {"id": rng.getrandbits(16), "seq": rng.getrandbits(16)}
    udp, tcp = UDP(**ports), TCP(**ports)
    v4, v6 = IP(src=here, dst=there), IPv6(src=here6, dst=there6)
    back_v4, back_v6 = IP(src=there, dst=here), IPv6(src=there6, dst=here6)
    error_v4, error_v6 = IP(src=between, dst=there), IPv6(src=between6, dst=there6)
    segments = IPv6ExtHdrSegmentRouting(addresses=[there6, between6], segleft=1)
    packets = [
        *(ip / transport for ip in (v4, v6) for transport in (tcp, udp, SCTP(**ports))),
        IP(src=here, dst=there, flags="DF", options=[IPOption_Router_Alert()]) / tcp,
        v6 / IPv6ExtHdrHopByHop() / IPv6ExtHdrDestOpt() / udp,
        # Source routes
        IP(src=here, dst=between, proto=17, options=[IPOption_LSRR(routers=[there])]) / bytes(udp),
        IPv6(src=here6, dst=between6) / segments / udp,
        # Echoes
        v4 / ICMP(type="echo-request", **echo),
        v4 / ICMP(type="echo-reply", **echo),
        v6 / ICMPv6EchoRequest(**echo),
        v6 / ICMPv6EchoReply(**echo),
        # No ports
        IP(src=here, dst=there, flags="MF") / udp,
        IP(src=here, dst=there, frag=3) / udp,
        v6 / IPv6ExtHdrFragment(m=1) / udp,
        v6 / IPv6ExtHdrFragment() / udp,
        IP(src=here, dst=there, proto=136) / bytes(udp),  # UDP-Lite
        IP(src=here, dst=there, proto=17) / bytes(udp)[:3],
        v4 / ICMP(type="timestamp-request", ts_ori=0, ts_rx=0, ts_tx=0, **echo),
        # Errors
        *(error_v4 / ICMP(type=kind) / bytes(back_v4 / tcp)[:28] for kind in (3, 5, 11, 12)),
        error_v4 / ICMP(type=3) / back_v4 / ICMP(**echo),
        error_v4 / ICMP(type=11) / IP(src=there, dst=here, flags="MF") / udp,
        error_v4 / ICMP(type=3) / bytes(back_v4)[:19],
        error_v6 / ICMPv6DestUnreach() / back_v6 / IPv6ExtHdrHopByHop() / udp,
        error_v6 / ICMPv6TimeExceeded() / back_v6 / ICMPv6EchoRequest(**echo),
        error_v6 / ICMPv6DestUnreach() / bytes(back_v6)[:39],
    ]
    return [bytes(packet) for packet in packets]


@pytest.fixture(scope="module")
def packets():
    rng = random.Random(1)
    assorted = [packet for _ in range(8) for packet in assorted_connections(rng)]
    return [*assorted, *packets_from("a")]


def make_keys(folder, host, paths, *options):
    keygen("--out", folder, *(word for path in paths for word in ("--path", path)), *options)
    return keys.load(folder / f"{host}.keys")


def addresses(family):
    """The options for keygen that give the two hosts prefixes of this family alone."""
    a, b = FAMILIES[family]
    length = 24 if family == "ipv4" else 64
    return ["--address", f"a {a[:-1]}0/{length}", "--address", f"b {b[:-1]}0/{length}"]


def sent_by(engine, folder, host, start, spread=("", ""), **options):
    """Each packet that `start` gives the host's source, under the path that it then takes."""
    paths = host.paths_from_here()
    neighbours = [path.nodes[1] for path in paths]
    at_source, at_forward = spread
    graph = f"""net :: PathInfo(FILE {host.node}.keys);
        {start} -> PathSource({host.node}{at_source})
        -> next :: PathForward({host.node}, TO {" ".join(neighbours)}{at_forward});"""
    graph += "".join(f"next[{port}] -> {dump(name)};" for port, name in enumerate(neighbours))
    run(engine, graph, cwd=folder, **options)
    return {
        path: [without_header(packet) for packet in read_capture(folder / f"{name}.pcap")]
        for path, name in zip(paths, neighbours, strict=True)
    }


def essence(probe):
    """Its addresses and its ICMP message. The wire format leaves the rest of the IP header open."""
    packet = Packet.parse(probe)
    return packet.ends, packet.body


def test_mix_is_splitmix64():
    assert spreading.mix(0) == 0xE220A8397B1DCDAF


@pytest.mark.parametrize("node", ["a", "b"])
@pytest.mark.parametrize(
    ("scheme", "spread"),
    [("opt", (", SPREAD flow", "")), ("mask-trace", ("", ", SPREAD flow"))],
    ids=["the source chooses", "PathForward chooses"],
)
def test_each_packet_takes_the_path_of_the_reference(
    engine, tmp_path, packets, scheme, spread, node
):
    host = make_keys(tmp_path, node, PATHS, "--duplex", "--scheme", scheme)
    paths = host.paths_from_here()
    expected = {path: [] for path in paths}
    for packet in packets:
        expected[spreading.path_taken(host, paths, packet)].append(packet)
    assert all(expected.values())

    write_capture(tmp_path / "in.pcap", packets, ETHERNET)
    assert sent_by(engine, tmp_path, host, "FromDump(in.pcap, STOP true)", spread) == expected


@pytest.mark.parametrize("node", ["a", "b"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_probe_bears_the_id_of_the_path_that_it_takes(engine, tmp_path, family, node):
    host = make_keys(tmp_path, node, PATHS, "--duplex", *addresses(family))
    start = f"Idle -> p :: PathProbe({node}, INTERVAL 10ms) -> Discard; p[1]"
    tokens = set()
    for path, sent in sent_by(engine, tmp_path, host, start, steps=rounds(3)).items():
        probe = Probe.parse(sent[0])
        path_id = spreading.path_id(host, path)
        assert (probe.is_reply, probe.path, probe.request_path) == (False, path_id, path_id)
        assert essence(sent[0]) == essence(bytes(probe))
        assert {Probe.parse(packet).token for packet in sent} == {probe.token}
        tokens.add(probe.token)
    assert len(tokens) == len(PATHS)


@pytest.mark.parametrize(
    ("paths_back", "count"),
    [(["b n2 n1 a", "b m2 m1 a", "b s2 s1 a"], 3), (["b n2 n1 a", "b x a"], 5)],
    ids=["all reversed", "one reversed"],
)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_request_gets_the_replies_of_the_reference(engine, tmp_path, family, paths_back, count):
    b = make_keys(tmp_path, "b", [*PATHS, *paths_back], *addresses(family))
    a = keys.load(tmp_path / "a.keys")
    rng = random.Random(2)
    sender, receiver = (ip_address(address).packed for address in FAMILIES[family])
    requests = [
        Probe(
            sender,
            receiver,
            is_reply=False,
            identifier=rng.getrandbits(16),
            sequence=rng.getrandbits(16),
            path=spreading.path_id(a, path),
            request_path=spreading.path_id(a, path),
            token=rng.randbytes(8),
        )
        for path in a.paths_from_here()
    ]
    requests.append(replace(requests[0], path=1, request_path=1))  # no path has this id
    replies = [reply for request in requests for reply in spreading.replies(b, request)]
    assert len(replies) == count

    write_capture(tmp_path / "in.pcap", map(bytes, requests), ETHERNET)
    start = "FromDump(in.pcap, STOP true) -> p :: PathProbe(b, INTERVAL 1h) -> Discard; p[1]"
    for path, sent in sent_by(engine, tmp_path, b, start).items():
        path_id = spreading.path_id(b, path)
        ours = [packet for packet in sent if Probe.parse(packet).is_reply]  # b also asks
        theirs = [bytes(reply) for reply in replies if reply.path == path_id]
        assert list(map(essence, ours)) == list(map(essence, theirs))
