"""Finds long-range edges, which distinguish a small world from a multidimensional lattice.

The range of an edge is the distance between its endpoints once it is removed.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.csgraph import minimum_spanning_tree

from swlib._core.chunking import iter_chunks
from swlib._core.jit import kernel
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.cleaning import merge_duplicates
from swlib.graphs.graph import Graph
from swlib.graphs.weights import WeightKind, get_edge_lengths, symmetrize_values
from swlib.smallworld.indices import RELATIVE_TOLERANCE
from swlib.smallworld.measures import (
    REFERENCE_BUDGET,
    UNLIMITED_BUDGET,
    measure_paths,
    sample_sources,
)
from swlib.smallworld.settings import Settings

# A shortcut's range exceeds both this multiple of its length and this fraction of L.
MIN_RANGE_RATIO = 2
MIN_RANGE_FRACTION = 0.75
# An edge with no short detour among this many nearest nodes is not local, whatever its range.
_MAX_SEARCH_NODES = 2000
# The number of random positions of the shortcuts that are averaged.
_MOVE_COUNT = 9


class ShortcutEffect(NamedTuple):
    """What the shortcuts add to the global efficiency."""

    loss: float  # the fraction of it that removing them costs
    # Their gain over that of as many random edges. A bottleneck of a sparse local network has a
    # long range too, but joins regions that are near each other, and so gains less.
    relative_gain: float


@kernel
def _has_detour(
    graph: Adjacency,
    lengths: np.ndarray,
    tail: int,
    head: int,
    limit: float,
    distances: np.ndarray,
) -> bool:
    """Return whether a path shorter than `limit` joins `tail` and `head` without their edge.

    The search is bidirectional: state 2i is node i as seen from `tail`, and 2i + 1 from `head`.
    `distances` has an entry for each state, which is infinite before and after the call.
    """
    indptr, indices = graph
    heap, visited = [(0.0, 2 * tail), (0.0, 2 * head + 1)], [2 * tail, 2 * head + 1]
    distances[2 * tail] = distances[2 * head + 1] = 0
    has_detour, settled_count = False, 0
    while heap and not has_detour and settled_count < _MAX_SEARCH_NODES:
        distance, state = heapq.heappop(heap)
        if distance > distances[state]:
            continue
        settled_count += 1
        node, side = state >> 1, state & 1
        for slot in range(indptr[node], indptr[node + 1]):
            other, total = int(np.int64(indices[slot])), distance + lengths[slot]
            if (node == tail and other == head) or (node == head and other == tail):
                continue
            other_state = 2 * other + side
            if total + distances[other_state ^ 1] < limit:
                has_detour = True
                break
            if total < min(distances[other_state], limit / 2):
                distances[other_state] = total
                visited.append(other_state)
                heapq.heappush(heap, (total, other_state))
    for state in visited:
        distances[state] = np.inf
    return has_detour


@kernel
def _mark_local_edges(
    graph: Adjacency, lengths: np.ndarray, edges: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    distances, is_local = np.full(2 * len(graph.indptr), np.inf), np.empty(len(edges), np.bool_)
    for index, limit in enumerate(limits):
        tail, head = edges[index, 0], edges[index, 1]
        is_local[index] = _has_detour(graph, lengths, tail, head, limit, distances)
    return is_local


def convert_to_lengths(g: Graph, weight_kind: WeightKind | None) -> Graph:
    """Return `g` undirected, with any weights as lengths; of opposite arcs the shorter counts."""
    undirected = g.to_undirected()
    if weight_kind is None:
        return undirected
    lengths = 1 / symmetrize_values(g, 1 / get_edge_lengths(g, weight_kind), np.maximum)
    return Graph(
        g.n_nodes, undirected.edges, weights=lengths[undirected.tails < undirected.indices]
    )


def find_shortcuts(g: Graph, path_length: float) -> np.ndarray:
    """Return the mask of the long-range edges of `g`, a connected result of `convert_to_lengths`.

    Those that a spanning tree needs are excluded, since a bridge is no evidence about path length.
    """
    edges, weights = g.edges, g.edge_weights
    lengths = np.ones(len(edges)) if weights is None else weights
    slot_lengths = np.ones(len(g.indices)) if g.weights is None else g.weights
    limits = np.maximum(MIN_RANGE_RATIO * lengths, MIN_RANGE_FRACTION * path_length)
    limits *= 1 + RELATIVE_TOLERANCE
    search_nanoseconds = 100 * min(_MAX_SEARCH_NODES, g.n_nodes) + 10 * int(g.degrees.max())
    is_kept = np.empty(len(edges), bool)
    for chunk in iter_chunks(len(edges), search_nanoseconds):
        is_kept[chunk] = _mark_local_edges(
            get_adjacency(g), slot_lengths, edges[chunk], limits[chunk]
        )
    # The tree prefers local edges, and then the shortest of the shortcuts.
    order = np.lexsort((lengths, ~is_kept))
    ranks = Graph(g.n_nodes, edges[order], weights=np.arange(1, len(order) + 1)).to_scipy()
    is_kept[order[minimum_spanning_tree(ranks).data.astype(int) - 1]] = True
    return ~is_kept


def measure_shortcuts(g: Graph, settings: Settings) -> ShortcutEffect:
    """Compare the connected graph `g` with its shortcuts removed, and moved to random pairs."""
    g, rng = convert_to_lengths(g, settings.weights), np.random.default_rng(settings.seed)
    budget = UNLIMITED_BUDGET if settings.exact else REFERENCE_BUDGET._replace(min_group_count=8)
    # Every graph gets the same sources, so that most of the sampling error cancels.
    groups = sample_sources(g, budget, rng)
    weight_kind: WeightKind | None = "length" if settings.weights else None
    values = measure_paths(g, weight_kind, groups)
    is_shortcut = find_shortcuts(g, values["path_length"])
    if not is_shortcut.any():
        return ShortcutEffect(0.0, math.nan)

    def measure_efficiency(shortcut_pairs: np.ndarray) -> float:
        pairs = g.edges
        pairs[is_shortcut] = np.sort(shortcut_pairs)
        keys, lengths = merge_duplicates(pairs @ [g.n_nodes, 1], g.edge_weights, "min")
        graph = Graph(g.n_nodes, np.column_stack(np.divmod(keys, g.n_nodes)), weights=lengths)
        return measure_paths(graph, weight_kind, groups)["global_efficiency"]

    shape = np.count_nonzero(is_shortcut), 2
    removed = measure_efficiency(np.zeros(shape, int))  # Graph drops these self-loops.
    moved = np.mean(
        [measure_efficiency(rng.integers(g.n_nodes, size=shape)) for _ in range(_MOVE_COUNT)]
    )
    gain = values["global_efficiency"] - removed
    return ShortcutEffect(
        loss=float(gain / values["global_efficiency"]),
        relative_gain=float(gain / (moved - removed)) if moved > removed else math.nan,
    )
