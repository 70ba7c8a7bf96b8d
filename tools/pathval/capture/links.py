"""Peeling link headers off a frame, with scapy."""

import struct
from functools import lru_cache

from scapy.contrib.chdlc import CHDLC
from scapy.contrib.mpls import MPLS, EoMCW
from scapy.fields import StrFixedLenField
from scapy.layers import l2, ppp
from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6
from scapy.packet import Packet, Raw, bind_bottom_up

from pathval.capture.files import RAW_IP, Frame
from pathval.capture.reasons import CUT_SHORT, NOT_IP, Unusable

Layer = type[Packet]

RAW_LINKS = (RAW_IP, 12, 14, 228, 229)


class AnyLoopback(Packet):
    """Four bytes that hold an address family or an EtherType, in the writer's byte order.

    scapy's own layer takes only the families and the order of the machine that it runs on.
    """

    # AF_INET; AF_INET6 on various systems; and the two EtherTypes.
    NAMES_OF_IP = frozenset((2, 10, 23, 24, 28, 30, 0x0800, 0x86DD))
    fields_desc = [StrFixedLenField("family", b"", 4)]  # noqa: RUF012 (as scapy wants it)

    def guess_payload_class(self, payload: bytes) -> Layer:
        halves = struct.unpack("<HH", self.family) + struct.unpack(">HH", self.family)
        return Raw if self.NAMES_OF_IP.isdisjoint(halves) else IP


# By the link types of tcpdump.org.
FIRST_HEADERS: dict[int, Layer] = {
    0: AnyLoopback,
    1: l2.Ether,
    9: ppp.PPP,
    50: ppp.PPP,
    51: ppp.PPPoE,
    104: CHDLC,
    108: AnyLoopback,
    113: l2.CookedLinux,
    204: ppp.DIR_PPP,
    276: l2.CookedLinuxV2,
} | dict.fromkeys(RAW_LINKS, IP)

# The headers that may lead to IP, and the most bytes that each has.
HEADER_SIZES: dict[Layer, int] = {
    AnyLoopback: 4,
    CHDLC: 4,
    EoMCW: 4,
    MPLS: 4,
    l2.CookedLinux: 16,
    l2.CookedLinuxV2: 20,
    l2.Dot1AD: 4,
    l2.Dot1AH: 4,
    l2.Dot1Q: 4,
    l2.Ether: 14,
    l2.LLC: 3,
    l2.SNAP: 5,
    ppp.DIR_PPP: 1,
    ppp.PPP: 2,
    ppp.PPPoE: 6,
}
LOOKAHEAD = 2  # MPLS does not name what it carries, so scapy goes by the first bytes of that

# What scapy does not follow by itself, or not from every header.
for _ether_type, _layer in {0x8847: MPLS, 0x8848: MPLS, 0x88A8: l2.Dot1Q, 0x9100: l2.Dot1Q}.items():
    bind_bottom_up(l2.Ether, _layer, type=_ether_type)
    bind_bottom_up(l2.CookedLinux, _layer, proto=_ether_type)
    bind_bottom_up(CHDLC, _layer, proto=_ether_type)
bind_bottom_up(ppp.PPP, MPLS, proto=0x0281)


def without_link_headers(frame: Frame) -> bytes:
    """What the last of them says is an IP packet."""
    if frame.link_type not in FIRST_HEADERS:
        raise Unusable(f"of the unsupported link type {frame.link_type}")
    layer, at = FIRST_HEADERS[frame.link_type], 0
    while layer is not IP and layer is not IPv6:
        if layer not in HEADER_SIZES:
            raise Unusable(NOT_IP)
        end = at + HEADER_SIZES[layer] + LOOKAHEAD
        if end > len(frame.data):
            raise Unusable(CUT_SHORT)
        size, layer = _peel(layer, frame.data[at:end])
        at += size
    return frame.data[at:]


@lru_cache(maxsize=1 << 16)
def _peel(layer: Layer, start: bytes) -> tuple[int, Layer]:
    """The size of one header, and what follows it. scapy is slow, but headers repeat."""
    header = layer(start, stop_dissection_after=Packet)
    size = len(header.self_build())
    return size, header.guess_payload_class(start[size:])
