"""EPIC (docs/wire-format.md, "EPIC")."""

from scapy.fields import IntField
from scapy.packet import Packet

from pathval.packets.fields import Bytes, Rows, count_before_padding
from pathval.packets.header import PathHeader, header_of, register_header

HOP_FIELD_SIZE = 5


class EPICHopField(Packet):
    name = "hop field"
    fields_desc = [Bytes("S", 2), Bytes("V", 3)]  # noqa: RUF012


def _hop_count(_header: Packet, rest: bytes) -> int:
    return count_before_padding(rest, HOP_FIELD_SIZE)


@register_header
class EPIC(PathHeader):
    name = "epic"
    scheme = 15
    fields_desc = header_of(
        Bytes("SessionID", 16),
        IntField("Timestamp", 0),
        IntField("id_0", 0),
        Bytes("V_SD", 16),
        Rows("hop_fields", EPICHopField, HOP_FIELD_SIZE, _hop_count),
    )
