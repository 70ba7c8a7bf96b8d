"""SwiftParade, with our proof and the paper's (docs/wire-format.md, "Atomos and SwiftParade")."""

from scapy.fields import AnyField, IntField

from pathval.packets.families.signed import BLS_PROOF, PapersProof
from pathval.packets.fields import Bytes
from pathval.packets.header import PathHeader, header_of, register_header

START: list[AnyField] = [
    Bytes("SessionID", 4),
    IntField("route_number", 0),
    Bytes("DataHash", 16),
    IntField("Timestamp", 0),
]
PROOF_OFFSET = 36


def _bits_of_numbers(bits: int, k: int) -> dict[str, int]:
    return {"sigma": k + 344, "rho": k + 344, "u": bits, "pi": bits}


@register_header
class SwiftParade(PathHeader):
    name = "swiftparade"
    scheme = 9
    fields_desc = header_of(*START, BLS_PROOF)


@register_header
class SwiftParadePaper(PathHeader):
    name = "swiftparade-paper"
    scheme = 10
    fields_desc = header_of(*START, *PapersProof(PROOF_OFFSET, _bits_of_numbers).fields())
