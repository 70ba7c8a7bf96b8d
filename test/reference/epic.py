"""EPIC, over bare IP packets."""

from dataclasses import dataclass, replace
from typing import Self

from . import nodes, wire
from .crypto import aes, cmac
from .keys import Keys, Path
from .wire import Packet, Prefix, require

SCHEME = 15
FIXED_SIZE = 48
FIELD_SIZE = 5  # S_i and V_i


@dataclass(frozen=True)
class Header:
    prefix: Prefix
    session: bytes
    timestamp: bytes
    source_id: bytes
    v_sd: bytes
    fields: bytes  # header[48:], with its padding

    @classmethod
    def of(cls, packet: Packet) -> Self:
        prefix = nodes.prefix_of(packet, SCHEME)
        require(prefix.size > FIXED_SIZE, "malformed: the header's length")
        raw = packet.body[: prefix.size]
        return cls(prefix, raw[8:24], raw[24:28], raw[28:32], raw[32:48], raw[48:])

    def __bytes__(self) -> bytes:
        fields = [self.session, self.timestamp, self.source_id, self.v_sd, self.fields]
        return bytes(self.prefix) + b"".join(fields)

    def s(self, i: int) -> bytes:
        return nodes.split(self.fields, FIELD_SIZE)[i - 1][:2] if i else bytes(2)

    def v(self, i: int) -> bytes:
        return nodes.split(self.fields, FIELD_SIZE)[i - 1][2:]

    def having(self, i: int, s: bytes, v: bytes) -> Self:
        """This header with another S_i and V_i."""
        fields = nodes.split(self.fields, FIELD_SIZE)
        fields[i - 1] = s + v
        return replace(self, fields=b"".join(fields))


# The equations


def size(n: int) -> int:
    return nodes.padded(FIXED_SIZE + FIELD_SIZE * n)


def c(key: bytes, sigma: bytes, header: Header, i: int) -> bytes:
    """C_i, from K_i and sigma_i."""
    return cmac(key, sigma + bytes(header.prefix.at(i)) + header.timestamp + header.source_id)


def v_sd(key: bytes, packet: Packet, arriving: Header, hash_name: str) -> bytes:
    """V_SD, from K_SD and the header as it reaches the destination."""
    digest = wire.digest(packet, arriving.prefix, bytes(arriving)[8:32], hash_name)
    return cmac(key, digest[:16] + arriving.fields)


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
) -> list[bytes]:
    """The packets with their headers in. Raises Rejected if one cannot take a header."""
    path = path or keys.paths_from_here()[0]
    epoch = keys.epoch if epoch is None else epoch
    sigmas = nodes.split(keys.key("sigma", epoch, path.session))
    hop_keys = nodes.split(keys.key("hops", epoch, path.session))
    n = len(path.nodes) - 1

    def send(data: bytes, number: int) -> bytes:
        original = Packet.parse(data)
        packet = nodes.with_room(original, size(n))
        leaving = arriving = Header(
            Prefix(original.protocol, size(n), SCHEME, epoch, 1, number),
            session=path.session,
            timestamp=wire.timestamp(now_ms),
            source_id=keys.id(path.nodes[0]),
            v_sd=bytes(16),
            fields=bytes(size(n) - FIXED_SIZE),
        )
        for i, (key, sigma) in enumerate(zip(hop_keys, sigmas, strict=True), 1):
            c_i = c(key, sigma, leaving, i)
            leaving = leaving.having(i, sigma[:2], c_i[0:3])
            arriving = arriving.having(i, sigma[:2], c_i[3:6] if i < n else c_i[0:3])
        proof = v_sd(keys.key("host", epoch, path.session), packet, arriving, hash_name)
        return nodes.with_header(packet, bytes(replace(leaving, v_sd=proof)))

    return [send(data, number) for number, data in enumerate(packets, sequence)]


def router(
    keys: Keys, packets: list[bytes], *, previous: str, now_ms: int, hash_name: str = "sha256"
) -> list[bytes]:
    """Those of the packets from the node `previous` that a router forwards, as they leave.

    A router hashes nothing, so `hash_name` makes no difference.
    """

    def forward(data: bytes) -> bytes:
        packet = Packet.parse(data)
        header = Header.of(packet)
        i, room = header.prefix.hop, len(header.fields) // FIELD_SIZE
        require(1 <= i < min(room, wire.MAX_HOPS), "malformed: not a router's hop")
        c_i = _check_hop(keys, header, previous, now_ms)
        header = replace(header.having(i, header.s(i), c_i[3:6]), prefix=header.prefix.at(i + 1))
        return nodes.with_header(packet, bytes(header))

    return wire.accepted(forward, packets)


def destination(
    keys: Keys, packets: list[bytes], *, previous: str, now_ms: int, hash_name: str = "sha256"
) -> list[bytes]:
    """Those of the packets from the node `previous` that arrive intact, without their headers."""
    seen = set()

    def deliver(data: bytes) -> bytes:
        packet = Packet.parse(data)
        header = Header.of(packet)
        n = len(nodes.path_of(keys.paths_to_here(), header.session).nodes) - 1
        require(header.prefix.size == size(n), "malformed: the header's length")
        require(header.prefix.hop == n, "malformed: not hop n")
        _check_hop(keys, header, previous, now_ms)
        key = nodes.key(keys, "host", header.prefix, header.session)
        require(header.v_sd == v_sd(key, packet, header, hash_name), "bad proof: V_SD")
        return nodes.delivered(packet, header.prefix, header.session, header.timestamp, seen)

    return wire.accepted(deliver, packets)


def _check_hop(keys: Keys, header: Header, previous: str, now_ms: int) -> bytes:
    """C_i, if Timestamp and V_i are right."""
    wire.require_fresh(header.timestamp, now_ms)
    i = header.prefix.hop
    hk, sv = (nodes.key(keys, kind, header.prefix) for kind in ("hk", "sv"))
    sigma = aes(hk, header.session[:8] + keys.id(previous) + header.s(i - 1) + bytes([i, 0]))
    key = aes(aes(sv, header.source_id + bytes(12)), header.session)
    c_i = c(key, sigma, header, i)
    require(header.v(i) == c_i[0:3], "bad proof: V")
    return c_i
