"""Adjacency lists: each line has a node and then its neighbours.

networkx's reader truncates a line at any "#", also inside a name, so the lines are split here.
"""

from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_neighbour_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import decode_text, split_lines


def read_adjacency_list(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of an adjacency list."""
    lines = split_lines(decode_text(data, options), options, "\t;,")[bool(options.header) :]
    rows = []
    for line_number, (first, *neighbours) in lines:
        if any(field.startswith("{") for field in neighbours):
            raise DataError(
                f"line {line_number} has edge attributes, as in networkx's multiline format; "
                "save an edge list"
            )
        node, _, neighbour = f"{first} ".partition(": ")  # as in "Ana: Bo, Cy"
        rows.append([node.strip(), *filter(None, [neighbour.strip()]), *neighbours])
    return build_neighbour_edges(rows)
