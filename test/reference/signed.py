"""The header and the nodes of Atomos and SwiftParade, whichever proof they carry."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol, Self

from . import addresses, wire
from .keys import Keys, Path
from .routes import Graph, Step
from .wire import Packet, Prefix, Rejected, require

SCHEMES = {"atomos": 7, "atomos-paper": 8, "swiftparade": 9, "swiftparade-paper": 10}
MULTIPATH = {9, 10}
FIXED_SIZE = {7: 44, 8: 44, 9: 36, 10: 36}  # all that precedes the proof
DATA_HASH_SIZE = 16


@dataclass(frozen=True)
class Signed:
    """A packet with its header taken apart."""

    packet: Packet  # with room for the header, which `bytes` writes from the fields below
    prefix: Prefix
    graph: Graph
    epoch: int  # in full
    route_number: int  # always 0 in Atomos, where it does not travel
    data_hash: bytes
    timestamp: bytes
    proof: bytes
    digest: bytes = b""  # the whole digest, which does not travel; `hashed` fills it in

    @classmethod
    def parse(cls, keys: Keys, data: bytes, proof_size: int) -> Self:
        packet = Packet.parse(data)
        require(packet.protocol == wire.DATA_PROTOCOL, "malformed: no header")
        prefix = Prefix.parse(packet.body, SCHEMES[keys.scheme])
        require(prefix.size == header_size(prefix.scheme, proof_size), "malformed: the length")

        read = io.BytesIO(packet.body[wire.PREFIX_SIZE : prefix.size]).read
        name, number = (read(4), read(4)) if prefix.scheme in MULTIPATH else (read(16), b"")
        session = next((path.session for path in keys.paths if path.session.startswith(name)), None)
        require(session is not None, "unknown session")
        signed = cls(
            packet,
            prefix,
            Graph(keys, session),
            keys.epoch_of(prefix),
            route_number=int.from_bytes(number, "big"),
            data_hash=read(DATA_HASH_SIZE),
            timestamp=read(4),
            proof=read(proof_size),
        )
        require(not any(read()), "malformed: the padding")
        return signed

    def __bytes__(self) -> bytes:
        name = self.session
        if self.prefix.scheme in MULTIPATH:
            name = name[:4] + self.route_number.to_bytes(4, "big")
        header = bytes(self.prefix) + name + self.data_hash + self.timestamp + self.proof
        return self.packet.head + header + self.packet.body[len(header) :]

    @property
    def session(self) -> bytes:
        return self.graph.session

    @property
    def h(self) -> bytes:
        return self.data_hash + self.session + self.timestamp

    def hashed(self, hash_name: str) -> Self:
        """This packet with its digest, of which DataHash must be the start."""
        fields = self.session + self.timestamp
        return replace(self, digest=wire.digest(self.packet, self.prefix, fields, hash_name))

    def key(self, keys: Keys, kind: str, node: str | None = None) -> bytes:
        """A key of this packet's session and epoch."""
        try:
            return keys.key(kind, self.epoch, self.session, node)
        except KeyError:
            raise Rejected(f"no '{kind}' key for this epoch") from None


class Proof(Protocol):
    """One kind of proof, as one node handles it during one call."""

    empty: bytes  # the proof before the source has added itself

    def holds(self, signed: Signed, route: list[Step]) -> bool:
        """Whether the packet's proof is one of this route."""

    def extended(self, signed: Signed, link: int, group: list[Signed]) -> bytes:
        """The proof with this node added, for a packet of `group` that came by `link`."""


def header_size(scheme: int, proof_size: int) -> int:
    size = FIXED_SIZE[scheme] + proof_size
    return size + -size % 8


def source(
    proof: Proof,
    keys: Keys,
    packets: list[bytes],
    now_ms: int,
    sequence: int,
    path: Path | None,
    epoch: int | None,
    hash_name: str,
    check_addresses: bool,
) -> list[bytes]:
    graph = Graph(keys, (path or keys.paths_from_here()[0]).session)
    epoch = keys.epoch if epoch is None else epoch
    scheme, timestamp = SCHEMES[keys.scheme], wire.timestamp(now_ms)
    size = header_size(scheme, len(proof.empty))

    group = []
    for number, data in enumerate(packets, sequence):
        original = Packet.parse(data)
        if check_addresses:
            addresses.check_at_source(keys, original, graph.destination)
        packet = original.carrying(wire.DATA_PROTOCOL, bytes(size) + original.body)
        prefix = keys.prefix(original.protocol, size, scheme, epoch, number % 2**32)
        signed = Signed(packet, prefix, graph, epoch, 0, b"", timestamp, proof.empty)
        signed = signed.hashed(hash_name)
        group.append(replace(signed, data_hash=signed.digest[:DATA_HASH_SIZE]))
    return [bytes(replace(signed, proof=proof.extended(signed, 0, group))) for signed in group]


def router(
    proof: Proof,
    keys: Keys,
    packets: list[bytes],
    previous: str,
    now_ms: int,
    hash_name: str,
    check_addresses: bool,
) -> list[bytes]:
    verified = list(_verified(proof, keys, packets, previous, now_ms, hash_name, check_addresses))
    forwarded = []
    for signed in verified:
        with suppress(Rejected):
            require(keys.node != signed.graph.destination, "not a router of this session")
            require(signed.prefix.hop < wire.MAX_HOPS, "malformed: not a router's hop")
            link = signed.graph.link(previous, keys.node)
            number = signed.route_number + signed.graph.offset(keys.node, link)
            require(number < 2**32, "the route number outgrows its field")
            group = [other for other in verified if other.session == signed.session]
            leaving = replace(
                signed,
                prefix=signed.prefix.at(signed.prefix.hop + 1),
                route_number=number,
                proof=proof.extended(signed, link, group),
            )
            forwarded.append(bytes(leaving))
    return forwarded


def destination(
    proof: Proof,
    keys: Keys,
    packets: list[bytes],
    previous: str,
    now_ms: int,
    hash_name: str,
    check_addresses: bool,
) -> list[bytes]:
    seen, delivered = set(), []
    for signed in _verified(proof, keys, packets, previous, now_ms, hash_name, check_addresses):
        with suppress(Rejected):
            require(keys.node == signed.graph.destination, "not the destination of this session")
            if check_addresses:
                sender, version = signed.graph.source, signed.prefix.version
                addresses.check_at_destination(keys, signed.packet, sender, version)
            identity = signed.session, signed.prefix.sequence, signed.timestamp
            require(identity not in seen, "replay")
            seen.add(identity)
            payload = signed.packet.body[signed.prefix.size :]
            delivered.append(bytes(signed.packet.carrying(signed.prefix.next_header, payload)))
    return delivered


def _verified(
    proof: Proof,
    keys: Keys,
    packets: list[bytes],
    previous: str,
    now_ms: int,
    hash_name: str,
    check_addresses: bool,
) -> Iterator[Signed]:
    """Those of the packets that pass what every receiver checks."""
    for data in packets:
        try:
            signed = Signed.parse(keys, data, len(proof.empty)).hashed(hash_name)
            if check_addresses:
                addresses.check_on_arrival(signed.packet)
            signed.graph.link(previous, keys.node)
            route = signed.graph.route(previous, signed.route_number)
            require(signed.prefix.hop == len(route), "malformed: the hop index")
            wire.require_fresh(signed.timestamp, now_ms)
            require(signed.data_hash == signed.digest[:DATA_HASH_SIZE], "bad proof: DataHash")
            require(proof.holds(signed, route), "bad proof")
        except Rejected:
            continue
        yield signed
