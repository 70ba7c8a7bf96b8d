"""The 8 bytes that every header and every message starts with (docs/wire-format.md, "Prefix")."""

import struct

from scapy.data import IP_PROTOS
from scapy.fields import (
    AnyField,
    BitEnumField,
    BitField,
    ByteEnumField,
    ByteField,
    IntField,
    ObservableDict,
)
from scapy.packet import Packet

from pathval.packets.fields import ALIGNMENT, Malformed

PREFIX_SIZE = 8
VERSIONS = (1, 2)
FIRST_HOP = 1
NO_NEXT_HEADER = 59

# By code. The field `scheme` sees the names that are added later, as layers are registered.
SCHEME_NAMES = ObservableDict()

BEFORE_SEQUENCE_NUMBER: list[AnyField] = [
    ByteEnumField("next_header", None, IP_PROTOS),
    ByteField("length", None),
    BitEnumField("scheme", 0, 5, SCHEME_NAMES),
    BitField("version", VERSIONS[-1], 2),
    BitField("epoch", 0, 3),
    BitField("hop", FIRST_HOP, 6),
]
PREFIX: list[AnyField] = [*BEFORE_SEQUENCE_NUMBER, IntField("sequence_number", 0)]


def header_size(length: int) -> int:
    """In bytes, from the field `length`."""
    return PREFIX_SIZE + ALIGNMENT * length


def read_prefix(data: bytes) -> Packet | None:
    """None unless the bytes start with a whole header of a version that we know."""
    if len(data) < PREFIX_SIZE:
        return None
    prefix = _Prefix(data[:PREFIX_SIZE])
    if prefix.version not in VERSIONS:
        return None
    if header_size(prefix.length) > len(data):
        return None
    return prefix


class _Prefix(Packet):
    fields_desc = PREFIX


class Prefixed(Packet):
    """What headers and messages share."""

    match_subclass = True  # so that packet[PathHeader] finds the header of any scheme

    @classmethod
    def register_code(cls) -> int:
        """Gives the layer's name to its scheme code, and returns that code."""
        blank = cls()
        code: int = blank.scheme
        SCHEME_NAMES[code] = str(blank.name)
        return code

    @classmethod
    def fits(cls, data: bytes) -> bool:
        """Whether the bytes have this layer's layout."""
        try:
            cls().do_dissect(data)
        except (Malformed, struct.error):
            return False
        return True

    def post_dissect(self, s: bytes) -> bytes:
        # scapy would build from the dissected bytes until it notices a change, and it overlooks
        # some changes inside lists and parts.
        self.raw_packet_cache = None
        self.raw_packet_cache_fields = None
        return s
