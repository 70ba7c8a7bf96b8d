"""The checks that tie a packet's IP addresses to its session and to its own route."""

from .keys import Keys
from .wire import Packet, require


def check_at_source(keys: Keys, packet: Packet, destination: str) -> None:
    _check_ends(keys, packet, keys.node, destination)
    check_on_arrival(packet)


def check_on_arrival(packet: Packet) -> None:
    """Every node's check: a packet with segments left is addressed to the active one."""
    unfinished = [route for route in packet.segment_routes if route.left > 0]
    if not unfinished:
        return
    route = unfinished[0]
    if route.left == len(route.segments):  # a reduced header does not list its first segment
        return
    require(route.left < len(route.segments), "wrong address: Segments Left is beyond the list")
    _, destination = packet.ends
    require(destination == route.segments[route.left], "wrong address: not the active segment")


def check_at_destination(keys: Keys, packet: Packet, source: str | None, version: int) -> None:
    """The destination's own checks, for a packet whose proof has held."""
    _check_ends(keys, packet, source, keys.node)
    require(not packet.has_unfinished_route(version), "wrong address: the route is unfinished")


def _check_ends(keys: Keys, packet: Packet, source: str | None, destination: str) -> None:
    sender, _ = packet.ends
    if keys.has_addresses(source):
        require(keys.node_at(sender) == source, "wrong address: not from the session's source")
    if keys.has_addresses(destination):
        is_inside = keys.is_inside(packet.final_destination, destination)
        require(is_inside, "wrong address: not for the session's destination")
        require(not packet.has_hidden_route, "wrong address: a hidden route")
