"""Finding the IP packet in a frame."""

from pathval.capture.files import RAW_IP, Frame

ETHERNET, COOKED, COOKED_V2 = 1, 113, 276
# Where the EtherType is, and where the link header ends.
TYPED_LINKS = {ETHERNET: (12, 14), COOKED: (14, 16), COOKED_V2: (0, 20)}
LOOPBACK_LINKS = (0, 108)
RAW_LINKS = (RAW_IP, 12, 14, 228, 229)

VLAN_TYPES = (0x8100, 0x88A8, 0x9100)
IP_TYPES = (0x0800, 0x86DD)
IP_FAMILIES = (2, 10, 23, 24, 28, 30)  # AF_INET, and AF_INET6 on various systems
LONGEST_PACKET = 0xFFFF

NOT_IP, CUT_SHORT, MALFORMED = "not IP", "cut short", "with a malformed IP header"


class Unusable(Exception):
    """The frame has no whole IP packet; the message says why."""


def ip_packet(frame: Frame) -> bytes:
    """The packet without link header or padding."""
    packet = frame.data[_link_header_size(frame) :]
    version, words = divmod(_number(packet, 0, 1), 16)
    if version == 4:
        size = _number(packet, 2, 2)
        if size == 0:
            raise Unusable("with no IP length (segmentation offload)")
        if not 20 <= 4 * words <= size:
            raise Unusable(MALFORMED)
    elif version == 6:
        size = 40 + _number(packet, 4, 2)
    else:
        raise Unusable(NOT_IP if frame.link_type in RAW_LINKS else MALFORMED)
    if size > len(packet):
        raise Unusable(CUT_SHORT)
    if size > LONGEST_PACKET:
        raise Unusable("too big")
    return packet[:size]


def _link_header_size(frame: Frame) -> int:
    if frame.link_type in RAW_LINKS:
        return 0
    if frame.link_type in LOOPBACK_LINKS:
        family = _number(frame.data, 0, 4)  # in the byte order of the machine that captured it
        if family not in IP_FAMILIES and family / 2**24 not in IP_FAMILIES:
            raise Unusable(NOT_IP)
        return 4
    if frame.link_type not in TYPED_LINKS:
        raise Unusable(f"of the unsupported link type {frame.link_type}")
    type_at, size = TYPED_LINKS[frame.link_type]
    while (ether_type := _number(frame.data, type_at, 2)) in VLAN_TYPES:
        type_at, size = size + 2, size + 4
    if ether_type not in IP_TYPES:
        raise Unusable(NOT_IP)
    return size


def _number(data: bytes, at: int, size: int) -> int:
    if len(data) < at + size:
        raise Unusable(CUT_SHORT)
    return int.from_bytes(data[at : at + size])
