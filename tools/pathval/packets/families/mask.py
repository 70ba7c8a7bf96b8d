"""MASK and its variants (docs/wire-format.md, "MASK")."""

from scapy.fields import ByteField, IntField, ShortField
from scapy.packet import Packet

from pathval.packets.fields import Bytes, Repeated, count_before_padding
from pathval.packets.header import PathHeader, header_of, register_header

ID_SIZE = MARK_SIZE = 4


def _id_count(_header: Packet, rest: bytes) -> int:
    return count_before_padding(rest, ID_SIZE)


FIELDS = header_of(
    ByteField("flag", 0),
    ByteField("mask_epoch", 0),  # the prefix has the name `epoch`
    ShortField("seq", 0),
    ShortField("ts", 0),
    ShortField("uid", 0),
    IntField("id", 0),
    Bytes("mark_src", MARK_SIZE),
    Bytes("mark_r", MARK_SIZE),
    Bytes("mark_pkt", MARK_SIZE),
    IntField("Timestamp", 0),
    Repeated(IntField("path", 0), _id_count),
)


@register_header
class MASK(PathHeader):
    name = "mask"
    scheme = 4
    fields_desc = FIELDS


@register_header
class MASKSelected(PathHeader):
    name = "mask-selected"
    scheme = 5
    flag = 1
    fields_desc = FIELDS


@register_header
class MASKTrace(PathHeader):
    name = "mask-trace"
    scheme = 6
    fields_desc = FIELDS
