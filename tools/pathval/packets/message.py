"""Messages between nodes, which are IP protocol 254 (docs/wire-format.md, "Control messages").

A message has no payload. Its body is among its fields, and runs to the packet's end.
"""

from typing import Any, TypeVar

from scapy.fields import AnyField, IntField
from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6
from scapy.packet import Packet, Raw, bind_layers

from pathval.packets import carrier
from pathval.packets.fields import Bytes, Malformed, MeasuredBytes, all_that_is_left
from pathval.packets.header import HEADERS
from pathval.packets.prefix import NO_NEXT_HEADER, PREFIX, Prefixed, read_prefix

CONTROL_PROTOCOL = 254
NONCE_SIZE, TAG_SIZE = 12, 16


def _up_to_tag(_layer: Packet, rest: bytes) -> int:
    return max(len(rest) - TAG_SIZE, 0)


# What AES-GCM makes of a body.
SEALED: list[AnyField] = [
    Bytes("nonce", NONCE_SIZE),
    MeasuredBytes("body", _up_to_tag),
    Bytes("tag", TAG_SIZE),
]


class PathMessage(Prefixed):
    """The base of every message's layer. Called with bytes, it gives the layer that they have."""

    @classmethod
    def dispatch_hook(
        cls, _pkt: bytes = b"", *_: Any, _underlayer: Packet | None = None, **__: Any
    ) -> type[Packet]:
        if not _pkt:
            return UnknownMessage
        prefix = read_prefix(_pkt)
        if prefix is None or prefix.next_header != NO_NEXT_HEADER:
            return Raw
        if not carrier.is_whole(_underlayer):
            return Raw  # some fields are found from the message's end
        layer = _layer_for(prefix)
        if not layer.fits(_pkt):
            return Raw
        return layer

    @classmethod
    def variant_for(cls, prefix: Packet) -> type["PathMessage"]:
        """A layer whose code has several kinds of message chooses among them here."""
        return cls

    def do_dissect(self, s: bytes) -> bytes:
        rest = super().do_dissect(s)
        if rest:
            raise Malformed(f"{len(rest)} bytes follow the message's last field")
        return rest


class ControlMessage(PathMessage):
    """A destination's confirmation or acknowledgement. All schemes seal theirs alike."""

    name = "pathval control message"
    fields_desc = [*PREFIX, Bytes("SessionID", 16), IntField("Timestamp", 0), *SEALED]  # noqa: RUF012
    next_header = NO_NEXT_HEADER
    length = 4
    scheme = 1
    hop = 0


class UnknownMessage(PathMessage):
    """A message that has no layer of its own."""

    name = "pathval message"
    fields_desc = [*PREFIX, MeasuredBytes("opaque", all_that_is_left)]  # noqa: RUF012
    next_header = NO_NEXT_HEADER
    length = 0
    hop = 0


MESSAGES: dict[int, type[PathMessage]] = {}  # by the codes that are not a scheme's

Message = TypeVar("Message", bound=PathMessage)


def register_message(layer: type[Message]) -> type[Message]:
    """A decorator for the layer of messages that have a `scheme` code of their own."""
    MESSAGES[layer.register_code()] = layer
    return layer


def _layer_for(prefix: Packet) -> type[PathMessage]:
    if prefix.scheme in MESSAGES:
        return MESSAGES[prefix.scheme].variant_for(prefix)
    if prefix.scheme in HEADERS:
        return ControlMessage
    return UnknownMessage


bind_layers(IP, PathMessage, proto=CONTROL_PROTOCOL)
bind_layers(IPv6, PathMessage, nh=CONTROL_PROTOCOL)
