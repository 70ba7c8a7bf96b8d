"""Naming the nodes at fault, from their accounts: docs/faults.md."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from pathval.running.accounts import Account, Entry
from pathval.support.sequences import distinct
from pathval.topology.model import Route

# How often natural loss alone may name anybody, in one whole set of accounts.
FALSE_ALARMS = 0.001

Suspects = tuple[str, ...]  # at least one of them is at fault


@dataclass(frozen=True)
class Evidence:
    sessions: Mapping[Route, Sequence[Route]]  # the paths of each, by its name in the accounts
    accounts: Mapping[str, Account]  # by node
    stated_loss: Callable[[str, str], float]  # of the link between two nodes
    # Whether each router verifies all of a packet, so that no damage can pass an honest one.
    routers_verify: bool
    # The hops at which a node has rejected packets, and not just missed them.
    rejecting_hops: Collection[tuple[str, str]] = ()


@dataclass(frozen=True)
class Fall:
    """From one node's count of a session to that of the next."""

    hop: Suspects  # the node, and then the next one, or all of them where the session branches
    suspects: Suspects
    missing: int
    explained: float  # how many the link's stated loss would take, on average


def locate(evidence: Evidence) -> list[Suspects]:
    falls_by_hop = defaultdict(list)
    for fall in _falls(evidence):
        falls_by_hop[fall.hop].append(fall)
    tests = sum(len(falls) + 1 for falls in falls_by_hop.values())

    found: list[Suspects] = []
    for falls in falls_by_hop.values():
        found += _suspects_at_hop(falls, FALSE_ALARMS / tests)
    return _without_supersets(found)


def _falls(evidence: Evidence) -> Iterator[Fall]:
    verified = {node: account.proofs_by_session() for node, account in evidence.accounts.items()}
    group_sizes = _group_sizes(evidence)
    for session, paths in evidence.sessions.items():
        for node, next_nodes in _next_hops(paths).items():
            sent = _comparable(verified[node].get(session, {}), [node, *next_nodes], evidence)
            missing = 0
            for second, count in sent.items():
                entry = Entry(session, node, second)
                arrived = sum(evidence.accounts[hop].proofs.get(entry, 0) for hop in next_nodes)
                missing += max(count - arrived, 0)  # a surplus elsewhere must not make up for it

            loss = max(evidence.stated_loss(node, hop) for hop in next_nodes)
            loss_of_group = 1 - (1 - loss) ** group_sizes.get(session, 1)
            suspects = _uncleared(node, next_nodes, paths, evidence)
            yield Fall((node, *next_nodes), suspects, missing, sum(sent.values()) * loss_of_group)


def _group_sizes(evidence: Evidence) -> dict[Route, float]:
    """The mean of each session's, as its source tells. A router could explain any loss by it."""
    packets: dict[Route, int] = defaultdict(int)
    proofs: dict[Route, int] = defaultdict(int)
    for node, account in evidence.accounts.items():
        for entry, count in account.proofs.items():
            if entry.session[0] == node and count > 0:
                proofs[entry.session] += count
                packets[entry.session] += account.packets[entry]
    return {session: packets[session] / proofs[session] for session in proofs}


def _next_hops(paths: Sequence[Route]) -> dict[str, list[str]]:
    next_hops = defaultdict(list)
    for node, next_node in distinct(chain.from_iterable(pairwise(path) for path in paths)):
        next_hops[node].append(next_node)
    return next_hops


def _comparable(
    counts: Mapping[int, int], nodes: Sequence[str], evidence: Evidence
) -> dict[int, int]:
    """The counts of those seconds that all these nodes remember."""
    since = max(evidence.accounts[node].since for node in nodes)
    return {second: count for second, count in counts.items() if second >= since}


def _uncleared(
    node: str, next_nodes: Sequence[str], paths: Sequence[Route], evidence: Evidence
) -> Suspects:
    """If routers pass damage unseen, a packet that was rejected may have got it anywhere before."""
    was_rejected = any((node, hop) in evidence.rejecting_hops for hop in next_nodes)
    if evidence.routers_verify or not was_rejected:
        return (node, *next_nodes)
    earlier = (path[: path.index(node)] for path in paths if node in path)
    return tuple(distinct([*chain.from_iterable(earlier), node, *next_nodes]))


def _suspects_at_hop(falls: Sequence[Fall], false_alarms: float) -> list[Suspects]:
    """A fault may show in one session alone, or only in all of them together."""
    alone = [fall for fall in falls if _chance(fall.missing, fall.explained) < false_alarms]
    if alone:
        return [fall.suspects for fall in alone]
    missing = sum(fall.missing for fall in falls)
    explained = sum(fall.explained for fall in falls)
    if _chance(missing, explained) >= false_alarms:
        return []
    every = chain.from_iterable(fall.suspects for fall in falls if fall.missing)
    return [tuple(distinct(every))]


def _chance(missing: int, mean: float) -> float:
    """Chernoff's bound on the chance that independent losses with this mean come to so many."""
    if missing <= mean:
        return 1
    if mean == 0:
        return 0
    return math.exp(missing - mean - missing * math.log(missing / mean))


def _without_supersets(found: Sequence[Suspects]) -> list[Suspects]:
    """That one of a, b and c is at fault is no news if one of a and b is."""
    kept: dict[frozenset[str], Suspects] = {}
    for suspects in sorted(distinct(found), key=len):
        nodes = frozenset(suspects)
        if not any(smaller <= nodes for smaller in kept):
            kept[nodes] = suspects
    return list(kept.values())
