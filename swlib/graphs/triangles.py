"""Clustering coefficients and transitivity, by triangle counting."""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from swlib._core.chunking import iter_weighted_chunks
from swlib._core.jit import kernel
from swlib._core.simd import count_bits
from swlib._core.validation import check_option
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.graph import Graph
from swlib.graphs.weighted_local import sum_weighted_triangles
from swlib.graphs.weights import WeightKind, get_edge_strengths

type UnweightedConvention = Literal["fagiolo", "arcs"]
type ClusteringConvention = UnweightedConvention | Literal["barrat"]

OUTWARD, INWARD = 1, 2
_UNWEIGHTED_CONVENTIONS = get_args(UnweightedConvention.__value__)
# With at most this many CSR entries, even a complete graph needs only one short kernel call.
_MAX_SINGLE_CALL_ENTRIES = 2**20


@kernel
def _compute_arc_flags(
    undirected: Adjacency, forward: Adjacency, backward: Adjacency
) -> np.ndarray:
    flags = np.empty(len(undirected.indices), np.uint8)
    marks = np.zeros(len(undirected.indptr), np.uint8)
    for node in range(len(undirected.indptr) - 1):
        for slot in range(forward.indptr[node], forward.indptr[node + 1]):
            marks[forward.indices[slot]] = OUTWARD
        for slot in range(backward.indptr[node], backward.indptr[node + 1]):
            marks[backward.indices[slot]] |= INWARD
        for slot in range(undirected.indptr[node], undirected.indptr[node + 1]):
            flags[slot] = marks[undirected.indices[slot]]
            marks[undirected.indices[slot]] = 0
    return flags


def compute_arc_flags(graph: Graph) -> np.ndarray:
    """Return the OUTWARD and INWARD bits of each CSR entry of the undirected graph."""
    undirected = graph.to_undirected()
    return _compute_arc_flags(
        get_adjacency(undirected), get_adjacency(graph), get_adjacency(graph.reverse())
    )


@kernel
def orient_by_degree(undirected: Adjacency) -> tuple:
    """Orient each edge from lower to higher degree; also return the kept entries' original slots.

    No row is then longer than the square root of twice the number of edges, even at a hub.
    """
    n = len(undirected.indptr) - 1
    rank = np.empty(n, np.int64)
    for node in range(n):
        rank[node] = (np.int64(undirected.indptr[node + 1] - undirected.indptr[node]) << 32) + node
    indptr = np.zeros(n + 1, np.uint32)
    indices = np.empty(len(undirected.indices) // 2 + 1, np.uint32)
    slots = np.empty_like(indices)
    count = 0
    for node in range(n):
        node_rank = rank[node]
        for slot in range(undirected.indptr[node], undirected.indptr[node + 1]):
            neighbour = undirected.indices[slot]
            indices[np.uint64(count)] = neighbour
            slots[np.uint64(count)] = slot
            count += rank[neighbour] > node_rank
        indptr[node + 1] = count
    return Adjacency(indptr, indices[:count]), slots[:count]


@kernel
def _add_triangles(
    oriented: Adjacency,
    arc_counts: np.ndarray | None,
    opposite_edge_only: bool,
    start_node: int,
    stop_node: int,
    totals: np.ndarray,
) -> None:
    """Add to `totals` the triangles whose lowest-ranked node is in [`start_node`, `stop_node`).

    Given the `arc_counts` of the edges, a triangle contributes the product over its three edges,
    or with `opposite_edge_only` the count of the edge opposite the node.
    """
    indptr, indices = oriented
    marks = np.zeros(len(totals), np.uint8)
    for low in range(np.uint32(start_node), np.uint32(stop_node)):
        start, stop = indptr[low], indptr[low + 1]
        if stop - start < 2:
            continue
        for slot in range(start, stop):
            marks[indices[slot]] = 1 if arc_counts is None else arc_counts[slot]
        for slot in range(start, stop):
            middle = indices[slot]
            low_total = middle_total = np.int64(0)
            for middle_slot in range(indptr[middle], indptr[middle + 1]):
                high = indices[middle_slot]
                low_count = middle_count = high_count = np.int64(marks[high])
                if arc_counts is not None:
                    if opposite_edge_only:
                        low_count = (middle_count > 0) * np.int64(arc_counts[middle_slot])
                        high_count = (middle_count > 0) * np.int64(arc_counts[slot])
                    else:
                        high_count *= np.int64(arc_counts[slot] * arc_counts[middle_slot])
                        low_count = middle_count = high_count
                totals[high] += high_count
                middle_total += middle_count
                low_total += low_count
            totals[middle] += middle_total
            totals[low] += low_total
        for slot in range(start, stop):
            marks[indices[slot]] = 0


def _count_triangles(
    oriented: Adjacency, arc_counts: np.ndarray | None, opposite_edge_only: bool
) -> np.ndarray:
    totals = np.zeros(len(oriented.indptr) - 1, np.int64)
    chunks: Iterable[slice] = [slice(0, len(totals))]
    if len(oriented.indices) > _MAX_SINGLE_CALL_ENTRIES // 2:
        row_lengths = np.diff(oriented.indptr)
        chunks = iter_weighted_chunks(row_lengths * float(row_lengths.max()))
    for chunk in chunks:
        _add_triangles(oriented, arc_counts, opposite_edge_only, chunk.start, chunk.stop, totals)
    return totals


@kernel
def _count_dense_triangles(undirected: Adjacency, word_count: int) -> np.ndarray:
    """Count each node's triangles by intersecting rows of the adjacency matrix, stored as bits."""
    indptr, indices = undirected
    n, one = len(indptr) - 1, np.uint64(1)
    matrix, totals = np.zeros((n, word_count), np.uint64), np.zeros(n, np.int64)
    for node in range(np.uint64(n)):
        for slot in range(indptr[node], indptr[node + one]):
            matrix[indices[slot], node >> np.uint64(6)] |= one << (node & np.uint64(63))
    for node in range(np.uint64(n)):
        for slot in range(indptr[node], indptr[node + one]):
            neighbour = indices[slot]
            if neighbour > node:
                break
            common_count = 0
            for word in range(np.uint64(word_count)):
                common_count += count_bits(matrix[node, word] & matrix[neighbour, word])
            totals[node] += common_count
            totals[neighbour] += common_count
    return totals >> 1


@kernel
def _compute_undirected_clustering(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Compute `node_clustering` in one kernel call, since call overhead dominates small graphs."""
    n = len(indptr) - 1
    undirected = Adjacency(indptr.view(np.uint32), indices.view(np.uint32))
    word_count, coefficients = (n + 63) // 64, np.empty(n)
    if 2 * word_count * n <= len(indices):  # a row of bits is no longer than a mean oriented row
        triangle_counts = _count_dense_triangles(undirected, word_count)
    else:
        oriented, triangle_counts = orient_by_degree(undirected)[0], np.zeros(n, np.int64)
        _add_triangles(oriented, None, np.bool_(False), np.int64(0), n, triangle_counts)
    for node in range(n):
        k = np.int64(indptr[node + 1] - indptr[node])
        coefficients[node] = triangle_counts[node] / max(k * (k - 1) // 2, 1)
    return coefficients


def _count_possible_directed_triangles(g: Graph) -> np.ndarray:
    total_degrees = g.degrees + g.reverse().degrees
    return total_degrees * (total_degrees - 1) - 2 * (total_degrees - g.to_undirected().degrees)


def _count_actual_and_possible_triangles(
    graph: GraphLike, convention: ClusteringConvention
) -> tuple[np.ndarray, np.ndarray]:
    check_option("convention", convention, _UNWEIGHTED_CONVENTIONS)
    g = check_nonempty_graph(graph)
    oriented, slots = orient_by_degree(get_adjacency(g.to_undirected()))
    k = g.to_undirected().degrees
    if not g.directed:
        return _count_triangles(oriented, None, False), k * (k - 1) // 2
    triangle_counts = _count_triangles(
        oriented, np.bitwise_count(compute_arc_flags(g)[slots]), convention == "arcs"
    )
    return triangle_counts, k * (
        k - 1
    ) if convention == "arcs" else _count_possible_directed_triangles(g)


def _compute_weighted_clustering(
    g: Graph, convention: ClusteringConvention, weights: WeightKind
) -> np.ndarray:
    options = ("fagiolo",) if g.directed else ("fagiolo", "barrat")
    check_option(f"convention (with weights{' and directions' * g.directed})", convention, options)
    triangle_counts = sum_weighted_triangles(
        g, get_edge_strengths(g, weights), convention == "barrat"
    )
    max_counts = (
        _count_possible_directed_triangles(g) if g.directed else g.degrees * (g.degrees - 1) // 2
    )
    return triangle_counts / np.maximum(max_counts, 1)


def node_clustering(
    graph: GraphLike,
    *,
    convention: ClusteringConvention = "fagiolo",
    weights: WeightKind | None = None,
) -> np.ndarray:
    """Compute each node's local clustering coefficient.

    The coefficient is the fraction of the possible edges among the node's k neighbours that
    exist. With `weights`, a triangle contributes the geometric mean of the strengths u of its
    edges (Onnela et al. 2005, as in networkx), where u = w / max(w) for "strength" and
    u = min(w) / w for "length".

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    convention
        In a directed graph, "fagiolo" divides the directed triangles of every orientation by the
        maximum that the node's arcs allow (Fagiolo 2007, as in networkx). "arcs", only without
        `weights`, is the fraction of the k(k - 1) possible arcs among the k in- and
        out-neighbours. The two agree on an undirected graph. "barrat", only with `weights` on
        an undirected graph, weights a triangle by its two edges at the node (Barrat et al. 2004).
    weights
        "strength" or "length" gives the meaning of the edge weights, which must be positive.
        None ignores them.

    Returns
    -------
    numpy.ndarray
        Values from 0 to 1, of shape (n_nodes,); 0 for a node with fewer than two neighbours.

    Raises
    ------
    ValueError
        If `graph` has no nodes, an option is unknown or does not apply, or `weights` is set and
        a weight is <= 0.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.node_clustering(sw.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])).round(2).tolist()
    [1.0, 1.0, 0.33, 0.0]
    """
    g = check_nonempty_graph(graph, weights)
    if weights is not None:
        return _compute_weighted_clustering(g, convention, weights)
    if not g.directed and len(g.indices) <= _MAX_SINGLE_CALL_ENTRIES:
        check_option("convention", convention, _UNWEIGHTED_CONVENTIONS)
        return _compute_undirected_clustering(g.indptr, g.indices)
    triangle_counts, max_counts = _count_actual_and_possible_triangles(g, convention)
    return triangle_counts / np.maximum(max_counts, 1)


def clustering(
    graph: GraphLike,
    *,
    convention: ClusteringConvention = "fagiolo",
    weights: WeightKind | None = None,
) -> float:
    """Compute C, the mean of `node_clustering` over all nodes.

    A node with fewer than two neighbours counts as 0.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    convention
        The definition for directed or weighted graphs; see `node_clustering`.
    weights
        "strength" or "length" gives the meaning of the edge weights, which must be positive.
        None ignores them.

    Returns
    -------
    float
        A value from 0 to 1.

    Raises
    ------
    ValueError
        If `graph` has no nodes, an option is unknown or does not apply, or `weights` is set and
        a weight is <= 0.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> round(sw.clustering(sw.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])), 4)
    0.5833
    """
    coefficients = node_clustering(graph, convention=convention, weights=weights)
    return float(np.add.reduce(coefficients)) / len(coefficients)


def transitivity(graph: GraphLike, *, convention: UnweightedConvention = "fagiolo") -> float:
    """Compute the transitivity: 3 × the number of triangles / the number of connected triples.

    The counts of `node_clustering` are summed before the division, so high-degree nodes have more
    weight than in `clustering`. This also applies to directed graphs, for which networkx
    considers successors only. Weights are ignored.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    convention
        The definition for directed graphs; see `node_clustering`.

    Returns
    -------
    float
        A value from 0 to 1; 0 if there is no connected triple.

    Raises
    ------
    ValueError
        If `graph` has no nodes, or `convention` is unknown.

    References
    ----------
    Newman (2003). The structure and function of complex networks. SIAM Review 45, 167.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.transitivity(sw.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)]))
    0.6
    """
    triangle_counts, max_counts = _count_actual_and_possible_triangles(graph, convention)
    return float(triangle_counts.sum() / max(max_counts.sum(), 1))
