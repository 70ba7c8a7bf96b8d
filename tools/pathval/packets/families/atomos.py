"""Atomos, with our proof and with the paper's (docs/wire-format.md, "Atomos and SwiftParade")."""

from scapy.fields import AnyField, IntField

from pathval.packets.families.signed import BLS_PROOF, PapersProof
from pathval.packets.fields import Bytes
from pathval.packets.header import PathHeader, header_of, register_header

START: list[AnyField] = [Bytes("SessionID", 16), Bytes("DataHash", 16), IntField("Timestamp", 0)]
PROOF_OFFSET = 44


def _bits_of_numbers(bits: int, k: int) -> dict[str, int]:
    return {"r": 64, "sigma": k + 167, "u": bits}


@register_header
class Atomos(PathHeader):
    name = "atomos"
    scheme = 7
    fields_desc = header_of(*START, BLS_PROOF)


@register_header
class AtomosPaper(PathHeader):
    name = "atomos-paper"
    scheme = 8
    fields_desc = header_of(*START, *PapersProof(PROOF_OFFSET, _bits_of_numbers).fields())
