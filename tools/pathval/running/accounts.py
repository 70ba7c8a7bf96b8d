"""What the nodes say that they have verified, from their `account` handlers."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from pathval.topology.model import Route

NOBODY = "-"  # where a source's own packets come from


class Entry(NamedTuple):
    session: Route  # its path, or its two ends under a scheme that gives it several paths
    previous: str  # the neighbour that the packets came from
    second: int


@dataclass
class Account:
    since: int = 0  # it has forgotten the seconds before this one
    proofs: dict[Entry, int] = field(default_factory=dict)  # a group that shares one has one
    packets: dict[Entry, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        first_line, *rows = text.splitlines()
        account = cls(since=int(first_line.removeprefix("since ")))
        for row in rows:
            second, proofs, packets, previous, session = row.split("\t")
            entry = Entry(tuple(session.split()), previous, int(second))
            account.proofs[entry] = int(proofs)
            account.packets[entry] = int(packets)
        return account

    def proofs_by_session(self) -> dict[Route, dict[int, int]]:
        """And then by second, from all neighbours together."""
        totals: dict[Route, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for entry, proofs in self.proofs.items():
            totals[entry.session][entry.second] += proofs
        return totals

    def group_sizes(self) -> dict[Route, float]:
        """The mean number of packets to a proof, in each session that has any."""
        packets: dict[Route, int] = defaultdict(int)
        proofs: dict[Route, int] = defaultdict(int)
        for entry, count in self.proofs.items():
            proofs[entry.session] += count
            packets[entry.session] += self.packets[entry]
        return {session: packets[session] / count for session, count in proofs.items() if count}
