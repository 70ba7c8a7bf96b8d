"""The checks that reject a packet as `wrong address`."""

from ipaddress import ip_network

import pytest
from scapy.layers.inet import IP, IPOption_LSRR, IPOption_SSRR
from scapy.layers.inet6 import IPv6, IPv6ExtHdrSegmentRouting

from . import addresses, keys
from .test_opt_reference import DATA
from .test_versions_reference import Line, every_scheme
from .wire import Packet, Rejected

OWNERS = {"10.0.0.0/16": "s", "10.0.5.0/24": "other", "10.9.0.0/16": "d", "10.9.5.0/24": "other"}
ADDRESSES = {ip_network(prefix): node for prefix, node in OWNERS.items()}
A, B, C = "2001:db8::a", "2001:db8::b", "2001:db8::c"


def ipv4(src="10.0.0.1", dst="10.9.0.1", options=()):
    return bytes(IP(src=src, dst=dst, options=list(options)) / DATA)


def ipv6(dst, *routes):
    packet = IPv6(src="2001:db8::1", dst=dst)
    for route in routes:
        packet /= route
    return bytes(packet / DATA)


def route(left, segments, **fields):
    return IPv6ExtHdrSegmentRouting(addresses=segments, segleft=left, **fields)


def passes(check, *arguments):
    try:
        check(*arguments)
    except Rejected as rejection:
        assert str(rejection).startswith("wrong address")
        return False
    return True


@pytest.mark.parametrize(
    ("packet", "expected"),
    [
        pytest.param(ipv4(), True, id="both ends"),
        pytest.param(ipv4(src="10.1.0.1"), False, id="from nobody"),
        pytest.param(ipv4(src="10.0.5.1"), False, id="from a longer prefix of another node"),
        pytest.param(ipv4(dst="10.8.0.1"), False, id="to nobody"),
        pytest.param(ipv4(dst="10.9.5.1"), True, id="to a longer prefix of another node"),
        pytest.param(ipv6(A), False, id="of a family that has no prefix"),
    ],
)
def test_the_ends(packet, expected):
    source, destination = (keys.Keys(node, addresses=ADDRESSES) for node in ("s", "d"))
    parsed = Packet.parse(packet)
    assert passes(addresses.check_at_source, source, parsed, "d") == expected
    assert passes(addresses.check_at_destination, destination, parsed, "s") == expected


def test_a_node_without_prefixes_may_have_any_address():
    source = keys.Keys("a", addresses=ADDRESSES)
    assert passes(addresses.check_at_source, source, Packet.parse(ipv4("10.0.5.1")), "b")


@pytest.mark.parametrize(("final", "expected"), [("10.9.0.1", True), ("10.8.0.1", False)])
def test_the_source_looks_at_the_final_destination(final, expected):
    packet = Packet.parse(ipv4(dst="10.9.0.2", options=[IPOption_LSRR(routers=[final])]))
    source = keys.Keys("s", addresses=ADDRESSES)
    assert passes(addresses.check_at_source, source, packet, "d") == expected


@pytest.mark.parametrize(
    ("packet", "expected"),
    [
        pytest.param(ipv6(B, route(1, [A, B])), True, id="the active segment"),
        pytest.param(ipv6(A, route(1, [A, B])), False, id="another segment"),
        pytest.param(ipv6(C, route(0, [A, B])), True, id="finished"),
        pytest.param(ipv6(C, route(2, [A, B])), True, id="reduced"),
        pytest.param(ipv6(C, route(3, [A, B])), False, id="beyond the list"),
        pytest.param(ipv6(B, route(1, [A, B], lastentry=2)), False, id="a list that overruns"),
        pytest.param(ipv6(B, route(1, [A, B]), route(1, [A, C])), True, id="the first counts"),
        pytest.param(ipv6(B, route(0, [B]), route(1, [A, C])), False, id="the first unfinished"),
    ],
)
def test_the_active_segment(packet, expected):
    assert passes(addresses.check_on_arrival, Packet.parse(packet)) == expected


@pytest.mark.parametrize(
    ("packet", "expected"),
    [
        (ipv6(A, route(0, [A, B])), True),
        (ipv6(B, route(1, [A, B]), route(0, [A])), False),
        (ipv4(options=[IPOption_LSRR(pointer=8, routers=["10.0.0.2"])]), True),
        (ipv4(options=[IPOption_LSRR(pointer=7, routers=["10.0.0.2"])]), False),
        (ipv4(options=[IPOption_LSRR(pointer=3)]), True),
        (ipv4(options=[IPOption_LSRR(), IPOption_SSRR(routers=["10.0.0.2"])]), False),
    ],
    ids=["no segments left", "segments left", "past the end", "at the end", "short", "the second"],
)
def test_unfinished_routes(packet, expected):
    parsed = Packet.parse(packet)
    assert passes(addresses.check_at_destination, keys.Keys("d"), parsed, "s") == expected


@every_scheme
@pytest.mark.parametrize("wrong", [ipv4(src="10.0.5.1"), ipv4(dst="10.8.0.1")], ids=["src", "dst"])
def test_both_ends_check_addresses_and_routers_do_not(scheme, wrong):
    line = Line(scheme, addresses=ADDRESSES)
    with pytest.raises(Rejected, match="wrong address"):
        line.send([wrong])
    arriving = line.route(line.send([wrong, ipv4()], check_addresses=False))
    assert line.at(3, arriving) == [ipv4()]
    assert line.at(3, arriving, check_addresses=False) == [wrong, ipv4()]


@every_scheme
def test_the_source_and_routers_check_the_active_segment(scheme):
    line, wrong = Line(scheme, addresses={}), ipv6(C, route(1, [A, B]))
    with pytest.raises(Rejected, match="wrong address"):
        line.send([wrong])
    sent = line.send([wrong], check_addresses=False)
    assert line.at(1, sent) == []
    assert line.deliver(sent, check_addresses=False) == [wrong]


@every_scheme
def test_a_copy_with_an_unfinished_route_does_not_make_a_replay(scheme):
    line = Line(scheme, addresses={})
    (early,) = line.route(line.send([ipv6(B, route(1, [A, B]))]))
    finished = ipv6(A, route(0, [A, B]))
    arriving = early[:24] + finished[24:40] + early[40:43] + b"\0" + early[44:]
    assert line.at(3, [early, arriving]) == [finished]
