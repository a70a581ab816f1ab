"""Weighted shortest paths.

Dijkstra's algorithm runs from one source, and orders the nodes by distance. The 16 nearest
remaining sources then share one Bellman–Ford search, one vector lane each, which sweeps forward
and backward through that order. Small or dense graphs use a distance matrix instead.
"""

import numpy as np

from swlib._core.chunking import get_chunk_size
from swlib._core.jit import inner, kernel
from swlib._core.simd import ROW_BYTES, allocate_rows, any_less, load, min_plus, store
from swlib.graphs.adjacency import Adjacency
from swlib.graphs.distance_matrix import (
    MAX_MATRIX_NODES,
    build_distance_matrix,
    complete_distance_matrix,
    sum_matrix_distances,
)

_LANES = 2 * ROW_BYTES // 8
# With fewer sources than this, one run of Dijkstra's algorithm each is faster.
_MIN_LANES = 4
# Costs in edge relaxations: of a node in the heap, and of a node in a sweep that it is active in.
_HEAP_COST, _SWEEP_COST = 25, 4


@inner
def _sift_up(heap: tuple, position: int, node: int, key: float) -> None:
    keys, nodes, positions = heap
    while position:
        index, parent = np.uint64(position), np.uint64(position - 1) >> np.uint64(2)
        if keys[parent] <= key:
            break
        keys[index], nodes[index], positions[nodes[parent]] = keys[parent], nodes[parent], position
        position = (position - 1) >> 2
    index = np.uint64(position)
    keys[index], nodes[index], positions[node] = key, node, position


@inner
def _remove_min(heap: tuple, last: int) -> None:
    """Remove the root of the 4-ary heap: sift the hole down, and fill it with the last entry."""
    keys, nodes, positions = heap
    key, node = keys[last], nodes[last]
    keys[last] = np.inf
    hole, one = np.uint64(0), np.uint64(1)
    while 4 * np.int64(hole) + 1 < last:
        left = np.uint64(4) * hole + one
        right = left + one + one
        left += np.uint64(keys[left + one] < keys[left])
        right += np.uint64(keys[right + one] < keys[right])
        child = left + (right - left) * np.uint64(keys[right] < keys[left])
        keys[hole], nodes[hole], positions[nodes[child]] = keys[child], nodes[child], hole
        hole = child
    if last:
        _sift_up(heap, np.int64(hole), node, key)


@inner
def _run_dijkstra(
    graph: Adjacency, lengths: np.ndarray, source: int, heap: tuple, result: tuple
) -> tuple:
    """Fill `result` with the distances and the nodes in their order; return node count and cost."""
    indptr, indices = graph
    keys, nodes, positions = heap
    distances, settled = result
    distances[source] = keys[0] = 0
    nodes[0], size = source, 1
    settled_count = cost = 0
    while size:
        node, node_distance = nodes[0], keys[0]
        size -= 1
        _remove_min(heap, size)
        settled[np.uint64(settled_count)] = node
        settled_count += 1
        cost += _HEAP_COST + int(np.int64(indptr[node + 1] - indptr[node]))
        for slot in range(indptr[node], indptr[node + 1]):
            neighbour, candidate = indices[slot], node_distance + lengths[slot]
            if candidate < distances[neighbour]:
                is_new = distances[neighbour] == np.inf
                position = size if is_new else np.int64(positions[neighbour])
                _sift_up(heap, position, neighbour, candidate)
                size += is_new
                distances[neighbour] = candidate
    return settled_count, cost


@inner
def _run_sweeps(
    graph: Adjacency, lengths: np.ndarray, order: np.ndarray, workspace: tuple, budget: int
) -> int:
    """Relax the edges of active nodes until none is left; return the rest of `budget`, or < 0."""
    indptr, indices = graph
    rows, is_active = workspace
    is_forward = True
    while budget >= 0:
        budget -= len(order) // 2 + 1
        initial_budget = budget
        for index in range(len(order)):
            node = order[np.uint64(index if is_forward else len(order) - 1 - index)]
            if not is_active[node]:
                continue
            is_active[node] = False
            budget -= _SWEEP_COST + int(np.int64(indptr[node + 1] - indptr[node]))
            low, high = load(rows, 2 * node), load(rows, 2 * node + 1)
            for slot in range(indptr[node], indptr[node + 1]):
                neighbour = indices[slot]
                row, length = 2 * neighbour, lengths[slot]
                old_low, old_high = load(rows, row), load(rows, row + 1)
                new_low, new_high = min_plus(old_low, low, length), min_plus(old_high, high, length)
                store(rows, row, new_low)
                store(rows, row + 1, new_high)
                is_active[neighbour] |= any_less(new_low, old_low) | any_less(new_high, old_high)
        if budget == initial_budget:
            break
        is_forward = not is_forward
    return budget


@inner
def _add_pairs(
    sums: np.ndarray, lane_count: int, distances: np.ndarray, node_factor: float
) -> None:
    """Add one node's `distances` from the sources to the columns of `sums`, one per source."""
    for lane in range(lane_count):
        distance = distances[lane]
        is_reached = distance < np.inf
        sums[0, lane] += is_reached & (distance > 0)
        sums[1, lane] += distance if is_reached else 0.0
        sums[2, lane] += node_factor / (distance if distance > 0 else np.inf)


@kernel
def _search_sources(
    graph: Adjacency, lengths: np.ndarray, node_factors: np.ndarray, state: tuple, budget: int
) -> bool:
    """Search from pending sources until the cost exceeds `budget`; return whether all are done."""
    pending_counts, sums, use_sweeps = state
    n = len(node_factors)
    heap = np.full(n + 4, np.inf), np.empty(n, np.uint32), np.empty(n, np.int32)
    distances, settled = np.full(n, np.inf), np.empty(n, np.uint32)
    rows, is_active = allocate_rows(2 * n, np.float64), np.zeros(n, np.bool_)
    lane_distances = rows.reshape(n, _LANES)
    sources, lane_sums = np.empty(_LANES, np.int64), np.zeros((3, _LANES))
    for source in range(n):
        while pending_counts[source]:
            if budget < 0:
                return False
            settled_count, cost = _run_dijkstra(graph, lengths, source, heap, (distances, settled))
            order, lane_count = settled[:settled_count], 0
            pending_counts[source] -= 1
            budget -= cost
            for node in order if use_sweeps[0] else order[:0]:
                sources[lane_count] = node
                lane_count += pending_counts[node] > 0
                if lane_count == _LANES:
                    break
            if lane_count >= _MIN_LANES:
                for node in order:
                    for lane in range(_LANES):
                        lane_distances[node, lane] = np.inf
                for lane in range(lane_count):
                    lane_distances[sources[lane], lane], is_active[sources[lane]] = 0, True
                rest = _run_sweeps(graph, lengths, order, (rows, is_active), _LANES * cost)
                budget -= _LANES * cost - rest
                use_sweeps[0] = rest >= 0  # otherwise they cost more than Dijkstra's algorithm
            if lane_count < _MIN_LANES or not use_sweeps[0]:
                lane_count = 0
            # Only the settled nodes are reset, so the cost is proportional to the component's size.
            for node in order:
                _add_pairs(lane_sums, lane_count, lane_distances[node], node_factors[node])
                if node != source:
                    sums[0] += 1
                    sums[1] += distances[node]
                    sums[2] += node_factors[source] * node_factors[node] / distances[node]
                distances[node] = np.inf
            for lane in range(lane_count):
                pending_counts[sources[lane]] -= 1
                lane_sums[2, lane] *= node_factors[sources[lane]]
                for index in range(3):
                    sums[index] += lane_sums[index, lane]
                    lane_sums[index, lane] = 0
    return True


def sum_distances_from(
    graph: Adjacency,
    lengths: np.ndarray,
    sources: np.ndarray,
    node_factors: np.ndarray | None = None,
) -> np.ndarray:
    """Return the sums of `sum_distances` over the pairs that start at `sources`."""
    n = len(graph.indptr) - 1
    node_factors = np.ones(n) if node_factors is None else node_factors
    sums = np.zeros(3)
    state = np.bincount(sources, minlength=n), sums, np.ones(1, np.bool_)
    while not _search_sources(graph, lengths, node_factors, state, get_chunk_size(8)):
        pass
    return sums


def sum_distances(
    graph: Adjacency, lengths: np.ndarray, directed: bool, node_factors: np.ndarray | None = None
) -> np.ndarray:
    """Return the number of reachable ordered pairs, their sum of d and their sum of f_i f_j / d.

    f is `node_factors`, which defaults to 1.
    """
    n = len(graph.indptr) - 1
    node_factors = np.ones(n) if node_factors is None else node_factors
    # Per pair, a search costs about this many Floyd–Warshall relaxations.
    search_cost = 100 + 6 * len(lengths) / n
    if n > MAX_MATRIX_NODES or n * (1 if directed else 0.5) > search_cost:
        return sum_distances_from(graph, lengths, np.arange(n), node_factors)
    matrix = build_distance_matrix(graph, lengths)
    complete_distance_matrix(matrix, directed)
    return sum_matrix_distances(matrix, node_factors, directed)
