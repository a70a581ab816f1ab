"""Samples a connected graph with given degrees directly, if it has few cycles.

Swaps often disconnect such a graph, and only a search over much of it can detect that. Here the
2-core is sampled first, by rejection, and then the trees that are attached to it.
"""

import math

import numpy as np

from swlib._core.jit import kernel
from swlib.graphs.components import is_connected
from swlib.graphs.core_degrees import sample_core_degrees
from swlib.graphs.graph import Graph

_MIN_TRIALS, _MAX_TRIALS = 10, 200


@kernel
def _decode_prufer_code(code: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Return the edges of the tree whose Prüfer `code` holds each node degree - 1 times."""
    edges = np.empty((len(degrees) - 1, 2), np.int64)
    leaf = cursor = -1
    for step in range(len(edges)):
        if leaf < 0:
            cursor += 1
            while degrees[cursor] != 1:
                cursor += 1
            leaf = cursor
        parent = code[step] if step < len(code) else len(edges)
        edges[step, 0], edges[step, 1] = leaf, parent
        degrees[parent] -= 1
        leaf = parent if degrees[parent] == 1 and parent < cursor else -1
    return edges


def _shuffle_stubs(stub_counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return each node `stub_counts[node]` times, in random order."""
    return rng.permutation(np.repeat(np.arange(len(stub_counts)), stub_counts))


def _sample_tree(degrees: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the (child, parent) edges of a uniform tree whose root is the last node."""
    return _decode_prufer_code(_shuffle_stubs(degrees - 1, rng), degrees.copy())


def _sample_core_edges(
    degrees: np.ndarray, in_degrees: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Pair the stubs of the branch nodes, and subdivide those edges by the other nodes.

    Unlike a pairing of all stubs, this leaves no isolated cycle. `in_degrees` is None if the
    graph is undirected.
    """
    is_branch = (degrees if in_degrees is None else degrees + in_degrees) > 2
    starts = _shuffle_stubs(degrees * is_branch, rng)
    if in_degrees is None:
        starts, ends = starts.reshape(2, -1)
    else:
        ends = _shuffle_stubs(in_degrees * is_branch, rng)
    # The separators (-1) cut a random cycle of the other nodes into paths.
    tails = rng.permutation(np.concatenate([np.flatnonzero(~is_branch), np.full(len(starts), -1)]))
    heads = np.concatenate([tails[-1:], tails[:-1]])
    tails[tails < 0], heads[heads < 0] = starts, ends
    return np.column_stack([tails, heads])


def _sample_tree_edges(
    degrees: np.ndarray, core_degrees: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the edges outside the core: a uniform tree in which the core is one node."""
    nodes = np.flatnonzero(core_degrees == 0)
    if not len(nodes):
        return np.empty((0, 2), np.int64)
    core_stubs = _shuffle_stubs((degrees - core_degrees) * (core_degrees > 0), rng)
    edges = np.append(nodes, -1)[_sample_tree(np.append(degrees[nodes], len(core_stubs)), rng)]
    edges[edges < 0] = core_stubs
    return edges


def try_sample_connected_edges(g: Graph, rng: np.random.Generator) -> np.ndarray | None:
    """Return the edges of a uniform connected graph with the degrees of the connected graph `g`.

    Returns None if all trials are rejected. They are independent, so that adds no bias.
    """
    degrees = g.degrees
    if g.n_edges < g.n_nodes:
        return _sample_tree(degrees, rng)
    in_degrees = g.reverse().degrees if g.directed else None
    # The fewer cycles there are, the slower are the swaps that replace a failed sample.
    cycle_count = g.n_edges - g.n_nodes + 1
    trial_count = min(_MIN_TRIALS + 2 * g.n_nodes // cycle_count, _MAX_TRIALS)
    collision_count = 0
    for trial in range(trial_count):
        core_degrees = degrees if g.directed else sample_core_degrees(degrees, rng)
        nodes = np.flatnonzero(core_degrees)
        edges = _sample_core_edges(core_degrees[nodes], in_degrees, rng)
        core = Graph(len(nodes), edges, directed=g.directed)
        if core.n_edges == len(edges) and is_connected(core):
            return np.concatenate([nodes[edges], _sample_tree_edges(degrees, core_degrees, rng)])
        # With a mean of c self-loops and duplicate edges, about one core in exp(c) is simple.
        collision_count += len(edges) - core.n_edges
        if collision_count > (trial + 3) * math.log(trial_count):
            break
    return None
