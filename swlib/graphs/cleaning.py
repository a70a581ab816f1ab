"""Cleans an edge list into a simple `Graph`, with a note for every change."""

import re
from collections.abc import Hashable, Sequence
from numbers import Real
from string.templatelib import Template
from typing import NamedTuple

import numpy as np

from swlib._core.formatting import format_count, format_value
from swlib._core.jit import kernel
from swlib._core.messages import Message, Option, describe_change
from swlib._core.validation import as_kernel_array
from swlib.graphs.graph import Graph, compute_row_offsets
from swlib.graphs.weights import MergeRule, MissingPolicy

_DIGITS = re.compile(r"(\d+)", re.ASCII)
_MERGE_CLAUSES = frozendict(sum=", summing their weights", min=", keeping the least weight")


class DataError(ValueError):
    """A fault in the input data, as opposed to a bug or a fault in the environment."""

    def __init__(self, message: Template | str) -> None:
        super().__init__(Message(message))


class EdgeList(NamedTuple):
    """Edges as their source lists them, with any self-loops and duplicates."""

    node_count: int
    pairs: np.ndarray  # node indices, of shape (edge count, 2)
    weights: np.ndarray | None  # NaN where a weight is missing
    labels: Sequence[Hashable] | None
    directed: bool | None  # None if the source does not declare it
    notes: list[str]
    weight_name: str | None = None

    def select(self, mask: np.ndarray) -> EdgeList:
        """Return the edges for which `mask` is true."""
        weights = None if self.weights is None else self.weights[mask]
        return self._replace(pairs=self.pairs[mask], weights=weights)


def get_label_key(label: Hashable) -> tuple:
    """Return the natural sort key of a label of any type, which orders "n2" before "n10"."""
    if isinstance(label, int | Real):
        return 0, label
    if isinstance(label, str):
        return 1, _DIGITS.sub(lambda digits: digits[0].zfill(20), label), label
    return 2, tuple(map(get_label_key, label)) if isinstance(label, tuple) else ((3, repr(label)),)


def sort_by_label(graph: Graph) -> Graph:
    """Renumber the nodes in label order, so that no result depends on the order of the input."""
    if graph.labels is None:
        return graph
    keys = list(map(get_label_key, graph.labels))
    order = sorted(range(graph.n_nodes), key=keys.__getitem__)
    if order == list(range(graph.n_nodes)):
        return graph
    return graph.subgraph(np.array(order))._replace(notes=graph.notes)


def describe_self_loops(count: int) -> list[Message]:
    """Return the note on `count` dropped self-loops, unless `count` is 0."""
    return [describe_change(f"dropped {format_count(count, 'self-loop')}")] if count else []


def describe_default_weights(count: int) -> list[Message]:
    """Return the note on `count` edges without a weight, unless `count` is 0."""
    change = f"gave weight 1 to {format_count(count, 'edge')} with none"
    return [describe_change(change)] if count else []


def describe_duplicates(count: int, merge_rule: MergeRule | None) -> list[Message]:
    """Return the note on `count` merged edges; `merge_rule` is None if they have no weights."""
    change = f"merged {format_count(count, 'repeated edge')}{_get_merge_clause(merge_rule)}"
    return [describe_change(change)] if count else []


def _get_merge_clause(merge_rule: MergeRule | None) -> str:
    return _MERGE_CLAUSES[merge_rule] if merge_rule else ""


def match_transpose(
    n: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, tolerance: float = 0
) -> np.ndarray | None:
    """Return whether each entry's transpose is listed, or None if the matrix is not symmetric.

    The entries are in row-major order. An entry may differ from its transpose, which is 0 if it
    is not listed, by the absolute `tolerance` plus a relative 1e-6.
    """
    indices = as_kernel_array(rows, np.int32), as_kernel_array(columns, np.int32)
    has_transpose = np.zeros(len(rows), bool)
    values = as_kernel_array(values, np.float64)
    is_symmetric = _equals_transpose(n, *indices, values, float(tolerance), has_transpose)
    return has_transpose if is_symmetric else None


@kernel
def _equals_transpose(
    n: int,
    rows: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    tolerance: float,
    has_transpose: np.ndarray,
) -> bool:
    """In row-major order, the transposes of the entries of a row are looked up in order too."""
    indptr = compute_row_offsets(n, rows)
    cursor = indptr.copy()
    for entry in range(len(rows)):
        row, column = rows[entry], columns[entry]
        other, end = cursor[column], indptr[column + 1]
        while other < end and columns[other] < row:
            other += 1
        transposed = 0.0
        if other < end and columns[other] == row:
            has_transpose[entry], transposed = True, values[other]
            other += 1
        if abs(values[entry] - transposed) > tolerance + 1e-6 * abs(transposed):
            return False
        cursor[column] = other
    return True


def expand_undirected_edges(edges: EdgeList, is_undirected: np.ndarray) -> EdgeList:
    """Return `edges` as arcs, adding the reverse of each for which `is_undirected` is true."""
    added = edges.select(is_undirected & (edges.pairs[:, 0] != edges.pairs[:, 1]))
    change = f"read {format_count(len(added.pairs), 'undirected edge')} as two opposite arcs each"
    return edges._replace(
        pairs=np.concatenate([edges.pairs, added.pairs[:, ::-1]]),
        weights=None if added.weights is None else np.append(edges.weights, added.weights),  # type: ignore[arg-type]
        directed=True,
        notes=edges.notes + [describe_change(change)] * bool(len(added.pairs)),
    )


def _drop_non_edges(edges: EdgeList, missing: MissingPolicy) -> EdgeList:
    """Drop self-loops, and entries whose weight is zero or, if allowed, not finite."""
    n, pairs, weights, labels, _, notes, _ = edges
    is_kept = pairs[:, 0] != pairs[:, 1]
    notes += describe_self_loops(int((~is_kept).sum()))
    if weights is not None:
        if (is_missing := is_kept & ~np.isfinite(weights)).any():
            if missing == "refuse":
                index = int(np.argmax(is_missing))
                tail, head = (format_value((labels or range(n))[node]) for node in pairs[index])
                state = "missing (blank or NaN)" if np.isnan(weights[index]) else "infinite"
                raise DataError(
                    t"the weight from {tail} to {head} is {state}; "
                    t"pass {Option('missing', 'zero')} if such entries mean no link"
                )
            count = format_count(is_missing.sum(), "missing or infinite weight")
            notes.append(describe_change(f"read {count} as no link"))
        if (is_zero := is_kept & (weights == 0)).any():
            count = format_count(is_zero.sum(), "edge")
            notes.append(describe_change(f"dropped {count} of weight 0"))
        is_kept &= ~is_missing & ~is_zero
    return edges.select(is_kept)


def merge_duplicates(
    keys: np.ndarray, weights: np.ndarray | None, merge_rule: MergeRule
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the sorted distinct `keys`, and the merged weight of each."""
    if weights is None or not len(keys):
        return np.unique_counts(keys).values, weights
    # Sorting by weight too makes the rounding of sums independent of the order of the input.
    order = np.lexsort((weights, keys))
    distinct_keys, starts = np.unique(keys[order], return_index=True)
    with np.errstate(over="ignore"):
        merged = (np.add if merge_rule == "sum" else np.minimum).reduceat(weights[order], starts)
    return distinct_keys, merged


def _describe_dropped_directions(
    pair_count: int, merge_rule: MergeRule | None, declared: bool | None, requested: bool | None
) -> list[Message]:
    change = f"merged {format_count(pair_count, 'pair')} of opposite links"
    change += _get_merge_clause(merge_rule)
    if declared is None and requested is None:
        note = describe_change(change)
        return [
            Message(
                t"The file does not say whether links have a direction. Read as undirected; pass "
                t"{Option('directed', True)} if they do.{f' {note}' if pair_count else ''}",
                methods=note.methods if pair_count else None,
            )
        ]
    text = f"Ignored directions, as asked, and {change}."
    methods = f"We ignored directions and {change}."
    return [Message(text, methods=methods)] if declared or pair_count else []


def build_graph(
    edges: EdgeList,
    *,
    directed: bool | None = None,
    merge_rule: MergeRule = "sum",
    missing: MissingPolicy = "refuse",
) -> Graph:
    """Return the simple graph of `edges`; `directed` overrides the direction that they declare."""
    if directed and edges.directed is False:
        edges = expand_undirected_edges(edges, np.ones(len(edges.pairs), bool))
    n, pairs, weights, labels, declared, notes, weight_name = _drop_non_edges(edges, missing)
    applied_rule = None if weights is None else merge_rule
    keys, weights = merge_duplicates(pairs[:, 0] * np.int64(n) + pairs[:, 1], weights, merge_rule)
    duplicate_count = len(pairs) - len(keys)
    is_directed = bool(declared if directed is None else directed)
    if not is_directed:
        tails, heads = np.divmod(keys, max(n, 1))
        arc_count = len(keys)
        values = np.ones(arc_count) if weights is None else weights
        if arc_count and match_transpose(n, tails, heads, values) is not None:
            keys, weights = keys[tails < heads], None if weights is None else weights[tails < heads]
            notes.append(
                Message(
                    "Every link is listed in both directions; read as one undirected edge.",
                    methods="We read each pair of opposite links as one undirected edge.",
                )
            )
        else:
            keys = np.minimum(keys, heads * n + tails)
            keys, weights = merge_duplicates(keys, weights, merge_rule)
            if declared is False:
                duplicate_count += arc_count - len(keys)
            else:
                pair_count = arc_count - len(keys)
                notes += _describe_dropped_directions(pair_count, applied_rule, declared, directed)
    graph = Graph(
        n,
        np.column_stack(np.divmod(keys, max(n, 1))),
        directed=is_directed,
        weights=None if weights is None or (weights == 1).all() else weights,
        labels=None if labels is None or list(labels) == list(range(n)) else labels,
        notes=[*notes, *describe_duplicates(duplicate_count, applied_rule)],
        weight_name=weight_name,
    )
    return add_multiplicities(graph, pairs) if weights is None else graph


def add_multiplicities(graph: Graph, pairs: np.ndarray) -> Graph:
    """Record in the unweighted `graph` how many of `pairs` were merged into each edge."""
    if len(pairs) == graph.n_edges:
        return graph
    counted = Graph(graph.n_nodes, pairs, directed=True, weights=np.ones(len(pairs)))
    # As with weights, a list that has every edge in both directions does not double it.
    if not graph.directed and counted != counted.reverse():
        counted = counted.to_undirected()
    counts = counted.weights
    return graph if np.all(counts == 1) else graph._replace(multiplicities=counts)
