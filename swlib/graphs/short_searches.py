"""Counts the pairs at each distance if every node reaches only a few others.

Planning batches would then take longer than the searches. Each kernel returns False, with
`counts` incomplete, as soon as its work exceeds a linear budget.
"""

import numpy as np

from swlib._core.jit import kernel
from swlib._core.simd import count_bits
from swlib.graphs.adjacency import Adjacency
from swlib.graphs.distances import WORD_BITS
from swlib.graphs.search_plan import extend_queue

# If the average search visits more edges than this, the batched search is faster.
_MAX_EDGES_PER_SOURCE = 100
_MAX_COMPONENT_NODES = 1024
# A queue entry holds a node (below 2^27) and, in these low bits, the index of a source.
_SOURCE_BITS = 5
_GROUP_SIZE = 1 << _SOURCE_BITS
# Queue entries that are written whatever the degree, which avoids an unpredictable branch.
_COPY_SIZE = 4


@kernel
def try_search_components(graph: Adjacency, counts: np.ndarray) -> bool:
    """Add to `counts` by undirected component, with one bitset of reached sources per node."""
    indptr, indices = graph
    n = len(indptr) - 1
    queue, visited = np.empty(_MAX_COMPONENT_NODES + 1, np.uint32), np.zeros(n, np.uint8)
    reach, one = np.empty((n, 2), np.uint64), np.uint64(1)
    budget = 16 * n
    for root in range(n):
        if visited[root] or indptr[root] == indptr[root + 1]:
            continue
        queue[0] = root
        size, _ = extend_queue(graph, queue, np.int64(0), np.int64(_MAX_COMPONENT_NODES), visited)
        if size == _MAX_COMPONENT_NODES:
            return False
        budget += _MAX_EDGES_PER_SOURCE * size
        for start in range(0, size, WORD_BITS):
            source_count = pair_count = min(WORD_BITS, size - start)
            for index in range(size):
                bit = np.uint64(index - start) & np.uint64(WORD_BITS - 1)
                reach[queue[np.uint64(index)], 0] = np.uint64(0 <= index - start < WORD_BITS) << bit
            distance = np.uint64(0)
            while pair_count < source_count * size:
                previous_count, pair_count, column = pair_count, 0, distance & one
                for index in range(np.uint64(size)):
                    node = queue[index]
                    bits = reach[node, column]
                    slot, stop = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
                    budget -= np.int64(stop - slot)
                    while slot != stop:
                        bits |= reach[indices[slot], column]
                        slot += one
                    reach[node, column ^ one] = bits
                    pair_count += count_bits(bits)
                distance += one
                counts[distance] += pair_count - previous_count
                if budget < 0:
                    return False
    return True


@kernel
def try_search_sources(graph: Adjacency, counts: np.ndarray) -> bool:
    """Add to `counts` by one search per source. A group of searches shares a queue, to overlap."""
    indptr, indices = graph
    n = len(indptr) - 1
    heads = np.zeros(len(indices) + _COPY_SIZE, np.uint32)
    for slot in range(len(indices)):
        heads[slot] = indices[slot] << _SOURCE_BITS
    budget = capacity = len(indices) + _GROUP_SIZE * _MAX_EDGES_PER_SOURCE
    queue, visited = np.empty(capacity + _COPY_SIZE, np.uint32), np.zeros(n, np.uint32)
    shift, one = np.uint64(_SOURCE_BITS), np.uint64(1)
    for first_source in range(0, n, _GROUP_SIZE):
        start, end, distance = np.uint64(0), np.uint64(min(_GROUP_SIZE, n - first_source)), 0
        for index in range(np.int64(end)):
            queue[index] = (first_source + index) << _SOURCE_BITS | index
        while start < end:
            level, start, pair_count = range(start, end), end, np.uint64(0)
            for position in level:
                entry = np.uint64(queue[position])
                node, source = entry >> shift, entry & np.uint64(_GROUP_SIZE - 1)
                is_new = ~np.uint64(visited[node]) >> source & one
                visited[node] |= one << source
                pair_count += is_new
                row = np.uint64(indptr[node])
                degree = (np.uint64(indptr[node + one]) - row) * is_new
                if end + degree > np.uint64(capacity):
                    return False
                for offset in range(np.uint64(_COPY_SIZE)):
                    queue[end + offset] = heads[row + offset] | source
                for offset in range(np.uint64(_COPY_SIZE), degree):
                    queue[end + offset] = heads[row + offset] | source
                end += degree
            if distance and pair_count:
                counts[distance] += np.int64(pair_count)
            distance += 1
        for position in range(end):
            visited[np.uint64(queue[position]) >> shift] = 0
        budget += _GROUP_SIZE * _MAX_EDGES_PER_SOURCE - int(np.int64(end))
        if budget < 0:
            return False
    return True
