import math

import networkx as nx
import numpy as np
import pytest

import swlib as sw
from swlib.graphs.adjacency import get_adjacency
from swlib.smallworld import shortcuts
from tests.smallworld import naive


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("limit", [2.01, 3.01, 4.01, 7.01])
def test_detour_search_matches_networkx(is_weighted, limit):
    edges = sw.gnm_random(80, 130, seed=0).edges
    lengths = np.random.default_rng(0).uniform(0.1, 2, 130) if is_weighted else np.ones(130)
    g = sw.Graph(80, edges, weights=lengths)
    graph = g.to_networkx()
    expected = [naive.compute_edge_range(graph, *edge) < limit for edge in edges.tolist()]
    is_local = shortcuts._mark_local_edges(get_adjacency(g), g.weights, edges, np.full(130, limit))
    assert is_local.tolist() == expected
    assert 0 < sum(expected) < 130


def test_shortcuts_exclude_bridges_and_local_edges_in_no_triangle():
    grid = sw.as_graph(nx.grid_2d_graph(12, 12)).edges.tolist()
    g = sw.Graph(145, [*grid, (0, 144), (0, 143), (11, 132)])
    is_shortcut = shortcuts.find_shortcuts(g, sw.path_length(g))
    assert g.edges[is_shortcut].tolist() == [[0, 143], [11, 132]]


def test_shortcut_loss_matches_networkx():
    ring = sw.ring_lattice(200, 6)
    g = sw.Graph(200, [*ring.edges.tolist(), (0, 100), (30, 160), (65, 135)])
    report = sw.small_world(g, 19)
    before, after = (nx.global_efficiency(graph.to_networkx()) for graph in (g, ring))
    assert report.shortcut_loss == pytest.approx(1 - after / before)
    assert report.shortcut_relative_gain > 1  # They are longer than random edges.


def test_lattice_has_no_shortcuts():
    report = sw.small_world(nx.triangular_lattice_graph(13, 26), 19)
    assert (report.shortcut_loss, math.isnan(report.shortcut_relative_gain)) == (0, True)


def test_roads_are_lattice_like():
    assert sw.small_world(sw.datasets.network("roads"), 19).verdict == "lattice-like"
