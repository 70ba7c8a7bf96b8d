"""A session's graph, and the numbers of its routes."""

import hashlib
from itertools import pairwise
from typing import NamedTuple

from .keys import Keys
from .wire import require


class Step(NamedTuple):
    """A node of a route, and the number of the link by which the route reaches it."""

    node: str
    link: int


class Graph:
    def __init__(self, keys: Keys, session: bytes):
        paths = [path.nodes for path in keys.paths if path.session == session]
        self.session = session
        self.source, self.destination = paths[0][0], paths[0][-1]

        links = {(v, u) for nodes in paths for u, v in pairwise(nodes)}
        links = sorted(links, key=lambda link: [keys.id(node) for node in link])
        ids = b"".join(keys.id(v) + keys.id(u) for v, u in links)
        self.hash = hashlib.sha256(session + ids).digest()

        # For each node, those that its links come from, by link number.
        self.before: dict[str, list[str]] = {node: [] for nodes in paths for node in nodes}
        for v, u in links:
            self.before[v].append(u)
        self._routes = {self.source: 1}

    def routes(self, v: str) -> int:
        if v not in self._routes:
            self._routes[v] = sum(self.routes(u) for u in self.before[v])
        return self._routes[v]

    def link(self, u: str, v: str) -> int:
        """The number of v's link from u."""
        require(u in self.before.get(v, []), "wrong link")
        return self.before[v].index(u)

    def offset(self, v: str, link: int) -> int:
        return sum(self.routes(u) for u in self.before[v][:link])

    def route(self, v: str, number: int) -> list[Step]:
        """The route from the source to v that has this number."""
        require(number < self.routes(v), "malformed: the route number")
        if v == self.source:
            return [Step(v, 0)]
        link = max(link for link in range(len(self.before[v])) if self.offset(v, link) <= number)
        return [*self.route(self.before[v][link], number - self.offset(v, link)), Step(v, link)]
