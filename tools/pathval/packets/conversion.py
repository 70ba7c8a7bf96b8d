"""From a user's packets to the bytes that elements take, and back."""

import struct
from collections.abc import Iterable

from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6
from scapy.packet import Packet, Raw

from pathval.support.errors import PathvalError, quoted

OnePacket = Packet | bytes | bytearray | memoryview
Packets = OnePacket | Iterable[OnePacket]

IP_LAYERS: dict[int, type[Packet]] = {4: IP, 6: IPv6}


def to_bytes(packets: Packets) -> list[bytes]:
    """A scapy packet that stands for several, such as IP(ttl=(1, 3)), gives them all."""
    if isinstance(packets, OnePacket | str) or not isinstance(packets, Iterable):
        return _bytes_of(packets)
    return [data for packet in packets for data in _bytes_of(packet)]


def _bytes_of(packet: object) -> list[bytes]:
    if isinstance(packet, Packet):
        return [bytes(each) for each in _without_link_headers(packet)]
    if isinstance(packet, bytes | bytearray | memoryview):
        return [bytes(packet)]
    raise PathvalError(f"a packet is a scapy packet or bytes, not {quoted(packet)}")


def _without_link_headers(packet: Packet) -> Packet:
    if isinstance(packet, Raw):
        return packet
    for layer in packet.iterpayloads():
        if isinstance(layer, IP | IPv6):
            return layer
    raise PathvalError(f"this {type(packet).__name__} packet has no IP or IPv6 layer")


def to_scapy(data: bytes) -> Packet:
    """Bytes that scapy cannot read as an IP packet, and give back unchanged, are Raw."""
    layer = IP_LAYERS.get(data[0] >> 4) if data else None
    if layer is None:
        return Raw(data)
    try:
        packet = layer(data)
    except (struct.error, IndexError, OSError, ValueError):
        return Raw(data)
    if bytes(packet) != data:
        return Raw(data)
    return packet
