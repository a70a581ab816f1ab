"""GEXF files, read through networkx."""

import re

lazy import networkx as nx

from swlib.graphs.cleaning import EdgeList
from swlib.io.options import ReadOptions
from swlib.io.xml_graphs import XmlFormat, read_xml_graph

_GEXF = XmlFormat(
    root="gexf",
    namespace="http://gexf.net/1.3",
    type_declaration=rb"<attribute\b[^<>]*\stype=",
    default_direction="defaultedgetype",
    edge_direction="type",
    is_arc=frozendict(directed=True, undirected=False, mutual=False),
)


def read_gexf(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a GEXF file of any version."""
    # Times are not used, and networkx fails on open intervals unless it reads them as strings.
    data = re.sub(rb"""\stimeformat=["']\w*["']""", b"", data, count=1)
    data = re.sub(rb"<graph(?=[\s>])", b'<graph timeformat="string"', data)
    return read_xml_graph(data, _GEXF, nx.read_gexf, options)
