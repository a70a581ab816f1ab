"""Local efficiency, and the connectivity lengths that invert both efficiencies."""

import math
from typing import NamedTuple

import numpy as np

from swlib._core.chunking import iter_weighted_chunks
from swlib._core.jit import inner, kernel
from swlib._core.simd import allocate_rows, count_bits, load, store
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.distances import WORD_BITS, count_all_distances
from swlib.graphs.graph import Graph
from swlib.graphs.paths import global_efficiency
from swlib.graphs.search_plan import BATCH_SIZE
from swlib.graphs.triangles import INWARD, OUTWARD, compute_arc_flags, orient_by_degree
from swlib.graphs.weighted_local import compute_weighted_efficiencies
from swlib.graphs.weights import WeightKind, get_edge_strengths

# A larger neighbourhood can take seconds, so it is measured as a subgraph, in chunks.
_MAX_KERNEL_DEGREE = 16_384


@inner
def _sum_inverse_distances_in_words(
    k: int, edges: np.ndarray, directed: bool, masks: np.ndarray
) -> float:
    """Return the sum of 1/distance among `k` <= 64 nodes, with one bitset of reach per node."""
    reach, next_reach = masks[0], masks[1]
    for node in range(k):
        reach[node] = next_reach[node] = np.uint64(1) << np.uint64(node)
    total, previous_count = 0.0, k
    for distance in range(1, k):
        for edge in range(len(edges)):
            tail, head = edges[edge, 0], edges[edge, 1]
            next_reach[tail] |= reach[head]
            if not directed:
                next_reach[head] |= reach[tail]
        pair_count = 0
        for node in range(k):
            reach[node] = next_reach[node]
            pair_count += count_bits(next_reach[node])
        total += (pair_count - previous_count) / distance
        if pair_count in (previous_count, k * k):
            break
        previous_count = pair_count
    return total


@kernel
def _sum_inverse_distances_in_rows(k: int, edges: np.ndarray, directed: bool) -> float:
    """Return the sum of 1/distance among `k` <= 512 nodes, with one row of bits per node."""
    rows = allocate_rows(2 * k, np.uint64)
    reach, next_reach = rows[:k], rows[k:]
    for node in range(k):
        next_reach[node, node >> 6] = np.uint64(1) << np.uint64(node & 63)
        store(reach, node, load(next_reach, node))
    total, previous_count = 0.0, k
    for distance in range(1, k):
        for edge in range(len(edges)):
            tail, head = edges[edge, 0], edges[edge, 1]
            store(next_reach, tail, load(next_reach, tail) | load(reach, head))
            if not directed:
                store(next_reach, head, load(next_reach, head) | load(reach, tail))
        pair_count = 0
        for node in range(k):
            store(reach, node, load(next_reach, node))
            pair_count += count_bits(load(next_reach, node))
        total += (pair_count - previous_count) / distance
        if pair_count in (previous_count, k * k):
            break
        previous_count = pair_count
    return total


@kernel
def _build_adjacency(k: int, edges: np.ndarray, forward: bool, backward: bool) -> Adjacency:
    """Return the CSR arrays of `edges` taken forward, backward or in both directions."""
    columns = range(0 if forward else 1, 2 if backward else 1)
    cursor = np.zeros(k + 2, np.uint32)
    for column in columns:
        for edge in range(len(edges)):
            cursor[edges[edge, column] + 2] += 1
    for node in range(k):
        cursor[node + 2] += cursor[node + 1]
    indices = np.empty(cursor[k + 1], np.uint32)
    for column in columns:
        for edge in range(len(edges)):
            row = edges[edge, column] + 1
            indices[cursor[row]] = edges[edge, 1 - column]
            cursor[row] += 1
    return Adjacency(cursor[: k + 1], indices)


@kernel
def _sum_inverse_distances(k: int, edges: np.ndarray, directed: bool, masks: np.ndarray) -> float:
    """Return the sum of 1/distance over the ordered pairs of the `k` nodes that `edges` joins."""
    if k > WORD_BITS:
        # Drop the isolated nodes, which contribute 0 and are common among a hub's neighbours.
        new_indices = np.full(k, -1, np.int32)
        k = 0
        for edge in range(len(edges)):
            for column in range(2):
                node = edges[edge, column]
                if new_indices[node] < 0:
                    new_indices[node] = k
                    k += 1
                edges[edge, column] = new_indices[node]
    if k <= WORD_BITS:
        return _sum_inverse_distances_in_words(k, edges, directed, masks)
    if k <= BATCH_SIZE:
        return _sum_inverse_distances_in_rows(k, edges, directed)
    forward = backward = undirected = _build_adjacency(k, edges, np.bool_(True), np.bool_(True))
    if directed:
        forward = _build_adjacency(k, edges, directed, not directed)
        backward = _build_adjacency(k, edges, not directed, directed)
    counts = count_all_distances(forward, backward, undirected, directed)
    total = 0.0
    for distance in range(1, len(counts)):
        total += counts[distance] / distance
    return total


@kernel
def _fill_node_efficiencies(
    undirected: Adjacency,
    oriented: Adjacency,
    flags: np.ndarray | None,
    nodes: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` with the efficiency of each of `nodes`."""
    indptr, indices = oriented
    position = np.zeros(len(indptr), np.uint32)  # 1 + index among the neighbours, or 0
    edges = np.empty((2 * len(indices) + 1, 2), np.uint32)
    masks = np.empty((2, WORD_BITS), np.uint64)
    for offset, node in enumerate(nodes):
        neighbours = undirected.indices[undirected.indptr[node] : undirected.indptr[node + 1]]
        k = len(neighbours)
        if k < 2:
            continue
        for index in range(k):
            position[neighbours[index]] = index + 1
        edge_count = np.int64(0)
        for index in range(k):
            neighbour = neighbours[index]
            for slot in range(indptr[neighbour], indptr[neighbour + 1]):
                other_index = np.int64(position[indices[slot]]) - 1
                edges[np.uint64(edge_count), 0] = index
                edges[np.uint64(edge_count), 1] = other_index & 0x7FFFFFFF
                if flags is None:
                    edge_count += other_index >= 0
                elif other_index >= 0:
                    edge_count += (flags[slot] & OUTWARD) > 0
                    edges[edge_count, 0], edges[edge_count, 1] = other_index, index
                    edge_count += (flags[slot] & INWARD) > 0
        for neighbour in neighbours:
            position[neighbour] = 0
        if edge_count:
            directed = np.bool_(flags is not None)
            out[offset] = _sum_inverse_distances(k, edges[:edge_count], directed, masks) / (
                k * (k - 1)
            )


def compute_node_efficiencies(
    g: Graph, nodes: np.ndarray, weights: WeightKind | None
) -> np.ndarray:
    """Return `node_efficiency` for `nodes` only, without validation."""
    if weights is not None and g.weights is not None:
        return compute_weighted_efficiencies(g, get_edge_strengths(g, weights), nodes)
    undirected = get_adjacency(g.to_undirected())
    oriented, slots = orient_by_degree(undirected)
    flags = compute_arc_flags(g)[slots] if g.directed else None
    result = np.zeros(len(nodes))
    if len(undirected.indices) <= _MAX_KERNEL_DEGREE:
        _fill_node_efficiencies(undirected, oriented, flags, nodes, result)
        return result
    k = g.to_undirected().degrees[nodes]
    for index in np.flatnonzero(k > _MAX_KERNEL_DEGREE):
        start = undirected.indptr[nodes[index]]
        result[index] = global_efficiency(g.subgraph(undirected.indices[start : start + k[index]]))
    small_indices = np.flatnonzero(k <= _MAX_KERNEL_DEGREE)
    for chunk in iter_weighted_chunks(k[small_indices] * (200 + 2 * k[small_indices])):
        efficiencies = np.zeros(chunk.stop - chunk.start)
        _fill_node_efficiencies(
            undirected, oriented, flags, nodes[small_indices[chunk]], efficiencies
        )
        result[small_indices[chunk]] = efficiencies
    return result


def node_efficiency(graph: GraphLike, *, weights: WeightKind | None = None) -> np.ndarray:
    """Compute the global efficiency of the subgraph induced by each node's neighbours.

    Paths stay inside the neighbourhood, which excludes the node itself, as in networkx; igraph
    allows them to leave it. In a directed graph the neighbourhood is the union of the in- and
    out-neighbours, and paths follow the arcs.

    With `weights`, and strengths u as in `node_clustering`, neighbours j and h of node i
    contribute (u_ij u_ih)^(1/3) / d_jh, where each edge has length u^(-1/3), which for undirected
    graphs agrees with the Brain Connectivity Toolbox. Of two opposite arcs between i and j, the
    stronger gives u_ij. The Toolbox sums them instead, with or without weights, so its directed
    values differ.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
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
        If `graph` has no nodes, an option is unknown, or `weights` is set and a weight is <= 0.

    References
    ----------
    Latora and Marchiori (2001). Efficient behavior of small-world networks. Physical Review
    Letters 87, 198701.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.node_efficiency(sw.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])).round(2).tolist()
    [1.0, 1.0, 0.33, 0.0]
    """
    g = check_nonempty_graph(graph, weights)
    return compute_node_efficiencies(g, np.arange(g.n_nodes), weights)


def local_efficiency(graph: GraphLike, *, weights: WeightKind | None = None) -> float:
    """Compute the local efficiency: the mean of `node_efficiency` over all nodes.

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
        A value from 0 to 1.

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
    >>> round(sw.local_efficiency(sw.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])), 4)
    0.5833
    """
    return float(node_efficiency(graph, weights=weights).mean())


class ConnectivityLengths(NamedTuple):
    """The result of `connectivity_lengths`.

    Attributes
    ----------
    d_global
        1 / global efficiency: the harmonic mean distance, in edges.
    d_local
        1 / local efficiency, in edges.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.connectivity_lengths(sw.ring_lattice(5, 4))
    ConnectivityLengths(d_global=1.0, d_local=1.0)
    """

    d_global: float
    d_local: float


def invert_efficiency(efficiency: float) -> float:
    """Return 1 / `efficiency`, or inf if `efficiency` is 0."""
    return 1 / efficiency if efficiency else math.inf


def connectivity_lengths(graph: GraphLike) -> ConnectivityLengths:
    """Compute D_global = 1 / global efficiency and D_local = 1 / local efficiency.

    D_global is the harmonic mean distance. D_local inverts the mean efficiency, because the mean
    of the nodes' inverse efficiencies is infinite in most graphs. Weights are ignored.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.

    Returns
    -------
    ConnectivityLengths
        The named tuple (`d_global`, `d_local`); inf where the efficiency is 0.

    Raises
    ------
    ValueError
        If `graph` has no nodes.

    References
    ----------
    Marchiori and Latora (2000). Harmony in the small-world. Physica A 285, 539.

    Examples
    --------
    >>> import swlib as sw
    >>> lengths = sw.connectivity_lengths(sw.ring_lattice(4, 2))
    >>> round(lengths.d_global, 2), lengths.d_local
    (1.2, inf)
    """
    g = check_nonempty_graph(graph)
    efficiencies = global_efficiency(g), local_efficiency(g)
    return ConnectivityLengths(*map(invert_efficiency, efficiencies))
