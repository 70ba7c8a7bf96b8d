"""OPT, the Origin and Path Trace protocol, over bare IP packets."""

from dataclasses import dataclass, replace
from typing import Self

from . import control, wire
from .crypto import aes, cmac
from .keys import Keys, Path
from .wire import Packet, Prefix, Rejected, require

SCHEME = 1
FIXED_SIZE = 64  # all but the OPVs
BLOCK = 16


@dataclass(frozen=True)
class Header:
    prefix: Prefix
    session: bytes
    data_hash: bytes
    timestamp: bytes
    zero: bytes
    pvf: bytes
    opvs: list[bytes]  # OPV_1 .. OPV_n

    @classmethod
    def of(cls, packet: Packet) -> Self:
        require(packet.protocol == wire.DATA_PROTOCOL, "malformed: no header")
        prefix = Prefix.parse(packet.body, SCHEME)
        n, spare = divmod(prefix.size - FIXED_SIZE, BLOCK)
        require(1 <= n <= wire.MAX_HOPS and not spare, "malformed: the header's length")
        raw = packet.body[: prefix.size]
        return cls(
            prefix,
            session=raw[8:24],
            data_hash=raw[24:40],
            timestamp=raw[40:44],
            zero=raw[44:48],
            pvf=raw[48:64],
            opvs=_blocks(raw[64:]),
        )

    def __bytes__(self) -> bytes:
        fields = [self.session, self.data_hash, self.timestamp, self.zero, self.pvf, *self.opvs]
        return bytes(self.prefix) + b"".join(fields)


# The equations


def data_hash(packet: Packet, header: Header, hash_name: str) -> bytes:
    fields = header.session + header.timestamp + header.zero
    return wire.digest(packet, header.prefix, fields, hash_name)[:BLOCK]


def pvf_chain(hop_keys: list[bytes], data_hash: bytes) -> list[bytes]:
    """PVF_0 .. PVF_(n-1), from K_1 .. K_n."""
    chain = [cmac(hop_keys[-1], data_hash)]
    for key in hop_keys[:-1]:
        chain.append(cmac(key, chain[-1]))
    return chain


def opv(key: bytes, pvf: bytes, header: Header, i: int, previous_id: bytes) -> bytes:
    """OPV_i, from K_i, PVF_(i-1) and id(i-1)."""
    prefix = bytes(header.prefix.at(i))
    return cmac(key, pvf + header.data_hash + prefix + header.timestamp + previous_id)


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
    hop_keys = _blocks(keys.key("hops", epoch, path.session))
    n = len(hop_keys)

    def send(data: bytes, number: int) -> bytes:
        original = Packet.parse(data)
        blank = bytes(BLOCK)
        header = Header(
            Prefix(original.protocol, FIXED_SIZE + BLOCK * n, SCHEME, epoch, 1, number),
            session=path.session,
            data_hash=blank,
            timestamp=wire.timestamp(now_ms),
            zero=bytes(4),
            pvf=blank,
            opvs=[blank] * n,
        )
        packet = original.carrying(wire.DATA_PROTOCOL, bytes(header) + original.body)
        header = replace(header, data_hash=data_hash(packet, header, hash_name))
        pvfs = pvf_chain(hop_keys, header.data_hash)
        opvs = [
            opv(hop_keys[i - 1], pvfs[i - 1], header, i, keys.id(path.nodes[i - 1]))
            for i in range(1, n + 1)
        ]
        return _with_header(packet, replace(header, pvf=pvfs[0], opvs=opvs))

    return [send(data, number) for number, data in enumerate(packets, sequence)]


def router(
    keys: Keys, packets: list[bytes], *, previous: str, now_ms: int, hash_name: str = "sha256"
) -> list[bytes]:
    """Those of the packets from the node `previous` that a router forwards, as they leave."""

    def forward(data: bytes) -> bytes:
        packet = Packet.parse(data)
        header = Header.of(packet)
        i, n = header.prefix.hop, len(header.opvs)
        require(1 <= i < n, "malformed: not a router's hop")
        wire.require_fresh(header.timestamp, now_ms)
        key = aes(_key(keys, "sv", header.prefix), header.session)
        _check_hop(packet, header, key, keys.id(previous), hash_name)
        header = replace(header, prefix=header.prefix.at(i + 1), pvf=cmac(key, header.pvf))
        return _with_header(packet, header)

    return wire.accepted(forward, packets)


def destination(
    keys: Keys, packets: list[bytes], *, previous: str, now_ms: int, hash_name: str = "sha256"
) -> list[bytes]:
    """Those of the packets from the node `previous` that arrive intact, without their headers."""
    seen = set()

    def deliver(data: bytes) -> bytes:
        packet = Packet.parse(data)
        header = Header.of(packet)
        hop_keys = _hop_keys(keys, keys.paths_to_here(), header.session, header.prefix)
        require(header.prefix.hop == len(header.opvs) == len(hop_keys), "malformed: not hop n")
        wire.require_fresh(header.timestamp, now_ms)
        require(header.pvf == pvf_chain(hop_keys, header.data_hash)[-1], "bad proof: PVF")
        _check_hop(packet, header, hop_keys[-1], keys.id(previous), hash_name)

        identity = header.session, header.prefix.sequence, header.timestamp
        require(identity not in seen, "replay")
        seen.add(identity)
        payload = packet.body[header.prefix.size :]
        return bytes(packet.carrying(header.prefix.next_header, payload))

    return wire.accepted(deliver, packets)


def confirm(keys: Keys, packet: bytes) -> bytes:
    """The confirmation of a packet as it arrives. Checking the packet is left to `destination`."""
    arrived = Packet.parse(packet)
    header = Header.of(arrived)
    hop_keys = _hop_keys(keys, keys.paths_to_here(), header.session, header.prefix)
    return control.answer(
        arrived,
        hop_keys[-1],
        header.pvf + header.data_hash,
        scheme=SCHEME,
        epoch=header.prefix.epoch,
        sequence=header.prefix.sequence,
        session=header.session,
        timestamp=header.timestamp,
    )


def check_confirmation(keys: Keys, message: bytes) -> bool:
    """Whether `message` shows that a packet from this source took its whole path."""
    try:
        parsed = control.Message.parse(message, SCHEME)
        hop_keys = _hop_keys(keys, keys.paths_from_here(), parsed.session, parsed.prefix)
        body = parsed.open(hop_keys[-1])
    except Rejected:
        return False
    pvf, confirmed_hash = body[:BLOCK], body[BLOCK:]
    return len(body) == 2 * BLOCK and pvf == pvf_chain(hop_keys, confirmed_hash)[-1]


def _check_hop(
    packet: Packet, header: Header, key: bytes, previous_id: bytes, hash_name: str
) -> None:
    """What routers and the destination both check: their own OPV, then DataHash."""
    i = header.prefix.hop
    require(header.opvs[i - 1] == opv(key, header.pvf, header, i, previous_id), "bad proof: OPV")
    require(header.data_hash == data_hash(packet, header, hash_name), "bad proof: DataHash")


def _key(keys: Keys, kind: str, prefix: Prefix, session: bytes | None = None) -> bytes:
    """A receiver's key for the epoch that `prefix` names."""
    try:
        return keys.key(kind, prefix.full_epoch(keys.epoch), session)
    except KeyError:
        raise Rejected(f"no '{kind}' key for this epoch") from None


def _hop_keys(keys: Keys, paths: list[Path], session: bytes, prefix: Prefix) -> list[bytes]:
    """K_1 .. K_n of a session, which must be that of one of `paths`."""
    require(any(path.session == session for path in paths), "unknown session")
    return _blocks(_key(keys, "hops", prefix, session))


def _with_header(packet: Packet, header: Header) -> bytes:
    """The packet with `header` written over the one that it has."""
    return packet.head + bytes(header) + packet.body[header.prefix.size :]


def _blocks(data: bytes) -> list[bytes]:
    return [data[at : at + BLOCK] for at in range(0, len(data), BLOCK)]
