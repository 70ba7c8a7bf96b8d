"""What a topology file says, whatever its format."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from ipaddress import IPv4Interface, IPv6Interface

import networkx as nx

from pathval.errors import PathvalError, quoted, unknown

LONGEST_NAME = 63
NODE_NAME = re.compile(rf"\w[\w.-]{{0,{LONGEST_NAME - 1}}}", re.ASCII)
ROUTINGS = ("shortest", "ecmp")
MTUS = range(576, 65001)

Address = IPv4Interface | IPv6Interface
Route = tuple[str, ...]


@dataclass(frozen=True)
class Flow:
    """Two hosts that talk. Without `paths`, `routing` picks them."""

    source: str
    destination: str
    routing: str = ROUTINGS[0]
    paths: tuple[Route, ...] = ()


@dataclass
class Topology:
    graph: nx.Graph[str] = field(default_factory=nx.Graph)
    flows: list[Flow] = field(default_factory=list)
    mtu: int | None = None
    addresses: dict[str, list[Address]] = field(default_factory=dict)
    devices: dict[str, dict[str, str]] = field(default_factory=dict)  # by node, then neighbour
    labels: dict[str, str] = field(default_factory=dict)  # what names were made from

    def find(self, text: str) -> str:
        """The node that has this name or label. Accents and letter case may differ."""
        if text in self.graph:
            return text
        labels = {node: self.labels.get(node, node) for node in self.graph}
        matches = [node for node, label in labels.items() if label == text] or [
            node for node, label in labels.items() if _folded(text) in map(_folded, (node, label))
        ]
        if not matches:
            raise unknown("node", text, self.graph)
        if len(matches) > 1:
            raise PathvalError(
                f"{len(matches)} nodes are labelled {quoted(text)}; "
                f"choose from {', '.join(matches)}"
            )
        return matches[0]


def name_from(label: str) -> str:
    """A node's name that looks like the label. It is empty if nothing of the label can stay."""
    letters = (c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    words = re.findall(r"[\w.-]+", "".join(letters).translate(_UNACCENTED), re.ASCII)
    return "_".join(words).lstrip(".-")[:LONGEST_NAME]


def _folded(text: str) -> str:
    return (name_from(text) or text).casefold()


# Latin letters that Unicode does not split into a base and an accent.
_UNACCENTED = str.maketrans(
    dict(zip("øØłŁđĐðÐ\u0131", "oOlLdDdDi", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "þ": "th", "Þ": "Th"}
)
