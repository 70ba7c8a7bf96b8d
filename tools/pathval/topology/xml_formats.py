"""GraphML, yEd's kind of it included, and SNDlib's XML.

networkx's reader would invent the unknown end of a link, and trip over attributes of no use here.
"""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from pathval.support.errors import PathvalError, quoted
from pathval.topology.graphs import GraphLink, GraphNode, assemble, in_lower_case, node_with
from pathval.topology.measures import Attributes, Demand, amount_of
from pathval.topology.model import FORMATS, Topology

# From this version on, libxml2 limits what entities expand to even where it takes long texts,
# such as the pictures that yEd embeds.
LIMITS_ENTITIES_ALWAYS = etree.LIBXML_VERSION >= (2, 11)

# Where yEd keeps a label: with a node's shape, with a group's, and in two ways in its web edition.
DRAWN_LABELS = (
    "{*}data/*/{*}NodeLabel",
    "{*}data/*/{*}Realizers/*/{*}NodeLabel",
    "{*}data/*/{*}Label",
    "{*}data/*/{*}Label/{*}Label.Text",
)


def parse_xml(text: str) -> Topology:
    root = _root_of(text)
    kind = str(root.tag).rpartition("}")[2]
    keys = {key.get("id", ""): key.get("attr.name", "") for key in root.iterfind("{*}key")}
    links = [*_edges(root, keys), *_sndlib_links(root)]
    if kind != "graphml" and not links:
        raise PathvalError(f"this is XML of the kind {quoted(kind)}, not GraphML; {FORMATS}")
    nodes = (_node(node, keys) for node in root.iterfind(".//{*}node"))
    return assemble(nodes, links, _sndlib_demands(root))


def _root_of(text: str) -> etree._Element:
    # The text is decoded already, so its declaration must not be heeded a second time.
    text = re.sub(r"<\?xml(?=\s)", "<?was", text, count=1)
    parser = etree.XMLParser(
        recover=True,  # so that _is_serious() decides
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        huge_tree=LIMITS_ENTITIES_ALWAYS,
    )
    root = etree.fromstring(text.encode(errors="replace"), parser)
    faults = [fault for fault in parser.error_log if _is_serious(fault)]
    if not faults:
        return root
    first = faults[0]
    if "entity amplification" in first.message:
        raise PathvalError("its XML entities expand to over five times its size")
    if "Excessive depth" in first.message:
        raise PathvalError("its elements are nested too deeply")
    raise PathvalError(f"bad GraphML: {first.message} (at line {first.line})")


def _is_serious(fault: etree._LogEntry) -> bool:
    """A namespace's name means nothing to us. An unknown entity would silently lose text."""
    if fault.type == etree.ErrorTypes.WAR_NS_URI:
        return False
    is_unknown_entity = fault.type == etree.ErrorTypes.WAR_UNDECLARED_ENTITY
    return is_unknown_entity or fault.level >= etree.ErrorLevels.ERROR


def _attributes(element: etree._Element, keys: Mapping[str, str]) -> Attributes:
    """`keys` has the names of the file's attributes, by their ids."""
    attributes = {}
    for item in element.iterfind("{*}data"):
        name = keys.get(item.get("key", ""), "")
        attributes[name] = item.text
    return in_lower_case(attributes)


def _edges(root: etree._Element, keys: Mapping[str, str]) -> Iterator[GraphLink]:
    for edge in root.iterfind(".//{*}edge"):
        yield GraphLink(edge.get("source", ""), edge.get("target", ""), _attributes(edge, keys))


def _node(element: etree._Element, keys: Mapping[str, str]) -> GraphNode:
    attributes = {**_sndlib_position(element), **_attributes(element, keys)}
    node = node_with(element.get("id", ""), attributes)
    return node._replace(label=node.label or _drawn_label(element))


def _sndlib_ends(element: etree._Element) -> tuple[str, str]:
    return element.findtext("{*}source", "").strip(), element.findtext("{*}target", "").strip()


def _sndlib_links(root: etree._Element) -> Iterator[GraphLink]:
    for link in root.iterfind("{*}networkStructure/{*}links/{*}link"):
        yield GraphLink(*_sndlib_ends(link), {})


def _sndlib_demands(root: etree._Element) -> Iterator[Demand]:
    for demand in root.iterfind("{*}demands/{*}demand"):
        amount = amount_of(demand.findtext("{*}demandValue"))
        if amount:
            yield Demand(*_sndlib_ends(demand), amount)


def _sndlib_position(node: etree._Element) -> Attributes:
    """Its coordinates may also be those of a drawing."""
    nodes = node.getparent()
    if nodes is None or nodes.get("coordinatesType") != "geographical":
        return {}
    return {
        "longitude": node.findtext("{*}coordinates/{*}x"),
        "latitude": node.findtext("{*}coordinates/{*}y"),
    }


def _drawn_label(node: etree._Element) -> str:
    for place in DRAWN_LABELS:
        for label in node.iterfind(place):
            text = (label.get("Text") or label.text or "").strip()
            if text:
                return text
    return ""
