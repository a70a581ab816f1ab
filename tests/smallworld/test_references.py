import numpy as np
import pytest
from numpy.random import default_rng
from scipy import stats

import swlib as sw
from swlib.graphs import rewiring, swaps
from swlib.smallworld.indices import compute_indices, compute_p_value
from swlib.smallworld.references import build_ring_lattice, latticise_graph


def test_lattice_is_independent_of_node_order():
    ring = sw.ring_lattice(100, 8)
    shuffled = ring.subgraph(default_rng(0).permutation(100))
    assert build_ring_lattice(shuffled, None, default_rng(0)) == ring
    assert sw.small_world(shuffled, 5).measures["clustering"].lattice == pytest.approx(18 / 28)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n", [2, 5, 6])
def test_lattice_is_connected_at_every_edge_count(n, directed):
    for m in range(n if directed else n - 1, n * (n - 1) // (2 - directed) + 1):
        lattice = build_ring_lattice(sw.gnm_random(n, m, 0, directed), None, default_rng(m))
        assert (lattice.n_edges, sw.components(lattice).max()) == (m, 0)


@pytest.mark.parametrize(("weight_kind", "nearest"), [("strength", 11), ("length", 1)])
def test_lattice_assigns_strongest_weights_to_nearest_nodes(weight_kind, nearest):
    g = sw.Graph(10, sw.gnm_random(10, 20, 0).edges, weights=np.arange(1, 21))
    matrix = build_ring_lattice(g, weight_kind, default_rng(0)).to_scipy().toarray()
    assert sorted(np.roll(matrix, -1, 1).diagonal()) == list(range(nearest, nearest + 10))


def test_latticisation_preserves_degrees_and_approaches_ring_clustering():
    g = sw.watts_strogatz(100, 10, 1, 0)
    lattice = latticise_graph(g, default_rng(0))
    assert sorted(lattice.degrees) == sorted(g.degrees)
    assert sw.clustering(lattice) > 0.55
    ring, other = (sw.small_world(g, 5, lattice=name) for name in ("ring", "latticised"))
    assert (ring.swp, ring.omega != other.omega) == (other.swp, True)


def test_indices_handle_degenerate_references():
    assert compute_indices((0.6, 9), (0.1, 2), (0.6, 9))["swp"] == pytest.approx(1 - 0.5**0.5)
    assert compute_indices((0.9, 2), (0.7, 2), (0.6, 9))["delta_c"] == 0  # hubs lift C_r above C_l
    assert compute_indices((0.5, 1.5 + 1e-15), (0.1, 1.5), (0.6, 1.5))["delta_l"] == 0
    assert np.isnan(compute_indices((0.5, 2), (0.7, 2), (0.6, 9))["swp"])
    assert compute_p_value(0.3, np.array([0.1, 0.1 + 0.2, 0.3 - 1e-16, 0.4])) == 4 / 5


@pytest.mark.parametrize("directed", [False, True])
def test_swap_implementations_sample_the_same_distribution(directed, monkeypatch):
    g = sw.largest_component(sw.gnm_random(14, 26 if directed else 16, 3, directed))

    def sample_path_lengths(seed):
        nulls = [sw.rewire(g, seed=rng) for rng in default_rng(seed).spawn(400)]
        assert all(np.array_equal(null.reverse().degrees, g.reverse().degrees) for null in nulls)
        return list(map(sw.path_length, nulls))

    in_bytes = sample_path_lengths(0)
    monkeypatch.setattr(swaps, "_MAX_BYTE_MATRIX_NODES", 0)
    assert sample_path_lengths(0) == in_bytes
    monkeypatch.setattr(rewiring, "_MAX_UNCHECKED_RUNS", 0)
    assert stats.ttest_ind(sample_path_lengths(1), in_bytes).pvalue > 0.001
