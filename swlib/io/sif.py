"""Cytoscape's simple interaction format: each line has a source, a relation and its targets."""

import numpy as np

from swlib._core.formatting import format_count
from swlib._core.messages import describe_change
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_neighbour_edges, select_relation
from swlib.io.options import ReadOptions
from swlib.io.parsing import decode_text, split_lines


def read_sif(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a SIF file. If it has tabs, spaces are part of the names."""
    lines = split_lines(decode_text(data, options), options, "\t")[bool(options.header) :]
    for line_number, fields in lines:
        if len(fields) == 2:
            raise DataError(f"line {line_number} must have a source, a relation and a target")
    entries = [(fields[0], fields[1], target) for _, fields in lines for target in fields[2:]]
    distinct = list(dict.fromkeys(entries))  # the format ignores duplicate entries
    rows = [(source, target) for source, _, target in distinct]
    edges = build_neighbour_edges([*rows, *(fields for _, fields in lines if len(fields) == 1)])
    if len(distinct) < len(entries):
        count = format_count(len(entries) - len(distinct), "duplicate interaction")
        edges.notes.append(describe_change(f"dropped {count}"))
    relations = np.array([relation for _, relation, _ in distinct], object)
    return edges.select(select_relation(edges, {"interaction": relations}, options))
