"""Separates a connected undirected graph into its 2-core and the trees that are attached to it.

A node's profile counts its descendants at each depth, itself at depth 0. The distances between
two subtrees are the convolution of their profiles. Counts of pairs are accumulated as `deltas`,
whose cumulative sum is the histogram, so that a run of equal counts takes two updates.
"""

from typing import NamedTuple

import numpy as np

from swlib._core.jit import inner, kernel
from swlib.graphs.adjacency import Adjacency


class Forest(NamedTuple):
    """The trees, rooted at the core. The core of a tree is one node."""

    order: np.ndarray  # all nodes, children before their parents
    parents: np.ndarray  # -1 in the core
    core_degrees: np.ndarray
    depths: np.ndarray
    heights: np.ndarray
    offsets: np.ndarray  # a node's profile overlaps that of its tallest child, which is at + 1
    profiles: np.ndarray  # complete after `add_tree_pairs`, for the nodes of the core


@kernel
def find_pendant_trees(graph: Adjacency) -> Forest:
    """Remove leaves until the core remains."""
    indptr, indices = graph
    n = len(indptr) - 1
    order, parents = np.empty(n + 1, np.int64), np.full(n, -1)
    degrees, depths = np.empty(n, np.int64), np.zeros(n, np.int64)
    heights, offsets = np.zeros(n, np.int64), np.empty(n, np.int64)
    tallest_children = np.empty(n, np.int64)
    head = end = 0
    for node in range(n):
        degrees[node] = indptr[node + 1] - indptr[node]
        order[end] = node
        end += degrees[node] == 1
    while head < min(end, n - 1):
        node = order[head]
        head += 1
        slot = np.int64(indptr[node])
        while parents[indices[slot]] >= 0:
            slot += 1
        parent = parents[node] = indices[slot]
        degrees[node] = 0
        degrees[parent] -= 1
        # The queue is in order of height, so the last child is the tallest.
        heights[parent], tallest_children[parent] = heights[node] + 1, node
        order[end] = parent
        end += degrees[parent] == 1
    for node in range(n):
        order[head] = node
        head += parents[node] < 0
    next_offset = 0
    for index in range(n - 1, -1, -1):
        node = order[index]
        parent = parents[node]
        if parent >= 0:
            depths[node] = depths[parent] + 1
        if parent >= 0 and tallest_children[parent] == node:
            offsets[node] = offsets[parent] + 1
        else:
            offsets[node] = next_offset
            next_offset += heights[node] + 1
    return Forest(order[:n], parents, degrees, depths, heights, offsets, np.ones(n, np.int64))


@inner
def add_convolution(deltas: np.ndarray, profile: np.ndarray, counts: np.ndarray) -> None:
    """Add to `deltas` the differences of the convolution of `profile` and `counts`."""
    previous = 0
    for depth in range(len(profile) + 1):
        current = profile[depth] if depth < len(profile) else 0
        if current != previous:
            for distance in range(len(counts)):
                deltas[np.uint64(depth + distance)] += (current - previous) * counts[distance]
        previous = current


@kernel
def add_tree_pairs(
    graph: Adjacency, forest: Forest, start: int, stop: int, deltas: np.ndarray
) -> None:
    """Count the unordered pairs within each tree, and merge profiles, for `order[start:stop]`."""
    order, parents, _, depths, heights, offsets, profiles = forest
    for node in order[start:stop]:
        deltas[1] += 1  # the pairs of `node` and its ancestors
        deltas[depths[node] + 1] -= 1
        descendants = profiles[offsets[node] + 1 : offsets[node] + heights[node] + 1]
        for slot in range(graph.indptr[node], graph.indptr[node + 1]):
            child = graph.indices[slot]
            if parents[child] == node and offsets[child] != offsets[node] + 1:
                profile = profiles[offsets[child] : offsets[child] + heights[child] + 1]
                add_convolution(deltas[2:], profile, descendants)
                for depth in range(len(profile)):
                    descendants[depth] += profile[depth]
