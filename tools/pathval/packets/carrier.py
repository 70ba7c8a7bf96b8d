"""The IP header that carries one of ours, and what the payload would be without ours between."""

from collections.abc import Iterator

from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6, IPv6ExtHdrFragment
from scapy.packet import NoPayload, Packet, Raw

from pathval.packets.prefix import NO_NEXT_HEADER

IPV6_HEADER_SIZE = 40


def _down_to_ip(layer: Packet | None) -> Iterator[Packet]:
    """The layer and those under it, as far as the nearest IP header."""
    while layer is not None:
        yield layer
        if isinstance(layer, IP | IPv6):
            return
        layer = layer.underlayer


def _ip_header(underlayer: Packet | None) -> IP | IPv6 | None:
    for layer in _down_to_ip(underlayer):
        if isinstance(layer, IP | IPv6):
            return layer
    return None


def is_later_fragment(underlayer: Packet | None) -> bool:
    """Of IPv4. scapy itself dissects nothing in a later fragment of IPv6."""
    ip = _ip_header(underlayer)
    return isinstance(ip, IP) and ip.frag != 0


def is_whole(underlayer: Packet | None) -> bool:
    """Whether a packet that is being dissected is neither a fragment nor cut short."""
    for layer in _down_to_ip(underlayer):
        if isinstance(layer, IPv6ExtHdrFragment) and layer.m:
            return False
        if isinstance(layer, IPv6):
            return bool(len(layer.original) >= IPV6_HEADER_SIZE + layer.plen)
        if isinstance(layer, IP):
            is_fragment = layer.flags.MF or layer.frag
            return not is_fragment and len(layer.original) >= layer.len
    return True


def layer_of(protocol: int, payload: bytes, underlayer: Packet | None) -> type[Packet]:
    """The layer that scapy would choose for this payload right behind the IP header."""
    ip = _ip_header(underlayer)
    if isinstance(ip, IP):
        return type(ip)(proto=protocol, frag=ip.frag).guess_payload_class(payload)
    if isinstance(ip, IPv6):
        return _layer_in_ipv6(type(ip)(nh=protocol), payload)
    if is_known_in_ipv4(protocol):
        return IP(proto=protocol).guess_payload_class(payload)
    return _layer_in_ipv6(IPv6(nh=protocol), payload)


def _layer_in_ipv6(ip: IPv6, payload: bytes) -> type[Packet]:
    try:
        return ip.guess_payload_class(payload)
    except IndexError:  # scapy looks into a Routing header without checking its size
        return Raw


def is_known_in_ipv4(protocol: int) -> bool:
    """Whether scapy has a layer for it."""
    return IP(proto=protocol).guess_payload_class(b"") is not Raw


def protocol_of(payload: Packet) -> int:
    """The number that scapy would put in an IP header right ahead of this payload."""
    if isinstance(payload, NoPayload):
        return NO_NEXT_HEADER
    for ip, field in ((IP, "proto"), (IPv6, "nh")):
        implied = payload.overload_fields.get(ip, {})
        if field in implied:
            return int(implied[field])
    return NO_NEXT_HEADER


def unprotected(underlayer: Packet) -> Packet:
    """The layer from which TCP, UDP and ICMPv6 must take their checksums' pseudo-header."""
    if not isinstance(underlayer, IP):
        return underlayer
    # scapy would go by the IPv4 length, which counts our header. Without one it goes by the
    # payload's own length, as it always does under IPv6.
    stand_in: Packet = underlayer.clone_with(**underlayer.fields)
    stand_in.len = None
    return stand_in
