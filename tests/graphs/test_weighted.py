import math

import networkx as nx
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.sparse import csgraph

import swlib as sw
from swlib.graphs import weighted_local, weighted_paths
from swlib.graphs.adjacency import get_adjacency
from tests.graphs import naive_weighted as naive

MEASURES = [sw.clustering, sw.path_length, sw.global_efficiency, sw.local_efficiency]
TRIANGLE = [(0, 1), (1, 2), (0, 2)]


def make_weighted_graph(n, p, directed, seed=0):
    g = sw.gnp_random(n, p, seed, directed)
    weights = np.random.default_rng(seed).lognormal(0, 1.5, g.n_edges)
    return sw.Graph(n, g.edges, directed=directed, weights=weights)


def test_strengths_are_not_read_as_lengths():
    g = sw.Graph(3, TRIANGLE, weights=[1, 1, 0.1])
    assert sw.path_length(g, weights="strength") == approx(4 / 3)
    assert sw.global_efficiency(g, weights="strength") == approx(5 / 6)
    assert sw.path_length(g, weights="length") == approx(0.7)
    assert sw.path_length(g) == 1


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_clustering_is_scale_invariant(unit):
    g = sw.Graph(3, TRIANGLE, weights=unit * np.array([1, 8, 27]))
    assert sw.clustering(g, weights="strength") == approx(2 / 9)
    assert sw.clustering(g, weights="strength", convention="barrat") == approx(1)


def test_paw_graph_with_strong_pendant_edge():
    g = sw.Graph(4, [*TRIANGLE, (2, 3)], weights=[1, 1, 1, 4])
    assert sw.node_clustering(g, weights="strength")[2] == approx(1 / 12)
    assert sw.node_clustering(g, weights="strength", convention="barrat")[2] == approx(1 / 6)


@pytest.mark.parametrize("use_dijkstra", [False, True])
@pytest.mark.parametrize("weight_kind", ["strength", "length"])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("n", "p"), [(2, 1), (7, 0.5), (8, 1), (41, 0.04), (67, 0.2)])
def test_measures_match_the_formulas(n, p, directed, weight_kind, use_dijkstra, monkeypatch):
    if use_dijkstra:  # the code paths for large graphs and hubs
        monkeypatch.setattr(weighted_paths, "MAX_MATRIX_NODES", 0)
        monkeypatch.setattr(weighted_local, "_MAX_MATRIX_DEGREE", 3)
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 3000)
    g = make_weighted_graph(n, p, directed)
    matrix = g.to_scipy().toarray()
    u = naive.compute_strengths(matrix, weight_kind)
    d = naive.compute_distances(matrix if weight_kind == "length" else naive.invert_nonzero(u))
    assert sw.path_length(g, weights=weight_kind) == approx(d.mean())
    assert sw.path_length(g, weights=weight_kind, unreachable="skip") == approx(
        d[d < np.inf].mean()
    )
    assert sw.global_efficiency(g, weights=weight_kind) == approx((1 / d).mean())
    assert sw.node_efficiency(g, weights=weight_kind) == approx(naive.compute_node_efficiencies(u))
    if not use_dijkstra:
        reference = nx.from_numpy_array(u, create_using=nx.DiGraph if directed else nx.Graph)
        expected = list(nx.clustering(reference, weight="weight").values())
        assert sw.node_clustering(g, weights=weight_kind) == approx(expected)


@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(15, 20),
        nx.cycle_graph(200, nx.DiGraph),
        nx.gnm_random_graph(300, 200, seed=0),
        nx.gnm_random_graph(300, 500, seed=0, directed=True),
    ],
    ids=["grid", "directed cycle", "fragmented", "directed"],
)
def test_search_from_sources_matches_scipy(graph):
    g, rng = sw.as_graph(graph), np.random.default_rng(0)
    weights = rng.lognormal(0, 2, g.n_edges)
    g = sw.Graph(g.n_nodes, g.edges, directed=g.directed, weights=weights)
    factors = rng.random(g.n_nodes)
    for sources in (np.arange(g.n_nodes), rng.integers(g.n_nodes, size=40)):
        d = csgraph.dijkstra(g.to_scipy(), indices=sources)
        is_pair = (d > 0) & (d < np.inf)
        products = np.outer(factors[sources], factors)[is_pair]
        sums = weighted_paths.sum_distances_from(get_adjacency(g), g.weights, sources, factors)
        assert sums == approx([is_pair.sum(), d[is_pair].sum(), (products / d[is_pair]).sum()])


def test_barrat_matches_the_formula():
    g = make_weighted_graph(40, 0.1, False)
    actual = sw.node_clustering(g, weights="strength", convention="barrat")
    assert actual == approx(naive.compute_barrat_clustering(g.to_scipy().toarray()))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("measure", MEASURES)
def test_equal_or_absent_weights_match_unweighted_measure(measure, directed):
    unweighted = sw.gnp_random(30, 0.3, 1, directed)
    equal_weights = sw.Graph(
        30, unweighted.edges, directed=directed, weights=np.full(unweighted.n_edges, 7)
    )
    assert measure(equal_weights, weights="strength") == approx(measure(unweighted))
    assert measure(unweighted, weights="length") == approx(measure(unweighted))


def test_graphs_without_edges():
    for n, length in ((1, 0), (3, math.inf)):
        g = sw.Graph(n, weights=[])
        assert [measure(g, weights="length") for measure in MEASURES] == [0, length, 0, 0]


def test_parallel_lengths_merge_by_minimum():
    multigraph = nx.MultiGraph([(0, 1, {"weight": 2}), (0, 1, {"weight": 5})])
    assert sw.path_length(multigraph, weights="length") == 2


@pytest.mark.parametrize("measure", MEASURES)
def test_invalid_weights_raise(measure):
    for weight, message in (
        (-0.5, "-0.5.*from 'a' to 'c'.*absolute"),
        (0, "positive"),
        (1e-300, "range"),
    ):
        with pytest.raises(ValueError, match=message):
            measure(sw.Graph(3, TRIANGLE, weights=[1, 1, weight], labels="abc"), weights="strength")
    with pytest.raises(ValueError, match="'strength', 'length'"):
        measure(sw.Graph(3, TRIANGLE), weights="weight")


def test_convention_without_weighted_form_raises():
    with pytest.raises(ValueError, match="with weights and directions"):
        sw.clustering(make_weighted_graph(5, 1, True), weights="strength", convention="barrat")
