import itertools
from collections import Counter

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import stats
from scipy.spatial.distance import squareform

import swlib as sw
from swlib.smallworld import strengths
from swlib.smallworld.strengths import match_strengths
from tests.smallworld import naive


def build_weighted_graph(directed, scale=1):
    rng = default_rng(0)
    edges = sw.gnm_random(20, 100, rng, directed).edges
    weights = rng.lognormal(0, 0.4, 20)[edges].prod(axis=1) * rng.lognormal(0, 0.3, 100)
    return sw.Graph(20, edges, directed=directed, weights=scale * weights)


@pytest.mark.parametrize("directed", [False, True])
def test_annealing_is_as_accurate_as_the_reference(directed):
    g, rng = build_weighted_graph(directed), default_rng(1)
    matrix, rewired = g.to_scipy().toarray(), sw.rewire(g, connected=False, seed=rng)

    def compute_error(weights):
        return naive.compute_strength_error(rewired.edges, weights, matrix, directed)

    errors, reference_errors = [], []
    for _ in range(5):
        null, relative_error = match_strengths(rewired, g, "strength", rng)
        np.testing.assert_array_equal(null.edges, rewired.edges)
        assert sorted(null.edge_weights) == sorted(g.edge_weights)
        errors.append(compute_error(null.edge_weights))
        expected = np.sqrt(errors[-1] / (20 * (1 + directed))) / matrix.sum(axis=0).mean()
        assert relative_error == pytest.approx(expected)
        weights = naive.anneal_weights(rewired.edges, g.edge_weights, matrix, directed, rng)
        reference_errors.append(compute_error(weights))
    assert np.mean(errors) < 2 * np.mean(reference_errors)
    assert np.mean(errors) < 0.1 * compute_error(rewired.edge_weights)


@pytest.mark.parametrize("directed", [False, True])
def test_kernel_samples_the_boltzmann_distribution(directed, monkeypatch):
    monkeypatch.setattr(strengths, "_TEMPERATURE_RANGE", (8, 8))
    g = sw.Graph(4, [(0, 1), (0, 2), (1, 2), (2, 3)], directed=directed, weights=[1, 2, 3, 5])
    states, matrix = list(itertools.permutations(g.edge_weights)), g.to_scipy().toarray()
    errors = np.array([naive.compute_strength_error(g.edges, s, matrix, directed) for s in states])
    probabilities = np.exp(-errors / (8 * g.edge_weights.var()))
    rng = default_rng(0)
    counts = Counter(
        tuple(match_strengths(g, g, "strength", rng)[0].edge_weights) for _ in range(3000)
    )
    expected = 3000 * probabilities / probabilities.sum()
    assert stats.chisquare([counts[state] for state in states], expected).pvalue > 0.001


def test_result_is_independent_of_the_weights_unit_and_kind():
    g = build_weighted_graph(False)
    expected = match_strengths(g, g, "strength", default_rng(0))[0].edge_weights
    scaled = build_weighted_graph(False, 2.0**-40)
    result = match_strengths(scaled, scaled, "strength", default_rng(0))[0]
    np.testing.assert_array_equal(result.edge_weights * 2.0**40, expected)
    lengths = sw.Graph(20, g.edges, weights=1 / g.edge_weights)
    result = match_strengths(lengths, lengths, "length", default_rng(0))[0]
    np.testing.assert_allclose(1 / result.edge_weights, expected)


def test_node_size_alone_gives_no_structure():
    rng = default_rng(0)
    sizes = rng.lognormal(0, 1, 50)
    matrix = np.outer(sizes, sizes) * squareform(rng.lognormal(0, 0.5, 1225))
    report = sw.small_world(matrix, 19, weights="strength")
    assert (report.verdict, report.settings.null) == ("not clustered", "strengths")
    assert report.indices["gamma"] == pytest.approx(1, abs=0.05)
    assert report.strength_error < 0.05
    shuffled = sw.small_world(matrix, 19, weights="strength", null="degrees")
    assert (shuffled.indices["gamma"] > 1.1, shuffled.strength_error) == (True, None)
