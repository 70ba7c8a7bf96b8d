"""ICING, over bare IP packets."""

from dataclasses import dataclass, replace
from typing import Self

from . import addresses, nodes, wire
from .crypto import aes, cmac, xor
from .keys import Keys, Path
from .wire import Packet, Prefix, require

SCHEME = 16
MAX_HOPS = 47
FIXED_SIZE = 52
ENTRY_SIZE, VERIFIER_SIZE = 24, 18


@dataclass(frozen=True)
class Verifier:
    epoch: bytes
    proofs: bytes
    hardener: bytes

    def __bytes__(self) -> bytes:
        return self.epoch + self.proofs + self.hardener

    def adding(self, proof: bytes) -> Self:
        return replace(self, proofs=xor(self.proofs, proof))


@dataclass(frozen=True)
class Header:
    prefix: Prefix
    session: bytes
    path: list[bytes]  # the entries of nodes 0 .. n
    timestamp: bytes
    verifiers: list[Verifier]  # of nodes 1 .. n
    padding: bytes

    @classmethod
    def of(cls, packet: Packet) -> Self:
        prefix = nodes.prefix_of(packet, SCHEME)
        n = (prefix.size - FIXED_SIZE) // (ENTRY_SIZE + VERIFIER_SIZE)
        require(n >= 1 and prefix.size == size(n), "malformed: the header's length")
        raw = packet.body[: prefix.size]
        middle, end = 48 + 24 * n, 52 + 42 * n
        verifiers = nodes.split(raw[middle + 4 : end], VERIFIER_SIZE)
        return cls(
            prefix,
            session=raw[8:24],
            path=nodes.split(raw[24:middle], ENTRY_SIZE),
            timestamp=raw[middle : middle + 4],
            verifiers=[Verifier(v[:2], v[2:14], v[14:]) for v in verifiers],
            padding=raw[end:],
        )

    def __bytes__(self) -> bytes:
        fields = [self.prefix, self.session, *self.path, self.timestamp, *self.verifiers]
        return b"".join(map(bytes, fields)) + self.padding

    def id(self, i: int) -> bytes:
        return self.path[i][16:20]


# The equations


def size(n: int) -> int:
    return nodes.padded(FIXED_SIZE + (ENTRY_SIZE + VERIFIER_SIZE) * n)


def entry(node_id: bytes) -> bytes:
    return bytes(16) + node_id + bytes(4)


def big_h(packet: Packet, header: Header, hash_name: str) -> bytes:
    return wire.digest(packet, header.prefix, header.session + header.timestamp, hash_name)[:16]


def pop(pair_key: bytes, h: bytes, j: int) -> bytes:
    """PoP(j, i), from the key that nodes j and i share."""
    return aes(pair_key, h[:15] + bytes([j]))[:12]


def first_verifier(poc: bytes, h: bytes, epoch: int) -> Verifier:
    """A verifier with no PoP in it."""
    a = aes(poc, h)
    return Verifier((epoch % 2**16).to_bytes(2, "big"), a[:12], a[12:])


# The nodes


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
    path = path or keys.paths_from_here()[0]
    epoch = keys.epoch if epoch is None else epoch
    n = len(path.nodes) - 1
    require(n <= MAX_HOPS, "the path is too long")
    pocs = nodes.split(keys.key("poc", epoch, path.session))

    def send(data: bytes, number: int) -> bytes:
        original = Packet.parse(data)
        if check_addresses:
            addresses.check_at_source(keys, original, path.nodes[-1])
        packet = nodes.with_room(original, size(n))
        header = Header(
            keys.prefix(original.protocol, size(n), SCHEME, epoch, number),
            session=path.session,
            path=[entry(keys.id(node)) for node in path.nodes],
            timestamp=wire.timestamp(now_ms),
            verifiers=[],
            padding=bytes(size(n) - FIXED_SIZE - (ENTRY_SIZE + VERIFIER_SIZE) * n),
        )
        h = big_h(packet, header, hash_name)
        verifiers = [
            first_verifier(poc, h, epoch).adding(pop(keys.key("pair", epoch, node=node), h, 0))
            for poc, node in zip(pocs, path.nodes[1:], strict=True)
        ]
        return nodes.with_header(packet, bytes(replace(header, verifiers=verifiers)))

    return [send(data, number) for number, data in enumerate(packets, sequence)]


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

    def forward(data: bytes) -> bytes:
        packet = Packet.parse(data)
        if check_addresses:
            addresses.check_on_arrival(packet)
        header = Header.of(packet)
        i = header.prefix.hop
        require(1 <= i < len(header.verifiers), "malformed: not a router's hop")
        h = big_h(packet, header, hash_name)
        _check_hop(keys, header, h, previous, now_ms)
        verifiers = [
            verifier.adding(pop(_pair_key(keys, header, later), h, i)) if later > i else verifier
            for later, verifier in enumerate(header.verifiers, 1)
        ]
        header = replace(header, prefix=header.prefix.at(i + 1), verifiers=verifiers)
        return nodes.with_header(packet, bytes(header))

    return wire.accepted(forward, packets)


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
    seen = set()

    def deliver(data: bytes) -> bytes:
        packet = Packet.parse(data)
        if check_addresses:
            addresses.check_on_arrival(packet)
        header = Header.of(packet)
        require(header.prefix.hop == len(header.verifiers), "malformed: not hop n")
        _check_hop(keys, header, big_h(packet, header, hash_name), previous, now_ms)
        if check_addresses:
            addresses.check_at_destination(
                keys, packet, keys.name(header.id(0)), header.prefix.version
            )
        return nodes.delivered(packet, header.prefix, header.session, header.timestamp, seen)

    return wire.accepted(deliver, packets)


def _check_hop(keys: Keys, header: Header, h: bytes, previous: str, now_ms: int) -> None:
    """What routers and the destination both check: their place, Timestamp and their verifier."""
    i = header.prefix.hop
    require(header.id(i) == keys.id(keys.node), "not this node's hop")
    require(header.id(i - 1) == keys.id(previous), "wrong link")
    wire.require_fresh(header.timestamp, now_ms)

    poc = cmac(nodes.key(keys, "consent", header.prefix), header.session + b"".join(header.path))
    expected = first_verifier(poc, h, keys.epoch_of(header.prefix))
    verifier = header.verifiers[i - 1]
    require(verifier.epoch == expected.epoch, "stale: the verifier's epoch")
    require(verifier.hardener == expected.hardener, "bad proof: the hardener")
    for j in range(i):
        expected = expected.adding(pop(_pair_key(keys, header, j), h, j))
    require(verifier.proofs == expected.proofs, "bad proof: the proofs")


def _pair_key(keys: Keys, header: Header, other: int) -> bytes:
    """The key that this node shares with the one at that position."""
    return nodes.key(keys, "pair", header.prefix, node=header.id(other))
