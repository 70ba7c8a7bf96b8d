"""The data of a probe (docs/wire-format.md, "Probes")."""

from scapy.fields import StrFixedLenField, XLongField
from scapy.packet import Packet

from pathval.packets.fields import Bytes

MAGIC = b"pathval probe 1\0"


class Probe(Packet):
    """It is bound to nothing, since scapy keeps an ICMPv6 echo's data in a field."""

    name = "pathval probe"
    fields_desc = [  # noqa: RUF012
        StrFixedLenField("magic", MAGIC, len(MAGIC)),
        XLongField("path", 0),
        XLongField("request_path", 0),
        Bytes("token", 8),
    ]
