"""Distance-dependent connectivity and its statistics."""

import math

import numpy as np
lazy import pandas as pd

from swlib._core.jit import kernel
from swlib._core.validation import Seed, check_integer, check_number, check_probability, make_rng
from swlib.graphs.convert import GraphLike, as_graph
from swlib.graphs.graph import MAX_EDGES, Graph
from swlib.graphs.redraw import redraw_neighbours
from swlib.hexagonal.torus import HexTorus, check_torus

# The Gaussian's width over the connection radius, fitted to the published symmetries.
FITTED_WIDTH = 0.49
MAX_CANDIDATES = 2_000_000_000
_KEYS_PER_BLOCK = 2**15
_MAX_EXPONENT = 600


@kernel
def _select_sources(
    keys: np.ndarray, max_keys: np.ndarray, offsets: np.ndarray, start: int, sources: np.ndarray
) -> None:
    """Fill the rows of `sources` from `start` with the neurons whose keys are <= `max_keys`.

    They are in the order of `offsets`; that of `numpy.argpartition` depends on the processor.
    """
    n, afferents = sources.shape
    selected = np.empty(len(offsets), np.int64)
    for row in range(len(keys)):
        count = np.uint64(0)
        for column in range(len(offsets)):
            selected[count] = offsets[column]
            count += np.uint64(keys[row, column] <= max_keys[row])
        for slot in range(afferents):
            source = start + row + selected[slot]
            sources[start + row, slot] = source - n if source >= n else source


def gaussian_wiring(
    torus: HexTorus,
    radius: float,
    afferents: int | None = None,
    width: float | None = None,
    seed: Seed = None,
    *,
    shortcuts: float = 0,
) -> Graph:
    """Sample a directed graph with a fixed in-degree and a Gaussian distance profile.

    The afferents of each neuron are sampled sequentially without replacement, with weight
    exp(-d^2 / (2 width^2)) at distance d <= `radius`.

    Parameters
    ----------
    torus
        The grid.
    radius
        Maximum connection length in lattice spacings, >= 1. It may cover the entire torus.
    afferents
        In-degree of every neuron; by default 5% of the other neurons, rounded up.
    width
        Standard deviation of the Gaussian, >= 0.01; by default 0.49 `radius`. Infinity gives a
        uniform profile.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.
    shortcuts
        Probability that the source of an arc is then resampled uniformly from the entire torus,
        without self-loops or duplicates. At 1 the graph is random, with the same in-degrees.

    Returns
    -------
    Graph
        A directed graph with one node per neuron.

    Raises
    ------
    TypeError
        If `torus` is not a `HexTorus`.
    ValueError
        If a parameter is out of range, fewer than `afferents` neurons are within `radius`, or
        more than 2e9 pairs are.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus, gaussian_wiring
    >>> gaussian_wiring(HexTorus(10), radius=4, seed=0)
    Graph(331 nodes, 5,627 edges, directed)
    """
    n = check_torus(torus).n_nodes
    radius, rng = check_number("radius", radius, 1), make_rng(seed)
    shortcuts = check_probability("shortcuts", shortcuts)
    afferents = (
        -((1 - n) // 20) if afferents is None else check_integer("afferents", afferents, 1, n - 1)
    )
    if width != math.inf:
        width = FITTED_WIDTH * radius if width is None else check_number("width", width, 0.01)
    offsets = torus.within(radius)
    if len(offsets) < afferents:
        min_radius = math.ceil(100 * np.sort(torus.distance(0))[afferents]) / 100
        raise ValueError(
            f"only {len(offsets):,} neurons are within radius={radius:g}, fewer than "
            f"afferents={afferents:,}; radius must be at least {min_radius:g}"
        )
    check_integer("n_nodes * afferents", n * afferents, 0, MAX_EDGES)
    check_integer("the number of pairs within the radius", n * len(offsets), 0, MAX_CANDIDATES)
    negative_log_weight = (torus.distance(0, offsets) / width) ** 2 / 2
    # Clipping prevents overflow, and affects only neurons that are always or never selected.
    negative_log_weight -= np.sort(negative_log_weight)[afferents - 1]
    inverse_weight = np.exp(negative_log_weight.clip(-_MAX_EXPONENT, _MAX_EXPONENT))
    sources = np.empty((n, afferents), np.int32)
    key_buffers = np.empty((2, max(1, _KEYS_PER_BLOCK // len(offsets)), len(offsets)))
    for start in range(0, n, key_buffers.shape[1]):
        # The smallest Exp(1) / weight keys are a weighted sample.
        keys, partitioned = key_buffers[:, : n - start]
        rng.standard_exponential(out=keys)
        keys *= inverse_weight
        partitioned[:] = keys
        partitioned.partition(afferents - 1)
        _select_sources(keys, partitioned[:, afferents - 1].copy(), offsets, start, sources)
    if shortcuts:
        redraw_neighbours(sources, rng.random(sources.shape) < shortcuts, rng)
    arcs = np.empty((n, afferents, 2), np.int32)
    arcs[:, :, 0], arcs[:, :, 1] = sources, np.arange(n)[:, None]
    return Graph(n, arcs.reshape(-1, 2), directed=True)


def check_graph_on_torus(torus: HexTorus, graph: GraphLike) -> Graph:
    """Return `as_graph(graph)`, if it has one node per neuron of `torus`."""
    g, n = as_graph(graph), check_torus(torus).n_nodes
    if g.n_nodes != n:
        raise ValueError(f"graph must have {n:,} nodes, one per neuron of torus, got {g.n_nodes:,}")
    return g


def wire_lengths(torus: HexTorus, graph: GraphLike) -> np.ndarray:
    """Return the length of each edge on the torus.

    Parameters
    ----------
    torus
        The grid.
    graph
        The network, with one node per neuron of `torus`.

    Returns
    -------
    numpy.ndarray
        One length, in lattice spacings, per row of the graph's `edges`.

    Raises
    ------
    ValueError
        If the sizes of `graph` and `torus` differ.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.hexagonal import HexTorus, wire_lengths
    >>> wire_lengths(HexTorus(5), sw.Graph(91, [(0, 1), (0, 3)])).tolist()
    [1.0, 3.0]
    """
    return check_torus(torus).distance(*check_graph_on_torus(torus, graph).edges.T)


def connection_profile(torus: HexTorus, graph: GraphLike) -> pd.DataFrame:
    """Return the connection probability as a function of distance.

    Parameters
    ----------
    torus
        The grid.
    graph
        The network, with one node per neuron of `torus`.

    Returns
    -------
    pandas.DataFrame
        One row per annulus (d - 1, d], with columns `distance` (d), `candidates` (neurons in
        the annulus), `connections` (mean number of afferents in it) and `probability`
        (connections / candidates).

    Raises
    ------
    ValueError
        If the sizes of `graph` and `torus` differ.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus, connection_profile, gaussian_wiring
    >>> torus = HexTorus(2)
    >>> connection_profile(torus, gaussian_wiring(torus, 1, afferents=3, seed=0))
       distance  candidates  connections  probability
    0         1           6          3.0          0.5
    1         2          12          0.0          0.0
    """

    g = check_graph_on_torus(torus, graph)
    candidates = np.bincount(np.ceil(torus.distance(0)).astype(int))
    annulus_indices = np.ceil(torus.distance(g.tails, g.indices)).astype(int)
    connections = np.bincount(annulus_indices, minlength=len(candidates)) / g.n_nodes
    return pd.DataFrame(
        {
            "distance": np.arange(1, len(candidates)),
            "candidates": candidates[1:],
            "connections": connections[1:],
            "probability": connections[1:] / candidates[1:],
        }
    )


def symmetry(graph: GraphLike) -> dict[str, float]:
    """Return the density and the reciprocity of a graph and of its complement.

    Parameters
    ----------
    graph
        The network. An undirected edge counts as two arcs; weights are ignored.

    Returns
    -------
    dict
        Probabilities over the ordered pairs (x, y) of distinct nodes. `linked` is P(x -> y) and
        `symmetry` is P(x -> y | y -> x). `unlinked` and `unlinked_symmetry` are the same for
        the complement. A probability whose condition never holds is NaN.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.hexagonal import symmetry
    >>> symmetry(sw.Graph(3, [(0, 1), (1, 0), (1, 2), (2, 0)], directed=True))["symmetry"]
    0.5
    """
    g = as_graph(graph)
    adjacency = g.to_scipy()
    adjacency.data = np.ones(adjacency.nnz, bool)
    pair_count, arc_count = g.n_nodes * (g.n_nodes - 1), int(adjacency.nnz)
    reciprocal_count = int(adjacency.multiply(adjacency.T).nnz)
    counts = {
        "linked": (arc_count, pair_count),
        "symmetry": (reciprocal_count, arc_count),
        "unlinked": (pair_count - arc_count, pair_count),
        "unlinked_symmetry": (
            pair_count - 2 * arc_count + reciprocal_count,
            pair_count - arc_count,
        ),
    }
    return {
        name: numerator / denominator if denominator else math.nan
        for name, (numerator, denominator) in counts.items()
    }
