"""Degree-preserving randomisation by double edge swaps."""

import numpy as np

from swlib._core.validation import Seed, check_number, make_rng
from swlib.graphs.components import is_connected
from swlib.graphs.convert import GraphLike, as_graph
from swlib.graphs.graph import Graph
from swlib.graphs.stubs import swap_edges_connected
from swlib.graphs.swaps import fits_adjacency_matrix, swap_edges
from swlib.graphs.treelike_nulls import try_sample_connected_edges

# Complete runs to try, discarding disconnected results, before connectivity is checked per window.
_MAX_UNCHECKED_RUNS = 3
# After this many attempts per edge the result no longer depends on the input's edges, so a direct
# uniform sample can replace the swaps.
_MIXING_ATTEMPTS_PER_EDGE = 10
# Up to this many edges per node, a direct sample is faster than swaps with connectivity checks.
_MAX_TREELIKE_EDGES_PER_NODE = 1.2


def rewire_and_count_swaps(
    g: Graph, attempts_per_edge: float, connected: bool, rng: np.random.Generator
) -> tuple[Graph, int]:
    """Run `rewire` without validation; also return the accepted swaps, or the changed edges.

    The count is of changed edges only if the graph was sampled directly.
    """
    attempt_count = round(attempts_per_edge * g.n_edges)
    weights = None if g.weights is None else rng.permutation(np.asarray(g.edge_weights))

    def build_graph(edges: np.ndarray) -> Graph:
        return Graph(g.n_nodes, edges, directed=g.directed, weights=weights, labels=g.labels)

    can_sample_directly = (
        connected
        and attempts_per_edge >= _MIXING_ATTEMPTS_PER_EDGE
        and g.n_nodes > 64
        and g.n_edges <= _MAX_TREELIKE_EDGES_PER_NODE * g.n_nodes
    )
    if can_sample_directly and (edges := try_sample_connected_edges(g, rng)) is not None:
        null = build_graph(edges)
        return null, int((null.indices != g.indices).sum()) * g.n_edges // len(g.indices)
    for _ in range(_MAX_UNCHECKED_RUNS if fits_adjacency_matrix(g) else 0):
        edges, accepted_count = swap_edges(g, attempt_count, rng, reject_leaf_pairs=connected)
        null = build_graph(edges)
        if not connected or is_connected(null):
            return null, accepted_count
    edges, accepted_count = swap_edges_connected(g, attempt_count, rng, connected)
    return build_graph(edges), accepted_count


def rewire(
    graph: GraphLike, attempts_per_edge: float = 20, connected: bool = True, seed: Seed = None
) -> Graph:
    """Randomise a graph by double edge swaps, preserving every in- and out-degree.

    Each attempt samples edges a-b and c-d and proposes a-d and c-b, or reverses a directed
    triangle. A proposal that creates a self-loop or a duplicate edge is rejected. Rejected
    attempts count, which bounds the run time and keeps the stationary distribution uniform.
    A star or a complete graph is returned unchanged.

    Swaps often disconnect a tree-like graph. If `connected` is true and `attempts_per_edge` >= 10,
    a graph of over 64 nodes with at most 1.2 edges per node is instead sampled from that uniform
    distribution by way of its 2-core, unless hubs make this impractical.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    attempts_per_edge
        The number of attempted swaps per edge, from 0 to 1,000,000.
    connected
        Whether the result must be connected; strongly connected, if `graph` is directed.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    swlib.Graph
        A graph with the same degrees and labels. Weights are permuted over the new edges.

    Raises
    ------
    ValueError
        If `connected` is true and `graph` is not connected, or a parameter is out of range.

    References
    ----------
    Maslov and Sneppen (2002). Specificity and stability in topology of protein networks.
    Science 296, 910.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.rewire(sw.ring_lattice(6, 2), seed=0).degrees.tolist()
    [2, 2, 2, 2, 2, 2]
    """
    g, rng = as_graph(graph), make_rng(seed)
    attempts_per_edge = check_number("attempts_per_edge", attempts_per_edge, 0, 10**6)
    if g.n_nodes < 2:
        return g
    if connected and not is_connected(g):
        raise ValueError(
            f"graph is not {'strongly ' * g.directed}connected, which connected=True requires; "
            "pass largest_component(graph), or connected=False"
        )
    return rewire_and_count_swaps(g, attempts_per_edge, bool(connected), rng)[0]
