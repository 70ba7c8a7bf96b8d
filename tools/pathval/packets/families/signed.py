"""What Atomos and SwiftParade share (docs/wire-format.md, "Atomos and SwiftParade")."""

import math
from collections.abc import Callable

from scapy.fields import AnyField
from scapy.packet import Packet

from pathval.packets.fields import ALIGNMENT, Bytes, Malformed, MeasuredBytes
from pathval.packets.prefix import header_size

BLS_PROOF = Bytes("proof", 48)

# k, the bits of a secret key, for each value of BITS.
SECRET_BITS = {500: 112, 600: 124, 768: 132, 1024: 160, 2048: 224, 3072: 256, 8192: 384}
DEFAULT_BITS = 1024


class PapersProof:
    """The numbers of a paper's proof. No packet states BITS, but only one value fills its header.

    They start at `offset`. From BITS and k, `bits_of_numbers` gives each one's name and bits.
    """

    def __init__(self, offset: int, bits_of_numbers: Callable[[int, int], dict[str, int]]) -> None:
        self._offset = offset
        self._bits_of_numbers = bits_of_numbers

    def fields(self) -> list[AnyField]:
        return [self._field(name) for name in self._sizes_under(DEFAULT_BITS)]

    def _field(self, name: str) -> MeasuredBytes:
        return MeasuredBytes(name, lambda header, _rest: self._sizes_in(header)[name])

    def _sizes_under(self, bits: int) -> dict[str, int]:
        numbers = self._bits_of_numbers(bits, SECRET_BITS[bits])
        return {name: math.ceil(number_bits / 8) for name, number_bits in numbers.items()}

    def _sizes_in(self, header: Packet) -> dict[str, int]:
        if header.length is None:
            return self._sizes_under(DEFAULT_BITS)
        room = header_size(header.length) - self._offset
        for bits in SECRET_BITS:
            sizes = self._sizes_under(bits)
            padding = room - sum(sizes.values())
            if 0 <= padding < ALIGNMENT:
                return sizes
        raise Malformed(f"no value of BITS gives a header the length {header.length}")
