from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import swlib as sw

GRAPH_FACTORIES = {
    "small world": lambda: sw.watts_strogatz(300, 6, 0.1, 0),
    "scale-free": lambda: sw.barabasi_albert(300, 2, 0),
    "tree": lambda: sw.barabasi_albert(200, 1, 0),
    "cycle": lambda: sw.ring_lattice(100, 2),
    "large": lambda: sw.barabasi_albert(6000, 2, 0),
    "directed": lambda: sw.largest_component(sw.gnm_random(300, 700, 0, directed=True)),
    "large directed": lambda: sw.largest_component(sw.gnm_random(6000, 25_000, 0, directed=True)),
}


@pytest.mark.parametrize("name", GRAPH_FACTORIES)
@pytest.mark.parametrize("connected", [True, False])
def test_rewire_preserves_degrees_and_changes_edges(name, connected):
    g = GRAPH_FACTORIES[name]()
    null = sw.rewire(g, connected=connected, seed=1)
    assert null.degrees.tolist() == g.degrees.tolist()
    assert null.reverse().degrees.tolist() == g.reverse().degrees.tolist()
    assert g.to_scipy().multiply(null.to_scipy()).nnz < 0.3 * len(g.indices)
    assert null == sw.rewire(g, connected=connected, seed=1)
    if connected:
        assert nx.is_strongly_connected(null.to_networkx().to_directed())


@pytest.mark.parametrize(
    ("edges", "directed", "connected"),
    [
        ([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5)], False, False),
        ([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)], False, True),
        ([(0, 1), (1, 2), (2, 0)], True, True),
        ([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)], True, False),
    ],
)
def test_rewire_is_uniform_over_degree_sequence(edges, directed, connected):
    n = np.max(edges) + 1
    pairs = (permutations if directed else combinations)(range(n), 2)

    def sort_endpoints(edge_set):
        endpoints = np.array(edge_set).T
        return np.sort(endpoints if directed else endpoints.ravel()).tolist()

    expected = {
        edge_set
        for edge_set in combinations(pairs, len(edges))
        if sort_endpoints(edge_set) == sort_endpoints(edges)
        and (not connected or nx.is_connected(nx.Graph(edge_set)))
    }
    g, rng = sw.Graph(n, edges, directed=directed), np.random.default_rng(0)
    nulls = (sw.rewire(g, 50, connected, rng) for _ in range(40 * len(expected)))
    counts = Counter(tuple(map(tuple, null.edges.tolist())) for null in nulls)
    assert set(counts) == expected
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("graph", [nx.star_graph(9), nx.complete_graph(6), nx.empty_graph(1)])
def test_unique_realisation_is_unchanged(graph):
    assert sw.rewire(graph, seed=0) == sw.as_graph(graph)


def test_rewire_preserves_labels_and_weights():
    g = sw.as_graph(nx.les_miserables_graph())
    null = sw.rewire(g, seed=0)
    assert null.labels == g.labels
    assert sorted(null.edge_weights) == sorted(g.edge_weights)


def test_disconnected_graph_raises_if_connected_is_required():
    with pytest.raises(ValueError, match="not connected"):
        sw.rewire(sw.Graph(4, [(0, 1), (2, 3)]))
