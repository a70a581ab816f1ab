import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import swlib as sw
from swlib.neurons import functional
from swlib.neurons.functional import (
    assortativity,
    link_probability,
    neighbour_degree,
    smoothed_noise,
    strongest_links,
)


def test_strongest_links_match_quantile_threshold():
    weights = np.random.default_rng(0).random(190)
    g = strongest_links(squareform(weights) + 9 * np.eye(20), 0.1)
    expected = squareform(weights >= np.sort(weights)[-19])
    np.testing.assert_array_equal(g.to_scipy().toarray(), expected)


def test_strongest_links_keep_all_ties():
    matrix = squareform([9, 2, 2, 1, 2, 0])
    assert strongest_links(matrix, 1 / 3).edges.tolist() == [[0, 1], [0, 2], [0, 3], [1, 3]]
    assert strongest_links(matrix, 0).n_edges == 0


def test_strongest_links_keep_labels_and_match_columns_to_rows():
    frame = pd.DataFrame(squareform([5, 1, 3]), list("abc"), list("abc"))[list("cab")]
    g = strongest_links(frame, 2 / 3)
    assert (g.labels, g.edges.tolist()) == (("a", "b", "c"), [[0, 1], [1, 2]])


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_link_probability_matches_histograms(dimensions, monkeypatch):
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 1000)
    # Integer coordinates put many distances exactly on a bin edge.
    positions = np.random.default_rng(0).integers(10, size=(90, dimensions))
    g = sw.gnm_random(90, 600, seed=0, directed=True)
    linked = squareform(g.to_undirected().to_scipy().toarray()) > 0
    bins = [0, 1, 2, 5, 20]
    table = link_probability(g, positions, [*bins, 30])
    distances = pdist(positions)
    assert table.pairs.tolist() == np.histogram(distances, bins)[0].tolist()
    assert table.links.tolist() == np.histogram(distances[linked], bins)[0].tolist()
    np.testing.assert_allclose(table.probability, table.links / table.pairs)
    assert table.low.tolist() == bins[:-1]


@pytest.mark.parametrize("g", [sw.barabasi_albert(200, 2, 0), sw.gnm_random(100, 90, 0)])
def test_degree_mixing_matches_networkx(g):
    networkx_graph = g.to_networkx()
    assert assortativity(networkx_graph) == pytest.approx(
        nx.degree_assortativity_coefficient(networkx_graph)
    )
    np.testing.assert_allclose(
        neighbour_degree(g), [*nx.average_neighbor_degree(networkx_graph).values()]
    )


@pytest.mark.parametrize("samples", [500, 501])
def test_surrogates_preserve_spectrum_and_remove_correlation(samples):
    x = np.convolve(np.random.default_rng(0).standard_normal(samples), [1, 1], "same")
    noise = smoothed_noise([x, 5 * x + 3], [[0], [1]], 0, seed=0)
    spectrum = np.abs(np.fft.rfft((x - x.mean()) / x.std()))
    np.testing.assert_allclose(np.abs(np.fft.rfft(noise)), [spectrum, spectrum], atol=1e-3)
    assert abs(np.corrcoef(noise)[0, 1]) < 0.25


def test_smoothing_gives_gaussian_correlation():
    series = np.random.default_rng(0).standard_normal((200, 2000))
    noise = smoothed_noise(series, np.arange(200)[:, None], 3.0, seed=1)
    r = np.corrcoef(noise[20:-20])
    for distance in (1, 4, 8, 20):
        assert r.diagonal(distance).mean() == pytest.approx(np.exp(-(distance**2) / 36), abs=0.02)
    np.testing.assert_allclose(noise.std(axis=1), 1, atol=0.1)


def test_surrogates_are_determined_by_seed():
    a, b, c = (smoothed_noise(np.eye(9), np.arange(9)[:, None], 1, seed) for seed in (1, 1, 2))
    assert (a == b).all()
    assert (a != c).any()


def test_smoothing_pair_limit_raises(monkeypatch):
    monkeypatch.setattr(functional, "MAX_SMOOTHING_PAIRS", 50)
    with pytest.raises(ValueError, match="same unit"):
        smoothed_noise(np.eye(9), np.arange(9)[:, None], 100)


PATH, LINE = sw.Graph(3, [(0, 1), (1, 2)]), [[0], [1], [2]]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (strongest_links, ([[0, 1], [2, 0]], 1), "not symmetric"),
        (strongest_links, ([[0, np.nan], [1, 0]], 1), r"matrix .* NaN .* at \[0, 1\]"),
        (strongest_links, (np.ones((2, 3)), 1), "square"),
        (strongest_links, (-np.ones((3, 3)), 0.5), "positive weight"),
        (strongest_links, (np.ones((3, 3)), 10), "density"),
        (
            link_probability,
            (PATH, LINE[:2], [0, 1]),
            r"positions must have shape \(3, .*got \(2, 1\)",
        ),
        (link_probability, (PATH, np.ones((3, 4)), [0, 1]), "1 to 3"),
        (link_probability, (PATH, LINE, [2, 1]), "strictly increasing"),
        (link_probability, (PATH, LINE, 10), "bins"),
        (smoothed_noise, (np.ones((3, 5)), LINE, 1), "constant"),
        (smoothed_noise, (np.eye(3), LINE, -1), "width"),
        (assortativity, (sw.ring_lattice(10, 4),), "undefined"),
        (assortativity, (sw.Graph(3),), "undefined"),
    ],
)
def test_invalid_input_raises(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
