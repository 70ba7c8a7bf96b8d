"""SPREAD flow: a connection keeps to one path, in both directions."""

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.inet6 import (
    ICMPv6EchoReply,
    ICMPv6EchoRequest,
    ICMPv6PacketTooBig,
    IPv6,
    IPv6ExtHdrDestOpt,
)

from harness import ETHERNET, dump, read_capture, run, write_capture

HOSTS = {"a": ("10.0.1.2", "fd00:1::2"), "b": ("10.0.2.2", "fd00:2::2")}
WAYS = ("n", "m", "s")
CONNECTIONS = 12


def packets_from(host):
    """Each ends in a byte that numbers its connection. The ports are a's."""
    other = "b" if host == "a" else "a"
    v4, v6 = (
        IP(src=HOSTS[host][0], dst=HOSTS[other][0]),
        IPv6(src=HOSTS[host][1], dst=HOSTS[other][1]),
    )
    back_v4, back_v6 = IP(src=v4.dst, dst=v4.src), IPv6(src=v6.dst, dst=v6.src)
    packets = []
    for number in range(CONNECTIONS):
        ports = {"sport": 1000 + number, "dport": 80}
        ports_back = {"sport": 80, "dport": 1000 + number}
        if host == "b":
            ports, ports_back = ports_back, ports
        echo_v4 = ICMP(type=8 if host == "a" else 0, id=number, seq=ord(host))
        echo_v6 = (ICMPv6EchoRequest if host == "a" else ICMPv6EchoReply)(id=number)
        kinds = [
            (0, v4 / TCP(**ports)),
            (0, v4 / TCP(seq=7, **ports) / b"more"),
            (
                0,
                IP(src="10.0.1.1" if host == "a" else "10.0.2.1", dst=v4.dst)
                / ICMP(type=11)
                / back_v4
                / TCP(**ports_back),
            ),
            (1, v6 / UDP(**ports)),
            (1, v6 / IPv6ExtHdrDestOpt() / UDP(**ports)),
            (1, v6 / ICMPv6PacketTooBig() / back_v6 / UDP(**ports_back)),
            (2, v4 / echo_v4),
            (3, v6 / echo_v6),
        ]
        packets += [bytes(packet / bytes([4 * number + kind])) for kind, packet in kinds]
    return packets


def connections_on_each_path(engine, folder, scheme, host, spread):
    """The paths have two routers each, so that the two hosts have no neighbour in common."""
    write_capture(folder / "in.pcap", packets_from(host), ETHERNET)
    paths = ", ".join(f"PATH a {way}1 {way}2 b" for way in WAYS)
    neighbours = " ".join(f"{way}{1 if host == 'a' else 2}" for way in WAYS)
    graph = f"""net :: PathInfo(SCHEME {scheme}, {paths}, DUPLEX true);
        FromDump(in.pcap, STOP true) -> PathSource({host}{spread})
        -> next :: PathForward({host}, TO {neighbours}{spread});"""
    graph += "".join(f"next[{port}] -> {dump(way)};" for port, way in enumerate(WAYS))
    run(engine, graph, cwd=folder)
    return [{packet[-1] for packet in read_capture(folder / f"{way}.pcap")} for way in WAYS]


def test_both_hosts_keep_each_connection_on_the_same_path(engine, scheme, tmp_path):
    there, back = (
        connections_on_each_path(engine, tmp_path, scheme, host, ", SPREAD flow") for host in "ab"
    )
    assert there == back
    assert sorted(number for path in there for number in path) == list(range(4 * CONNECTIONS))
    assert min(len(path) for path in there) >= CONNECTIONS // 2


@pytest.mark.parametrize("spread", ["", ", SPREAD packet"])
def test_by_default_a_connection_uses_several_paths(engine, tmp_path, spread):
    paths = connections_on_each_path(engine, tmp_path, "opt", "a", spread)
    assert all(0 in path for path in paths)
