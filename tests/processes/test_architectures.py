import networkx as nx
import numpy as np
import pytest

import swlib as sw
from swlib.processes import mesh, ring_path_length, shortcut_ring, star_of_stars


def test_stars_are_balanced_trees():
    assert nx.is_isomorphic(star_of_stars(9).to_networkx(), nx.star_graph(8))
    g = star_of_stars(324, 18)
    assert nx.is_tree(g.to_networkx())
    assert g.degrees.tolist() == [34] + [18] * 17 + [1] * 306


def test_meshes_match_networkx():
    path = nx.path_graph(5)
    assert nx.is_isomorphic(mesh(5, 2).to_networkx(), nx.grid_2d_graph(5, 5))
    assert nx.is_isomorphic(mesh(5, 4).to_networkx(), nx.strong_product(path, path))
    assert mesh(5, 3).degrees[12] == 6


@pytest.mark.parametrize("n", [3, 4, 9, 20])
def test_every_valid_ring_has_exactly_m_shortcuts(n):
    for m in range(n // 2):
        for centres in range(m + 2):
            g = shortcut_ring(n, m, centres, seed=0)
            assert g.n_edges == n + m
            if centres and m:
                shortcuts = nx.difference(g.to_networkx(), nx.cycle_graph(n))
                assert nx.is_tree(nx.Graph(shortcuts.edges))


def test_two_centres_are_antipodal_with_equal_degrees():
    degrees = shortcut_ring(1000, 19, centres=2).degrees
    assert np.flatnonzero(degrees > 3).tolist() == [0, 500]
    assert degrees[0] == degrees[500] == 12


@pytest.mark.parametrize("seed", range(30))
def test_ring_path_length_matches_networkx(seed):
    n = 4 + 2 * seed + seed % 2
    m = np.random.default_rng(seed).integers(1, n // 2)
    g = shortcut_ring(n, m, centres=seed % 3, seed=seed)
    assert ring_path_length(g) == pytest.approx(nx.average_shortest_path_length(g.to_networkx()))


@pytest.mark.parametrize(
    "graph",
    [nx.cycle_graph(7), nx.path_graph(7), nx.cycle_graph(7, nx.DiGraph), nx.complete_graph(2)],
)
def test_ring_path_length_accepts_any_graph(graph):
    assert ring_path_length(graph) == pytest.approx(nx.average_shortest_path_length(graph))


def test_ring_path_length_over_several_blocks():
    g = shortcut_ring(2000, 60, centres=0, seed=0)
    assert ring_path_length(g) == pytest.approx(sw.path_length(g), rel=1e-12)


@pytest.mark.parametrize("m", [1, 9, 99])
def test_one_centre_matches_closed_form(m):
    expected = 10_000 * (2 * m + 1) / (4 * (m + 1) ** 2) + 2 * m**2 / (m + 1) ** 2
    assert ring_path_length(shortcut_ring(10_000, m)) == pytest.approx(expected, rel=0.003)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: star_of_stars(5, 6), "centres"),
        (lambda: mesh(5, 5), "redundancy"),
        (lambda: shortcut_ring(10, 5), "m must"),
        (lambda: shortcut_ring(10, 2, centres=4), "centres"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
