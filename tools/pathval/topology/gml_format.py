"""GML: keys, each followed by a word, a string in quotes, or more of the same in brackets.

networkx and igraph both refuse files of other programs over values that we do not use, such as
Gephi's unquoted `Creator Gephi`. Here all but a few keys are passed over.
"""

import html
import re
from collections.abc import Iterator

import networkx as nx

from pathval.support.errors import PathvalError
from pathval.topology import measures
from pathval.topology.graphs import LABEL_ATTRIBUTES, GraphLink, assemble, in_lower_case, node_with
from pathval.topology.model import Topology

COMMENT = r"#[^\n]*"
STRING = r'"[^"]*"'
WORD = r'[^\s"\[\]#]+'
TOKEN = re.compile(rf'{COMMENT}|{STRING}|{WORD}|["\[\]]')
WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,30}")
ENTITY = re.compile(r"&#?\w{1,32};")

USED_KEYS = ("directed", "id", "source", "target", *LABEL_ATTRIBUTES)
GRAPH, NODE, EDGE = ("graph",), ("graph", "node"), ("graph", "edge")
DEEPEST = 256

Place = tuple[str, ...]  # the keys of the brackets that are open, in lower case
Values = dict[str, str]


def is_gml(text: str) -> bool:
    """Whether `graph [` comes before any '=', as in TOML, and any '{', as in DOT."""
    previous = ""
    for token in _tokens(text):
        word = token[0]
        if word == "[" and previous.lower() == "graph":
            return True
        if not word.startswith('"') and ("=" in word or "{" in word):
            return False
        previous = word
    return False


def parse_gml(text: str) -> Topology:
    found: dict[Place, list[Values]] = {GRAPH: [], NODE: [], EDGE: []}
    for place, values in _records(text):
        if place in found:
            found[place].append(in_lower_case(values))
    if len(found[GRAPH]) != 1:
        raise PathvalError(f"bad GML: there are {len(found[GRAPH])} graphs; give each its own file")
    nodes = [node_with(_required(node, "id"), node) for node in found[NODE]]

    # Which of several shortest paths a flow takes depends on the order of the links. For GML that
    # is networkx's order, so that a file keeps its paths from one release to the next.
    is_directed = found[GRAPH][0].get("directed", "0") != "0"
    links: nx.Graph[str] = nx.DiGraph() if is_directed else nx.Graph()
    links.add_nodes_from(node.identity for node in nodes)
    for edge in found[EDGE]:
        ends = _required(edge, "source"), _required(edge, "target")
        if not links.has_edge(*ends):
            links.add_edge(*ends, values=edge)
    return assemble(nodes, (GraphLink(a, b, links[a][b]["values"]) for a, b in links.edges))


def _required(values: Values, key: str) -> str:
    if key not in values:
        raise PathvalError(f"bad GML: a node or an edge has no {key!r}")
    return values[key]


def _records(text: str) -> Iterator[tuple[Place, Values]]:
    """What stands between each two brackets, as they close."""
    open_records: list[tuple[Place, Values]] = [((), {})]
    key = ""  # the word before, if that may be a key
    for token in _tokens(text):
        word = token[0]
        place, values = open_records[-1]
        if word == '"':
            raise _bad(token, "a string has no end")
        if word == "[":
            if len(place) == DEEPEST:
                raise _bad(token, "brackets are nested too deeply")
            open_records.append(((*place, key.lower()), {}))
            key = ""
        elif word == "]":
            if not place:
                raise _bad(token, "a ']' closes nothing")
            yield open_records.pop()
            key = ""
        elif _is_value_of(key, word):
            values.setdefault(key, _value(word))
            key = ""
        else:
            key = word
    if len(open_records) > 1:
        raise PathvalError("bad GML: the file ends before its last ']'")


def _is_value_of(key: str, word: str) -> bool:
    """What looks like the key of a number may be an unquoted value itself, as in `type weight`."""
    if key.lower() in measures.ATTRIBUTES:
        return not word[0].isalpha()
    return key.lower() in USED_KEYS


def _value(word: str) -> str:
    if WHOLE_NUMBER.fullmatch(word):
        return str(int(word))  # +007 is 7
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), word.strip('"'))


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in TOKEN.finditer(text) if not token[0].startswith("#"))


def _bad(token: re.Match[str], problem: str) -> PathvalError:
    line = token.string.count("\n", 0, token.start()) + 1
    return PathvalError(f"bad GML: {problem}, at line {line}")
