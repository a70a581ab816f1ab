"""GraphML files, read through networkx."""

lazy import networkx as nx

from swlib.graphs.cleaning import EdgeList
from swlib.io.options import ReadOptions
from swlib.io.xml_graphs import XmlFormat, read_xml_graph

_GRAPHML = XmlFormat(
    root="graphml",
    namespace="http://graphml.graphdrawing.org/xmlns",
    type_declaration=rb"\battr\.type=",
    default_direction="edgedefault",
    edge_direction="directed",
    is_arc=frozendict({"true": True, "1": True, "false": False, "0": False}),  # xs:boolean
)


def read_graphml(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a GraphML file."""
    return read_xml_graph(data, _GRAPHML, nx.read_graphml, options)
