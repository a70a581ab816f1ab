"""DIMACS files: a problem line "p TYPE n m", then edges "e u v" or arcs "a u v weight"."""

import numpy as np

from swlib._core.formatting import format_value
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import resolve_mixed_directions
from swlib.io.options import ReadOptions
from swlib.io.parsing import (
    check_size,
    decode_text,
    describe_missing_edges,
    parse_node_index,
    parse_weight,
)

# The meaning of the last field of an arc, by problem type.
_WEIGHT_NAMES = frozendict(sp="length", max="capacity", min="cost", asn="cost")


def _parse_problem(fields: list[str], line_number: int) -> tuple[int, int]:
    if len(fields) != 4 or not all(field.isdecimal() and len(field) < 30 for field in fields[2:]):
        raise DataError(f'line {line_number} must have the form "p TYPE NODES EDGES"')
    node_count, edge_count = int(fields[2]), int(fields[3])
    check_size(node_count, edge_count)
    return node_count, edge_count


def read_dimacs(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a DIMACS colouring, clique, shortest-path or flow problem."""
    text = decode_text(data, options)
    check_size(entry_count=text.count("\n"))
    problem, node_count, edge_count, rows = None, 0, 0, []
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.split(maxsplit=6)
        if not fields or fields[0][0] == "c" or fields[0] == "n":  # comments and node data
            continue
        if fields[0] == "p" and problem is None:
            node_count, edge_count = _parse_problem(fields, number)
            problem = fields[1]
        elif fields[0] in ("e", "a") and len(fields) > 2 and problem is not None:
            tail, head = (parse_node_index(field, node_count, number) for field in fields[1:3])
            weight = parse_weight(fields[-1], number) if len(fields) > 3 else 1
            rows.append((tail, head, weight, fields[0] == "e"))
        else:
            raise DataError(
                f"line {number} must be a comment, the only problem line, or an edge after it, "
                f"got {format_value(line)}"
            )
    table = np.array(rows, float).reshape(-1, 4)
    notes = describe_missing_edges(edge_count, len(rows))
    weights, weight_name = None, _WEIGHT_NAMES.get(problem or "")
    if options.weight_from != "none" and (table[:, 2] != 1).any():
        weights = table[:, 2]
        notes += [f"Took the {weight_name} of each arc as its weight."] if weight_name else []
    pairs, labels = table[:, :2].astype(int), range(1, node_count + 1)
    edges = EdgeList(node_count, pairs, weights, labels, None, notes, weight_name)
    return resolve_mixed_directions(edges, table[:, 3] == 1, options)
