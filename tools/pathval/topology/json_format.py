"""Node-link JSON, as networkx, TopoHub, D3 and NetJSON have it.

networkx's reader would invent the unknown end of a link, and takes only one name for the links.
"""

import json
from typing import Any

from pathval.errors import PathvalError, quoted
from pathval.topology.graphs import GraphNode, assemble, label_in
from pathval.topology.model import FORMATS, Topology


def parse_json(text: str) -> Topology:
    try:
        return _topology(json.loads(text, parse_int=str, parse_float=str))
    except json.JSONDecodeError as error:
        raise PathvalError(f"bad JSON: {error}") from None
    except RecursionError:
        raise PathvalError("brackets are nested too deeply") from None


def _topology(document: object) -> Topology:
    members = _members(document, "the file")
    nodes = members.get("nodes")
    links = members.get("edges") or members.get("links", members.get("edges"))
    if not isinstance(nodes, list) or not isinstance(links, list):
        raise PathvalError(
            f"node-link JSON has a list of 'nodes', and one of 'edges' or 'links'; {FORMATS}"
        )
    return assemble(
        (_node(node, position) for position, node in enumerate(nodes)),
        (_link(link) for link in links),
    )


def _node(value: object, position: int) -> GraphNode:
    """One without an id goes by its position."""
    members = _members(value, "a node")
    return GraphNode(_identity(members.get("id", position)), label_in(members))


def _link(value: object) -> tuple[str, str]:
    members = _members(value, "a link")
    if "source" not in members or "target" not in members:
        raise PathvalError(f"the link {quoted(value)} needs a 'source' and a 'target'")
    return _identity(members["source"]), _identity(members["target"])


def _identity(value: object) -> str:
    """networkx writes a list for a node that is a tuple, as in its grids."""
    if isinstance(value, list):
        return " ".join(_identity(part) for part in value)
    return str(value)


def _members(value: object, what: str) -> dict[str, Any]:
    """By their names in lower case."""
    if not isinstance(value, dict):
        raise PathvalError(f"{what} must be a JSON object, not {quoted(value)}")
    return {name.lower(): member for name, member in value.items()}
