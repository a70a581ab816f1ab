import numpy as np
import pytest

import swlib as sw
from swlib.neurons import directed_ring, shortcut_ring, wire_length


@pytest.mark.parametrize(("n", "k"), [(1, 0), (7, 6), (10, 8), (200, 10)])
@pytest.mark.parametrize("p", [0, 0.3, 1])
def test_preserved_degree_is_k(n, k, p):
    assert (directed_ring(n, k, p, seed=0).degrees == k).all()
    assert (directed_ring(n, k, p, seed=0, keep="inputs").reverse().degrees == k).all()


def test_wire_length_matches_lattice_and_random_limits():
    assert directed_ring(1000, 150, 0) == sw.as_graph(sw.ring_lattice(1000, 150), directed=True)
    assert wire_length(directed_ring(1000, 150, 0)) == 38
    assert wire_length(directed_ring(1000, 150, 1, seed=0)) == pytest.approx(250.25, abs=1.5)


def test_fraction_p_of_arcs_is_rewired():
    tails, heads = directed_ring(5000, 10, 0.2, seed=0).edges.T
    assert np.mean((heads - tails + 5) % 5000 > 10) == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(("n", "p"), [(3, 0), (6, 3), (100, 0.25), (100, 2)])
def test_shortcuts_are_added_to_intact_ring(n, p):
    adjacency = shortcut_ring(n, p, seed=0).to_scipy().toarray()
    assert adjacency.sum() == 2 * n + round(p * n)
    assert (adjacency >= sw.ring_lattice(n, 2).to_scipy().toarray()).all()


def test_graph_is_determined_by_seed():
    for make_graph in (lambda s: directed_ring(50, 4, 0.5, s), lambda s: shortcut_ring(50, 0.5, s)):
        assert make_graph(1) == make_graph(1) != make_graph(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: directed_ring(10, 3, 0.1), "k must be even"),
        (lambda: directed_ring(10, 4, 1.1), "p must be"),
        (lambda: directed_ring(10, 4, 0.1, keep="both"), "keep must be"),
        (lambda: shortcut_ring(6, 3.5), "p must be"),
        (lambda: wire_length(sw.Graph(3)), "at least one edge"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()
