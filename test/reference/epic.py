"""EPIC, over bare IP packets."""

from dataclasses import dataclass, replace
from typing import Self

from . import addresses, control, nodes, wire
from .crypto import aes, cmac
from .keys import Keys, Path
from .wire import Packet, Prefix, Rejected, require

SCHEME = 15
FIXED_SIZE = 48
FIELD_SIZE = 5  # S_i and V_i
NO_NODE = bytes(4)  # id(n+1)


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


def sigma(hk: bytes, header: Header, previous_id: bytes, next_id: bytes) -> bytes:
    """sigma_i of version 2, for the hop i that the header is at."""
    i = header.prefix.hop
    return aes(hk, header.session[:4] + next_id + previous_id + header.s(i - 1) + bytes([i, 2]))


def sigma_of_version_1(hk: bytes, header: Header, previous_id: bytes) -> bytes:
    i = header.prefix.hop
    return aes(hk, header.session[:8] + previous_id + header.s(i - 1) + bytes([i, 0]))


def c(key: bytes, sigma_i: bytes, header: Header, i: int, payload_length: int) -> bytes:
    """C_i, from K_i."""
    start = sigma_i + bytes(header.prefix.at(i)) + header.timestamp
    if header.prefix.version == 1:
        return cmac(key, start + header.source_id)
    return cmac(key, start + payload_length.to_bytes(4, "big"))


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
    check_addresses: bool = True,
) -> list[bytes]:
    """The packets with their headers in. Raises Rejected if one cannot take a header."""
    path = path or keys.paths_from_here()[0]
    epoch = keys.epoch if epoch is None else epoch
    n = len(path.nodes) - 1

    def send(data: bytes, number: int) -> bytes:
        original = Packet.parse(data)
        if check_addresses:
            addresses.check_at_source(keys, original, path.nodes[-1])
        packet = nodes.with_room(original, size(n))
        prefix = keys.prefix(original.protocol, size(n), SCHEME, epoch, number)
        blank = _blank_header(keys, prefix, path.session, wire.timestamp(now_ms))
        leaving, arriving = _with_hop_fields(keys, epoch, blank, len(original.body))
        proof = v_sd(keys.key("host", epoch, path.session), packet, arriving, hash_name)
        return nodes.with_header(packet, bytes(replace(leaving, v_sd=proof)))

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
    """Those of the packets from the node `previous` that a router forwards, as they leave.

    A router hashes nothing, so `hash_name` makes no difference.
    """

    def forward(data: bytes) -> bytes:
        packet = Packet.parse(data)
        if check_addresses:
            addresses.check_on_arrival(packet)
        header = Header.of(packet)
        i, room = header.prefix.hop, len(header.fields) // FIELD_SIZE
        require(1 <= i < min(room, wire.MAX_HOPS), "malformed: not a router's hop")
        c_i = _check_hop(keys, packet, header, previous, now_ms)
        header = replace(header.having(i, header.s(i), c_i[3:6]), prefix=header.prefix.at(i + 1))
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
        path = nodes.path_of(keys.paths_to_here(), header.session)
        n = len(path.nodes) - 1
        require(header.prefix.size == size(n), "malformed: the header's length")
        require(header.prefix.hop == n, "malformed: not hop n")
        _check_hop(keys, packet, header, previous, now_ms)
        key = nodes.key(keys, "host", header.prefix, header.session)
        require(header.v_sd == v_sd(key, packet, header, hash_name), "bad proof: V_SD")
        if check_addresses:
            addresses.check_at_destination(keys, packet, path.nodes[0], header.prefix.version)
        return nodes.delivered(packet, header.prefix, header.session, header.timestamp, seen)

    return wire.accepted(deliver, packets)


def confirm(keys: Keys, packet: bytes) -> bytes:
    """The confirmation of a packet as it arrives. Checking the packet is left to `destination`."""
    arrived = Packet.parse(packet)
    header = Header.of(arrived)
    require(header.prefix.version >= 2, "version 1 has no confirmation")
    n = len(nodes.path_of(keys.paths_to_here(), header.session).nodes) - 1
    require(header.prefix.size == size(n), "malformed: the header's length")
    return control.answer(
        arrived,
        nodes.key(keys, "host", header.prefix, header.session),
        _confirmation_body(header, n, _payload_length(arrived, header)),
        scheme=SCHEME,
        epoch=header.prefix.epoch,
        sequence=header.prefix.sequence,
        session=header.session,
        timestamp=header.timestamp,
        version=header.prefix.version,
    )


def check_confirmation(keys: Keys, message: bytes) -> bool:
    """Whether `message` shows that a packet from this source took its whole path."""
    try:
        parsed = control.Message.parse(message, SCHEME)
        require(parsed.prefix.version >= 2, "version 1 has no confirmation")
        n = len(nodes.path_of(keys.paths_from_here(), parsed.session).nodes) - 1
        body = parsed.open(nodes.key(keys, "host", parsed.prefix, parsed.session))
        require(len(body) == 5 + FIELD_SIZE * n, "malformed: the body's length")
    except Rejected:
        return False

    payload_length, next_header = int.from_bytes(body[:4], "big"), body[4]
    prefix = replace(parsed.prefix, next_header=next_header, size=size(n))
    blank = _blank_header(keys, prefix, parsed.session, parsed.timestamp)
    _, arriving = _with_hop_fields(keys, keys.epoch_of(prefix), blank, payload_length)
    return body == _confirmation_body(arriving, n, payload_length)


def _confirmation_body(arriving: Header, n: int, payload_length: int) -> bytes:
    next_header = bytes([arriving.prefix.next_header])
    return payload_length.to_bytes(4, "big") + next_header + arriving.fields[: FIELD_SIZE * n]


def _payload_length(packet: Packet, header: Header) -> int:
    return len(packet.body) - header.prefix.size


def _blank_header(keys: Keys, prefix: Prefix, session: bytes, timestamp: bytes) -> Header:
    """This source's header, with zeros for V_SD and the hop fields."""
    fields = bytes(prefix.size - FIXED_SIZE)
    return Header(prefix, session, timestamp, keys.id(keys.node), bytes(16), fields)


def _with_hop_fields(
    keys: Keys, epoch: int, blank: Header, payload_length: int
) -> tuple[Header, Header]:
    """The header with its hop fields as they leave this source, and as they will arrive."""
    sigmas = nodes.split(keys.key("sigma", epoch, blank.session))
    hop_keys = nodes.split(keys.key("hops", epoch, blank.session))
    leaving = arriving = blank
    for i, (key, sigma_i) in enumerate(zip(hop_keys, sigmas, strict=True), 1):
        c_i = c(key, sigma_i, blank, i, payload_length)
        is_router = i < len(hop_keys)
        leaving = leaving.having(i, sigma_i[:2], c_i[0:3])
        arriving = arriving.having(i, sigma_i[:2], c_i[3:6] if is_router else c_i[0:3])
    return leaving, arriving


def _next_id(keys: Keys, session: bytes) -> bytes:
    """The id of the node that follows this one on the session's path."""
    names = nodes.path_of(keys.paths, session).nodes
    later = names[names.index(keys.node) + 1 :]
    return keys.id(later[0]) if later else NO_NODE


def _check_hop(keys: Keys, packet: Packet, header: Header, previous: str, now_ms: int) -> bytes:
    """C_i, if Timestamp and V_i are right."""
    wire.require_fresh(header.timestamp, now_ms)
    i = header.prefix.hop
    hk, sv = (nodes.key(keys, kind, header.prefix) for kind in ("hk", "sv"))
    if header.prefix.version == 1:
        sigma_i = sigma_of_version_1(hk, header, keys.id(previous))
    else:
        sigma_i = sigma(hk, header, keys.id(previous), _next_id(keys, header.session))
    key = aes(aes(sv, header.source_id + bytes(12)), header.session)
    c_i = c(key, sigma_i, header, i, _payload_length(packet, header))
    require(header.v(i) == c_i[0:3], "bad proof: V")
    return c_i
