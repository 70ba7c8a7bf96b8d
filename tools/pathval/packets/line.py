"""Protecting and verifying packets by hand, one node at a time."""

import math
import secrets
import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from scapy.packet import Packet

from pathval.packets.arguments import (
    Tuning,
    checked_path,
    checked_seed,
    checked_time,
    checked_tuning,
)
from pathval.packets.conversion import Packets, to_bytes, to_scapy
from pathval.packets.element import Run, run_element
from pathval.running.report import counted
from pathval.running.schemes import describe, names_of, role_of
from pathval.support.errors import PathvalError, unknown, within

SEQUENCE_NUMBERS = 2**32

ELEMENTS = {"source": "PathSource", "router": "PathRouter", "destination": "PathDestination"}

# For each element that has the keyword. A group then waits for the flush at the end of a call,
# however slow the machine is, and packets of earlier calls stay fresh.
PATIENCE = {"TIMEOUT": "3600s", "MAX_AGE": "24h", "SKEW": "24h"}


@dataclass(frozen=True)
class Outcome:
    """What a node made of some packets."""

    accepted: list[Packet]  # as the node sends them on
    rejected: list[Packet]
    reasons: dict[str, int]  # how many it rejected, by reason


class Line:
    """A path whose nodes are the real elements, and whose links are your own code.

    `path` names the nodes, as in "s r1 r2 d". `tune` has keywords of PathInfo. The keys follow from
    `seed`, which is random by default.

    Each call starts its node afresh. Only the keys, the source's sequence number and the clock last
    from one call to the next; replay windows and unfinished groups do not. The clock moves only in
    `protect`, so no packet grows stale while it waits for you.
    """

    def __init__(
        self,
        path: str | Sequence[str],
        scheme: str = "opt",
        *,
        tune: Tuning | None = None,
        seed: int | None = None,
    ) -> None:
        self._nodes = checked_path(path)
        self._scheme = describe(str(scheme))
        self._tuning = checked_tuning({} if tune is None else tune, self._scheme)
        self._seed = secrets.randbits(64) if seed is None else checked_seed(seed)
        self._sequence_number = 0
        self._clock = int(time.time())  # in seconds since 1970
        if "TIME" in self._tuning:
            self._clock = checked_time(self._tuning.pop("TIME"))
        # A run without packets has PathInfo say now what it refuses, and what it warns of.
        for warning in self._run("source", self._nodes[0], []).warnings:
            warnings.warn(warning, stacklevel=2)

    def __repr__(self) -> str:
        return f"<Line {' '.join(self._nodes)}, {self.scheme}>"

    @property
    def nodes(self) -> tuple[str, ...]:
        return self._nodes

    @property
    def routers(self) -> tuple[str, ...]:
        return self._nodes[1:-1]

    @property
    def scheme(self) -> str:
        return self._scheme["name"]

    @property
    def seed(self) -> int:
        return self._seed

    def protect(self, packets: Packets) -> list[Packet]:
        """The packets as the source sends them. If it rejects any, that is an error."""
        source = self._nodes[0]
        given = to_bytes(packets)
        started = time.monotonic()
        run = self._run("source", source, given)
        if run.reasons:
            raise PathvalError(f"{source} cannot protect every packet: {counted(run.reasons)}")
        self._sequence_number = (self._sequence_number + len(given)) % SEQUENCE_NUMBERS
        # Timestamps must not fall as sequence numbers rise, so the next run starts after this one.
        self._clock += math.ceil(time.monotonic() - started)
        return [to_scapy(packet) for packet in run.accepted]

    def route(self, router: str, packets: Packets) -> Outcome:
        """Gives packets to a router, by the link from the node before it."""
        self._check_router(router)
        return _outcome_of(self._run("router", router, to_bytes(packets)))

    def verify(self, packets: Packets) -> Outcome:
        """Gives packets to the destination, which takes the header off those that it accepts."""
        return _outcome_of(self._run("destination", self._nodes[-1], to_bytes(packets)))

    def _check_router(self, node: str) -> None:
        if node == self._nodes[0]:
            raise PathvalError(f"{node} is the source; use protect()")
        if node == self._nodes[-1]:
            raise PathvalError(f"{node} is the destination; use verify()")
        if not self.routers:
            raise PathvalError("this path has no routers")
        if node not in self.routers:
            raise unknown("router", str(node), self.routers)

    def _run(self, role: str, node: str, packets: Sequence[bytes]) -> Run:
        with within(self.scheme):
            return run_element(self._path_info(), self._element(role, node), packets)

    def _path_info(self) -> str:
        arguments = [
            f"SCHEME {self.scheme}",
            f"PATH {' '.join(self._nodes)}",
            f"SEED {self._seed}",
            f"TIME {self._clock}",
        ]
        for keyword, values in self._tuning.items():
            arguments += [f"{keyword} {value}" for value in values]
        return f"PathInfo({', '.join(arguments)})"

    def _element(self, role: str, node: str) -> str:
        settings = PATIENCE | {"SEQUENCE": str(self._sequence_number)}
        arguments = [f'"{node}"']  # in quotes, since it may look like a keyword
        for keyword in names_of(role_of(self._scheme, role)["keywords"]):
            if keyword in settings:
                arguments.append(f"{keyword} {settings[keyword]}")
        return f"{ELEMENTS[role]}({', '.join(arguments)})"


def _outcome_of(run: Run) -> Outcome:
    accepted = [to_scapy(packet) for packet in run.accepted]
    rejected = [to_scapy(packet) for packet in run.rejected]
    return Outcome(accepted, rejected, run.reasons)
