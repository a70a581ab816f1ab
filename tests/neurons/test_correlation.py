import tracemalloc

import numpy as np
import pytest

from swlib.neurons.correlation import correlation_graph
from tests.neurons.naive_brains import find_correlated_pairs


def make_mixed_series(n, samples, seed=0):
    """Return mixtures of three signals, whose correlations span the range from -1 to 1."""
    rng = np.random.default_rng(seed)
    shared = rng.standard_normal((n, 3)) @ rng.standard_normal((3, samples))
    return shared + 0.5 * rng.standard_normal((n, samples))


@pytest.mark.parametrize(("n", "samples"), [(2, 3), (7, 29), (16, 30), (17, 31), (250, 400)])
@pytest.mark.parametrize("threshold", [0, 0.3, 0.6, 0.8, 0.95])
def test_matches_corrcoef(n, samples, threshold):
    series = make_mixed_series(n, samples)
    g = correlation_graph(series, threshold)
    assert g.n_nodes == n
    np.testing.assert_array_equal(g.edges, find_correlated_pairs(series, threshold))


def test_graph_is_independent_of_chunk_size(monkeypatch):
    series = make_mixed_series(101, 70)
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 1)
    np.testing.assert_array_equal(
        correlation_graph(series, 0.5).edges, find_correlated_pairs(series, 0.5)
    )


@pytest.mark.parametrize("seed", range(10))
def test_quantisation_does_not_affect_edges(seed):
    x, noise = np.random.default_rng(seed).standard_normal((2, 200))
    series = np.array([x, x + noise])
    r = np.corrcoef(series)[0, 1]
    assert correlation_graph(series, r - 1e-12).n_edges == 1
    assert correlation_graph(series, r + 1e-12).n_edges == 0


def test_binary_series_with_worst_case_quantisation_error():
    rng = np.random.default_rng(0)
    x = rng.permutation(np.arange(30_000) % 2)
    y = np.where(rng.random(len(x)) < 0.1, 1 - x, x)
    r = np.corrcoef(x, y)[0, 1]
    assert [correlation_graph([x, y], r + shift).n_edges for shift in (-1e-9, 1e-9)] == [1, 0]


def test_early_exit_keeps_correlation_in_last_sample():
    series = np.random.default_rng(0).standard_normal((40, 300))
    series[[3, 37], -1] = 100
    assert correlation_graph(series, 0.9).edges.tolist() == [[3, 37]]


def test_threshold_is_exclusive_for_identical_series():
    series = np.tile(make_mixed_series(1, 50), (20, 1))
    assert correlation_graph(series, 1 - 1e-12).n_edges == 190
    assert correlation_graph(series, 1).n_edges == 0


@pytest.mark.parametrize(("scale", "offset"), [(1e300, 0), (1e-300, 0), (1, 1e6)])
def test_graph_is_invariant_to_scale_and_offset(scale, offset):
    series = make_mixed_series(30, 50)
    assert correlation_graph(series * scale + offset, 0.5) == correlation_graph(series, 0.5)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.float16, np.float32, ">f8"])
def test_accepts_any_dtype_and_layout(dtype):
    series = np.asfortranarray((60 + 5 * make_mixed_series(40, 90)).astype(dtype))[:, ::2]
    series.flags.writeable = False
    np.testing.assert_array_equal(
        correlation_graph(series, 0.6).edges, find_correlated_pairs(series, 0.6)
    )


def test_input_is_not_modified():
    series = make_mixed_series(5, 20)
    correlation_graph(series, 0.5)
    assert series.flags.writeable
    np.testing.assert_array_equal(series, make_mixed_series(5, 20))


def test_peak_memory_for_30000_series_is_below_300_mb():
    rng = np.random.default_rng(0)
    series = np.repeat(rng.standard_normal((2000, 400), np.float32), 15, axis=0)
    correlation_graph(series[:2], 0.8)  # exclude compilation from the trace
    tracemalloc.start()
    g = correlation_graph(series, 0.8)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (g.degrees == 14).all()
    assert peak < 300e6


@pytest.mark.parametrize(
    ("series", "threshold", "message"),
    [
        ([[1, 2, 3], [4, 4, 4]], 0.5, "row 1 of series is constant"),
        ([[1, 2, 3], [4, np.nan, 4]], 0.5, "row 1 of series contains NaN"),
        ([[1, -np.inf, 3], [4, 5, 4]], 0.5, "row 0 of series contains NaN or inf"),
        (np.ma.masked_equal([[1, 2, 3], [1, 0, 2]], 0), 0.5, "masked"),
        ([1, 2, 3], 0.5, "shape"),
        ([[1, 2], [2, 1]], 0.5, "number of samples"),
        (np.empty((0, 5)), 0.5, "number of rows in series"),
        ([["a", "b", "c"]], 0.5, "real numbers"),
        ([[1, 2, 3]], 1.5, "threshold"),
        ([[1, 2, 3]], np.nan, "threshold"),
    ],
)
def test_invalid_input_raises(series, threshold, message):
    with pytest.raises(ValueError, match=message):
        correlation_graph(series, threshold)


def test_max_edges_raises():
    with pytest.raises(ValueError, match="more than max_edges=10 edges"):
        correlation_graph(make_mixed_series(50, 20), 0.1, max_edges=10)
