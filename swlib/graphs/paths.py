"""Measures based on shortest paths. Distances follow the direction of the edges."""

import math
from typing import Literal, get_args

import numpy as np

from swlib._core.validation import check_option
from swlib.graphs.adjacency import get_adjacency
from swlib.graphs.components import is_connected
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.distances import count_all_distances, count_distances
from swlib.graphs.graph import Graph
from swlib.graphs.search_plan import BATCH_SIZE, iter_batch_chunks, plan_search
from swlib.graphs.short_searches import try_search_components, try_search_sources
from swlib.graphs.treelike_distances import try_count_treelike_distances
from swlib.graphs.weighted_paths import sum_distances
from swlib.graphs.weights import WeightKind, get_edge_lengths

type UnreachablePolicy = Literal["inf", "skip"]

_UNREACHABLE_POLICIES = get_args(UnreachablePolicy.__value__)
# Up to this node count the search is one short kernel call.
_MAX_SINGLE_CALL_NODES = 4 * BATCH_SIZE
# From this node count, a failed attempt at short searches adds under 2% to the time.
_MIN_PROBE_NODES = 8 * BATCH_SIZE
# Outside these limits the bit-parallel search is faster than one by way of the 2-core.
_MIN_TREELIKE_NODES, _MAX_TREELIKE_EDGES_PER_NODE = BATCH_SIZE, 1.15


def _count_pairs_by_distance(g: Graph) -> np.ndarray:
    """Return `distance_distribution`, perhaps with trailing zeros, by the method that suits `g`."""
    n = g.n_nodes
    forward = backward = undirected = get_adjacency(g)
    if (
        not g.directed
        and n >= _MIN_TREELIKE_NODES
        and n - 1 <= g.n_edges <= _MAX_TREELIKE_EDGES_PER_NODE * n
        and is_connected(g)
        and (counts := try_count_treelike_distances(forward)) is not None
    ):
        return counts
    if n >= _MIN_PROBE_NODES:
        try_search = try_search_sources if g.directed else try_search_components
        if try_search(forward, counts := np.zeros(n + 1, np.int64)):
            return counts
    if g.directed:
        backward, undirected = get_adjacency(g.reverse()), get_adjacency(g.to_undirected())
    if n <= _MAX_SINGLE_CALL_NODES:
        return count_all_distances(forward, backward, undirected, g.directed)
    plan, counts = plan_search(forward, backward, undirected, g.directed), np.zeros(n + 1, np.int64)
    for chunk in iter_batch_chunks(plan):
        count_distances(plan, chunk.start, chunk.stop, counts)
    return counts


def distance_distribution(graph: GraphLike) -> np.ndarray:
    """Count the ordered pairs of distinct nodes at each distance, ignoring weights.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.

    Returns
    -------
    numpy.ndarray
        Entry d is the number of pairs at distance d, up to the largest finite distance; entry 0
        is 0. The number of unreachable pairs is n(n - 1) minus the sum.

    Raises
    ------
    ValueError
        If `graph` has no nodes.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.distance_distribution(sw.Graph(3, [(0, 1), (1, 2)])).tolist()
    [0, 4, 2]
    """
    counts = _count_pairs_by_distance(check_nonempty_graph(graph))
    return counts[: np.count_nonzero(counts) + 1]


def sum_distance_counts(counts: np.ndarray) -> np.ndarray:
    """Return the sums of `compute_path_sums`, given the number of pairs at each distance."""
    distances = np.arange(1, len(counts), dtype=float)
    return np.array([counts.sum(), counts[1:] @ distances, (counts[1:] / distances).sum()])


def compute_path_sums(g: Graph, weights: WeightKind | None) -> np.ndarray:
    """Return the number of reachable ordered pairs, their sum of d and their sum of 1/d."""
    if weights is None or g.weights is None:
        return sum_distance_counts(distance_distribution(g))
    return sum_distances(get_adjacency(g), get_edge_lengths(g, weights), g.directed)


def path_length(
    graph: GraphLike, *, unreachable: UnreachablePolicy = "inf", weights: WeightKind | None = None
) -> float:
    """Compute L, the exact mean shortest-path distance over ordered pairs of distinct nodes.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    unreachable
        With "inf", L is infinite if any pair is unreachable. "skip" averages over the reachable
        pairs, so a fragmented graph can have a smaller L than a connected one.
    weights
        With None, every edge has length 1. With "length", an edge of weight w has length w.
        With "strength" it has length max(w) / w, so the strongest edge has length 1.

    Returns
    -------
    float
        The mean distance: 0 for a single node, and inf if no pair is reachable.

    Raises
    ------
    ValueError
        If `graph` has no nodes, an option is unknown, or `weights` is set and a weight is <= 0.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> g = sw.Graph(3, [(0, 1), (1, 2), (0, 2)], weights=[1, 1, 0.1])
    >>> sw.path_length(g), round(sw.path_length(g, weights="strength"), 4)
    (1.0, 1.3333)
    >>> sw.path_length(sw.Graph(5, [(0, 1), (1, 2), (3, 4)]), unreachable="skip")
    1.25
    """
    check_option("unreachable", unreachable, _UNREACHABLE_POLICIES)
    g = check_nonempty_graph(graph, weights)
    if g.n_nodes == 1:
        return 0.0
    pair_count, total, _ = compute_path_sums(g, weights)
    if pair_count == 0 or (unreachable == "inf" and pair_count < g.n_nodes * (g.n_nodes - 1)):
        return math.inf
    return float(total / pair_count)


def global_efficiency(graph: GraphLike, *, weights: WeightKind | None = None) -> float:
    """Compute the mean of 1/distance over ordered pairs of distinct nodes.

    An unreachable pair contributes 0. Distances are those of `path_length`.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    weights
        "strength" or "length" gives the meaning of the edge weights, which must be positive.
        None ignores them.

    Returns
    -------
    float
        A value from 0 to 1; with `weights="length"`, in the inverse unit of the weights, with
        no upper bound. A single node gives 0.

    Raises
    ------
    ValueError
        If `graph` has no nodes, an option is unknown, or `weights` is set and a weight is <= 0.

    References
    ----------
    Latora and Marchiori (2001). Efficient behavior of small-world networks. Physical Review
    Letters 87, 198701.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.global_efficiency(sw.Graph(5, [(0, 1), (1, 2), (3, 4)]))
    0.35
    """
    g = check_nonempty_graph(graph, weights)
    return float(compute_path_sums(g, weights)[2]) / max(g.n_nodes * (g.n_nodes - 1), 1)
