"""Atomos, over bare IP packets. The variant follows `keys.scheme`."""

from itertools import accumulate
from math import prod

from . import bls, modular, signed
from .bls import check_possession
from .keys import Keys, Path
from .modular import nonce, number, top
from .routes import Step
from .signed import Signed

__all__ = ["check_possession", "destination", "router", "source"]


class PaperProof:
    """r, sigma and u."""

    def __init__(self, keys: Keys):
        self.keys = keys
        self.p = modular.safe_prime(keys.bits)
        self.g = modular.least_non_square(self.p)
        self.fields = modular.Fields(64, modular.SECRET_BITS[keys.bits] + 167, keys.bits)
        self.empty = self.fields.pack(0, 0, 1)

    def holds(self, packet: Signed, route: list[Step]) -> bool:
        keys, p, g = self.keys, self.p, self.g
        r, sigma, u = self.fields.unpack(packet.proof)
        *arriving, total = accumulate((keys.ids[node] for node, _ in route), initial=0)
        ys = prod(number(keys, packet, "public", node) for node, _ in route)
        expected = pow(g, sum(arriving), p) * pow(u, self.big_h(packet), p) * ys % p
        return r == total and 0 < u < p and pow(g, sigma, p) == expected

    def extended(self, packet: Signed, link: int, group: list[Signed]) -> bytes:
        keys, p, g = self.keys, self.p, self.g
        r, sigma, u = self.fields.unpack(packet.proof)
        x, c = number(keys, packet, "secret", keys.node), nonce(keys)
        sigma += x + c * self.big_h(packet) + r
        return self.fields.pack(r + keys.ids[keys.node], sigma, u * pow(g, c, p) % p)

    @staticmethod
    def big_h(packet: Signed) -> int:
        return 2 * top(packet.h, 156)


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
    return {"atomos": bls.Proof, "atomos-paper": PaperProof}[keys.scheme](keys)
