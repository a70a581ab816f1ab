"""Designed networks: Baran's stars and meshes, and rings whose shortcuts meet at centres."""

import numpy as np
lazy from scipy.sparse import csgraph

from swlib._core.validation import Seed, check_integer, make_rng
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.generators import ring_lattice, unrank_ring_pairs
from swlib.graphs.graph import MAX_NODES, Graph
from swlib.graphs.paths import path_length

# With more shortcut endpoints than this, `path_length` is faster.
_MAX_JUNCTIONS = 400
_ENTRIES_PER_BLOCK = 2**15


def star_of_stars(n: int, centres: int = 1) -> Graph:
    """Build a two-level tree: Baran's centralised (one centre) or decentralised network.

    Nodes 0 to `centres` - 1 are the centres, and node 0 is adjacent to the other centres. Every
    remaining node i is a leaf of centre i % centres.

    Parameters
    ----------
    n
        The number of nodes, >= 1.
    centres
        The number of centres, from 1 to n.

    Returns
    -------
    swlib.Graph
        An undirected tree.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Baran (1964). On distributed communications networks. IEEE Transactions on Communications
    Systems 12, 1.

    Examples
    --------
    >>> from swlib.processes import star_of_stars
    >>> star_of_stars(6, centres=2).edges.tolist()
    [[0, 1], [0, 2], [0, 4], [1, 3], [1, 5]]
    """
    n = check_integer("n", n, 1, MAX_NODES)
    centres, nodes = check_integer("centres", centres, 1, n), np.arange(1, n)
    return Graph(n, np.column_stack([np.where(nodes < centres, 0, nodes % centres), nodes]))


def mesh(side: int, redundancy: int = 2) -> Graph:
    """Build Baran's distributed network: a square lattice with open boundaries.

    Parameters
    ----------
    side
        The number of rows and of columns, from 1 to 10,000.
    redundancy
        The approximate number of edges per node: 2 is the square grid, 3 adds one diagonal of
        each square, and 4 adds both.

    Returns
    -------
    swlib.Graph
        An undirected graph in which node i is in row i // side and column i % side.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Baran (1964). On distributed communications networks. IEEE Transactions on Communications
    Systems 12, 1.

    Examples
    --------
    >>> from swlib.processes import mesh
    >>> [mesh(3, redundancy).n_edges for redundancy in (2, 3, 4)]
    [12, 16, 20]
    """
    side = check_integer("side", side, 1, 10_000)
    redundancy = check_integer("redundancy", redundancy, 2, 4)
    nodes = np.arange(side * side, dtype=np.int32).reshape(side, side)
    directions = [
        (nodes[:, :-1], nodes[:, 1:]),
        (nodes[:-1], nodes[1:]),
        (nodes[:-1, :-1], nodes[1:, 1:]),
        (nodes[:-1, 1:], nodes[1:, :-1]),
    ]
    edges = [np.stack(endpoints, axis=-1).reshape(-1, 2) for endpoints in directions[:redundancy]]
    return Graph(side * side, np.concatenate(edges))


def shortcut_ring(n: int, m: int, centres: int = 1, seed: Seed = None) -> Graph:
    """Build a cycle of `n` nodes with exactly `m` shortcuts.

    The shortcuts form a tree on m + 1 evenly spaced nodes, of which `centres` are evenly spaced
    centres. Node 0 is a centre and is adjacent to the other centres; each remaining node of the
    tree is adjacent to its nearest centre.

    Parameters
    ----------
    n
        The number of nodes, >= 3.
    m
        The number of shortcuts, from 0 to n // 2 - 1.
    centres
        The number of centres, up to m + 1. With 0, the shortcuts are uniform among the
        non-adjacent pairs.
    seed
        An integer, a NumPy `Generator` or None. Used only if `centres` is 0.

    Returns
    -------
    swlib.Graph
        An undirected graph with n + m edges.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Nishikawa, Motter, Lai and Hoppensteadt (2002). Smallest small-world network. Physical
    Review E 66, 046139.

    Examples
    --------
    >>> from swlib.processes import shortcut_ring
    >>> shortcut_ring(12, 3).degrees.tolist()
    [5, 2, 2, 3, 2, 2, 3, 2, 2, 3, 2, 2]
    """
    n = check_integer("n", n, 3, MAX_NODES)
    m = check_integer("m", m, 0, n // 2 - 1)
    centres, rng = check_integer("centres", centres, 0, m + 1), make_rng(seed)
    if centres == 0:
        tails, heads = unrank_ring_pairs(n, n + rng.choice(n * (n - 3) // 2, m, replace=False)).T
    else:
        endpoints = np.arange(1, m + 1)
        nearest_centres = (2 * endpoints * centres + m + 1) // (2 * (m + 1)) % centres
        centre_endpoints = (2 * nearest_centres * (m + 1) + centres) // (2 * centres)
        parents = np.where(centre_endpoints == endpoints, 0, centre_endpoints)
        tails, heads = np.array([parents, endpoints]) * n // (m + 1)
    return Graph(n, np.concatenate([ring_lattice(n, 2).edges, np.column_stack([tails, heads])]))


def _sum_segment_distances(
    start: np.ndarray | int, end: np.ndarray | int, length: np.ndarray
) -> np.ndarray:
    """Return the sum of min(start + y, end + length - y) for y from 0 to length - 1."""
    via_start = (end + length - start) >> 1
    via_end = length - via_start
    return (
        (via_start + 1) * start
        + (via_end - 1) * end
        + ((via_start * (via_start + 1) + via_end * (via_end - 1)) >> 1)
    )


def ring_path_length(graph: GraphLike) -> float:
    """Compute `path_length`, with a faster algorithm for a cycle with few shortcuts.

    Only the distances between shortcut endpoints are searched; distances along the ring segments
    between them are summed in closed form.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts. It is passed to `path_length` if it is
        directed, lacks an edge from some node i to i + 1 (mod n), or has more than about 400
        shortcut endpoints.

    Returns
    -------
    float
        The mean distance over ordered pairs of distinct nodes, in edges.

    Raises
    ------
    ValueError
        If `graph` has no nodes.

    Examples
    --------
    >>> from swlib.processes import ring_path_length, shortcut_ring
    >>> round(ring_path_length(shortcut_ring(10_000, 9)), 1)
    476.6
    """
    g = check_nonempty_graph(graph)
    n, edges = g.n_nodes, g.edges
    on_ring = np.isin(edges[:, 1] - edges[:, 0], (1, n - 1))
    junctions = np.union1d(edges[~on_ring], [0])
    if g.directed or on_ring.sum() != n or len(junctions) > _MAX_JUNCTIONS:
        return path_length(g)
    lengths = np.diff(junctions, append=n)
    segments = np.arange(len(junctions))
    next_junctions = np.roll(segments, -1)
    edge_lengths = np.zeros((len(segments), len(segments)))
    edge_lengths[segments, next_junctions] = lengths
    edge_lengths[tuple(np.searchsorted(junctions, edges[~on_ring]).T)] = 1
    junction_distances = csgraph.dijkstra(edge_lengths, directed=False).astype(np.int64)
    total, block_size = 0.0, _ENTRIES_PER_BLOCK // len(segments)
    for start in range(0, n, block_size):
        sources = np.arange(start, min(start + block_size, n))
        source_segments = np.searchsorted(junctions, sources, side="right") - 1
        backward_offsets = sources - junctions[source_segments]
        forward_offsets = lengths[source_segments] - backward_offsets
        distances = np.minimum(
            backward_offsets[:, None] + junction_distances[source_segments],
            forward_offsets[:, None] + junction_distances[next_junctions[source_segments]],
        )
        totals = _sum_segment_distances(distances, distances[:, next_junctions], lengths)
        # A source splits the segment that contains it in two.
        rows = sources - start
        totals[rows, source_segments] = _sum_segment_distances(
            distances[rows, source_segments], 0, backward_offsets
        )
        totals[rows, source_segments] += _sum_segment_distances(
            0, distances[rows, next_junctions[source_segments]], forward_offsets
        )
        total += totals.sum(dtype=float)
    return float(total) / (n * (n - 1))
