"""Weighted clustering and weighted local efficiency."""

import numpy as np
lazy from scipy import sparse

from swlib._core.chunking import iter_weighted_chunks
from swlib._core.jit import kernel
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.distance_matrix import (
    allocate_distance_matrix,
    relax_matrix,
    sum_matrix_distances,
)
from swlib.graphs.graph import Graph
from swlib.graphs.weighted_paths import sum_distances
from swlib.graphs.weights import symmetrize_values

# A larger neighbourhood is measured as a sparse subgraph, in chunks.
_MAX_MATRIX_DEGREE = 256


@kernel
def _add_triangles(
    undirected: Adjacency,
    pair_factors: np.ndarray,
    edge_factors: np.ndarray,
    nodes: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add edge_factors_ij * sum_h(pair_factors_ih * pair_factors_jh) to both ends of each edge."""
    indptr, indices = undirected
    marks = np.zeros(len(indptr))
    for node in nodes:
        start, stop = indptr[node], indptr[node + 1]
        for slot in range(start, stop):
            marks[indices[slot]] = pair_factors[slot]
        for slot in range(start, stop):
            neighbour = indices[slot]
            neighbour_start, neighbour_stop = indptr[neighbour], indptr[neighbour + 1]
            # Each edge is handled once, by scanning the shorter of its two rows.
            if (neighbour_stop - neighbour_start, np.int64(neighbour)) < (stop - start, node):
                common_sum = 0.0
                for neighbour_slot in range(neighbour_start, neighbour_stop):
                    common_sum += marks[indices[neighbour_slot]] * pair_factors[neighbour_slot]
                totals[node] += edge_factors[slot] * common_sum
                totals[neighbour] += edge_factors[slot] * common_sum
        for slot in range(start, stop):
            marks[indices[slot]] = 0


def sum_weighted_triangles(g: Graph, strengths: np.ndarray, barrat: bool) -> np.ndarray:
    """Sum each node's triangles, weighted by the geometric mean of their edges' `strengths`.

    With `barrat`, the weight is the mean of the two edges at the node over its mean edge strength.
    """
    undirected = g.to_undirected()
    edge_factors = strengths if barrat else symmetrize_values(g, np.cbrt(strengths), np.add)
    pair_factors, totals = np.ones(len(strengths)) if barrat else edge_factors, np.zeros(g.n_nodes)
    for chunk in iter_weighted_chunks(undirected.degrees**2):
        nodes = np.arange(chunk.start, chunk.stop)
        _add_triangles(get_adjacency(undirected), pair_factors, edge_factors, nodes, totals)
    if barrat:
        node_strengths = np.bincount(g.tails, strengths, g.n_nodes)
        totals *= g.degrees / np.where(node_strengths > 0, node_strengths, 1)
    return totals / 2


@kernel
def _sum_small_neighbourhoods(
    graph: Adjacency,
    cube_roots: np.ndarray,
    undirected: Adjacency,
    node_factors: np.ndarray,
    nodes: np.ndarray,
    directed: bool,
) -> np.ndarray:
    indptr, indices = graph
    position = np.full(len(indptr), -1, np.int32)
    sums = np.zeros(len(nodes))
    for offset, node in enumerate(nodes):
        start, stop = undirected.indptr[node], undirected.indptr[node + 1]
        neighbours = undirected.indices[start:stop]
        for index, neighbour in enumerate(neighbours):
            position[neighbour] = index
        matrix, has_edges = allocate_distance_matrix(len(neighbours)), False
        for index, neighbour in enumerate(neighbours):
            for slot in range(indptr[neighbour], indptr[neighbour + 1]):
                other_index = position[indices[slot]]
                if other_index >= 0:
                    matrix[index, other_index], has_edges = 1 / cube_roots[slot], True
        for neighbour in neighbours:
            position[neighbour] = -1
        if has_edges:
            relax_matrix(matrix, np.int64(0), len(matrix), directed)
            sums[offset] = sum_matrix_distances(matrix, node_factors[start:stop], directed)[2]
    return sums


def _sum_large_neighbourhood(
    g: Graph, cube_roots: np.ndarray, neighbours: np.ndarray, node_factors: np.ndarray
) -> float:
    """Return the weighted sum of 1/distance in the subgraph induced by `neighbours`."""
    matrix = sparse.csr_array((cube_roots, g.indices, g.indptr), shape=(g.n_nodes, g.n_nodes))
    submatrix = matrix[neighbours][:, neighbours]
    # Drop the isolated nodes, which contribute 0 and are common among a hub's neighbours.
    nonisolated = np.flatnonzero(submatrix.sum(axis=0) + submatrix.sum(axis=1))
    if not len(nonisolated):
        return 0.0
    submatrix = submatrix[nonisolated][:, nonisolated]
    arrays = (array.astype(np.uint32).tobytes() for array in (submatrix.indptr, submatrix.indices))
    graph = Adjacency(*(np.frombuffer(array, np.uint32) for array in arrays))
    return float(sum_distances(graph, 1 / submatrix.data, g.directed, node_factors[nonisolated])[2])


def compute_weighted_efficiencies(g: Graph, strengths: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Return the weighted local efficiency of `nodes`, as `node_efficiency` defines it."""
    undirected, cube_roots = g.to_undirected(), np.cbrt(strengths)
    node_factors, k = symmetrize_values(g, cube_roots, np.maximum), undirected.degrees[nodes]
    sums, small_indices = np.zeros(len(nodes)), np.flatnonzero((k > 1) & (k <= _MAX_MATRIX_DEGREE))
    for chunk in iter_weighted_chunks(k[small_indices] ** 3 / 16 + 1000):
        sums[small_indices[chunk]] = _sum_small_neighbourhoods(
            get_adjacency(g),
            cube_roots,
            get_adjacency(undirected),
            node_factors,
            nodes[small_indices[chunk]],
            g.directed,
        )
    for offset in np.flatnonzero(k > _MAX_MATRIX_DEGREE):
        row = slice(*undirected.indptr[nodes[offset] : nodes[offset] + 2])
        sums[offset] = _sum_large_neighbourhood(
            g, cube_roots, undirected.indices[row], node_factors[row]
        )
    return sums / np.maximum(k * (k - 1), 1)
