"""Connectivity thresholding, spatial and degree statistics, and a surrogate data control."""

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd
lazy from scipy import fft, sparse
lazy from scipy.spatial import KDTree

from swlib._core.chunking import iter_chunks
from swlib._core.formatting import format_values
from swlib._core.jit import kernel
from swlib._core.validation import (
    Seed,
    check_finite_array,
    check_number,
    check_probability,
    make_rng,
)
from swlib.graphs.convert import GraphLike, as_graph, check_nonempty_graph
from swlib.graphs.graph import Graph
from swlib.graphs.thresholding import select_strongest
from swlib.neurons.time_series import check_series

MAX_BINS = 1000
MAX_SMOOTHING_PAIRS = 30_000_000
_TRUNCATION_SIGMAS = 4  # beyond this, a Gaussian weight is below 0.0004


def strongest_links(matrix: ArrayLike, density: float) -> Graph:
    """Threshold a connectivity matrix to a given density, keeping the largest weights.

    Weights that tie with the last one kept are all kept, so that the result does not depend on
    the node order. Only a positive weight can give an edge.

    Parameters
    ----------
    matrix
        Symmetric array of shape (n, n), with n >= 2. The diagonal is ignored. The labels of a
        DataFrame become node labels, and match its columns to its rows.
    density
        Fraction of all node pairs to keep, from 0 to 1.

    Returns
    -------
    Graph
        Undirected and unweighted, with round(density n (n - 1) / 2) edges, plus any ties.

    Raises
    ------
    ValueError
        If `matrix` is not square, symmetric and finite, or has too few positive weights for
        `density`.

    Examples
    --------
    >>> from swlib.neurons import strongest_links
    >>> strongest_links([[0, 5, 1], [5, 0, 3], [1, 3, 0]], 2 / 3).edges.tolist()
    [[0, 1], [1, 2]]
    """
    density = check_probability("density", density)
    weights = check_finite_array("matrix", matrix, 2).astype(float)
    n = len(weights)
    if weights.shape != (n, n) or n < 2:
        raise ValueError(f"matrix must be square with >= 2 rows, got shape {weights.shape}")
    labels = None
    if hasattr(matrix, "columns"):
        graph = as_graph(pd.DataFrame(matrix))
        weights, labels = graph.to_scipy().toarray(), graph.labels
    if (asymmetry := np.abs(weights - weights.T).max()) > 1e-6 * np.abs(weights).max():
        raise ValueError(
            f"matrix is not symmetric: it differs from its transpose by up to {asymmetry:g}; "
            "add its transpose to ignore direction"
        )
    upper_triangle = ~np.tri(n, dtype=bool)
    values = weights[upper_triangle]
    edge_count = round(density * len(values))
    if edge_count > (values > 0).sum():
        raise ValueError(
            f"density={density} requires {edge_count:,} edges, "
            f"but only {(values > 0).sum():,} pairs have a positive weight"
        )
    is_edge = np.zeros_like(upper_triangle)
    is_edge[upper_triangle] = select_strongest(values, edge_count)
    return Graph(n, np.argwhere(is_edge), labels=labels)


def _check_positions(positions: ArrayLike, n: int) -> np.ndarray:
    points = check_finite_array("positions", positions, 2).astype(float)
    if len(points) != n or not 1 <= points.shape[1] <= 3:
        raise ValueError(f"positions must have shape ({n}, 1 to 3), got {points.shape}")
    return points


def smoothed_noise(
    series: ArrayLike, positions: ArrayLike, width: float, seed: Seed = None
) -> np.ndarray:
    """Return surrogate series whose only correlation comes from spatial smoothing.

    Each series is standardised and its Fourier phases are randomised, which preserves its power
    spectrum and makes it independent of the others. Each node then takes the sum over nodes, with
    weights exp(-d^2 / (2 width^2)) at distance d <= 4 width, scaled to a variance near 1. For
    dense, uniformly spaced nodes, the correlation is exp(-d^2 / (4 width^2)).

    Parameters
    ----------
    series
        Array of shape (nodes, samples), with at least 3 samples.
    positions
        Node coordinates, of shape (nodes, 1 to 3).
    width
        Standard deviation of the Gaussian kernel, in the unit of `positions`; 0 disables
        smoothing.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        A float32 array with the shape of `series`.

    Raises
    ------
    ValueError
        If a row of `series` is constant or not finite, the shapes disagree, or more than
        30,000,000 ordered pairs of nodes are within 4 `width`.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.neurons import smoothed_noise
    >>> series = np.random.default_rng(0).standard_normal((3, 400))
    >>> noise = smoothed_noise(series, [[0], [1], [99]], 2.0, seed=0)
    >>> (np.corrcoef(noise)[0] > 0.5).tolist()
    [True, True, False]
    """

    values, scales = check_series(series)
    n, sample_count = values.shape
    points = _check_positions(positions, n)
    width, rng = check_number("width", width), make_rng(seed)
    centred = values * scales[:, None]
    centred -= centred.mean(axis=1, keepdims=True)
    spectrum = fft.rfft((centred / centred.std(axis=1, keepdims=True)).astype(np.float32))
    phases = 2 * np.pi * rng.random(spectrum.shape, np.float32)
    if sample_count % 2 == 0:  # the Nyquist coefficient is real, so randomise its sign
        phases[:, -1] = np.pi * (phases[:, -1] > np.pi)
    noise = fft.irfft(spectrum * (np.cos(phases) + 1j * np.sin(phases)), sample_count)
    if width == 0:
        return noise
    tree = KDTree(points)
    if tree.count_neighbors(tree, _TRUNCATION_SIGMAS * width) > MAX_SMOOTHING_PAIRS:
        raise ValueError(
            f"width={width} smooths over more than {MAX_SMOOTHING_PAIRS:,} pairs of nodes; "
            "check that width and positions have the same unit"
        )
    pairs = tree.sparse_distance_matrix(tree, _TRUNCATION_SIGMAS * width, output_type="ndarray")
    weights = np.exp(-0.5 * (pairs["v"] / width) ** 2)
    weights /= np.sqrt(np.bincount(pairs["i"], weights**2))[pairs["i"]]
    smoothing_matrix = sparse.csr_array(
        (weights.astype(np.float32), (pairs["i"], pairs["j"])), shape=(n, n)
    )
    return smoothing_matrix @ noise


@kernel
def _count_pairs_below(
    xyz: np.ndarray, start: int, stop: int, squared_bounds: np.ndarray
) -> np.ndarray:
    """Count the pairs (i, j > i), i in [`start`, `stop`), below each squared distance."""
    pair_counts = np.zeros(len(squared_bounds), np.int64)
    buffer = np.empty(xyz.shape[1])
    for node in range(start, stop):
        x, y, z = xyz[0, node:], xyz[1, node:], xyz[2, node:]
        for other in range(len(x)):
            dx, dy, dz = x[other] - x[0], y[other] - y[0], z[other] - z[0]
            buffer[other] = dx * dx + dy * dy + dz * dz
        squared_distances = buffer[1 : len(x)]
        for index, squared_bound in enumerate(squared_bounds):
            count = 0
            for other in range(len(squared_distances)):
                count += squared_distances[other] < squared_bound
            pair_counts[index] += count
    return pair_counts


def link_probability(graph: GraphLike, positions: ArrayLike, bins: ArrayLike) -> pd.DataFrame:
    """Return the fraction of node pairs that are adjacent, binned by Euclidean distance.

    Parameters
    ----------
    graph
        The network. Direction and weights are ignored.
    positions
        Node coordinates, of shape (nodes, 1 to 3).
    bins
        From 2 to 1,001 strictly increasing bin edges >= 0, in the unit of `positions`.

    Returns
    -------
    pandas.DataFrame
        One row per bin that contains a pair, with columns `low` and `high` (the interval [low,
        high)), `pairs` (node pairs), `links` (edges) and `probability` (links / pairs).

    Raises
    ------
    ValueError
        If `graph` has no nodes, or `positions` or `bins` is invalid.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import link_probability
    >>> table = link_probability(sw.Graph(3, [(0, 1)]), [[0], [1], [2]], [0, 1.5, 3])
    >>> table.probability.tolist()
    [0.5, 0.0]
    """

    g = check_nonempty_graph(graph).to_undirected()
    n, points = g.n_nodes, _check_positions(positions, g.n_nodes)
    bin_edges = check_finite_array("bins", bins, 1).astype(float)
    if (
        not 2 <= len(bin_edges) <= MAX_BINS + 1
        or bin_edges[0] < 0
        or (np.diff(bin_edges) <= 0).any()
    ):
        raise ValueError(
            f"bins must be 2 to {MAX_BINS + 1:,} strictly increasing distances >= 0, "
            f"got {len(bin_edges):,}: {format_values(bin_edges)}"
        )
    xyz = np.zeros((3, n))
    xyz[: points.shape[1]] = points.T
    chunks = iter_chunks(n, n * len(bin_edges) / 4)
    cumulative_counts = [
        _count_pairs_below(xyz, chunk.start, chunk.stop, bin_edges**2) for chunk in chunks
    ]
    tails, heads = g.edges.T.copy()
    squared_lengths = sum((axis[tails] - axis[heads]) ** 2 for axis in xyz)
    links = np.diff(np.searchsorted(np.sort(squared_lengths), bin_edges**2))
    pairs = np.diff(np.sum(cumulative_counts, axis=0))
    columns = {"low": bin_edges[:-1], "high": bin_edges[1:], "pairs": pairs, "links": links}
    columns["probability"] = links / np.maximum(pairs, 1)
    return pd.DataFrame({name: column[pairs > 0] for name, column in columns.items()})


def neighbour_degree(graph: GraphLike) -> np.ndarray:
    """Return the mean degree of each node's neighbours.

    Parameters
    ----------
    graph
        The network. Direction and weights are ignored.

    Returns
    -------
    numpy.ndarray
        One value per node; 0 for an isolated node.

    Raises
    ------
    ValueError
        If `graph` has no nodes.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import neighbour_degree
    >>> neighbour_degree(sw.Graph(4, [(0, 1), (1, 2)])).tolist()
    [2.0, 1.0, 2.0, 0.0]
    """
    g = check_nonempty_graph(graph).to_undirected()
    k = g.degrees
    return np.diff(np.append(0, np.cumsum(k[g.indices]))[g.indptr]) / np.maximum(k, 1)


def assortativity(graph: GraphLike) -> float:
    """Return the Pearson correlation of the degrees at the two endpoints of an edge.

    Parameters
    ----------
    graph
        The network. Direction and weights are ignored.

    Returns
    -------
    float
        The degree assortativity coefficient, from -1 to 1.

    Raises
    ------
    ValueError
        If the non-isolated nodes have fewer than two distinct degrees.

    References
    ----------
    Newman, M. E. J. (2002). Assortative mixing in networks. Physical Review Letters 89, 208701.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import assortativity
    >>> round(assortativity(sw.Graph(4, [(0, 1), (0, 2), (0, 3)])), 9)
    -1.0
    """
    g = check_nonempty_graph(graph).to_undirected()
    k = g.degrees
    if len(distinct_degrees := np.unique(k[k > 0])) < 2:
        raise ValueError(
            "assortativity is undefined: graph must have >= 2 distinct nonzero degrees, "
            f"got {distinct_degrees.tolist()}"
        )
    # A node is an endpoint of k edges, so it has weight k in every mean.
    mean = np.average(k, weights=k)
    covariance = np.average((k - mean) * (neighbour_degree(g) - mean), weights=k)
    return float(covariance / np.average((k - mean) ** 2, weights=k))
