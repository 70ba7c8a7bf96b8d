"""Times, bandwidths, rates and sizes, as a topology or a command line gives them."""

import re
from collections.abc import Mapping

from pathval.support.errors import PathvalError, quoted

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
TIME_UNITS = {"us": 1e-6, "\N{GREEK SMALL LETTER MU}s": 1e-6, "ms": 1e-3, "s": 1, "min": 60}
TIME_UNITS |= {"usec": 1e-6, "msec": 1e-3, "sec": 1, "h": 3600}  # Click takes these too
BANDWIDTH_UNITS = {
    prefix + unit: factor
    for prefix, factor in {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}.items()
    for unit in ("bps", "bit/s")
}

UDP_HEADERS = 28  # those of IPv4 and UDP
LONGEST_PACKET = 65535
HEAVIEST_SIZE = 1_000_000
MOST_SIZES = 1000
LONGEST_QUEUE = 1 << 24

Sizes = tuple[tuple[int, int], ...]  # lengths of IP packets, each with its weight
IMIX: Sizes = ((40, 7), (576, 4), (1500, 1))


def _quantity(
    value: object, units: Mapping[str, float], least: float, most: float, wanted: str
) -> float:
    """A number and one of the units, in any letter case. A zero needs no unit."""
    match = re.fullmatch(rf"({NUMBER})\s*(\D*)", str(value).strip().casefold())
    if match and (match[2] in units or float(match[1]) == 0):
        number = float(match[1]) * units.get(match[2], 1)
        if least <= number <= most:
            return number
    raise PathvalError(f"give {wanted}, not {quoted(value)}")


def _whole_number(value: object, least: int, most: int, wanted: str) -> int:
    number = _quantity(value, {"": 1}, least, most, wanted)
    if not number.is_integer():
        raise PathvalError(f"give {wanted}, not {quoted(value)}")
    return int(number)


def delay_of(value: object) -> float:
    """In seconds."""
    return _quantity(value, TIME_UNITS, 0, 60, "a time of up to 60s with its unit, as in 5ms")


def duration_of(value: object) -> float:
    """In seconds."""
    return _quantity(value, {"": 1, **TIME_UNITS}, 1e-6, 1e6, "a time such as 2s or 500ms")


def bandwidth_of(value: object) -> float:
    """In bits a second."""
    if re.search(r"B(ps|/s)\s*$", str(value)):
        raise PathvalError(f"give a bandwidth in bits, as in 1Gbps; {quoted(value)} is in bytes")
    wanted = "a bandwidth from 1kbps to 1Tbps, as in 100Mbps"
    return _quantity(value, {"": 1, **BANDWIDTH_UNITS}, 1e3, 1e12, wanted)


def probability_of(value: object) -> float:
    return _quantity(value, {"": 1, "%": 0.01}, 0, 1, "a number from 0 to 1")


def rate_of(value: object) -> float:
    """In packets a second."""
    wanted = "a number of packets a second, from 0.001 to 10000000"
    return _quantity(value, {"": 1, "pps": 1}, 1e-3, 1e7, wanted)


def weight_of(value: object) -> float:
    return _quantity(value, {"": 1}, 1e-6, 1e12, "a number above 0")


def queue_of(value: object) -> int:
    return _whole_number(value, 0, LONGEST_QUEUE, f"a number of packets from 0 to {LONGEST_QUEUE}")


def sizes_of(value: object) -> Sizes:
    """Reads "imix", 100, [100, 1400], or "100:7 1400:1". Commas may stand for the spaces."""
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    words = text.replace(",", " ").lower().split()
    if words == ["imix"]:
        return IMIX
    if not 1 <= len(words) <= MOST_SIZES:
        raise PathvalError(f"give 'imix', or from 1 to {MOST_SIZES} sizes, as in 100:7,1400:1")
    return tuple(_weighted_size(word) for word in words)


def _weighted_size(word: str) -> tuple[int, int]:
    size, has_weight, weight = word.partition(":")
    wanted = f"'imix', or sizes of IP packets from {UDP_HEADERS} to {LONGEST_PACKET}"
    length = _whole_number(size, UDP_HEADERS, LONGEST_PACKET, wanted)
    if not has_weight:
        return length, 1
    return length, _whole_number(weight, 1, HEAVIEST_SIZE, f"a weight from 1 to {HEAVIEST_SIZE}")
