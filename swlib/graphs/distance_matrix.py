"""All-pairs distances by the Floyd–Warshall algorithm, which suits small or dense graphs."""

import numpy as np

from swlib._core.chunking import get_chunk_size
from swlib._core.jit import inner, kernel
from swlib._core.simd import ROW_BYTES, allocate_rows, load, min_plus, store
from swlib.graphs.adjacency import Adjacency

MAX_MATRIX_NODES = 5000  # 200 MB
_BLOCK_SIZE = ROW_BYTES // 8


@kernel
def allocate_distance_matrix(n: int) -> np.ndarray:
    """Return the distance matrix of `n` isolated nodes, with rows aligned to cache lines."""
    size = -(-n // _BLOCK_SIZE) * _BLOCK_SIZE
    buffer = np.full(size * size + 8, np.inf)
    start = np.int64(-np.int64(buffer.ctypes.data) % 64) // 8
    matrix = buffer[start : start + size * size].reshape(size, size)
    for node in range(size):
        matrix[node, node] = 0
    return matrix


@inner
def _relax_row(
    blocks: np.ndarray, start: int, pivot_distances: np.ndarray, pivots: np.ndarray
) -> None:
    """Relax one row's `blocks`, from `start`, through all eight `pivots` in one pass."""
    a, b, c, d = pivot_distances[0], pivot_distances[1], pivot_distances[2], pivot_distances[3]
    e, f, g, h = pivot_distances[4], pivot_distances[5], pivot_distances[6], pivot_distances[7]
    for j in range(start, len(blocks)):
        block = min_plus(load(blocks, j), load(pivots[0], j), a)
        block = min_plus(min_plus(block, load(pivots[1], j), b), load(pivots[2], j), c)
        block = min_plus(min_plus(block, load(pivots[3], j), d), load(pivots[4], j), e)
        block = min_plus(min_plus(block, load(pivots[5], j), f), load(pivots[6], j), g)
        store(blocks, j, min_plus(block, load(pivots[7], j), h))


@kernel
def relax_matrix(matrix: np.ndarray, start: int, stop: int, directed: bool) -> None:
    """Relax through the pivots in [`start`, `stop`). Unless `directed`, only j >= i is updated."""
    size, block_count = len(matrix), len(matrix) // _BLOCK_SIZE
    blocks = matrix.reshape(size, block_count, _BLOCK_SIZE)
    pivot_blocks = allocate_rows(size, np.float64).reshape(_BLOCK_SIZE, block_count, _BLOCK_SIZE)
    pivots, pivot_distances = pivot_blocks.reshape(_BLOCK_SIZE, size), np.empty(_BLOCK_SIZE)
    for first in range(start, stop, _BLOCK_SIZE):
        for p in range(_BLOCK_SIZE):
            for j in range(block_count):
                store(pivot_blocks[p], j, load(blocks[first + p], j))
        for j in range(0 if directed else first):
            for p in range(_BLOCK_SIZE):
                pivots[p, j] = matrix[j, first + p]
        for p in range(_BLOCK_SIZE):
            for q in range(_BLOCK_SIZE):
                distance = pivots[q, first + p]
                for j in range(block_count if q != p and distance < np.inf else 0):
                    block = min_plus(load(pivot_blocks[q], j), load(pivot_blocks[p], j), distance)
                    store(pivot_blocks[q], j, block)
        for i in range(size):
            is_reachable = False
            for p in range(_BLOCK_SIZE):
                pivot_distances[p] = matrix[i, first + p] if directed else pivots[p, i]
                is_reachable |= pivot_distances[p] < np.inf
            if is_reachable:
                first_block = 0 if directed else i // _BLOCK_SIZE
                _relax_row(blocks[i], first_block, pivot_distances, pivot_blocks)


def complete_distance_matrix(matrix: np.ndarray, directed: bool) -> None:
    """Relax through all pivots, in chunks."""
    step = _BLOCK_SIZE * get_chunk_size(_BLOCK_SIZE * matrix.size / 16)
    for start in range(0, len(matrix), step):
        relax_matrix(matrix, start, min(start + step, len(matrix)), directed)


@kernel
def build_distance_matrix(graph: Adjacency, lengths: np.ndarray) -> np.ndarray:
    """Return the matrix of the edges' `lengths`, before any relaxation."""
    indptr, indices = graph
    matrix = allocate_distance_matrix(len(indptr) - 1)
    for node in range(len(indptr) - 1):
        for slot in range(indptr[node], indptr[node + 1]):
            matrix[node, indices[slot]] = lengths[slot]
    return matrix


@kernel
def sum_matrix_distances(
    matrix: np.ndarray, node_factors: np.ndarray, directed: bool
) -> np.ndarray:
    """Return the sums of `weighted_paths.sum_distances`, given the distance `matrix`."""
    pair_count = distance_sum = inverse_sum = 0.0
    for i in range(len(node_factors)):
        for j in range(np.uint64(0 if directed else i), np.uint64(len(node_factors))):
            if 0 < matrix[i, j] < np.inf:
                pair_count += 1
                distance_sum += matrix[i, j]
                inverse_sum += node_factors[i] * node_factors[j] / matrix[i, j]
    return np.array([pair_count, distance_sum, inverse_sum]) * (1 if directed else 2)
