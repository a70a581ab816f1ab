"""The reference networks: nulls and lattices."""

import math

import numpy as np

from swlib.graphs.generators import count_pairs, gnm_random
from swlib.graphs.graph import Graph
from swlib.graphs.rewiring import rewire_and_count_swaps
from swlib.graphs.swaps import swap_edges
from swlib.graphs.weights import WeightKind
from swlib.smallworld.settings import MIN_TEST_NULLS, Settings
from swlib.smallworld.strengths import match_strengths

DEFAULT_NULLS = 99
# With fewer attempts per edge, a shuffled ring does not regain the ring's clustering.
LATTICISING_ATTEMPTS = 5000
MAX_LATTICISED_NODES = 8000
MAX_LATTICISED_EDGES = 200_000


def count_possible_edges(g: Graph) -> int:
    """Return the number of node pairs, ordered if `g` is directed."""
    return count_pairs(g.n_nodes, g.directed)


def sample_null(g: Graph, settings: Settings, rng: np.random.Generator) -> tuple[Graph, int, float]:
    """Return one null of the connected graph `g`, its accepted swaps and its strength error.

    The error is that of `match_strengths`, or 0 if strengths are not preserved.
    """
    keeps_edges = g.n_edges == count_possible_edges(g) or settings.null == "weights"
    null, swap_count = g, 0
    if settings.null in ("degrees", "strengths") and not keeps_edges:
        null, swap_count = rewire_and_count_swaps(g, settings.attempts_per_edge, True, rng)
    elif settings.null != "strengths":
        edges = g.edges if keeps_edges else gnm_random(g.n_nodes, g.n_edges, rng, g.directed).edges
        weights = None if g.weights is None else rng.permutation(np.asarray(g.edge_weights))
        null = Graph(g.n_nodes, edges, directed=g.directed, weights=weights)
    if settings.null != "strengths" or settings.weights is None or not g.n_edges:
        return null, swap_count, 0.0
    null, strength_error = match_strengths(null, g, settings.weights, rng)
    return null, swap_count, strength_error


def get_default_null_count(g: Graph) -> int:
    """Return 99, reduced above 100,000 edges so that the nulls' total size stays constant."""
    count = math.ceil(DEFAULT_NULLS * 100_000 / max(g.n_edges, 100_000))
    return max(count, MIN_TEST_NULLS)


def get_gnm_count(null_count: int) -> int:
    """Return the number of G(n, m) graphs for the second SWP, which needs only their means."""
    return min(null_count, max(2, null_count // 10))


def get_lattice_count(g: Graph) -> int:
    """Return the number of lattices to average; only their longest edges and weights differ."""
    if g.weights is None and g.n_edges % g.n_nodes == 0:
        return 1
    return 10 if g.n_nodes <= 500 else 2


def build_ring_lattice(g: Graph, weights: WeightKind | None, rng: np.random.Generator) -> Graph:
    """Return a ring lattice with the node count, edge count and weights of `g`.

    Edges are added in order of ring distance, forward and then backward if `g` is directed.
    Those at the last distance have random positions. The strongest weights go to the smallest
    distances (Muldoon et al. 2016).
    """
    n, m = g.n_nodes, g.n_edges
    ranks = np.arange(-(-m // n))
    offsets = (ranks // 2 + 1) * (1 - 2 * (ranks % 2)) if g.directed else ranks + 1
    # An undirected ring has only n/2 edges at distance n/2.
    sizes = [n // 2 if 2 * offset == n and not g.directed else n for offset in offsets]
    tails = np.concatenate([np.arange(0), *map(rng.permutation, sizes)])[:m]
    edges = np.column_stack([tails, (tails + np.repeat(offsets, sizes)[:m]) % n])
    values = None if g.weights is None else np.sort(np.asarray(g.edge_weights))
    if values is not None and weights == "strength":
        values = values[::-1]
    return Graph(n, edges, directed=g.directed, weights=values)


def latticise_graph(g: Graph, rng: np.random.Generator) -> Graph:
    """Return `g` after degree-preserving swaps that never increase the total ring distance.

    The nodes get random positions on the ring, so their order does not matter
    (Telesford et al. 2011).
    """
    shuffled = g.subgraph(rng.permutation(g.n_nodes))
    edges, _ = swap_edges(shuffled, LATTICISING_ATTEMPTS * g.n_edges, rng, latticise=True)
    return Graph(g.n_nodes, edges, directed=g.directed)
