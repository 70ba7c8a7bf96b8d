"""Probes, and the path that a connection takes under SPREAD flow (wire-format.md).

Only unprotected packets are covered.
"""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from .keys import Keys, Path
from .wire import (
    DESTINATION_OPTIONS,
    FRAGMENT,
    HOP_BY_HOP,
    IPV4_SIZE,
    IPV6_SIZE,
    ROUTING,
    Packet,
    checksum_of,
    extension_size,
    ip_packet,
    require,
    word_at,
)

TCP, UDP, SCTP = 6, 17, 132
MORE_FRAGMENTS_AND_OFFSET = 0x3FFF  # in bytes 6 and 7 of an IPv4 header

ICMP_HEADER_SIZE = 8
SIGNATURE = b"pathval probe 1\0"
# Type, code, checksum, identifier, sequence number; the signature, two ids and the token.
PROBE = struct.Struct(">BBHHH16sQQ8s")


@dataclass(frozen=True)
class Icmp:
    """The numbers in which ICMP and ICMPv6 differ."""

    protocol: int
    echo_request: int
    echo_reply: int
    errors: frozenset[int]


ICMP = Icmp(protocol=1, echo_request=8, echo_reply=0, errors=frozenset({3, 11, 12}))
ICMPV6 = Icmp(protocol=58, echo_request=128, echo_reply=129, errors=frozenset({1, 2, 3, 4}))


def _icmp_for(address: bytes) -> Icmp:
    return ICMP if len(address) == 4 else ICMPV6


def _fixed_size(address: bytes) -> int:
    return IPV4_SIZE if len(address) == 4 else IPV6_SIZE


# A path's id


def mix(x: int) -> int:
    """The first output of SplitMix64 from the seed x."""
    z = (x + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def path_id(keys: Keys, path: Path) -> int:
    """The id that a path shares with its reverse."""
    ids = [keys.ids[node] for node in path.nodes]
    return min(_chain(ids), _chain(reversed(ids)))


def _chain(ids: Iterable[int]) -> int:
    h = 0
    for node_id in ids:
        h = mix(h ^ node_id)
    return h


# Probes


@dataclass(frozen=True)
class Probe:
    sender: bytes
    receiver: bytes
    is_reply: bool
    identifier: int
    sequence: int
    path: int  # the id of the path that this packet takes
    request_path: int  # the id of the path that the request took
    token: bytes

    @classmethod
    def parse(cls, data: bytes) -> Self:
        """The probe that an unprotected IP packet is. Raises Rejected if it is none."""
        packet = Packet.parse(data)
        sender, receiver = packet.ends
        icmp = _icmp_for(sender)
        require(len(packet.head) == _fixed_size(sender), "IP options")
        require(_upper_layer(data) == (icmp.protocol, packet.body), "not a whole ICMP message")
        require(len(packet.body) == PROBE.size, "not the size of a probe")
        kind, _, _, identifier, sequence, signature, *fields = PROBE.unpack(packet.body)
        require(kind in (icmp.echo_request, icmp.echo_reply), "not an echo")
        require(signature == SIGNATURE, "not the signature of a probe")
        return cls(sender, receiver, kind == icmp.echo_reply, identifier, sequence, *fields)

    def __bytes__(self) -> bytes:
        icmp = _icmp_for(self.sender)
        covered = self._message(checksum=0)
        if icmp is ICMPV6:  # the pseudo-header of RFC 8200, section 8.1
            covered += self.sender + self.receiver + struct.pack(">II", PROBE.size, icmp.protocol)
        checksum = checksum_of(word_at(covered, at) for at in range(0, len(covered), 2))
        return ip_packet(self.sender, self.receiver, icmp.protocol, self._message(checksum))

    def _message(self, checksum: int) -> bytes:
        icmp = _icmp_for(self.sender)
        kind = icmp.echo_reply if self.is_reply else icmp.echo_request
        header = (kind, 0, checksum, self.identifier, self.sequence)
        return PROBE.pack(*header, SIGNATURE, self.path, self.request_path, self.token)


def replies(keys: Keys, request: Probe) -> list[Probe]:
    """What the host that has these keys sends in answer to a request."""
    asker = keys.node_at(request.sender)
    ids_here = [path_id(keys, path) for path in keys.paths_to_here() if path.nodes[0] == asker]
    ids_back = [path_id(keys, path) for path in keys.paths_from_here() if path.nodes[-1] == asker]
    if request.request_path not in ids_here:
        return []
    if request.request_path in ids_back:
        ids_back = [request.request_path]
    reply = replace(request, sender=request.receiver, receiver=request.sender, is_reply=True)
    return [replace(reply, path=id_back) for id_back in ids_back]


# SPREAD flow


def path_taken(keys: Keys, paths_in_use: Iterable[Path], packet: bytes) -> Path:
    """The path of the connection that an unprotected IP packet belongs to."""
    c = connection(packet)
    return max(paths_in_use, key=lambda path: mix(c ^ path_id(keys, path)))


def connection(packet: bytes) -> int:
    """c, which is the same in both directions."""
    quoted = _quoted(packet)
    if quoted is None:
        sender, _ = _ends(packet)
        receiver = Packet.parse(packet).final_destination
        sender_port, receiver_port = _ports(packet)
    else:
        sender, receiver = _ends(quoted)
        sender_port, receiver_port = _ports(quoted)
    return (_hash_end(sender, sender_port) + _hash_end(receiver, receiver_port)) % 2**64


def _hash_end(address: bytes, port: int) -> int:
    first, last = struct.unpack(">QQ", address.ljust(16, b"\0"))
    return mix(mix(mix(port) ^ first) ^ last)


def _quoted(packet: bytes) -> bytes | None:
    """What an ICMP error quotes. It is often cut short, so `Packet.parse` would reject it."""
    sender, _ = _ends(packet)
    icmp = _icmp_for(sender)
    protocol, message = _upper_layer(packet)
    quoted = message[ICMP_HEADER_SIZE:]
    if protocol != icmp.protocol or len(quoted) < _fixed_size(sender):
        return None
    if message[0] not in icmp.errors or quoted[0] >> 4 != packet[0] >> 4:
        return None
    return quoted


def _ends(packet: bytes) -> tuple[bytes, bytes]:
    if packet[0] >> 4 == 4:
        return packet[12:16], packet[16:20]
    return packet[8:24], packet[24:40]


def _ports(packet: bytes) -> tuple[int, int]:
    sender, _ = _ends(packet)
    icmp = _icmp_for(sender)
    protocol, message = _upper_layer(packet)
    if protocol in (TCP, UDP, SCTP) and len(message) >= 4:
        return word_at(message, 0), word_at(message, 2)
    is_icmp = protocol == icmp.protocol and len(message) >= ICMP_HEADER_SIZE
    if is_icmp and message[0] in (icmp.echo_request, icmp.echo_reply):
        identifier = word_at(message, 4)
        return identifier, identifier
    return 0, 0


def _upper_layer(packet: bytes) -> tuple[int, bytes]:
    """The protocol behind the IP headers, and its bytes. For any fragment it is FRAGMENT."""
    if packet[0] >> 4 == 4:
        is_fragment = word_at(packet, 6) & MORE_FRAGMENTS_AND_OFFSET
        protocol = FRAGMENT if is_fragment else packet[9]
        return protocol, packet[4 * (packet[0] & 15) : word_at(packet, 2)]
    protocol, rest = packet[6], packet[IPV6_SIZE : IPV6_SIZE + word_at(packet, 4)]
    skipped = {HOP_BY_HOP, ROUTING, DESTINATION_OPTIONS}
    while protocol in skipped and len(rest) >= 8:
        protocol, rest = rest[0], rest[extension_size(protocol, rest) :]
        skipped.discard(HOP_BY_HOP)  # it counts only as the first
    return protocol, rest
