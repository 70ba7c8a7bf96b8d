"""ICING (docs/wire-format.md, "ICING")."""

from scapy.fields import IntField, ShortField
from scapy.packet import Packet

from pathval.packets.fields import Bytes, Rows
from pathval.packets.header import PathHeader, header_of, register_header
from pathval.packets.prefix import header_size

NODE_SIZE, VERIFIER_SIZE = 24, 18
SIZE_WITHOUT_HOPS = 52


class ICINGNode(Packet):
    """`zeros` and `id` together are the node's name."""

    name = "node"
    fields_desc = [Bytes("zeros", 16), IntField("id", 0), IntField("tag", 0)]  # noqa: RUF012


class ICINGVerifier(Packet):
    name = "verifier"
    fields_desc = [ShortField("epoch", 0), Bytes("proofs", 12), Bytes("hardener", 4)]  # noqa: RUF012


def _hop_count(header: Packet, _rest: bytes) -> int:
    room = max(header_size(header.length) - SIZE_WITHOUT_HOPS, 0)
    return room // (NODE_SIZE + VERIFIER_SIZE)


def _node_count(header: Packet, rest: bytes) -> int:
    return _hop_count(header, rest) + 1


@register_header
class ICING(PathHeader):
    name = "icing"
    scheme = 16
    fields_desc = header_of(
        Bytes("SessionID", 16),
        Rows("path", ICINGNode, NODE_SIZE, _node_count),
        IntField("Timestamp", 0),
        Rows("verifiers", ICINGVerifier, VERIFIER_SIZE, _hop_count),
    )
