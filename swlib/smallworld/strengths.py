"""Permutes edge weights by simulated annealing, so that node strengths match a target."""

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import kernel
from swlib._core.splitmix import get_random_bits
from swlib.graphs.graph import Graph
from swlib.graphs.weights import WeightKind

# A stage has one temperature, and proposes as many swaps as there are edges.
STAGE_COUNT = 60
# The first and last temperatures, as multiples of the variance of the edge strengths.
_TEMPERATURE_RANGE = 30.0, 1e-3
# Quantiles of the exponential distribution, which spare the Metropolis test a logarithm.
_EXPONENTIAL_QUANTILES = -np.log((np.arange(1024) + 0.5) / 1024)


@kernel
def _anneal(
    ends: np.ndarray,
    values: np.ndarray,
    residuals: np.ndarray,
    first_indices: np.ndarray,
    temperatures: np.ndarray,
    key: np.uint64,
) -> None:
    """Swap rows of `ends` to reduce the sum of squared `residuals`, which is kept up to date.

    Row i has weight `values[i]`. A stage pairs each of `first_indices` with a random row.
    """
    edge_count, shift, step = np.uint64(len(values)), np.uint64(32), 0
    for temperature in temperatures:
        for first in first_indices:
            bits = get_random_bits(key, step)
            step += 1
            second = (bits >> shift) * edge_count >> shift
            a, b, c, d = ends[first, 0], ends[first, 1], ends[second, 0], ends[second, 1]
            change = values[second] - values[first]
            # The strength of a node that both edges share does not change.
            unshared_count = 4 - 2 * ((a == c) + (a == d) + (b == c) + (b == d))
            gradient = 2 * (residuals[a] + residuals[b] - residuals[c] - residuals[d])
            limit = temperature * _EXPONENTIAL_QUANTILES[bits & np.uint64(1023)]
            if change * (gradient + unshared_count * change) < limit:
                ends[first, 0], ends[first, 1], ends[second, 0], ends[second, 1] = c, d, a, b
                residuals[a] += change
                residuals[b] += change
                residuals[c] -= change
                residuals[d] -= change


def match_strengths(
    null: Graph, target: Graph, weight_kind: WeightKind, rng: np.random.Generator
) -> tuple[Graph, float]:
    """Give the edges of `null` the weights of `target`, so that node strengths nearly match.

    The graphs have equal node and edge counts, and `target` has positive weights. The annealing
    minimises the squared error of the strengths (Milisav et al. 2024), in and out if the graphs are
    directed. A length counts as its inverse.

    Returns the new graph, and its root-mean-square error as a fraction of the mean strength.
    """
    weights, edge_count = np.asarray(target.edge_weights), target.n_edges
    values = weights.min() / weights if weight_kind == "length" else weights / weights.max()
    # Entry n + i of the strengths is the in-strength of node i.
    offsets, size = np.array([0, null.n_nodes * null.directed]), null.n_nodes * (1 + null.directed)
    ends = (null.edges[rng.permutation(edge_count)] + offsets).astype(np.uint32)
    strengths = np.bincount((target.edges + offsets).ravel(), values.repeat(2), size)
    residuals = np.bincount(ends.ravel(), values.repeat(2), size) - strengths
    # Large weights cause most of the error, so each is proposed in proportion to its size.
    cumulative = np.cumsum(values)
    quantiles = (np.arange(edge_count) + 0.5) / edge_count * cumulative[-1]
    first_indices = np.searchsorted(cumulative, quantiles).astype(np.uint32)
    temperatures = values.var() * np.geomspace(*_TEMPERATURE_RANGE, STAGE_COUNT)
    for stages in iter_chunks(STAGE_COUNT, 30 * edge_count):
        key = np.uint64(rng.bit_generator.random_raw())
        _anneal(ends, values, residuals, first_indices, temperatures[stages], key)
    result = Graph(null.n_nodes, ends - offsets, directed=null.directed, weights=weights)
    return result, float(np.sqrt(np.mean(residuals**2)) / strengths.mean())
