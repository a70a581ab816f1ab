"""Component sizes under node or edge removal. Directions and weights are ignored.

A curve is computed in reverse with a union-find structure (Newman and Ziff 2001), so the whole
curve costs about one pass over the edges.
"""

import reprlib
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from swlib._core.jit import inner, kernel
from swlib._core.validation import Seed, check_finite_array, check_option, make_rng
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.graph import check_node_indices

type RemovalStrategy = Literal["random", "degree", "adaptive"]

_STRATEGIES = get_args(RemovalStrategy.__value__)


@inner
def _find_root(parents: np.ndarray, node: int) -> int:
    """Return the root of the set that contains `node`, with path halving."""
    ancestor = parents[node]
    while ancestor != parents[ancestor]:
        parents[node] = parents[ancestor]
        node = parents[node]
        ancestor = parents[node]
    return ancestor


@inner
def _union_by_size(parents: np.ndarray, sizes: np.ndarray, root: int, other_root: int) -> int:
    """Merge the sets of two distinct roots, and return the new root."""
    if sizes[root] < sizes[other_root]:
        root, other_root = other_root, root
    parents[other_root] = root
    sizes[root] += sizes[other_root]
    return root


@kernel
def _restore_nodes(graph: Adjacency, order: np.ndarray) -> np.ndarray:
    """Return the largest component size after each removal, by adding `order` in reverse."""
    indptr, indices = graph
    n = len(order)
    parents, sizes = np.arange(n).astype(np.uint32), np.ones(n, np.uint32)
    is_present, present_neighbours = np.zeros(n, np.uint8), np.empty(n, np.uint32)
    largest_sizes = np.zeros(n + 1, np.int64)
    for step in range(n - 1, -1, -1):
        root = node = order[step]
        # Collecting the present neighbours first avoids an unpredictable branch.
        count = 0
        for slot in range(indptr[node], indptr[node + 1]):
            present_neighbours[np.uint64(count)] = indices[slot]
            count += is_present[indices[slot]]
        for index in range(count):
            other_root = _find_root(parents, present_neighbours[index])
            if other_root != root:
                root = _union_by_size(parents, sizes, root, other_root)
        is_present[node] = 1
        largest_sizes[step] = max(largest_sizes[step + 1], np.int64(sizes[root]))
    return largest_sizes


@kernel
def _order_by_remaining_degree(
    graph: Adjacency, degrees: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the reversed order of removal by highest remaining degree. Overwrites `degrees`."""
    indptr, indices = graph
    n = len(degrees)
    # `nodes` stays sorted by degree; those of degree d begin at starts[d].
    starts = np.zeros(degrees.max() + 1, np.int64)
    for degree in degrees:
        starts[degree] += 1
    starts = np.cumsum(starts)
    nodes, positions = np.empty(n, np.int32), np.empty(n, np.int32)
    for node in range(n):
        starts[degrees[node]] -= 1
        positions[node] = starts[degrees[node]]
        nodes[positions[node]] = node
    for end in range(n - 1, -1, -1):
        start = starts[degrees[nodes[end]]]
        hub = nodes[start + np.int64(rng.random() * (end + 1 - start))]
        _swap_into_position(nodes, positions, hub, end)
        for slot in range(indptr[hub], indptr[hub + 1]):
            neighbour = indices[slot]
            if positions[neighbour] < end:
                _swap_into_position(nodes, positions, neighbour, starts[degrees[neighbour]])
                starts[degrees[neighbour]] += 1
                degrees[neighbour] -= 1
    return nodes


@inner
def _swap_into_position(nodes: np.ndarray, positions: np.ndarray, node: int, position: int) -> None:
    """Swap `node` with the node at `position`."""
    displaced = nodes[position]
    nodes[positions[node]], positions[displaced] = displaced, positions[node]
    nodes[position], positions[node] = node, position


def removal_order(
    graph: GraphLike, strategy: RemovalStrategy = "random", seed: Seed = None
) -> np.ndarray:
    """Return the order in which a failure or attack strategy removes the nodes.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts. Directions and weights are ignored.
    strategy
        "random" is uniform failure. "degree" removes by decreasing degree in the intact graph.
        "adaptive" recomputes the degrees after each removal. Ties are broken at random.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        A permutation of the node indices, of shape (n_nodes,).

    Raises
    ------
    ValueError
        If `graph` has no nodes, or `strategy` is unknown.

    References
    ----------
    Albert, Jeong and Barabási (2000). Error and attack tolerance of complex networks.
    Nature 406, 378.

    Examples
    --------
    >>> from swlib.processes import removal_order, star_of_stars
    >>> int(removal_order(star_of_stars(5), "degree", seed=0)[0])
    0
    """
    check_option("strategy", strategy, _STRATEGIES)
    g, rng = check_nonempty_graph(graph).to_undirected(), make_rng(seed)
    if strategy == "adaptive":
        return _order_by_remaining_degree(get_adjacency(g), g.degrees, rng)[::-1].astype(np.int64)
    order = rng.permutation(g.n_nodes)
    return order if strategy == "random" else order[np.argsort(-g.degrees[order], kind="stable")]


def removal_curve(
    graph: GraphLike, order: RemovalStrategy | ArrayLike = "random", seed: Seed = None
) -> np.ndarray:
    """Compute the size of the largest component after each node removal.

    The whole curve costs about one pass over the edges.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts. Directions and weights are ignored.
    order
        A strategy of `removal_order`, or a permutation of the node indices.
    seed
        An integer, a NumPy `Generator` or None. Used only if `order` is a strategy.

    Returns
    -------
    numpy.ndarray
        Entry i, for i from 0 to n_nodes, is the node count of the largest component after
        i removals.

    Raises
    ------
    ValueError
        If `graph` has no nodes, or `order` is neither a strategy nor a permutation.

    References
    ----------
    Newman and Ziff (2001). Fast Monte Carlo algorithm for site or bond percolation. Physical
    Review E 64, 016706.

    Examples
    --------
    >>> import networkx as nx
    >>> from swlib.processes import removal_curve
    >>> removal_curve(nx.path_graph(5), [2, 0, 4, 1, 3]).tolist()
    [5, 2, 2, 1, 1, 0]
    """
    g, seed = check_nonempty_graph(graph).to_undirected(), make_rng(seed)
    if isinstance(order, str):
        nodes = removal_order(g, check_option("order", order, _STRATEGIES), seed)
    else:
        nodes = check_node_indices("order", order, g.n_nodes)
        _check_permutation(nodes, g.n_nodes)
    return _restore_nodes(get_adjacency(g), nodes.astype(np.uint32))


def _check_permutation(order: np.ndarray, n: int) -> None:
    if order.shape != (n,):
        raise ValueError(f"order must have shape ({n},), one entry per node, got {order.shape}")
    is_listed = np.zeros(n, bool)
    is_listed[order] = True
    if not is_listed.all():
        raise ValueError(
            f"order must list each node once, got no entry for node {is_listed.argmin()}"
        )


@kernel
def _add_random_edges(
    n: int, edges: np.ndarray, stops: np.ndarray, rng: np.random.Generator
) -> tuple:
    """Return the largest size and the sum of squared sizes after each of `stops` random edges."""
    parents, sizes = np.arange(n).astype(np.uint32), np.ones(n, np.uint32)
    largest_sizes, square_sums = np.empty(len(stops), np.int64), np.empty(len(stops), np.int64)
    max_size, square_sum, start = np.int64(1), np.int64(n), 0
    for index, stop in enumerate(stops):
        for edge in range(start, stop):
            sampled_edge = edge + np.int64(rng.random() * (len(edges) - edge))
            root = _find_root(parents, edges[sampled_edge, 0])
            other_root = _find_root(parents, edges[sampled_edge, 1])
            edges[sampled_edge, 0], edges[sampled_edge, 1] = edges[edge, 0], edges[edge, 1]
            if root != other_root:
                square_sum += 2 * np.int64(sizes[root]) * np.int64(sizes[other_root])
                max_size = max(
                    max_size, np.int64(sizes[_union_by_size(parents, sizes, root, other_root)])
                )
        largest_sizes[index], square_sums[index], start = max_size, square_sum, stop
    return largest_sizes, square_sums


def bond_percolation(graph: GraphLike, chances: ArrayLike, seed: Seed = None) -> pd.DataFrame:
    """Sample bond percolation: retain each edge independently, at several probabilities.

    The samples are nested: an edge retained at one probability is retained at all higher ones.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts. Directions and weights are ignored.
    chances
        The retention probabilities, from 0 to 1: a scalar or a non-decreasing 1-D sequence.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    pandas.DataFrame
        One row per probability, with the columns `chance`, `largest` (the node count of the
        largest component) and `mean` (the mean size of the component of a uniform node,
        sum(s^2) / n). On an undirected graph the expectation of `mean` is the expected size of
        an `outbreak` with that transmission probability.

    Raises
    ------
    ValueError
        If `graph` has no nodes, or `chances` is out of range or decreases.

    References
    ----------
    Newman and Ziff (2001). Fast Monte Carlo algorithm for site or bond percolation. Physical
    Review E 64, 016706.

    Examples
    --------
    >>> import networkx as nx
    >>> from swlib.processes import bond_percolation
    >>> bond_percolation(nx.path_graph(5), [0, 1], seed=0)
       chance  largest  mean
    0     0.0        1   1.0
    1     1.0        5   5.0
    """
    g, rng = check_nonempty_graph(graph).to_undirected(), make_rng(seed)
    probabilities = np.atleast_1d(check_finite_array("chances", chances)).astype(float)
    if probabilities.ndim != 1:
        raise ValueError(
            f"chances must be a scalar or a 1-D array, got shape {probabilities.shape}"
        )
    increments = np.diff(probabilities, prepend=0, append=1)
    if not (increments >= 0).all():
        raise ValueError(
            "chances must be non-decreasing and from 0 to 1, "
            f"got {reprlib.repr(probabilities.tolist())}"
        )
    stops = np.cumsum(rng.multinomial(g.n_edges, increments))[:-1]
    largest_sizes, square_sums = _add_random_edges(g.n_nodes, g.edges.astype(np.uint32), stops, rng)
    return pd.DataFrame(
        {"chance": probabilities, "largest": largest_sizes, "mean": square_sums / g.n_nodes}
    )
