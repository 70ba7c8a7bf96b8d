"""The header of a protected packet, which is IP protocol 253, whatever its scheme."""

from typing import Any, TypeVar

from scapy.fields import AnyField
from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6
from scapy.packet import NoPayload, Packet, Raw, bind_layers

from pathval.packets import carrier
from pathval.packets.fields import ALIGNMENT, MeasuredBytes, all_that_is_left, split
from pathval.packets.prefix import PREFIX, PREFIX_SIZE, Prefixed, header_size, read_prefix

DATA_PROTOCOL = 253
LONGEST_HEADER = 2048


def header_of(*fields: AnyField) -> list[AnyField]:
    """All fields of a header: the prefix, these, and whatever is left up to its length."""
    return [*PREFIX, *fields, MeasuredBytes("padding", all_that_is_left)]


class PathHeader(Prefixed):
    """The base of every scheme's layer. Called with bytes, it gives the layer that they have."""

    @classmethod
    def dispatch_hook(
        cls, _pkt: bytes = b"", *_: Any, _underlayer: Packet | None = None, **__: Any
    ) -> type[Packet]:
        if not _pkt:
            return UnknownHeader
        prefix = read_prefix(_pkt)
        if prefix is None:
            return Raw
        if carrier.is_later_fragment(_underlayer) and not _is_convincing(prefix):
            return Raw
        layer = HEADERS.get(prefix.scheme, UnknownHeader)
        if not layer.fits(_pkt):
            return Raw
        return layer

    def do_dissect(self, s: bytes) -> bytes:
        """The fields see only the header's bytes, so that a list ends where the header does."""
        prefix, _ = split(s, PREFIX_SIZE)
        header, payload = split(s, header_size(length=prefix[1]))
        super().do_dissect(header)
        return payload

    def guess_payload_class(self, payload: bytes) -> type[Packet]:
        return carrier.layer_of(self.next_header, payload, self.underlayer)

    def do_build_payload(self) -> bytes:
        """Transport checksums are those of the packet without this header."""
        if self.underlayer is None or isinstance(self.payload, NoPayload):
            return super().do_build_payload()
        payload = self.payload.copy()
        payload.underlayer = carrier.unprotected(self.underlayer)
        return payload.do_build()

    def post_build(self, pkt: bytes, pay: bytes) -> bytes:
        header = bytearray(pkt)
        header += bytes(-len(header) % ALIGNMENT)
        if self.next_header is None:
            header[0] = carrier.protocol_of(self.payload)
        if self.length is None:
            header[1] = _length_field(len(header))
        return bytes(header) + pay


class UnknownHeader(PathHeader):
    """A header whose scheme code has no layer."""

    name = "pathval header"
    fields_desc = [*PREFIX, MeasuredBytes("opaque", all_that_is_left)]  # noqa: RUF012


HEADERS: dict[int, type[PathHeader]] = {}  # by scheme code

Header = TypeVar("Header", bound=PathHeader)


def register_header(layer: type[Header]) -> type[Header]:
    """A decorator for a scheme's layer, which states its `name` and its code as `scheme`."""
    HEADERS[layer.register_code()] = layer
    return layer


def _is_convincing(prefix: Packet) -> bool:
    """A later fragment has a header if it was made before the source, and any bytes if after."""
    return prefix.scheme in HEADERS and carrier.is_known_in_ipv4(prefix.next_header)


def _length_field(size: int) -> int:
    if size > LONGEST_HEADER:
        raise ValueError(f"a header has at most {LONGEST_HEADER} bytes, not {size}")
    return (size - PREFIX_SIZE) // ALIGNMENT


bind_layers(IP, PathHeader, proto=DATA_PROTOCOL)
bind_layers(IPv6, PathHeader, nh=DATA_PROTOCOL)  # extension headers follow IPv6's bindings
