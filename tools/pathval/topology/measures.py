"""The numbers in another program's graph: weights, distances and demands.

Programs put all kinds of things under these names, so a value that is of no use counts as missing.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pathval.topology.model import Link

WEIGHT_ATTRIBUTES = ("weight",)
DISTANCE_ATTRIBUTES = ("dist", "distance")
LATITUDE_ATTRIBUTES = ("latitude", "lat")
LONGITUDE_ATTRIBUTES = ("longitude", "lon")
ATTRIBUTES = (*WEIGHT_ATTRIBUTES, *DISTANCE_ATTRIBUTES, *LATITUDE_ATTRIBUTES, *LONGITUDE_ATTRIBUTES)

EARTH_RADIUS = 6371  # km
LONGEST_LINK = 40_000  # km; anything longer must be in another unit

Attributes = Mapping[str, object]  # by their names in lower case


class Position(NamedTuple):
    latitude: float  # in degrees
    longitude: float


class Demand(NamedTuple):
    source: str  # what the file's links call it
    destination: str
    amount: float


def number_between(least: float, most: float, value: object) -> float | None:
    if not isinstance(value, str | int | float):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if least <= number <= most else None


def _first_of(
    names: tuple[str, ...], attributes: Attributes, least: float, most: float
) -> float | None:
    numbers = (number_between(least, most, attributes.get(name)) for name in names)
    return next((number for number in numbers if number is not None), None)


def position_in(attributes: Attributes) -> Position | None:
    latitude = _first_of(LATITUDE_ATTRIBUTES, attributes, -90, 90)
    longitude = _first_of(LONGITUDE_ATTRIBUTES, attributes, -180, 360)
    if latitude is None or longitude is None:
        return None
    return Position(latitude, longitude)


def link_with(attributes: Attributes, one_end: Position | None, other_end: Position | None) -> Link:
    distance = _first_of(DISTANCE_ATTRIBUTES, attributes, 0, LONGEST_LINK)
    if distance is None and one_end and other_end:
        distance = _great_circle(one_end, other_end)
    return Link(weight=_first_of(WEIGHT_ATTRIBUTES, attributes, 1e-6, 1e12), distance=distance)


def _great_circle(a: Position, b: Position) -> float:
    """In km, by the haversine formula."""

    def haversine(degrees: float) -> float:
        return math.sin(math.radians(degrees) / 2) ** 2

    parallels = math.cos(math.radians(a.latitude)) * math.cos(math.radians(b.latitude))
    whole = haversine(a.latitude - b.latitude) + parallels * haversine(a.longitude - b.longitude)
    return 2 * EARTH_RADIUS * math.asin(math.sqrt(min(whole, 1)))


def amount_of(value: object) -> float | None:
    return number_between(1e-9, 1e18, value)


def demands_in(matrix: object) -> Iterator[Demand]:
    """Reads {source: {destination: amount}}, as TopoHub has it."""
    if not isinstance(matrix, Mapping):
        return
    for source, row in matrix.items():
        if not isinstance(row, Mapping):
            continue
        for destination, value in row.items():
            amount = amount_of(value)
            if amount:
                yield Demand(str(source), str(destination), amount)
