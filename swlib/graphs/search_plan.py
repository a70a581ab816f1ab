"""Partitions the nodes into batches of sources for the searches in `distances`.

A search visits a node once per distinct distance to the batch, so each batch is a breadth-first
ball, which has a small diameter.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from swlib._core.chunking import iter_weighted_chunks
from swlib._core.jit import inner, kernel
from swlib._core.simd import ROW_BYTES
from swlib.graphs.adjacency import Adjacency

BATCH_SIZE = 8 * ROW_BYTES
# With more visits per node than this, the 64-source search is faster.
MAX_REVISITS = 160


class SearchPlan(NamedTuple):
    """A graph renumbered so that each batch and each component is a contiguous range of nodes."""

    forward: Adjacency
    backward: Adjacency
    starts: np.ndarray  # for each batch, the range of nodes in its components
    stops: np.ndarray
    revisits: np.ndarray  # for each batch, the estimated cost in visits per node


@inner
def extend_queue(
    graph: Adjacency, queue: np.ndarray, start: int, limit: int, visited: np.ndarray
) -> tuple:
    """Extend `queue` breadth-first from `queue[start]`, up to `limit`; return its end and depth."""
    indptr, indices = graph
    visited[queue[start]] = 1
    end = start + 1
    level_count = 0
    while start < end:
        level_count += 1
        level, start = queue[start:end], end
        for node in level:
            if end == limit:
                break
            for slot in range(indptr[node], indptr[node + 1]):
                neighbour = indices[slot]
                queue[np.uint64(end)] = neighbour
                end += visited[neighbour] == 0
                visited[neighbour] = 1
                if end == limit:
                    break
    return end, level_count


@kernel
def _renumber_nodes(graph: Adjacency, order: np.ndarray) -> Adjacency:
    new_indices = np.empty_like(order)
    for position in range(len(order)):
        new_indices[order[position]] = position
    indptr = np.zeros(len(order) + 1, np.uint32)
    indices = np.empty(len(graph.indices), np.uint32)
    count = 0
    for position, node in enumerate(order):
        for slot in range(graph.indptr[node], graph.indptr[node + 1]):
            indices[np.uint64(count)] = new_indices[graph.indices[slot]]
            count += 1
        indptr[position + 1] = count
    return Adjacency(indptr, indices)


@kernel
def _sort_by_degree(nodes: np.ndarray, indptr: np.ndarray) -> None:
    """Sort `nodes` by degree in place, which makes the exits of edge loops predictable."""
    max_degree = 64
    starts = np.zeros(max_degree + 2, np.int64)
    for node in nodes:
        starts[np.minimum(np.int64(indptr[node + 1] - indptr[node]), max_degree) + 1] += 1
    starts = np.cumsum(starts)
    for node in nodes.copy():
        degree = np.minimum(np.int64(indptr[node + 1] - indptr[node]), max_degree)
        nodes[starts[degree]] = node
        starts[degree] += 1


@kernel
def plan_search(
    forward: Adjacency, backward: Adjacency, undirected: Adjacency, directed: bool
) -> SearchPlan:
    """Group the nodes into batches. `undirected` is `forward` with its directions dropped."""
    n = len(forward.indptr) - 1
    batch_count = -(-n // BATCH_SIZE)
    starts, stops = np.full(batch_count, n), np.zeros(batch_count, np.int64)
    ball_diameters = np.zeros(batch_count, np.int64)
    component_diameters = np.zeros(batch_count, np.int64)
    members, order = np.empty(n, np.uint32), np.empty(n, np.uint32)
    discovered, assigned = np.zeros(n, np.uint8), np.zeros(n, np.uint8)
    assigned_count: Any = np.int64(0)
    for root in range(n):
        if discovered[root]:
            continue
        start = assigned_count
        members[start] = root
        end, level_count = extend_queue(undirected, members, start, n, discovered)
        for centre in members[start:end]:
            if not assigned[centre]:
                batch = assigned_count // BATCH_SIZE
                order[assigned_count] = centre
                assigned_count, radius = extend_queue(
                    undirected, order, assigned_count, min((batch + 1) * BATCH_SIZE, end), assigned
                )
                starts[batch], stops[batch] = min(starts[batch], start), end
                ball_diameters[batch] += 2 * radius
                component_diameters[batch] = max(component_diameters[batch], 2 * level_count)
    revisits = np.minimum(ball_diameters, component_diameters)
    # On long undirected paths a visit is cheap, and 64 sources would rarely share one.
    if not directed and len(forward.indices) < 2.6 * n:
        revisits = revisits * 2 // 5
    for batch in range(batch_count):
        # A batch that contains the boundary of a multi-batch component must keep its order.
        low, high = batch * BATCH_SIZE, min((batch + 1) * BATCH_SIZE, n)
        overlaps_previous = batch > 0 and low < stops[batch - 1] < high
        overlaps_next = batch + 1 < batch_count and low < starts[batch + 1] < high
        if not (overlaps_previous or overlaps_next) and revisits[batch] <= MAX_REVISITS:
            _sort_by_degree(order[low:high], forward.indptr)
    renumbered = _renumber_nodes(forward, order)
    reverse = _renumber_nodes(backward, order) if directed else renumbered
    return SearchPlan(renumbered, reverse, starts, stops, revisits)


def iter_batch_chunks(plan: SearchPlan) -> Iterable[slice]:
    """Return one slice of batches per call of `count_distances`, sized by their components."""
    indptr = plan.forward.indptr
    sizes = plan.stops - plan.starts + (indptr[plan.stops] - indptr[plan.starts])
    return iter_weighted_chunks(sizes * (BATCH_SIZE / 4))
