"""GraphML, yEd's kind of it included, and SNDlib's XML.

networkx's reader would invent the unknown end of a link, and trip over attributes of no use here.
"""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from pathval.errors import PathvalError, quoted
from pathval.topology.graphs import GraphNode, assemble, label_in
from pathval.topology.model import FORMATS, Topology

# From this version on, libxml2 limits what entities expand to even where it takes long texts,
# such as the pictures that yEd embeds.
LIMITS_ENTITIES_ALWAYS = etree.LIBXML_VERSION >= (2, 11)


def parse_xml(text: str) -> Topology:
    root = _root_of(text)
    kind = str(root.tag).rpartition("}")[2]
    links = [*_edges(root), *_sndlib_links(root)]
    if kind != "graphml" and not links:
        raise PathvalError(f"this is XML of the kind {quoted(kind)}, not GraphML; {FORMATS}")
    keys = {key.get("id", ""): key.get("attr.name", "") for key in root.iterfind("{*}key")}
    return assemble((_node(node, keys) for node in root.iterfind(".//{*}node")), links)


def _root_of(text: str) -> etree._Element:
    # The text is decoded already, so its declaration must not be heeded a second time.
    text = re.sub(r"<\?xml(?=\s)", "<?was", text, count=1)
    parser = etree.XMLParser(
        recover=True,  # from lesser faults, such as a namespace with a space in its name
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        huge_tree=LIMITS_ENTITIES_ALWAYS,
    )
    root = etree.fromstring(text.encode(errors="replace"), parser)
    faults = parser.error_log.filter_from_fatals()
    if not faults:
        return root
    first = faults[0]
    if "entity amplification" in first.message:
        raise PathvalError("its XML entities expand to over five times its size")
    raise PathvalError(f"bad GraphML: {first.message} (at line {first.line})")


def _edges(root: etree._Element) -> Iterator[tuple[str, str]]:
    for edge in root.iterfind(".//{*}edge"):
        yield edge.get("source", ""), edge.get("target", "")


def _sndlib_links(root: etree._Element) -> Iterator[tuple[str, str]]:
    for link in root.iterfind("{*}networkStructure/{*}links/{*}link"):
        yield link.findtext("{*}source", "").strip(), link.findtext("{*}target", "").strip()


def _node(node: etree._Element, keys: Mapping[str, str]) -> GraphNode:
    data = {keys.get(item.get("key", ""), ""): item.text for item in node.iterfind("{*}data")}
    return GraphNode(node.get("id", ""), label_in(data) or _drawn_label(node))


def _drawn_label(node: etree._Element) -> str:
    """yEd keeps a label with the node's shape, and its web edition in one of two other ways."""
    for data in node.iterfind("{*}data"):
        for label in data.iter("{*}NodeLabel", "{*}Label", "{*}Label.Text"):
            text = (label.get("Text") or label.text or "").strip()
            if text:
                return text
    return ""
