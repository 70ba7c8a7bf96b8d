"""OPT and its variants (docs/wire-format.md, "OPT")."""

from typing import ClassVar

from scapy.fields import AnyField, IntField
from scapy.packet import Packet

from pathval.packets.fields import Bytes, MeasuredBytes, Repeated, count_before_padding
from pathval.packets.header import PathHeader, header_of, register_header

BLOCK = 16


def _blocks_left(_header: Packet, rest: bytes) -> int:
    return len(rest) // BLOCK


def _ov_size(_header: Packet, _rest: bytes) -> int:
    return OPTOrigin.FIELD


def _ov_count(_header: Packet, rest: bytes) -> int:
    return count_before_padding(rest, OPTOrigin.FIELD)


START: list[AnyField] = [
    Bytes("SessionID", BLOCK),
    Bytes("DataHash", BLOCK),
    IntField("Timestamp", 0),
    Bytes("zero", 4),
]
OPVS = Repeated(Bytes("OPV", BLOCK), _blocks_left)


@register_header
class OPT(PathHeader):
    name = "opt"
    scheme = 1
    fields_desc = header_of(*START, Bytes("PVF", BLOCK), OPVS)


@register_header
class OPTOrigin(PathHeader):
    # The bytes in each OV. No packet states this, so set it to PathInfo's FIELD before dissecting.
    FIELD: ClassVar[int] = BLOCK

    name = "opt-origin"
    scheme = 11
    fields_desc = header_of(*START, Repeated(MeasuredBytes("OV", _ov_size), _ov_count))


@register_header
class OPTPathTrace(PathHeader):
    name = "opt-pathtrace"
    scheme = 12
    fields_desc = header_of(*START, Bytes("PVF", BLOCK))


@register_header
class OPTRetroactive(PathHeader):
    name = "opt-retroactive"
    scheme = 13
    fields_desc = header_of(*START, Bytes("PVF", BLOCK), Bytes("W", BLOCK), Bytes("OV_D", BLOCK))


@register_header
class OPTExtended(PathHeader):
    name = "opt-extended"
    scheme = 14
    fields_desc = header_of(
        *START,
        Bytes("PVF_S", BLOCK),
        Bytes("SessionID_D", BLOCK),
        Bytes("PVF_D", BLOCK),
        OPVS,
    )
