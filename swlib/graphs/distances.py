"""Kernels that count the ordered pairs of nodes at each distance.

A bit-parallel breadth-first search takes 512 sources at a time, one bit each, so that one edge
traversal serves all of them. If a batch has a large diameter, as on a ring, few bits change at
each level, and a search with one 64-bit word per node is faster.
"""

from typing import Any

import numpy as np

from swlib._core.jit import inner, kernel
from swlib._core.simd import allocate_rows, count_bits, load, store
from swlib.graphs.adjacency import Adjacency
from swlib.graphs.search_plan import BATCH_SIZE, MAX_REVISITS, SearchPlan, plan_search

WORD_BITS = 64


@kernel
def _allocate_word_workspace(n: int) -> tuple:
    words, queues = np.zeros((3, n), np.uint64), np.empty((2, n + 1), np.uint32)
    return (words[0], words[1], words[2]), queues[0], queues[1]


@inner
def _search_word(
    graph: Adjacency, nodes: range, size: int, workspace: tuple, counts: np.ndarray
) -> None:
    """Search from the `size` <= 64 sources in the frontier, one bit each, within `nodes`."""
    indptr, indices = graph
    (unvisited, current_bits, next_bits), frontier, next_frontier = workspace
    for node in nodes:
        unvisited[np.uint64(node)] = ~np.uint64(0)
    for bit in range(size):
        current_bits[frontier[bit]] = np.uint64(1) << np.uint64(bit)
        unvisited[frontier[bit]] = ~current_bits[frontier[bit]]
    counts[0] -= size  # cancels the sources, which level 0 counts
    distance = 0
    while size:
        next_size = pair_count = 0
        for index in range(size):
            node = frontier[np.uint64(index)]
            bits = current_bits[node]
            current_bits[node] = 0
            pair_count += count_bits(bits)
            # LLVM would unroll a range loop, which is slower for rows of two or three edges.
            slot, stop = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
            while slot != stop:
                neighbour = indices[slot]
                slot += np.uint64(1)
                new_bits = bits & unvisited[neighbour]
                if new_bits:
                    unvisited[neighbour] ^= new_bits
                    next_frontier[np.uint64(next_size)] = neighbour
                    next_size += next_bits[neighbour] == 0
                    next_bits[neighbour] |= new_bits
        counts[distance] += pair_count
        distance += 1
        current_bits, next_bits = next_bits, current_bits
        frontier, next_frontier, size = next_frontier, frontier, next_size


@inner
def _search_batch(plan: SearchPlan, batch: int, workspace: tuple, counts: np.ndarray) -> None:
    """Search one batch. Bit b of a node's row is set once a path to batch member b is found."""
    indptr, indices = plan.forward
    reverse_indptr, reverse_indices = plan.backward
    current_rows, next_rows, reach_counts, queued, changed, pending = workspace
    start, stop = plan.starts[batch], plan.stops[batch]
    batch_start = batch * BATCH_SIZE
    size = min(BATCH_SIZE, len(reach_counts) - batch_start)
    zero_row = load(current_rows, len(reach_counts))
    for position in range(start, stop):
        store(current_rows, position, zero_row)
        store(next_rows, position, zero_row)
        reach_counts[np.uint64(position)] = queued[np.uint64(position)] = 0
    for bit in range(size):
        current_rows[batch_start + bit, bit >> 6] = np.uint64(1) << np.uint64(bit & 63)
        reach_counts[batch_start + bit] = 1
        changed[bit] = batch_start + bit
    n_changed, distance = size, 0
    while n_changed:
        distance += 1
        n_pending = 0
        if 3 * n_changed > stop - start:
            for position in range(start, stop):
                pending[np.uint64(n_pending)] = position
                n_pending += queued[np.uint64(position)] == 0
        else:
            for node in changed[:n_changed]:
                for slot in range(reverse_indptr[node], reverse_indptr[node + 1]):
                    neighbour = reverse_indices[slot]
                    pending[np.uint64(n_pending)] = neighbour
                    n_pending += queued[neighbour] == 0
                    queued[neighbour] = 1
        n_changed = pair_count = 0
        for node in pending[:n_pending]:
            # Either buffer may be the newer. A neighbour's older row has no unpropagated bit.
            reach = load(current_rows, node) | load(next_rows, node)
            for slot in range(indptr[node], indptr[node + 1]):
                reach |= load(current_rows, indices[slot])
            store(next_rows, node, reach)
            new_count: Any = count_bits(reach) - np.int64(reach_counts[node])
            reach_counts[node] += new_count
            queued[node] = reach_counts[node] == size  # a saturated node is never queued again
            pair_count += new_count
            changed[np.uint64(n_changed)] = node
            n_changed += new_count > 0
        counts[distance] += pair_count
        current_rows, next_rows = next_rows, current_rows


@kernel
def count_distances(
    plan: SearchPlan, first_batch: int, stop_batch: int, counts: np.ndarray
) -> None:
    """Add to `counts[d]` the pairs at distance d that end in these batches (n + 1 entries)."""
    n = len(plan.forward.indptr) - 1
    workspace = (
        allocate_rows(n + 1, np.uint64),  # the last row stays zero
        allocate_rows(n, np.uint64),
        np.zeros(n, np.int16),
        np.zeros(n, np.uint8),
        np.empty(n + 1, np.uint32),
        np.empty(n + 1, np.uint32),
    )
    word_workspace = _allocate_word_workspace(n)
    for batch in range(first_batch, stop_batch):
        if plan.revisits[batch] <= MAX_REVISITS:
            _search_batch(plan, batch, workspace, counts)
        else:
            for word_start in range(
                batch * BATCH_SIZE, min((batch + 1) * BATCH_SIZE, n), WORD_BITS
            ):
                size = min(WORD_BITS, n - word_start)
                for bit in range(size):
                    word_workspace[1][bit] = word_start + bit
                nodes = range(plan.starts[batch], plan.stops[batch])
                _search_word(plan.backward, nodes, size, word_workspace, counts)


@kernel
def count_distances_from(graph: Adjacency, sources: np.ndarray) -> np.ndarray:
    """Return the number of pairs at each distance that start at `sources` (at most 64)."""
    n = len(graph.indptr) - 1
    workspace, counts = _allocate_word_workspace(n), np.zeros(n + 1, np.int64)
    for bit, source in enumerate(sources):
        workspace[1][bit] = source
    _search_word(graph, range(n), len(sources), workspace, counts)
    return counts


@kernel
def count_all_distances(
    forward: Adjacency, backward: Adjacency, undirected: Adjacency, directed: bool
) -> np.ndarray:
    """Plan and search in one call, which holds the GIL less; return the count by distance."""
    plan = plan_search(forward, backward, undirected, directed)
    counts = np.zeros(len(forward.indptr), np.int64)
    count_distances(plan, np.int64(0), len(plan.starts), counts)
    stop = 1
    while counts[stop]:
        stop += 1
    return counts[:stop]
