"""SwiftParade, over bare IP packets. The variant follows `keys.scheme`.

Each packet is verified alone. Under `swiftparade-paper`, the packets of one session that one call
sends are one group.
"""

from . import bls, modular, signed
from .bls import check_possession
from .keys import Keys, Path
from .modular import nonce, number, top
from .routes import Step
from .signed import Signed

__all__ = ["check_possession", "destination", "router", "source"]

GENERATOR = 2


class PaperProof:
    """sigma, rho, u and pi."""

    def __init__(self, keys: Keys):
        self.keys = keys
        sum_bits = modular.SECRET_BITS[keys.bits] + 344
        self.fields = modular.Fields(sum_bits, sum_bits, keys.bits, keys.bits)
        self.empty = self.fields.pack(0, 0, 1, 1)
        self.exponents: dict[bytes, int] = {}  # the e of each session's group

    def holds(self, packet: Signed, route: list[Step]) -> bool:
        sigma, rho, u, pi = self.fields.unpack(packet.proof)
        n, big_g = number(self.keys, packet, "modulus"), top(packet.session, 160)
        big_y = big_pi = 1
        for node, _ in route:
            big_y = big_y * number(self.keys, packet, "public", node) % n
            big_pi = big_pi * big_y % n
        return (
            packet.proof[0] < 64
            and packet.proof[self.fields.sizes[0]] < 64
            and 0 < u < n
            and 0 < pi < n
            and pow(GENERATOR, sigma, n) == big_y * pow(u, big_g, n) % n
            and pow(GENERATOR, rho, n) == big_pi * pow(pi, big_g, n) % n
        )

    def extended(self, packet: Signed, link: int, group: list[Signed]) -> bytes:
        keys = self.keys
        if packet.session not in self.exponents:
            hs = b"".join(member.h for member in group)
            self.exponents[packet.session] = (nonce(keys) + nonce(keys)) * top(hs, 160)
        e, n = self.exponents[packet.session], number(keys, packet, "modulus")

        sigma, rho, u, pi = self.fields.unpack(packet.proof)
        sigma += number(keys, packet, "secret", keys.node) + e * top(packet.session, 160)
        u = u * pow(GENERATOR, e, n) % n
        return self.fields.pack(sigma, rho + sigma, u, pi * u % n)


def source(
    keys: Keys,
    packets: list[bytes],
    *,
    now_ms: int,
    sequence: int = 0,
    path: Path | None = None,
    epoch: int | None = None,
    hash_name: str = "sha256",
    check_addresses: bool = True,
) -> list[bytes]:
    """The packets with their headers in. Raises Rejected if one cannot take a header."""
    return signed.source(
        _proof(keys), keys, packets, now_ms, sequence, path, epoch, hash_name, check_addresses
    )


def router(
    keys: Keys,
    packets: list[bytes],
    *,
    previous: str,
    now_ms: int,
    hash_name: str = "sha256",
    check_addresses: bool = True,
) -> list[bytes]:
    """Those of the packets from the node `previous` that a router forwards, as they leave."""
    return signed.router(_proof(keys), keys, packets, previous, now_ms, hash_name, check_addresses)


def destination(
    keys: Keys,
    packets: list[bytes],
    *,
    previous: str,
    now_ms: int,
    hash_name: str = "sha256",
    check_addresses: bool = True,
) -> list[bytes]:
    """Those of the packets from the node `previous` that arrive intact, without their headers."""
    return signed.destination(
        _proof(keys), keys, packets, previous, now_ms, hash_name, check_addresses
    )


def _proof(keys: Keys) -> signed.Proof:
    return {"swiftparade": bls.Proof, "swiftparade-paper": PaperProof}[keys.scheme](keys)
