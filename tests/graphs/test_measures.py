import math
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csgraph

import swlib as sw
from tests.graphs import naive


def approx_strict(value):
    return pytest.approx(value, rel=1e-9, abs=1e-12)


def add_hub(graph):
    hub = len(graph)
    graph.add_edges_from((hub, node) for node in range(hub))
    return graph


GRAPHS = {
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(3),
    "one edge": nx.path_graph(2),
    "one arc": nx.DiGraph([(0, 1)]),
    "karate": nx.Graph(nx.karate_club_graph().edges),
    "complete": nx.complete_graph(9),
    "star": nx.star_graph(80),
    "wheel": nx.wheel_graph(140),
    "disconnected": nx.disjoint_union_all(
        [nx.cycle_graph(5), nx.complete_graph(4), nx.empty_graph(2)]
    ),
    "directed cycle": nx.cycle_graph(7, nx.DiGraph),
    "directed hub": add_hub(nx.gnp_random_graph(130, 0.03, seed=1, directed=True)),
    **{f"hub of {k}": add_hub(nx.gnp_random_graph(k, 0.1, seed=k)) for k in (63, 64, 65)},
    **{
        f"random {seed}": nx.gnp_random_graph(4 + 3 * seed, p, seed=seed, directed=seed % 2)
        for seed, p in enumerate([0.5, 0.9, 0.2, 0.4, 0.1, 0.05, 0.7, 0.2, 0.03, 0.6])
    },
}


@pytest.fixture(params=GRAPHS)
def graph(request):
    return GRAPHS[request.param]


def test_distances(graph):
    expected = naive.count_distances(graph)
    counts = sw.distance_distribution(graph)
    assert counts.tolist() == [expected[d] for d in range(max(expected, default=0) + 1)]
    assert sw.global_efficiency(graph) == approx_strict(naive.compute_efficiency(graph))
    if expected:
        mean = sum(d * count for d, count in expected.items()) / expected.total()
        assert sw.path_length(graph, unreachable="skip") == approx_strict(mean)


def test_path_length_is_infinite_unless_connected(graph):
    connected = nx.is_strongly_connected(graph.to_directed())
    expected = nx.average_shortest_path_length(graph) if connected else math.inf
    assert sw.path_length(graph) == approx_strict(expected)


def test_clustering(graph):
    assert sw.node_clustering(graph) == approx_strict(list(nx.clustering(graph).values()))
    assert sw.clustering(graph) == approx_strict(nx.average_clustering(graph))
    actual, possible = np.array(list(naive.count_neighbour_arcs(graph))).T
    assert sw.node_clustering(graph, convention="arcs") == approx_strict(
        actual / np.maximum(possible, 1)
    )
    assert sw.transitivity(graph, convention="arcs") == approx_strict(
        actual.sum() / max(possible.sum(), 1)
    )
    if not graph.is_directed():
        assert sw.transitivity(graph) == approx_strict(nx.transitivity(graph))


def test_directed_transitivity_matches_fagiolo_formula(graph):
    a = nx.to_numpy_array(graph)
    total = (a + a.T).sum(axis=0)
    possible = 2 * (total * (total - 1) - 2 * np.diag(a @ a)).sum()
    closed = np.trace(np.linalg.matrix_power(a + a.T, 3))
    assert sw.transitivity(sw.as_graph(a, directed=True)) == approx_strict(
        closed / max(possible, 1)
    )


def test_local_efficiency(graph):
    assert sw.node_efficiency(graph) == approx_strict(naive.compute_node_efficiencies(graph))
    if not graph.is_directed() and len(graph) < 70:
        assert sw.local_efficiency(graph) == approx_strict(nx.local_efficiency(graph))
        assert sw.global_efficiency(graph) == approx_strict(nx.global_efficiency(graph))


def test_components(graph):
    directed = graph.to_directed()
    for connection, expected in (
        ("strong", nx.strongly_connected_components(directed)),
        ("weak", nx.weakly_connected_components(directed)),
    ):
        labels = sw.components(graph, connection=connection)
        nodes = np.array(graph)
        groups = [frozenset(nodes[labels == c].tolist()) for c in range(labels.max() + 1)]
        assert set(groups) == set(map(frozenset, expected))
        assert list(map(len, groups)) == sorted(map(len, groups), reverse=True)
        assert sw.largest_component(graph, connection=connection).n_nodes == len(groups[0])


def test_connectivity_lengths():
    assert sw.connectivity_lengths(nx.cycle_graph(4)) == approx_strict((6 / 5, math.inf))
    assert sw.connectivity_lengths(sw.ring_lattice(50, 4)).d_local == approx_strict(18 / 13)


@pytest.mark.parametrize("seed", range(40))
def test_distances_across_batches(seed):
    """Permuted unions of small- and large-diameter components, with sizes around a batch's."""
    rng = np.random.default_rng(seed)
    directed, edges, n = bool(seed % 2), [], 0
    for size in rng.choice([1, 3, 64, 65, 200, 511, 512, 513, 900], rng.integers(1, 5)):
        ring = np.column_stack([np.arange(size), np.roll(np.arange(size), 1)])
        shortcuts = rng.integers(size, size=(int(size * rng.choice([0, 0.01, 0.3, 2])), 2))
        edges.append(n + np.concatenate([ring[rng.random(size) < rng.choice([0.7, 1])], shortcuts]))
        n += size
    g = sw.Graph(n, rng.permutation(n)[np.concatenate(edges)], directed=directed)
    matrix = csgraph.shortest_path(g.to_scipy(), "D", unweighted=True)
    expected = np.bincount(matrix[np.isfinite(matrix)].astype(int))
    assert sw.distance_distribution(g)[1:].tolist() == expected[1:].tolist()


def test_ring_closed_forms():
    n, k = 3000, 10
    offsets = np.arange(1, n)
    g = sw.ring_lattice(n, k)
    assert sw.path_length(g) == approx_strict(
        np.ceil(np.minimum(offsets, n - offsets) / (k / 2)).mean()
    )
    assert sw.clustering(g) == approx_strict(3 * (k - 2) / (4 * (k - 1)))


def test_memory_is_linear_in_graph_size():
    n = 100_000
    star = sw.Graph(n, np.column_stack([np.zeros(n - 1, int), np.arange(1, n)]))
    measures = sw.path_length, sw.clustering, sw.local_efficiency
    for measure in measures:
        measure(GRAPHS["wheel"])  # compiles
    tracemalloc.start()  # also traces allocations in kernels
    try:
        values = [measure(star) for measure in measures]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert values == approx_strict([2 - 2 / n, 0, 0])
    assert peak < 400 * n


@pytest.mark.parametrize(
    "measure", [sw.path_length, sw.clustering, sw.global_efficiency, sw.local_efficiency]
)
def test_empty_graph_raises(measure):
    with pytest.raises(ValueError, match="no nodes"):
        measure(sw.Graph(0))


def test_unknown_options_raise():
    with pytest.raises(ValueError, match="unreachable must be one of"):
        sw.path_length(GRAPHS["star"], unreachable="drop")
    with pytest.raises(ValueError, match="convention must be one of"):
        sw.clustering(GRAPHS["star"], convention="onnela")


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("clique_size", [0, 150])
def test_distances_among_many_small_components(directed, clique_size, monkeypatch):
    """A clique at the last indices exceeds the edge budget after most pairs are counted."""
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 100_000)
    graph_class = nx.DiGraph if directed else nx.Graph
    graph = nx.gnm_random_graph(4200, 1500, seed=0, directed=directed)
    graph = nx.disjoint_union(graph, nx.complete_graph(clique_size, graph_class))
    counts = sw.distance_distribution(graph)
    assert dict(enumerate(counts[1:].tolist(), 1)) == naive.count_distances(graph)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("path_size", [63, 64, 65, 130, 700])
def test_distances_in_long_component_among_isolated_nodes(directed, path_size):
    """The longest path exceeds the budget of the short searches."""
    nodes = np.random.default_rng(0).permutation(5003)[:path_size]
    g = sw.Graph(5003, np.column_stack([nodes[:-1], nodes[1:]]), directed=directed)
    expected = np.arange(path_size - 1, 0, -1) * (1 if directed else 2)
    assert sw.distance_distribution(g)[1:].tolist() == expected.tolist()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("k", [511, 512, 513])
def test_efficiency_of_hub_at_row_size(k, directed):
    graph = nx.gnm_random_graph(k, 5 * k, seed=0, directed=directed)
    nx.add_path(graph, range(k))
    distances = csgraph.shortest_path(nx.to_scipy_sparse_array(graph), "D")
    expected = np.mean(1 / distances[distances > 0])
    assert sw.node_efficiency(add_hub(graph))[k] == approx_strict(expected)


@pytest.mark.parametrize(("n", "p"), [(64, 0.2), (65, 0.2), (200, 0.02), (200, 0.5)])
def test_clustering_matches_matrix_cube(n, p):
    g = sw.gnp_random(n, p, seed=0)
    cube = np.linalg.matrix_power(g.to_scipy().toarray(), 3)
    expected = np.diag(cube) / np.maximum(g.degrees * (g.degrees - 1), 1)
    assert sw.node_clustering(g) == approx_strict(expected)


@pytest.mark.parametrize("name", ["karate", "wheel", "directed hub"])
def test_large_graph_code_paths_match_default(name, monkeypatch):
    g = sw.as_graph(GRAPHS[name])
    expected = sw.node_clustering(g), sw.node_efficiency(g)
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 100)
    monkeypatch.setattr("swlib.graphs.triangles._MAX_SINGLE_CALL_ENTRIES", 0)
    monkeypatch.setattr("swlib.graphs.efficiency._MAX_KERNEL_DEGREE", 10)
    assert sw.node_clustering(g).tolist() == expected[0].tolist()
    assert sw.node_efficiency(g) == approx_strict(expected[1])
