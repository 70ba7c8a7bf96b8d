"""GML: keys, each followed by a word, a string in quotes, or more of the same in brackets.

networkx and igraph both refuse files of other programs over values that we do not use, such as
Gephi's unquoted `Creator Gephi`. Here a value is only text.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import networkx as nx

from pathval.errors import PathvalError
from pathval.topology.graphs import GraphNode, assemble, label_in
from pathval.topology.model import Topology

COMMENT, STRING, WORD = r"\#[^\n]*+", r'"[^"]*+"', r'[^\s"\[\]\#]++'
TOKEN = re.compile(rf'{COMMENT}|{STRING}|{WORD}|["\[\]]')
# All that may come before the graph. An '=' would show the file to be TOML, and a '{' to be DOT.
START = re.compile(
    rf'(?:\s++|{COMMENT}|{STRING}|(?!graph\s*+\[)[^\s"\#={{]++)*+graph\s*+\[', re.IGNORECASE
)
WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,30}")
ENTITY = re.compile(r"&#?\w{1,32};")
DEEPEST = 256


@dataclass
class Record:
    """What stands between two brackets. Keys are in lower case."""

    values: dict[str, str] = field(default_factory=dict)
    records: list[tuple[str, "Record"]] = field(default_factory=list)

    def all(self, key: str) -> list["Record"]:
        return [record for name, record in self.records if name == key]


def is_gml(text: str) -> bool:
    return START.match(text) is not None


def parse_gml(text: str) -> Topology:
    graphs = _read(text).all("graph")
    if len(graphs) != 1:
        raise PathvalError(f"bad GML: there are {len(graphs)} graphs; give each its own file")
    graph = graphs[0]
    nodes = [GraphNode(_identity(n, "id"), label_in(n.values)) for n in graph.all("node")]

    # Which of several shortest paths a flow takes depends on the order of the links. For GML that
    # is networkx's order, so that a file keeps its paths from one release to the next.
    links: nx.Graph[str] = nx.Graph() if graph.values.get("directed", "0") == "0" else nx.DiGraph()
    links.add_nodes_from(node.identity for node in nodes)
    for edge in graph.all("edge"):
        links.add_edge(_identity(edge, "source"), _identity(edge, "target"))
    return assemble(nodes, links.edges)


def _identity(record: Record, key: str) -> str:
    """Whole numbers are compared as such: +007 is 7."""
    if key not in record.values:
        raise PathvalError(f"bad GML: a node or an edge has no {key!r}")
    text = record.values[key]
    return str(int(text)) if WHOLE_NUMBER.fullmatch(text) else text


def _read(text: str) -> Record:
    open_records = [Record()]
    previous = ""  # the word before this one, in lower case
    awaits_value = False
    for token in _tokens(text):
        word, record = token[0], open_records[-1]
        if word == '"':
            raise _bad(token, "a string has no end")
        if word == "[":
            if len(open_records) > DEEPEST:
                raise _bad(token, "brackets are nested too deeply")
            open_records.append(Record())
            record.records.append((previous, open_records[-1]))
        elif word == "]":
            if len(open_records) == 1:
                raise _bad(token, "a ']' closes nothing")
            open_records.pop()
        elif awaits_value:
            record.values.setdefault(previous, _unescaped(word.strip('"')))
        awaits_value = not awaits_value and word[0].isalpha()
        previous = word.lower()
    if len(open_records) > 1:
        raise PathvalError("bad GML: the file ends before its last ']'")
    return open_records[0]


def _unescaped(text: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in TOKEN.finditer(text) if not token[0].startswith("#"))


def _bad(token: re.Match[str], problem: str) -> PathvalError:
    line = token.string.count("\n", 0, token.start()) + 1
    return PathvalError(f"bad GML: {problem}, at line {line}")
