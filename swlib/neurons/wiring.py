"""The directed ring topologies of the neural models, and their wiring cost."""

from typing import Literal, get_args

import numpy as np

from swlib._core.validation import (
    Seed,
    check_integer,
    check_number,
    check_option,
    check_probability,
    make_rng,
)
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.generators import ring_lattice, unrank_ring_pairs
from swlib.graphs.graph import MAX_EDGES, MAX_NODES, Graph
from swlib.graphs.redraw import redraw_neighbours

type PreservedDegree = Literal["outputs", "inputs"]


def directed_ring(
    n: int, k: int, p: float, seed: Seed = None, *, keep: PreservedDegree = "outputs"
) -> Graph:
    """Return a directed ring lattice in which each arc is rewired with probability `p`.

    Each node removes all its selected arcs and then samples new neighbours, without self-loops or
    duplicates, so p = 1 gives a graph that is independent of the ring.

    Parameters
    ----------
    n
        Number of nodes.
    k
        Number of nearest neighbours of each node; even and < n.
    p
        Rewiring probability, from 0 to 1.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.
    keep
        "outputs" resamples the target of an arc, so every out-degree is k. "inputs" resamples
        its source, so every in-degree is k.

    Returns
    -------
    Graph
        A directed graph with n k arcs.

    Raises
    ------
    ValueError
        If a parameter is invalid.

    Examples
    --------
    >>> from swlib.neurons import directed_ring
    >>> directed_ring(1000, 150, 0.4, seed=0, keep="inputs")
    Graph(1,000 nodes, 150,000 edges, directed)
    """
    check_option("keep", keep, get_args(PreservedDegree.__value__))
    p, rng = check_probability("p", p), make_rng(seed)
    ring = ring_lattice(n, k)
    neighbours = ring.indices.reshape(ring.n_nodes, int(k)).copy()
    redraw_neighbours(neighbours, rng.random(neighbours.shape) < p, rng)
    endpoints = [ring.tails, neighbours.ravel()]
    arcs = np.column_stack(endpoints if keep == "outputs" else endpoints[::-1])
    return Graph(ring.n_nodes, arcs, directed=True)


def shortcut_ring(n: int, p: float, seed: Seed = None) -> Graph:
    """Return a bidirectional nearest-neighbour ring plus round(p n) directed shortcuts.

    The shortcuts are sampled uniformly, without replacement, from the non-adjacent ordered pairs.

    Parameters
    ----------
    n
        Number of nodes, >= 3.
    p
        Number of shortcuts per node, from 0 to n - 3.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    Graph
        A directed graph with 2 n + round(p n) arcs.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Roxin, A., Riecke, H. and Solla, S. A. (2004). Self-sustained activity in a small-world
    network of excitable neurons. Physical Review Letters 92, 198101.

    Examples
    --------
    >>> from swlib.neurons import shortcut_ring
    >>> shortcut_ring(1000, 0.1, seed=0)
    Graph(1,000 nodes, 2,100 edges, directed)
    """
    n = check_integer("n", n, 3, MAX_NODES)
    shortcut_count = check_integer(
        "p * n (the shortcut count)", round(check_number("p", p, 0, n - 3) * n), 0, MAX_EDGES
    )
    shortcut_ranks = make_rng(seed).choice(
        n * (n - 3), shortcut_count, replace=False, shuffle=False
    )
    # Rank r is the arc from node r % n to the node at offset r // n + 1. The first n and the last n
    # ranks are the ring.
    ranks = np.concatenate([np.arange(n), n + shortcut_ranks, n * (n - 2) + np.arange(n)])
    return Graph(n, unrank_ring_pairs(n, ranks), directed=True)


def wire_length(graph: GraphLike) -> float:
    """Return the mean ring distance, min(abs(i - j), n - abs(i - j)), over the edges (i, j).

    Parameters
    ----------
    graph
        The network, with its nodes in index order on a ring at unit spacing.

    Returns
    -------
    float
        The mean edge length.

    Raises
    ------
    ValueError
        If `graph` has no edges.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import wire_length
    >>> wire_length(sw.ring_lattice(100, 4))
    1.5
    """
    g = check_nonempty_graph(graph)
    if g.n_edges == 0:
        raise ValueError(f"graph must have at least one edge, got {g}")
    offsets = np.abs(g.tails - g.indices)
    return float(np.minimum(offsets, g.n_nodes - offsets).mean())
