import math

import networkx as nx
import numpy as np
import pytest

import swlib as sw
from swlib.hexagonal import HexTorus, connection_profile, gaussian_wiring, symmetry, wire_lengths
from tests.hexagonal import naive


@pytest.mark.parametrize("radius", [1, 2, 3, 7])
def test_distances_match_minimum_image_reference(radius):
    torus = HexTorus(radius)
    expected = naive.compute_torus_distances(torus.positions, radius)
    indices = np.arange(torus.n_nodes)
    np.testing.assert_allclose(torus.distance(indices[:, None]), expected, atol=1e-12)
    assert torus.max_distance == pytest.approx(expected.max())
    assert (np.isclose(expected, 1).sum(axis=1) == 6).all()


def test_periods_tile_the_plane():
    torus = HexTorus(3)
    points = np.vstack([torus.positions + shift for shift in [(0, 0), *torus.periods]])
    distances = np.linalg.norm(torus.positions[:, None] - points, axis=2)
    assert (np.isclose(distances, 0).sum(axis=1) == 1).all()
    assert (np.isclose(distances, 1).sum(axis=1) == 6).all()


def test_counts_match_triangular_lattice_shells():
    torus = HexTorus(50)
    assert torus.n_nodes == 7651
    shells = [len(torus.within(d, centre=7000)) for d in (0, 1, 1.8, 2, 2.7, 3)]
    assert shells == [0, 6, 12, 18, 30, 36]


def test_distance_accepts_unsigned_indices_and_positions_are_read_only():
    torus = HexTorus(5)
    assert torus.distance(np.uint8(3), np.array([0], np.uint8)).tolist() == [3]
    with pytest.raises(ValueError, match="read-only"):
        torus.positions[0] = 1


@pytest.mark.parametrize("radius", [3, 5.5, 1000])
def test_in_degree_is_fixed_and_afferents_are_within_radius(radius):
    torus = HexTorus(10)
    graph = gaussian_wiring(torus, radius, seed=0)
    assert (graph.reverse().degrees == 17).all()  # 16.5, rounded up
    lengths = naive.compute_torus_distances(torus.positions, 10)[tuple(graph.edges.T)]
    np.testing.assert_allclose(wire_lengths(torus, graph), lengths)
    assert lengths.max() <= radius + 1e-9
    assert graph == gaussian_wiring(torus, radius, seed=0)
    assert graph != gaussian_wiring(torus, radius, seed=1)


@pytest.mark.parametrize("width", [0.8, math.inf])
def test_afferents_are_weighted_draws_without_replacement(width):
    torus = HexTorus(50)
    offsets = torus.within(2)
    graph = gaussian_wiring(torus, 2, afferents=3, width=width, seed=0)
    frequencies = np.bincount((graph.tails - graph.indices) % 7651)[offsets] / 7651
    expected = naive.compute_inclusion_probabilities(
        np.exp(-((torus.distance(0, offsets) / width) ** 2) / 2), 3
    )
    assert (np.abs(frequencies - expected) < 4 * np.sqrt(expected / 7651)).all()


def test_narrow_profile_selects_nearest_neurons():
    torus = HexTorus(6)
    graph = gaussian_wiring(torus, 6, afferents=18, width=0.01, seed=0)
    profile = connection_profile(torus, graph)
    assert profile.probability.tolist() == [1, 1] + [0] * (len(profile) - 2)
    assert profile.connections.tolist()[:3] == [6, 12, 0]
    assert profile.candidates.sum() == torus.n_nodes - 1
    assert symmetry(graph)["symmetry"] == 1


def test_symmetry_matches_networkx_on_a_graph_and_its_complement():
    graph = sw.gnp_random(40, 0.3, seed=0, directed=True).to_networkx()
    assert symmetry(graph) == pytest.approx(
        {
            "linked": nx.density(graph),
            "symmetry": nx.reciprocity(graph),
            "unlinked": nx.density(nx.complement(graph)),
            "unlinked_symmetry": nx.reciprocity(nx.complement(graph)),
        }
    )
    assert math.isnan(symmetry(sw.Graph(3))["symmetry"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HexTorus(0), "radius"),
        (lambda: HexTorus(10**9), "radius"),
        (lambda: HexTorus(2).distance(0, 19), "second .* indices from 0 to 18, got 19"),
        (lambda: HexTorus(2).distance(0.5), "first .* integer node indices, got dtype float64"),
        (lambda: HexTorus(2).within(math.nan), "distance"),
        (lambda: gaussian_wiring(HexTorus(50), 10), "366 .* afferents=383.* at least 10.4$"),
        (lambda: gaussian_wiring(HexTorus(5), 3, afferents=91), "afferents"),
        (lambda: gaussian_wiring(HexTorus(5), 3, width=0), "width"),
        (lambda: gaussian_wiring(HexTorus(200), 200, afferents=1), "pairs within the radius"),
        (lambda: gaussian_wiring(50, 13), "of type HexTorus"),
        (lambda: wire_lengths(HexTorus(2), sw.Graph(5)), "19 nodes.*got 5"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("p", [0.1, 0.5, 1])
def test_shortcuts_resample_fraction_p_of_sources_uniformly(p):
    torus = HexTorus(15)
    n, local = torus.n_nodes, gaussian_wiring(torus, 3, 20, seed=0)
    g = gaussian_wiring(torus, 3, 20, seed=0, shortcuts=p)
    assert (np.bincount(g.indices) == 20).all()
    retained_fraction = g.to_scipy().multiply(local.to_scipy()).nnz / g.n_edges
    assert retained_fraction == pytest.approx(1 - p + p * p * 20 / n, abs=0.015)
    expected = (1 - p) * wire_lengths(torus, local).mean() + p * torus.distance(0)[1:].mean()
    assert wire_lengths(torus, g).mean() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("width", [0.01, 2, math.inf])
def test_sources_match_sorted_keys_and_shortcuts_follow_offset_order(width):
    torus, rng = HexTorus(12), np.random.default_rng(0)
    n, offsets = torus.n_nodes, torus.within(6)
    keys = np.log(rng.standard_exponential((n, len(offsets))))
    keys += (torus.distance(0, offsets) / width) ** 2 / 2
    targets = np.arange(n)[:, None].repeat(25, axis=1)
    sources = (targets + offsets[np.sort(keys.argsort()[:, :25])]) % n
    is_retained = rng.random(sources.shape) >= 0.5
    assert gaussian_wiring(torus, 6, 25, width, seed=0).to_scipy().toarray()[sources, targets].all()
    rewired = gaussian_wiring(torus, 6, 25, width, seed=0, shortcuts=0.5).to_scipy().toarray()
    assert rewired[sources, targets][is_retained].all()


def test_shortcuts_must_be_a_probability():
    with pytest.raises(ValueError, match="shortcuts"):
        gaussian_wiring(HexTorus(5), 3, shortcuts=10)
