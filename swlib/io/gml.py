"""GML files, read through networkx."""

import re

lazy import networkx as nx

from swlib.graphs.cleaning import (
    EdgeList,
)
from swlib.io.attributes import extract_attributed_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import decode_text, translate_parser_errors

_TOKEN = re.compile(
    r'"[^"]*"|(?P<graph>\bgraph\s*\[)|(?<=\s)(?P<mantissa>[-+]?\d+)(?=[eE][-+]?\d)'
    r"|(?<=\s)(?P<special>[-+]?(Inf|NaN))(?=[\s\]])"
)
# networkx rejects repeated edges outside a multigraph and igraph's Inf, and reads 1e-05 as 1.
_REWRITES = frozendict(graph="{} multigraph 1 ", mantissa="{}.0", special='"{}"')


def read_gml(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a GML file."""
    text = _TOKEN.sub(
        lambda match: _REWRITES.get(match.lastgroup or "", "{}").format(match[0]),
        decode_text(data, options),
    )
    with translate_parser_errors("GML"):
        graph = nx.parse_gml(text, label=None)
    return extract_attributed_edges(graph, graph.is_directed(), options)
