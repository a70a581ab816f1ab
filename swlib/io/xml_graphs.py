"""What GraphML and GEXF share: rewriting a document into the dialect that networkx reads."""

import io
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
lazy from xml.etree import ElementTree

lazy import networkx as nx

from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.attributes import UNDIRECTED_ID_PREFIX, extract_attributed_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import translate_parser_errors


@dataclass(frozen=True, kw_only=True)
class XmlFormat:
    """The vocabulary of an XML graph format."""

    root: str
    namespace: str
    type_declaration: bytes  # a pattern for what precedes the quoted type of an attribute
    default_direction: str  # the attribute of <graph>
    edge_direction: str  # the attribute of <edge>
    is_arc: Mapping[str, bool]  # by the value of `edge_direction`


def _mark_directions(data: bytes, xml_format: XmlFormat) -> bytes:
    """Make every edge an arc and mark the undirected ones, since networkx rejects a mixture."""
    with translate_parser_errors(xml_format.root):
        root = ElementTree.fromstring(data)
    for graph in root.iterfind("{*}graph"):
        default = graph.get(xml_format.default_direction) == "directed"
        graph.set(xml_format.default_direction, "directed")
        for index, edge in enumerate(graph.iterfind(".//{*}edge")):
            is_arc = xml_format.is_arc.get(edge.attrib.pop(xml_format.edge_direction, ""), default)
            edge.set("id", f"{'arc' if is_arc else UNDIRECTED_ID_PREFIX}{index}")
    return ElementTree.tostring(root)


def read_xml_graph(
    data: bytes,
    xml_format: XmlFormat,
    parse: Callable[[io.BytesIO], nx.Graph],
    options: ReadOptions,
) -> EdgeList:
    """Return the edges of a document in `xml_format`, which `parse` reads."""
    if b"<!ENTITY" in data:
        raise DataError("it defines XML entities, which are not read")
    if (graph_count := len(re.findall(rb"<graph[\s>]", data))) > 1:
        raise DataError(f"it contains {graph_count} graphs; save each to its own file")
    # Programs differ in the namespace that they write, and declare types that their values break.
    root, namespace = xml_format.root.encode(), xml_format.namespace.encode()
    data = re.sub(
        rb"<%b\b([^<>]*)" % root,
        lambda match: (
            b'<%b xmlns="%b"' % (root, namespace)
            + re.sub(rb"""\sxmlns=["'][^"']*["']""", b"", match[1])
        ),
        data,
        count=1,
    )
    type_pattern = rb"""(%b["'])(?!boolean)\w+""" % xml_format.type_declaration
    data = re.sub(type_pattern, rb"\1string", data)
    is_mixed = bool(re.search(rb"<edge\b[^<>]*\s%b=" % xml_format.edge_direction.encode(), data))
    if is_mixed:
        data = _mark_directions(data, xml_format)
    # networkx warns about ports and untyped attributes.
    with warnings.catch_warnings(action="ignore"), translate_parser_errors(xml_format.root):
        graph = parse(io.BytesIO(data))
    return extract_attributed_edges(graph, graph.is_directed(), options, is_mixed=is_mixed)
