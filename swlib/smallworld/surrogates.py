"""Tests whether a dense weight matrix is more clustered than correlations of independent series.

Correlation is transitive, so even noise exceeds degree-preserving nulls. The surrogates here have
the matrix's own entries, which makes the test independent of their encoding (r, Fisher's z, shrunk,
clipped at 0), and enough of its spectrum to be as transitive as noise would be.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
lazy from scipy.spatial.distance import squareform

from swlib.graphs.graph import Graph
from swlib.graphs.thresholding import select_strongest
from swlib.graphs.triangles import node_clustering
from swlib.smallworld.indices import compute_p_value

SURROGATE_COUNT = 19
# Correlations clipped at 0 fill about half of a matrix. A sparser one lacks the weak entries.
MIN_DENSITY = 0.4
MIN_NODES = 10
# A larger matrix is tested on a random principal submatrix, which is noise if the whole is.
MAX_NODES = 400
# The statistic is evaluated at this density and at this mean degree.
TEST_DENSITY, TEST_DEGREE = 0.1, 10
_MAX_TEST_DENSITY = 0.25
# Two iterations reproduce the clustering of noise; more begin to reproduce true structure too.
_ITERATION_COUNT = 2
# The candidate lengths of white noise. A shorter one would imitate a low-dimensional lattice.
_SAMPLE_COUNTS = (7, 8, 9, 11, 13, 16, 21, 31, 51)

type Sampler = Callable[[np.random.Generator], np.ndarray]


class SurrogateTest(NamedTuple):
    """The comparison with the kind of surrogate that is the more clustered."""

    excess: float  # of the matrix's clustering over the surrogates' mean
    p_value: float


def can_test_matrix(g: Graph) -> bool:
    """Return whether `g` has unequal weights on enough pairs of its non-isolated nodes."""
    if g.weights is None or not len(g.weights) or np.ptp(g.weights) == 0:
        return False
    n = np.count_nonzero(g.degrees + np.bincount(g.indices, minlength=g.n_nodes))
    return bool(n >= MIN_NODES and np.count_nonzero(g.weights) >= MIN_DENSITY * n * (n - 1))


def _assign_by_rank(sorted_values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `sorted_values` in the rank order of the upper triangle of `matrix`."""
    values = np.empty_like(sorted_values)
    values[np.argsort(squareform(matrix, checks=False))] = sorted_values
    return values


def _build_spectral_sampler(values: np.ndarray) -> Sampler:
    """Return a sampler that alternately imposes the eigenvalues and the entries of `values`."""
    sorted_values = np.sort(values)
    mean = values.mean()
    eigenvalues = np.linalg.eigvalsh(squareform(values - mean))

    def sample(rng: np.random.Generator) -> np.ndarray:
        surrogate = rng.permutation(sorted_values)
        for _ in range(_ITERATION_COUNT):
            _, vectors = np.linalg.eigh(squareform(surrogate - mean))
            surrogate = _assign_by_rank(sorted_values, (vectors * eigenvalues) @ vectors.T)
        return surrogate

    return sample


def _compute_third_moment(values: np.ndarray) -> float:
    matrix = squareform(values - values.mean())
    return float((matrix @ matrix * matrix).sum())


def _build_absolute_sampler(values: np.ndarray, n: int, rng: np.random.Generator) -> Sampler:
    """Return a sampler of absolute correlations of white noise, with the ranks of `values`.

    Their eigenvectors are not random, so spectral surrogates are less clustered than they are.
    The series' length is chosen to match the third spectral moment of the cubed ranks.
    """
    scores = (np.searchsorted(np.sort(values), values) / len(values)) ** 3
    sorted_scores, target = np.sort(scores), _compute_third_moment(scores)

    def sample(sample_count: int, rng: np.random.Generator) -> np.ndarray:
        correlations = np.corrcoef(rng.standard_normal((n, sample_count)))
        return _assign_by_rank(sorted_scores, np.abs(correlations))

    def compute_error(sample_count: int) -> float:
        return abs(_compute_third_moment(sample(sample_count, rng)) - target)

    return partial(sample, min(_SAMPLE_COUNTS, key=compute_error))


def compare_with_surrogates(g: Graph, rng: np.random.Generator) -> SurrogateTest:
    """Test `g`, which has signed strengths and passes `can_test_matrix`, ignoring directions.

    The statistic is the mean clustering of the nodes with at least two of the strongest edges. Its
    excess over the surrogates' mean is maximised over two densities, for the surrogates too.
    """
    nodes = np.flatnonzero(g.degrees + np.bincount(g.indices, minlength=g.n_nodes))
    densities = np.minimum([TEST_DENSITY, TEST_DEGREE / (len(nodes) - 1)], _MAX_TEST_DENSITY)
    if len(nodes) > MAX_NODES:
        nodes = rng.choice(nodes, MAX_NODES, replace=False)
    n, matrix = len(nodes), g.to_scipy()[nodes][:, nodes].toarray()
    matrix /= np.abs(matrix).max() or 1
    values = squareform(matrix + matrix.T, checks=False)
    pairs = np.transpose(np.triu_indices(n, 1))

    def compute_clustering(strengths: np.ndarray, density: float) -> float:
        graph = Graph(n, pairs[select_strongest(strengths, round(density * len(pairs)))])
        return node_clustering(graph).sum() / max(np.count_nonzero(graph.degrees > 1), 1)

    def compare(sample: Sampler) -> SurrogateTest:
        samples = [values, *(sample(rng) for _ in range(SURROGATE_COUNT))]
        table = np.array([[compute_clustering(row, d) for d in densities] for row in samples])
        excesses = (table - table[1:].mean(axis=0)).max(axis=1)
        return SurrogateTest(float(excesses[0]), compute_p_value(excesses[0], excesses[1:]))

    tests = [compare(_build_spectral_sampler(values))]
    if values.min() >= 0:
        tests.append(compare(_build_absolute_sampler(values, n, rng)))
    return SurrogateTest(min(test.excess for test in tests), max(test.p_value for test in tests))
