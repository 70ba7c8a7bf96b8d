"""The bytes of a capture file, plain or in gzip, within limits."""

import gzip
import zlib
from io import BufferedRandom, BufferedReader

from pathval.errors import PathvalError

GZIP_MAGIC = b"\x1f\x8b"
LONGEST_RECORD = 16 << 20

# gzip packs zeros a thousand to one. What unpacks to packets is the job, however much it is, so
# the limit is on the rest: these bytes, and so many for each byte of the file.
FREE_WASTE = 2 << 20
WASTE_PER_PACKED_BYTE = 32
RECORD_OVERHEAD = 256  # the most that a packet's record may have besides its frame, free of charge


class CutOff(Exception):
    """The file ends inside a record, as when its writer was killed."""


class _CountedFile:
    """A pipe cannot tell how far it has been read."""

    def __init__(self, file: BufferedReader | BufferedRandom) -> None:
        self._file = file
        self.seek = file.seek
        self.bytes_read = 0

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self.bytes_read += len(data)
        return data


class CaptureStream:
    def __init__(self, file: BufferedReader | BufferedRandom) -> None:
        self._packed = _CountedFile(file)
        self._is_gzip = file.peek(2).startswith(GZIP_MAGIC)
        self._source = gzip.GzipFile(fileobj=self._packed, mode="rb") if self._is_gzip else file
        self._waste = 0

    def read(self, size: int) -> bytes:
        """Fewer bytes, if the file ends first."""
        if not self._is_gzip:
            return self._source.read(size)
        try:
            data = self._source.read(size)
        except EOFError:
            raise CutOff from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise PathvalError(f"the gzip data is damaged: {error}") from None
        self._count_as_waste(len(data))
        return data

    def take(self, size: int, *, may_end: bool = False) -> bytes:
        """Exactly `size` bytes; or none, if the file may end here and does."""
        if not 0 <= size <= LONGEST_RECORD:
            raise PathvalError(f"the file is damaged: a record claims {size} bytes")
        data = self.read(size)
        if len(data) < size and (data or not may_end):
            raise CutOff
        return data

    def count_as_useful(self, packet: bytes) -> None:
        """The record that was last read had this packet."""
        self._waste = max(0, self._waste - len(packet) - RECORD_OVERHEAD)

    def _count_as_waste(self, size: int) -> None:
        self._waste += size
        if self._waste > FREE_WASTE + WASTE_PER_PACKED_BYTE * self._packed.bytes_read:
            raise PathvalError(
                f"it unpacks to over {WASTE_PER_PACKED_BYTE} times its size, besides any IP "
                "packets; if that is as it should be, unpack it with gunzip first"
            )
