import networkx as nx
import numpy as np
import pytest

import swlib as sw
from swlib.processes import bond_percolation, mesh, removal_curve, removal_order, star_of_stars
from tests.processes import naive


@pytest.mark.parametrize("strategy", ["random", "degree", "adaptive"])
@pytest.mark.parametrize(("n", "m"), [(1, 0), (5, 0), (8, 28), (40, 35), (60, 150)])
def test_curves_match_recomputed_components(n, m, strategy):
    graph = nx.gnm_random_graph(n, m, seed=n)
    order = removal_order(graph, strategy, seed=1)
    expected = naive.compute_removal_curve(graph, order.tolist())
    assert removal_curve(graph, order).tolist() == expected
    assert removal_curve(graph, strategy, seed=1).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_attacks_remove_a_maximum_degree_node(seed):
    graph = nx.barabasi_albert_graph(80, 1 + seed, seed=seed)
    initial_degrees = [graph.degree[node] for node in removal_order(graph, "degree", seed)]
    assert initial_degrees == sorted(initial_degrees, reverse=True)
    for node in removal_order(graph, "adaptive", seed):
        assert graph.degree[node] == max(dict(graph.degree).values())
        graph.remove_node(node)
    assert len(graph) == 0


@pytest.mark.parametrize("strategy", ["random", "degree", "adaptive"])
def test_ties_are_broken_uniformly(strategy):
    ring, rng = sw.ring_lattice(6, 2), np.random.default_rng(0)
    orders = np.array([removal_order(ring, strategy, rng) for _ in range(1200)])
    for position in (0, 1, 5):
        assert np.bincount(orders[:, position]) == pytest.approx([200] * 6, abs=55)


def test_curve_ignores_directions_and_accepts_strided_order():
    digraph = nx.gnm_random_graph(30, 50, seed=0, directed=True)
    order = np.arange(30, dtype=np.uint8)[::-1]
    order.flags.writeable = False
    assert removal_curve(digraph, order).tolist() == naive.compute_removal_curve(
        nx.Graph(digraph), order
    )


def test_star_curve_matches_expectation():
    star, rng = star_of_stars(20), np.random.default_rng(0)
    mean = np.mean([removal_curve(star, seed=rng)[8] for _ in range(2000)])
    assert mean == pytest.approx(12 * 0.6 + 0.4, abs=0.5)


def find_threshold_index(sizes, n):
    """At the threshold, the largest component of a mean-field graph has about n^(2/3) nodes."""
    return np.argmax(np.asarray(sizes) > n ** (2 / 3))


def test_random_graph_threshold_matches_molloy_reed():
    n = 100_000
    retained_fraction = (
        find_threshold_index(removal_curve(sw.gnm_random(n, 2 * n, seed=0), seed=1)[::-1], n) / n
    )
    assert retained_fraction == pytest.approx(1 / 4, abs=0.02)


@pytest.mark.parametrize(("redundancy", "threshold"), [(2, 0.5927), (3, 0.5), (4, 0.4073)])
def test_mesh_site_percolation_thresholds(redundancy, threshold):
    sizes = removal_curve(mesh(300, redundancy), seed=0)[::-1]
    assert np.argmax(np.diff(sizes)) / 300**2 == pytest.approx(threshold, abs=0.025)


@pytest.mark.parametrize(("k", "threshold"), [(2, 0.7417), (4, 0.3741)])
def test_bond_thresholds_match_moore_and_newman(k, threshold):
    n, probabilities = 100_000, np.linspace(0, 1, 501)
    results = bond_percolation(sw.newman_watts_strogatz(n, k, 0.1, seed=0), probabilities, seed=1)
    assert probabilities[find_threshold_index(results.largest, n)] == pytest.approx(
        threshold, abs=0.025
    )


def test_mean_component_size_equals_mean_outbreak_size():
    graph, rng = nx.lollipop_graph(3, 2), np.random.default_rng(0)
    runs = [bond_percolation(graph, [0.3, 0.6], rng)["mean"] for _ in range(1000)]
    expected = [
        np.mean([naive.compute_mean_outbreak_size(graph, r, s) for s in graph]) for r in (0.3, 0.6)
    ]
    assert np.mean(runs, axis=0) == pytest.approx(expected, abs=0.12)


def test_percolation_without_edges():
    assert bond_percolation(sw.Graph(3), 0.5).to_numpy().tolist() == [[0.5, 1, 1]]


@pytest.mark.parametrize(
    ("order", "value"),
    [
        ([0, 1], r"\(2,\)"),
        ([0, 1, 1], "node 2"),
        ([0, 1, 3], "3"),
        ([0.0, 1, 2], "float64"),
        ([[0, 1, 2]], r"\(1, 3\)"),
        ("hubs", "'hubs'"),
    ],
)
def test_invalid_order_raises(order, value):
    with pytest.raises(ValueError, match=f"order.*{value}"):
        removal_curve(nx.path_graph(3), order)


@pytest.mark.parametrize("probabilities", [[0.5, 0.2], [-0.1], [1.1], [np.nan], [[0.1]], ["a"]])
def test_invalid_probabilities_raise(probabilities):
    with pytest.raises(ValueError, match="chances"):
        bond_percolation(nx.path_graph(3), probabilities)


def test_empty_graph_raises():
    with pytest.raises(ValueError, match="no nodes"):
        removal_curve(nx.Graph())
