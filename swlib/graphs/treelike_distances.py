"""Counts the pairs at each distance in a tree-like graph, without a search from every node.

The 2-core consists of segments: paths of nodes of core degree 2 between branch nodes. Given the
distances among the branch nodes, those from a source to a segment's nodes are two runs of
consecutive integers. The trees that are attached to the core enter by their profiles.
"""

from typing import NamedTuple

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import inner, kernel
from swlib.graphs.adjacency import Adjacency
from swlib.graphs.distance_matrix import (
    MAX_MATRIX_NODES,
    allocate_distance_matrix,
    complete_distance_matrix,
)
from swlib.graphs.pendant_trees import Forest, add_convolution, add_tree_pairs, find_pendant_trees

# The bit-parallel search takes about this time per ordered pair and per edge of a mean segment,
# up to the length at which no two sources share any work.
_SEARCH_NANOSECONDS, _MAX_SHARED_LENGTH = 0.2, 20


class _Core(NamedTuple):
    """The core, by segment. Each branch node is at the start of one segment."""

    # For each node: its index in the graph, its segment, its position there, its first tree term.
    members: np.ndarray
    # For each segment: the branch node at its start and that at its end, the distance from the
    # former to its first node (0 or 1), and its node count.
    segments: np.ndarray
    # For each change in a profile: the segment, the distance from the segment's first node and
    # that from its last node, and the change.
    tree_terms: np.ndarray
    matrix: np.ndarray  # the distances among the branch nodes


@inner
def _get_next_core_node(graph: Adjacency, parents: np.ndarray, previous: int, node: int) -> int:
    slot = np.int64(graph.indptr[node])
    while graph.indices[slot] == previous or parents[graph.indices[slot]] >= 0:
        slot += 1
    return int(np.int64(graph.indices[slot]))


@kernel
def _split_core(graph: Adjacency, forest: Forest, branch_nodes: np.ndarray) -> _Core:
    _, parents, _, _, heights, offsets, profiles = forest
    n = len(parents)
    branch_indices, is_visited = np.full(n, -1, np.int32), parents >= 0
    for index, node in enumerate(branch_nodes):
        branch_indices[node] = index
    matrix = allocate_distance_matrix(len(branch_nodes))
    members, segments = np.empty((n + 1, 4), np.int32), np.empty((n + 1, 4), np.int32)
    member_count = segment_count = 0
    for index, branch_node in enumerate(branch_nodes):
        start, gap = member_count, 0
        members[member_count, 0] = branch_node
        member_count += 1
        for slot in range(graph.indptr[branch_node], graph.indptr[branch_node + 1]):
            previous, node, length = branch_node, np.int64(graph.indices[slot]), 1
            if is_visited[node]:
                continue
            while branch_indices[node] < 0:
                members[member_count, 0], is_visited[node] = node, True
                member_count += 1
                length += 1
                previous, node = node, _get_next_core_node(graph, parents, previous, node)
            other = branch_indices[node]
            matrix[index, other] = matrix[other, index] = min(matrix[index, other], length)
            if length > 1:
                segment = segments[segment_count]
                segment[0], segment[1], segment[2] = index, other, gap
                segment[3] = member_count - start
                segment_count, start, gap = segment_count + 1, member_count, 1
        if not gap:
            segment = segments[segment_count]
            segment[0], segment[1], segment[2], segment[3] = index, index, 0, 1
            segment_count += 1
    tree_terms = np.empty((2 * (n - member_count) + 1, 4), np.int32)
    member = term_count = 0
    for index in range(segment_count):
        size = segments[index, 3]
        for position in range(size):
            node, previous_count = members[member, 0], 0
            members[member, 1], members[member, 2], members[member, 3] = index, position, term_count
            member += 1
            for depth in range(1, heights[node] + 2):
                count = profiles[offsets[node] + depth] if depth <= heights[node] else 0
                term = tree_terms[term_count]
                term[0], term[1], term[2] = index, position + depth, size - 1 - position + depth
                term[3] = count - previous_count
                term_count += count != previous_count
                previous_count = count
    members[member, 3] = term_count
    return _Core(members[: member + 1], segments[:segment_count], tree_terms[:term_count], matrix)


@inner
def _add_segment(deltas: np.ndarray, first: int, last: int, size: int) -> int:
    """Count `size` nodes, given the distances by way of either end; return a bound on them."""
    near_count = min(max((last - first + size + 1) >> 1, 0), size)
    deltas[np.uint64(first)] += 1
    deltas[np.uint64(first + near_count)] -= 1
    deltas[np.uint64(last)] += 1
    deltas[np.uint64(last + size - near_count)] -= 1
    return max(first + near_count, last + size - near_count)


@kernel
def _add_core_pairs(forest: Forest, core: _Core, start: int, stop: int, deltas: np.ndarray) -> None:
    """Count the pairs from the trees of `members[start:stop]` to those of all later members."""
    members, segments, tree_terms, matrix = core
    end_distances = np.empty((2, len(matrix)), np.int32)
    distances = np.empty(len(matrix), np.int32)
    entries, source_deltas = np.empty((len(segments), 2), np.int64), np.zeros_like(deltas)
    max_height = forest.heights.max()
    for member in range(start, stop):
        node, own, position = members[member, 0], members[member, 1], members[member, 2]
        if member == start or position == 0:
            for end in range(2):
                branch = segments[own, end]
                for other in range(len(matrix)):
                    distance = matrix[min(branch, other), max(branch, other)]
                    end_distances[end, other] = min(distance, len(deltas))  # padding holds inf
        to_start, to_end = segments[own, 2] + position, segments[own, 3] - position
        for other in range(len(matrix)):
            distances[other] = min(
                np.int32(to_start + end_distances[0, other]),
                np.int32(to_end + end_distances[1, other]),
            )
        height, offset = forest.heights[node], forest.offsets[node]
        target = source_deltas if height else deltas
        entries[own, 0], entries[own, 1] = -position, distances[segments[own, 1]] + 1
        bound = _add_segment(target, np.int64(1), entries[own, 1], to_end - 1)
        for index in range(np.uint64(own + 1), np.uint64(len(segments))):
            first = distances[np.uint32(segments[index, 0])] + segments[index, 2]
            last = distances[np.uint32(segments[index, 1])] + 1
            entries[index, 0], entries[index, 1] = first, last
            bound = max(bound, _add_segment(target, first, last, np.int64(segments[index, 3])))
        for term in range(np.uint64(members[member + 1, 3]), np.uint64(len(tree_terms))):
            segment = np.uint32(tree_terms[term, 0])
            term_distance = min(
                entries[segment, 0] + tree_terms[term, 1], entries[segment, 1] + tree_terms[term, 2]
            )
            target[np.uint64(term_distance)] += tree_terms[term, 3]
        if height:
            counts = source_deltas[: bound + max_height + 1]
            total = 0
            for index in range(len(counts)):
                counts[index] = total = total + counts[index]
            add_convolution(deltas, forest.profiles[offset : offset + height + 1], counts)
            counts[:] = 0


def try_count_treelike_distances(graph: Adjacency) -> np.ndarray | None:
    """Return the ordered pairs at each distance, or None if a search would be faster.

    `graph` must be connected and undirected.
    """
    n, forest = len(graph.indptr) - 1, find_pendant_trees(graph)
    branch_nodes = np.flatnonzero(forest.core_degrees > 2)
    if not len(branch_nodes):  # the core is a cycle or one node
        branch_nodes = forest.order[-1:]
    core_heights = forest.heights[forest.parents < 0]
    segment_count = len(graph.indices) // 2 - n + len(branch_nodes)
    source_nanoseconds = 2 * segment_count + int(core_heights.sum())
    nanoseconds = len(core_heights) * source_nanoseconds + len(branch_nodes) ** 3 / 20
    segment_length = min(1 + len(core_heights) / max(segment_count, 1), _MAX_SHARED_LENGTH)
    search_nanoseconds = _SEARCH_NANOSECONDS * segment_length * n * n
    if len(branch_nodes) > MAX_MATRIX_NODES or nanoseconds > search_nanoseconds:
        return None
    # A distance by way of the farther end of a segment, plus two heights, is below 3 n.
    deltas = np.zeros(3 * n + 4, np.int64)
    max_height = int(core_heights.max())
    for chunk in iter_chunks(n, 10 + max_height):
        add_tree_pairs(graph, forest, chunk.start, chunk.stop, deltas)
    core = _split_core(graph, forest, branch_nodes)
    complete_distance_matrix(core.matrix, False)
    for chunk in iter_chunks(len(core_heights), 2 * source_nanoseconds + n * (max_height > 0)):
        _add_core_pairs(forest, core, chunk.start, chunk.stop, deltas)
    return 2 * np.cumsum(deltas[:n])
