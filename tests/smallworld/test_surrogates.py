import numpy as np
import pytest
from numpy.random import default_rng
from scipy import signal
from scipy.spatial.distance import squareform

import swlib as sw
from swlib.smallworld import surrogates
from swlib.smallworld.calibration import FAMILIES


def correlate_autoregressive_noise(coefficient, seed):
    series = signal.lfilter([1], [1, -coefficient], default_rng(seed).normal(size=(90, 200)))
    return np.corrcoef(series) * (1 - np.eye(90))


def test_spectral_surrogate_has_the_entries_and_nearly_the_eigenvalues():
    values = squareform(correlate_autoregressive_noise(0.8, 0), checks=False)
    surrogate = surrogates._build_spectral_sampler(values)(default_rng(0))
    np.testing.assert_array_equal(np.sort(surrogate), np.sort(values))
    assert abs(np.corrcoef(surrogate, values)[0, 1]) < 0.1
    expected, actual, shuffled = (
        np.linalg.eigvalsh(squareform(entries))
        for entries in (values, surrogate, default_rng(0).permutation(values))
    )
    assert np.abs(actual - expected).mean() < 0.1 * np.abs(shuffled - expected).mean()


@pytest.mark.parametrize("encode", [np.positive, np.arctanh, np.abs, lambda r: r.clip(0)])
@pytest.mark.parametrize("coefficient", [0.8, 0.9])
def test_noise_is_not_a_small_world_in_any_encoding(encode, coefficient):
    matrix = encode(correlate_autoregressive_noise(coefficient, 0))
    report = sw.small_world(matrix, 19, density=0.1)
    assert report.sigma > 1
    assert (report.verdict, "phase-randomised" in report.reason) == ("undefined", True)
    assert "surrogate matrices" in report.methods()


def test_correlation_distances_of_noise_are_not_a_small_world():
    distances = (1 - correlate_autoregressive_noise(0.8, 0)) * (1 - np.eye(90))
    assert sw.small_world(distances, 19, weights="length", density=0.1).verdict == "undefined"


def test_large_matrix_is_tested_on_a_submatrix(monkeypatch):
    monkeypatch.setattr(surrogates, "MAX_NODES", 80)
    for name, verdict in (("Coupled series", "small-world"), ("White noise", "undefined")):
        matrix = FAMILIES[name].build(160, default_rng(0))
        assert sw.small_world(matrix, 19, density=0.1).verdict == verdict


def test_sparse_weighted_graph_is_not_tested():
    g = FAMILIES["Ring, 10% rewired, weighted"].build(100, default_rng(0))
    report = sw.small_world(g, 19, weights="strength")
    assert (report.noise_excess, report.noise_p_value) == (None, None)
