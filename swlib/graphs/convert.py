"""Converts the graphs and matrices of other libraries to a `Graph`."""

import re
import sys
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, compress
from numbers import Real
from types import NoneType
from typing import Any, Protocol, get_args

import numpy as np
lazy import networkx as nx
lazy import pandas as pd
lazy from scipy import sparse

from swlib._core.formatting import format_count
from swlib._core.messages import Message, Option, describe_change
from swlib._core.validation import check_integer, check_option, convert_to_array
from swlib.graphs.cleaning import (
    EdgeList,
    MergeRule,
    add_multiplicities,
    build_graph,
    describe_default_weights,
    describe_duplicates,
    describe_self_loops,
    merge_duplicates,
)
from swlib.graphs.graph import MAX_NODES, Graph
from swlib.graphs.matrices import extract_matrix_edges
from swlib.graphs.weights import WeightKind, describe_edge, get_merge_rule


class IgraphGraph(Protocol):
    """An `igraph.Graph`, described structurally since igraph is not a dependency."""

    def get_edgelist(self) -> list[tuple[int, int]]: ...


type GraphLike = (
    Graph
    | nx.Graph
    | IgraphGraph
    | np.ndarray
    | sparse.sparray
    | sparse.spmatrix
    | pd.DataFrame
    | Sequence[Sequence[float]]
)

WEIGHT_KINDS: tuple[WeightKind, ...] = get_args(WeightKind.__value__)
_LENGTH_WORDS = frozenset(
    {"cost", "delay", "dissimilarity", "dist", "distance", "distances", "km", "latency", "len"}
    | {"length", "lengths", "meters", "metres", "miles"}
)


def as_graph(graph: GraphLike, *, directed: bool | None = None) -> Graph:
    """Convert a networkx or igraph graph, or an adjacency matrix, to a `Graph`.

    Entry (i, j) of a matrix is the arc from i to j, zero is no edge, and the diagonal is
    ignored. As in a file, a matrix is undirected if it is symmetric up to rounding or has only
    one triangle filled, and weighted if it has entries other than 0 and 1. networkx and igraph
    weights come from the edge attribute "weight", which defaults to 1, and the weights of
    parallel edges are summed. igraph labels come from the vertex attribute "name".

    Parameters
    ----------
    graph
        A `Graph`, a networkx or igraph graph, or a square NumPy, SciPy or pandas matrix. The
        columns of a DataFrame are matched to its rows by label.
    directed
        False drops directions and sums the weights of opposite arcs; True replaces each edge
        with two arcs, and reads a triangular matrix as an acyclic graph; None keeps the
        direction of `graph`.

    Returns
    -------
    Graph
        The converted graph, whose `notes` list what was dropped or merged, or `graph` itself
        if it needs no conversion.

    Raises
    ------
    TypeError
        If `graph` has another type.
    ValueError
        If a matrix is not square, or a weight is not a finite number.

    Examples
    --------
    >>> import numpy as np
    >>> import swlib as sw
    >>> sw.as_graph(np.array([[0, 1], [1, 0]]))
    Graph(2 nodes, 1 edges, undirected)
    """
    g = _convert(graph, directed, "sum")
    if directed is None or directed == g.directed:
        return g
    return g._replace(directed=True) if directed else g.to_undirected()


def check_nonempty_graph(graph: GraphLike, weights: WeightKind | None = None) -> Graph:
    """Return `graph` as a `Graph` with at least one node, to be measured with `weights`."""
    g = convert_graph(graph, weights=weights)
    # Ignoring the weights of a correlation matrix would count its negative entries as edges. In
    # a sparse directed graph, such as a trained network's, they are inhibitory arcs.
    can_be_correlations = not g.directed or 2 * g.n_edges > g.n_nodes * (g.n_nodes - 1)
    if (
        weights is None
        and can_be_correlations
        and g.weights is not None
        and g.weights.min(initial=0) < 0
    ):
        values = np.asarray(g.edge_weights)
        edge = int(np.argmin(values))
        raise ValueError(
            f"graph has {format_count(int((values < 0).sum()), 'negative weight')}, such as "
            f"{values[edge]:g} on {describe_edge(g, edge)}, which would count as edges; threshold "
            "the matrix, as in `matrix > 0.3`, or count every edge with "
            "`Graph(g.n_nodes, g.edges, directed=g.directed)` for `g = as_graph(graph)`"
        )
    return g


def convert_graph(
    graph: GraphLike, *, directed: bool | None = None, weights: WeightKind | None = None
) -> Graph:
    """Return `graph` as a non-empty `Graph` whose `notes` record every change.

    Parallel edges, and opposite arcs if `directed` is False, are merged by the rule for
    `weights`: strengths are summed, with 1 for an unweighted edge, and the minimum length is kept.
    """
    if weights is not None:
        check_option("weights (unless None)", weights, WEIGHT_KINDS)
    merge_rule = get_merge_rule(weights)
    g = _convert(graph, directed, merge_rule)
    if g.n_nodes == 0:
        raise ValueError("graph must have at least one node, got a graph with no nodes")
    g = _apply_multiplicities(g, weights)
    if directed is None or directed == g.directed:
        return g
    edges = EdgeList(
        g.n_nodes, g.edges, g.edge_weights, g.labels, g.directed, list(g.notes), g.weight_name
    )
    g = build_graph(edges, directed=directed, merge_rule=merge_rule)
    return _apply_multiplicities(g, weights)


def check_rankable_weights(g: Graph, weights: WeightKind | None) -> None:
    """Reject ranking edges if `weights` is None and `g.weight_name` suggests lengths."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", g.weight_name or "")
    if weights is None and not _LENGTH_WORDS.isdisjoint(word.lower() for word in words):
        raise ValueError(
            Message(
                t"the weights come from {g.weight_name!r}, so the largest may be the farthest "
                t"pairs; pass {Option('weights', 'length')} to keep the smallest, or "
                t"{Option('weights', 'strength')} to keep the largest"
            )
        )


def _apply_multiplicities(g: Graph, weights: WeightKind | None) -> Graph:
    if weights != "strength" or g.multiplicities is None:
        return g
    note = describe_change("used the number of times that each edge is listed as its weight")
    return g._replace(weights=g.multiplicities, multiplicities=None, notes=(*g.notes, note))


def _convert(graph: GraphLike, directed: bool | None, merge_rule: MergeRule) -> Graph:
    """Return `graph` as a `Graph`; `directed` applies only to the interpretation of a matrix."""
    if isinstance(graph, Graph):
        return graph
    n, pairs, weights, labels, is_directed, notes, _ = _extract_edges(graph, directed)
    g = Graph(n, pairs, directed=bool(is_directed), weights=weights, labels=labels, notes=notes)
    if g.n_edges == len(pairs):
        return g
    if weights is None:
        g = add_multiplicities(g, pairs)
    elif merge_rule == "min":
        _, weights = merge_duplicates(pairs[:, 0] * np.int64(n) + pairs[:, 1], weights, merge_rule)
        g = Graph(n, g.edges, directed=g.directed, weights=weights, labels=labels)
    notes += describe_duplicates(len(pairs) - g.n_edges, None if weights is None else merge_rule)
    return g._replace(notes=tuple(notes))


def _is_instance(value: object, module: str, name: str) -> bool:
    # A module that is not imported has no instances, and importing it is slow.
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _extract_edges(graph: GraphLike, directed: bool | None) -> EdgeList:
    """Return the edges of `graph` without self-loops; an undirected edge has tail < head."""
    if _is_instance(graph, "networkx", "Graph"):
        return _extract_networkx_edges(graph)
    if _is_instance(graph, "igraph", "Graph"):
        return _extract_igraph_edges(graph)
    if _is_instance(graph, "pandas", "DataFrame"):
        return _extract_array_edges(*_align_dataframe(graph), directed)
    if isinstance(graph, np.ndarray | list | tuple) or hasattr(graph, "tocoo"):
        return _extract_array_edges(graph, None, directed)
    raise TypeError(
        "graph must be a Graph, a networkx or igraph graph, or a square adjacency matrix "
        f"(NumPy, SciPy or pandas), got {type(graph).__name__}"
    )


def _extract_networkx_edges(graph: nx.Graph) -> EdgeList:
    labels = list(graph)
    adjacency = dict(graph.adjacency())
    rows = [adjacency[label] for label in labels]
    tails = np.repeat(np.arange(len(labels)), [len(row) for row in rows])
    heads: Iterable[int] = chain.from_iterable(rows)
    has_default_labels = labels == list(range(len(labels)))
    if not has_default_labels:
        heads = map({label: node for node, label in enumerate(labels)}.__getitem__, heads)
    pairs = np.column_stack([tails, np.fromiter(heads, np.int64, len(tails))])
    attributes = list(chain.from_iterable(row.values() for row in rows))
    if graph.is_multigraph():
        pairs = np.repeat(pairs, [len(parallel) for parallel in attributes], axis=0)
        attributes = [edge for parallel in attributes for edge in parallel.values()]
    is_loop = pairs[:, 0] == pairs[:, 1]
    indices = np.flatnonzero(~is_loop if graph.is_directed() else pairs[:, 0] < pairs[:, 1])
    notes: list[str] = [*describe_self_loops(int(is_loop.sum()))]
    weights = None
    if any(attributes) and any("weight" in edge for edge in attributes):
        weights = _check_weights(
            [attributes[edge].get("weight") for edge in indices.tolist()], notes
        )
    node_labels = None if has_default_labels else labels
    return EdgeList(len(labels), pairs[indices], weights, node_labels, graph.is_directed(), notes)


def _extract_igraph_edges(graph: Any) -> EdgeList:
    pairs = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    if not graph.is_directed():
        pairs.sort(axis=1)
    is_kept = pairs[:, 0] != pairs[:, 1]
    notes: list[str] = [*describe_self_loops(int((~is_kept).sum()))]
    weights = None
    if graph.is_weighted():
        weights = _check_weights(list(compress(graph.es["weight"], is_kept)), notes)
    labels = graph.vs["name"] if graph.is_named() else None
    if labels is not None and len(set(labels)) < len(labels):
        labels = None
        notes.append("Some nodes share a name, so nodes go by their indices.")
    return EdgeList(graph.vcount(), pairs[is_kept], weights, labels, graph.is_directed(), notes)


def _check_weights(weights: list[object], notes: list[str]) -> np.ndarray:
    """Return `weights` as an array, with 1 for None."""
    types = set(map(type, weights))
    if NoneType in types:
        notes[:0] = describe_default_weights(sum(weight is None for weight in weights))
        weights = [1 if weight is None else weight for weight in weights]
    if not all(issubclass(kind, Real | np.bool_ | NoneType) for kind in types):
        invalid = next(weight for weight in weights if not isinstance(weight, Real | np.bool_))
        raise ValueError(f"the edge attribute 'weight' must be a number, got {invalid!r}")
    return np.array(weights, float)


def _align_dataframe(frame: pd.DataFrame) -> tuple[np.ndarray, list[Hashable] | None]:
    """Return the matrix of `frame` with its columns in row order, and its labels."""
    _check_square(frame.shape)
    default_labels = list(range(len(frame)))
    # Compared as strings, since read_csv parses numeric row labels but not column labels.
    rows, columns = list(map(str, frame.index)), list(map(str, frame.columns))
    labels = list(frame.index)
    for axis, names in (("row", pd.Index(rows)), ("column", pd.Index(columns))):
        if names.has_duplicates:
            duplicate = names[names.duplicated()][0]
            raise ValueError(f"the adjacency DataFrame repeats the {axis} label {duplicate!r}")
    if set(rows) == set(columns):
        column_indices = {name: column for column, name in enumerate(columns)}
        frame = frame.iloc[:, [column_indices[name] for name in rows]]
    elif labels == default_labels:
        labels = list(frame.columns)
    elif list(frame.columns) != default_labels:
        unmatched = min(set(rows) - set(columns))
        raise ValueError(f"the adjacency DataFrame has a row {unmatched!r} but no such column")
    try:
        matrix = frame.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the adjacency DataFrame must contain numbers only: {error}") from None
    return matrix, None if labels == default_labels else labels


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"an adjacency matrix must be square, got shape {shape}; "
            "for an edge list use Graph(n, edges)"
        )


def _extract_array_edges(
    matrix: Any, labels: Sequence[Hashable] | None, directed: bool | None
) -> EdgeList:
    if not hasattr(matrix, "tocoo"):
        matrix = matrix.filled(0) if isinstance(matrix, np.ma.MaskedArray) else matrix
        matrix = convert_to_array("the adjacency matrix", matrix)
    _check_square(matrix.shape)
    n = check_integer("the number of nodes", matrix.shape[0], 0, MAX_NODES)
    if not isinstance(matrix, np.ndarray):  # in SciPy, duplicate entries mean their sum
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
    edges = extract_matrix_edges(matrix, labels, directed)
    if edges.weights is not None and not np.isfinite(edges.weights).all():
        index = np.argmin(np.isfinite(edges.weights))
        row, column = ((labels or range(n))[node] for node in edges.pairs[index])
        value = "NaN" if np.isnan(edges.weights[index]) else edges.weights[index]
        raise ValueError(
            f"the adjacency matrix must be finite, got {value} at row {row!r}, "
            f"column {column!r}; use 0 for no edge"
        )
    return edges
