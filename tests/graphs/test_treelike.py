"""Null models and distances of graphs that have few cycles."""

from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csgraph

import swlib as sw
from swlib.graphs import treelike_distances, treelike_nulls
from swlib.graphs.adjacency import get_adjacency
from swlib.graphs.stubs import swap_edges_connected

BASE_GRAPHS = {
    "uniform tree": lambda n: nx.random_labeled_tree(n, seed=n),
    "scale-free tree": lambda n: nx.barabasi_albert_graph(n, 1, seed=n),
    "path": nx.path_graph,
    "cycle": nx.cycle_graph,
    "star": lambda n: nx.star_graph(n - 1),
    "cycle with leaves": lambda n: nx.corona_product(nx.cycle_graph(n // 2), nx.empty_graph(1)),
    "directed cycle": lambda n: nx.cycle_graph(n, nx.DiGraph),
}


def make_graph(name, n, chord_count):
    base, rng = sw.as_graph(BASE_GRAPHS[name](n)), np.random.default_rng(chord_count)
    edges = np.concatenate([base.edges, rng.integers(base.n_nodes, size=(chord_count, 2))])
    return sw.Graph(base.n_nodes, rng.permutation(base.n_nodes)[edges], directed=base.directed)


def enumerate_connected_graphs(g):
    """Return the sorted edges of every connected graph with the degrees of `g`."""
    pairs = (permutations if g.directed else combinations)(range(g.n_nodes), 2)
    edge_sets = np.array(list(combinations(pairs, g.n_edges)), np.int8)

    def sort_endpoints(edges):
        return np.sort(edges if g.directed else edges.reshape(len(edges), -1, 1), axis=1)

    matches = (sort_endpoints(edge_sets) == sort_endpoints(g.edges[None])).all(axis=(1, 2))
    graph_class = nx.DiGraph if g.directed else nx.Graph
    return [
        tuple(map(tuple, edges))
        for edges in edge_sets[matches].tolist()
        if nx.is_strongly_connected(graph_class(edges).to_directed())
    ]


def sample_edges(g, sample_count):
    rng = np.random.default_rng(0)
    for _ in range(sample_count):
        if (edges := treelike_nulls.try_sample_connected_edges(g, rng)) is not None:
            yield tuple(map(tuple, sw.Graph(g.n_nodes, edges, directed=g.directed).edges.tolist()))


@pytest.mark.parametrize(
    ("edges", "directed"),
    [
        ([(0, 1), (1, 2), (2, 3), (1, 4), (4, 5)], False),
        ([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5)], False),
        ([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (0, 3)], False),
        ([(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (0, 2)], True),
    ],
)
def test_direct_sample_is_uniform_over_labelled_graphs(edges, directed):
    g = sw.Graph(np.max(edges) + 1, edges, directed=directed)
    expected = enumerate_connected_graphs(g)
    counts = Counter(sample_edges(g, 20 * len(expected)))
    assert set(counts) == set(expected)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize(
    "edges",
    [
        [(0, 1), (1, 2), (2, 0), (0, 3), (0, 4), (1, 5), (5, 6)],
        [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (0, 4), (4, 5), (1, 6)],
        [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (0, 2), (0, 3), (1, 5), (5, 6)],
    ],
    ids=["one cycle", "two cycles", "three cycles"],
)
def test_direct_sample_has_exact_isomorphism_class_frequencies(edges):
    g = sw.Graph(7, edges)
    classes = {
        edge_set: tuple(np.poly(nx.to_numpy_array(nx.Graph(edge_set))).round())
        for edge_set in enumerate_connected_graphs(g)
    }
    sizes = Counter(classes.values())
    counts = Counter(classes[edge_set] for edge_set in sample_edges(g, 2000))
    expected = [size * counts.total() / sizes.total() for size in sizes.values()]
    assert len(sizes) > 3
    assert stats.chisquare([counts[key] for key in sizes], expected).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "chord_count"),
    [("uniform tree", 1), ("uniform tree", 12), ("scale-free tree", 4), ("path", 3)],
)
def test_direct_sample_matches_long_run_of_swaps(name, chord_count):
    g, rng = make_graph(name, 100, chord_count), np.random.default_rng(0)

    def measure(null):
        core = nx.k_core(null.to_networkx(), 2)
        degree_product = sum(g.degrees[node] * degree for node, degree in core.degree)
        return len(core), degree_product / len(core), sw.path_length(null)

    direct = [measure(sw.rewire(g, seed=rng)) for _ in range(300)]
    swapped = [
        measure(sw.Graph(100, swap_edges_connected(g, 4000, rng, True)[0])) for _ in range(300)
    ]
    for first, second in zip(np.transpose(direct), np.transpose(swapped), strict=True):
        assert stats.mannwhitneyu(first, second).pvalue > 0.001


@pytest.mark.parametrize("chord_count", [0, 1, 5, 50])
@pytest.mark.parametrize("name", BASE_GRAPHS)
def test_rewire_preserves_degrees_and_connectivity(name, chord_count, monkeypatch):
    g = make_graph(name, 300, chord_count)
    null = sw.rewire(g, seed=1)
    assert null.degrees.tolist() == g.degrees.tolist()
    assert null.reverse().degrees.tolist() == g.reverse().degrees.tolist()
    assert nx.is_strongly_connected(null.to_networkx().to_directed())
    assert name == "star" or null != g
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 100)
    assert sw.rewire(g, seed=1) == null


def test_direct_sample_is_abandoned_if_hub_prevents_simple_core():
    g = make_graph("star", 300, 50)
    assert treelike_nulls.try_sample_connected_edges(g, np.random.default_rng(0)) is None


def count_distances_with_scipy(g):
    matrix = csgraph.shortest_path(g.to_scipy(), "D", unweighted=True)
    return np.bincount(matrix[(matrix > 0) & np.isfinite(matrix)].astype(int)).tolist()


@pytest.mark.parametrize("nanoseconds_per_call", [200, 5e8])
@pytest.mark.parametrize("name", list(BASE_GRAPHS)[:-1])
def test_distances_by_core_match_scipy(name, nanoseconds_per_call, monkeypatch):
    monkeypatch.setattr(treelike_distances, "_SEARCH_NANOSECONDS", np.inf)
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", nanoseconds_per_call)
    for n in (6, 7, 12, 41, 150):
        for chord_count in (0, 1, 2, 3, 7, 40):
            g = make_graph(name, n, chord_count)
            counts = treelike_distances.try_count_treelike_distances(get_adjacency(g))
            assert np.trim_zeros(counts, "b").tolist() == count_distances_with_scipy(g)


@pytest.mark.parametrize("name", BASE_GRAPHS)
@pytest.mark.parametrize(("chord_count", "isolated_count"), [(6, 0), (6, 1), (80, 0)])
def test_distance_distribution_matches_scipy(name, chord_count, isolated_count):
    g = make_graph(name, 600, chord_count)
    g = sw.Graph(g.n_nodes + isolated_count, g.edges, directed=g.directed)
    assert sw.distance_distribution(g).tolist() == count_distances_with_scipy(g)


def test_long_path_and_cycle_match_closed_forms():
    n = 20_001
    cycle = sw.ring_lattice(n, 2)
    assert sw.path_length(cycle) == pytest.approx((n + 1) / 4, rel=1e-12)
    assert sw.path_length(sw.Graph(n, cycle.edges[1:])) == pytest.approx((n + 1) / 3, rel=1e-12)
