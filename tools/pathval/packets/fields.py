"""The kinds of field that our headers need beyond scapy's own.

How long a field is, and whether it is there at all, often depends on other fields. These kinds ask
that only while they dissect, or when they have no value. Otherwise they write what they hold, so a
change to one field never moves another.
"""

from collections.abc import Callable
from typing import Any

from scapy.fields import Field, FieldListField, PacketField, PacketListField, XStrField
from scapy.packet import Packet
from scapy.volatile import RandBin

ALIGNMENT = 8  # every header is a multiple of this long

# A size or a count, from the layer's earlier fields and the bytes that are left in the layer.
Measure = Callable[[Packet, bytes], int]


class Malformed(ValueError):
    """The bytes do not have the layer's layout."""


def split(data: bytes, size: int) -> tuple[bytes, bytes]:
    """The first `size` bytes, and the rest."""
    if size > len(data):
        raise Malformed(f"a field needs {size} bytes, and only {len(data)} are left")
    return data[:size], data[size:]


def all_that_is_left(_layer: Packet, rest: bytes) -> int:
    return len(rest)


def count_before_padding(rest: bytes, size: int) -> int:
    """How many items of `size` bytes come before zeros that may be padding."""
    count = len(rest) // size
    while count > 1:
        from_last_item = rest[(count - 1) * size :]
        if len(from_last_item) >= ALIGNMENT or any(from_last_item):
            break
        count -= 1
    return count


class Bytes(XStrField):
    """A byte string of a fixed size. It is zeros by default."""

    __slots__ = ("size",)

    def __init__(self, name: str, size: int) -> None:
        self.size = size
        super().__init__(name, bytes(size))

    def h2i(self, pkt: Packet | None, x: Any) -> Any:
        if isinstance(x, bytes | bytearray) and len(x) != self.size:
            raise ValueError(f"{self.name} has {self.size} bytes, not {len(x)}")
        return x

    def getfield(self, pkt: Packet, s: bytes) -> tuple[bytes, bytes]:
        value, rest = split(s, self.size)
        return rest, value

    def randval(self) -> RandBin:
        return RandBin(self.size)


class MeasuredBytes(XStrField):
    """A byte string whose size varies. Without a value, it is built as zeros."""

    __slots__ = ("size_of",)

    def __init__(self, name: str, size_of: Measure) -> None:
        self.size_of = size_of
        super().__init__(name, None)

    def getfield(self, pkt: Packet, s: bytes) -> tuple[bytes, bytes]:
        value, rest = split(s, self.size_of(pkt, s))
        return rest, value

    def addfield(self, pkt: Packet, s: bytes, val: bytes | None) -> bytes:
        if val is None:
            return s + bytes(self.size_of(pkt, b""))
        return super().addfield(pkt, s, val)


class OnlyIf(Field[Any, Any]):
    """A field that only some headers have. In the others, its value is None."""

    __slots__ = ("condition", "field")

    def __init__(self, condition: Callable[[Packet], bool], field: Field[Any, Any]) -> None:
        self.condition = condition
        self.field = field
        super().__init__(field.name, None)

    def any2i(self, pkt: Packet | None, x: Any) -> Any:
        return self.field.any2i(pkt, x)

    def i2repr(self, pkt: Packet | None, x: Any) -> str:
        return self.field.i2repr(pkt, x)

    def getfield(self, pkt: Packet, s: bytes) -> tuple[bytes, Any]:
        if not self.condition(pkt):
            return s, None
        return self.field.getfield(pkt, s)

    def addfield(self, pkt: Packet, s: bytes, val: Any) -> bytes:
        if val is not None:
            return self.field.addfield(pkt, s, val)
        was_never_set = self.name not in pkt.fields
        if was_never_set and self.condition(pkt):
            return self.field.addfield(pkt, s, self.field.default)
        return s


class Repeated(FieldListField):
    """A list of values of one field, under that field's name."""

    __slots__ = ("count_of",)

    def __init__(self, field: Field[Any, Any], count_of: Measure) -> None:
        self.count_of = count_of
        super().__init__(field.name, [], field)

    def getfield(self, pkt: Packet, s: bytes) -> tuple[bytes, list[Any]]:
        values = []
        for _ in range(self.count_of(pkt, s)):
            s, value = self.field.getfield(pkt, s)
            values.append(value)
        return s, values


class Rows(PacketListField):
    """A list of small layers of `size` bytes each, such as one for each hop."""

    __slots__ = ("count_of", "size")

    def __init__(self, name: str, layer: type[Packet], size: int, count_of: Measure) -> None:
        self.size = size
        self.count_of = count_of
        super().__init__(name, [], layer)

    def getfield(self, pkt: Packet, s: bytes) -> tuple[bytes, list[Any]]:
        rows = []
        for _ in range(self.count_of(pkt, s)):
            row, s = split(s, self.size)
            rows.append(self.m2i(pkt, row))
        return s, rows


class Part(PacketField):
    """One small layer inside another. Where its size is 0 it is absent, and its value is None."""

    __slots__ = ("size_of",)

    def __init__(
        self, name: str, layer: type[Packet], size_of: Measure, default: Packet | None = None
    ) -> None:
        self.size_of = size_of
        super().__init__(name, default, layer)

    def getfield(self, pkt: Packet, s: bytes) -> tuple[bytes, Any]:
        part, rest = split(s, self.size_of(pkt, s))
        if not part:
            return rest, None
        return rest, self.m2i(pkt, part)
