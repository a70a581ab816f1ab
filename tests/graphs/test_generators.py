from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import swlib as sw

GENERATOR_ARGUMENTS = {
    sw.watts_strogatz: (60, 6, 0.3),
    sw.newman_watts_strogatz: (60, 6, 0.3),
    sw.gnm_random: (60, 100),
    sw.gnp_random: (60, 0.1),
    sw.barabasi_albert: (60, 3),
}


@pytest.mark.parametrize("generate", GENERATOR_ARGUMENTS)
def test_graph_is_determined_by_seed(generate):
    arguments = GENERATOR_ARGUMENTS[generate]
    assert generate(*arguments, seed=1) == generate(*arguments, seed=np.random.default_rng(1))
    assert generate(*arguments, seed=1) != generate(*arguments, seed=2)


@pytest.mark.parametrize(("n", "k"), [(1, 0), (3, 2), (7, 6), (8, 6), (30, 4)])
def test_ring_generators_have_expected_edges(n, k):
    ring = sw.as_graph(nx.circulant_graph(n, range(1, k // 2 + 1)))
    assert sw.ring_lattice(n, k) == sw.watts_strogatz(n, k, 0) == ring
    for seed in range(10):
        rewired = sw.watts_strogatz(n, k, 1, seed)
        assert rewired.n_edges == n * k // 2
        assert rewired.degrees.min() >= k // 2
        augmented = sw.newman_watts_strogatz(n, k, 1, seed)
        assert augmented.n_edges == min(n * k, n * (n - 1) // 2)
        assert set(map(tuple, ring.edges)) <= set(map(tuple, augmented.edges))


def test_watts_strogatz_matches_networkx_in_distribution():
    for measure in (sw.clustering, sw.global_efficiency):
        actual = [measure(sw.watts_strogatz(60, 6, 0.2, seed)) for seed in range(300)]
        expected = [measure(nx.watts_strogatz_graph(60, 6, 0.2, seed)) for seed in range(300)]
        assert stats.ttest_ind(actual, expected).pvalue > 0.001


def test_transitivity_matches_closed_forms():
    half_degree, p = 5, 0.2
    expected_rewired = (
        3 * (half_degree - 1) / (2 * (2 * half_degree - 1) + p * (2 - p)) * (1 - p) ** 3
    )
    expected_augmented = (
        3 * (half_degree - 1) / (2 * (2 * half_degree - 1) + 4 * half_degree * p * (p + 2))
    )
    assert sw.transitivity(sw.watts_strogatz(50_000, 10, p, 0)) == pytest.approx(
        expected_rewired, rel=0.02
    )
    assert sw.transitivity(sw.newman_watts_strogatz(50_000, 10, p, 0)) == pytest.approx(
        expected_augmented, rel=0.01
    )


@pytest.mark.parametrize(
    ("n", "m", "directed", "graph_count"), [(4, 3, False, 20), (3, 2, True, 15)]
)
def test_gnm_is_uniform(n, m, directed, graph_count):
    rng = np.random.default_rng(0)
    counts = Counter(sw.gnm_random(n, m, rng, directed).edges.tobytes() for _ in range(2000))
    assert len(counts) == graph_count
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_gnp_edge_count_is_binomial():
    assert sw.gnp_random(2000, 0.01, 0).n_edges == pytest.approx(19_990, abs=4 * 141)
    assert [sw.gnp_random(6, p, 0, directed=True).n_edges for p in (0, 1)] == [0, 30]


def test_barabasi_albert_degree_distribution():
    n, m = 100_000, 3
    g = sw.barabasi_albert(n, m, 0)
    k = np.arange(m, 12)
    assert g.n_edges == m * (n - m)
    expected = 2 * m * (m + 1) / (k * (k + 1) * (k + 2))
    assert np.bincount(g.degrees)[k] / n == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(
    ("generate", "arguments", "message"),
    [
        (sw.watts_strogatz, (10, 3, 0.1), "k must be even.*got 3"),
        (sw.watts_strogatz, (10, 10, 0.1), "k must be an integer from 0 to 9"),
        (sw.watts_strogatz, (10, 4, 1.5), "p must be a finite number from 0 to 1"),
        (sw.newman_watts_strogatz, (10, 4, float("nan")), "p must be"),
        (sw.watts_strogatz, (10, 4, 0.1, -1), "seed"),
        (sw.ring_lattice, (10.5, 4), "n must be an integer"),
        (sw.ring_lattice, (10**7, 10**4), "number of edges"),
        (sw.gnm_random, (4, 7), "m must be an integer from 0 to 6"),
        (sw.gnp_random, (10**7, 0.5), "number of edges"),
        (sw.barabasi_albert, (5, 5), "m must be"),
    ],
)
def test_invalid_parameters_raise(generate, arguments, message):
    with pytest.raises(ValueError, match=message):
        generate(*arguments)
