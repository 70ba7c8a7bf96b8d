"""The numbers of the papers' proofs."""

import hashlib
import io
import secrets
from functools import cache
from itertools import count

from .keys import Keys
from .signed import Signed
from .wire import require

SECRET_BITS = {500: 112, 600: 124, 768: 132, 1024: 160, 2048: 224, 3072: 256, 8192: 384}  # k

# What the RFCs (2409, 3526) add to the bits of pi, and what is added to a shortened prime.
RFC_ADDENDS = {768: 149686, 1024: 129093, 2048: 124476, 3072: 1690314, 8192: 4743158}
SHORT_ADDENDS = {500: 351818, 600: 181218}


class Fields:
    """Numbers side by side, each in the fewest whole bytes that hold its bits."""

    def __init__(self, *bits: int):
        self.sizes = [-(-count // 8) for count in bits]

    def pack(self, *numbers: int) -> bytes:
        pairs = list(zip(numbers, self.sizes, strict=True))
        require(all(number < 256**size for number, size in pairs), "a sum outgrows its field")
        return b"".join(number.to_bytes(size, "big") for number, size in pairs)

    def unpack(self, data: bytes) -> list[int]:
        read = io.BytesIO(data).read
        return [int.from_bytes(read(size), "big") for size in self.sizes]


def top(data: bytes, bits: int) -> int:
    return int.from_bytes(hashlib.sha256(data).digest(), "big") >> 256 - bits


def nonce(keys: Keys) -> int:
    return secrets.randbits(SECRET_BITS[keys.bits])


def number(keys: Keys, signed: Signed, kind: str, node: str | None = None) -> int:
    """A key of the packet's session and epoch, as a number."""
    return int.from_bytes(signed.key(keys, kind, node), "big")


@cache
def safe_prime(bits: int) -> int:
    if bits in SHORT_ADDENDS:
        return (safe_prime(1024) >> 1024 - bits) + SHORT_ADDENDS[bits]
    return 2**bits - 2 ** (bits - 64) - 1 + 2**64 * (_pi(bits - 130) + RFC_ADDENDS[bits])


@cache
def least_non_square(p: int) -> int:
    return next(g for g in count(2) if _jacobi(g, p) == -1)


def _jacobi(a: int, n: int) -> int:
    """The Jacobi symbol, by quadratic reciprocity: Euler's criterion is slow at 8,192 bits."""
    if n == 1:
        return 1
    if a == 0:
        return 0
    if a % 2 == 0:
        return _jacobi(a // 2, n) * (-1 if n % 8 in (3, 5) else 1)
    return _jacobi(n % a, a) * (-1 if a % 4 == n % 4 == 3 else 1)


def _pi(bits: int) -> int:
    """floor(2^bits * pi), by Machin's formula."""
    guard = 64

    def arccot(x: int) -> int:
        total, power, n = 0, 2 ** (bits + guard) // x, 0
        while power:
            total += (-1) ** n * (power // (2 * n + 1))
            power, n = power // x**2, n + 1
        return total

    return 16 * arccot(5) - 4 * arccot(239) >> guard
