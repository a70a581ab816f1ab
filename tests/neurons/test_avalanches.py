import numpy as np
import pytest
from scipy import stats

import swlib as sw
from swlib.neurons import avalanches
from swlib.neurons.avalanches import (
    GAP_STEPS,
    avalanche_size_law,
    branching_avalanches,
    branching_spikes,
    find_avalanches,
)
from tests.neurons import naive_brains

RING = sw.ring_lattice(20, 4)


def test_size_distribution_has_known_sum_mean_and_tail():
    s = np.arange(1, 20_000)
    assert avalanche_size_law(s, 0.8, 8).sum() == pytest.approx(1)
    assert avalanche_size_law(s, 0.8, 8) @ s == pytest.approx(1 / (1 - 0.8))
    # With two targets and q = 3/4, the extinction probability x solves x = (1/4 + 3x/4)^2.
    assert avalanche_size_law(s, 1.5, 2).sum() == pytest.approx(1 / 9)
    tail = s[-1] ** -1.5 / np.sqrt(2 * np.pi * (1 - 1 / 8))
    assert avalanche_size_law(s, 1, 8)[-1] == pytest.approx(tail, rel=1e-3)


@pytest.mark.parametrize("ratio", [0.7, 1.0, 1.3])
def test_large_network_matches_size_distribution(ratio):
    n, count = 50_000, 40_000
    targets = np.random.default_rng(0).integers(n, size=4 * n)
    g = sw.Graph(n, np.column_stack([np.arange(4 * n) // 4, targets]), directed=True)
    runs = branching_avalanches(g, ratio, count, max_size=20, seed=1)
    probabilities = avalanche_size_law(np.arange(1, 20), ratio, 4)
    expected = count * np.append(probabilities, 1 - probabilities.sum())
    assert stats.chisquare(np.bincount(runs["size"])[1:], expected).pvalue > 0.001
    assert (runs.capped == (runs["size"] == 20)).all()


@pytest.mark.parametrize("refractory", [0, 1, 5])
def test_irregular_network_matches_bernoulli_reference(refractory):
    g = sw.gnm_random(12, 40, seed=0, directed=True)
    targets = [row.tolist() for row in np.split(g.indices, g.indptr[1:-1])]
    rng = np.random.default_rng(0)
    expected = [
        naive_brains.simulate_avalanche(targets, 1.2, refractory, 40, rng) for _ in range(3000)
    ]
    actual = branching_avalanches(g, 1.2, 20_000, refractory=refractory, max_size=40, seed=0)
    assert stats.ks_2samp(expected, actual["size"], method="asymp").pvalue > 0.001


@pytest.mark.parametrize(("refractory", "size"), [(2, 50), (3, 3)])
def test_cycle_reenters_only_after_refractory_period(refractory, size):
    cycle = sw.Graph(3, [(0, 1), (1, 2), (2, 0)], directed=True)
    runs = branching_avalanches(cycle, 1, 5, refractory=refractory, max_size=50, seed=0)
    assert runs["size"].tolist() == runs.duration.tolist() == [size] * 5


def test_zero_ratio_gives_size_one():
    assert (branching_avalanches(RING, 0, 100, seed=0)["size"] == 1).all()


def test_detection_recovers_simulated_avalanches_across_batches():
    runs = branching_avalanches(RING, 2, 9000, max_size=100, seed=3)
    spikes = branching_spikes(RING, 2, 9000, max_size=100, seed=3)
    assert len(spikes) > avalanches._SPIKES_PER_CALL
    detected = find_avalanches(spikes.time, spikes.unit, 1)
    assert detected[["size", "duration"]].equals(runs[["size", "duration"]])
    assert (np.diff(detected.start) - detected.duration[:-1] >= GAP_STEPS).all()
    assert spikes.groupby("unit").time.diff().min() == 2


def test_spikes_are_determined_by_seed():
    a, b, c = (branching_spikes(RING, 1, 50, seed=seed) for seed in (1, 1, 2))
    assert a.equals(b)
    assert not a.equals(c)


@pytest.mark.parametrize("width", [0.01, 0.3, 1, 1000])
@pytest.mark.parametrize("names", [range(6), [-5, 10**12, 3], ["a1", "b2"], [0.5, 1.5]])
def test_detection_matches_reference(width, names):
    rng = np.random.default_rng(0)
    times, channels = rng.uniform(-50, 50, 300), rng.choice(list(names), 300)
    detected = find_avalanches(times, channels, width)
    assert list(detected.itertuples(index=False)) == naive_brains.find_avalanches(
        times, channels, width
    )


def test_spike_limit_raises(monkeypatch):
    monkeypatch.setattr(avalanches, "MAX_SPIKES", 100)
    with pytest.raises(ValueError, match="lower count or max_size"):
        branching_spikes(RING, 4, 100, seed=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: branching_avalanches(RING, 5, 1), "ratio"),
        (lambda: branching_avalanches(RING, np.nan, 1), "ratio"),
        (lambda: branching_avalanches(RING, 1, 0), "count"),
        (lambda: branching_avalanches(RING, 1, 1, refractory=-1), "refractory"),
        (lambda: branching_avalanches(RING, 1, 1, max_size=10**9), "max_size"),
        (lambda: branching_avalanches(sw.Graph(0), 0, 1), "no nodes"),
        (lambda: avalanche_size_law([0, 1], 1, 8), "sizes must be integers >= 1, got 0"),
        (lambda: avalanche_size_law([1], 9, 8), "ratio"),
        (lambda: find_avalanches([], [], 1), "empty"),
        (lambda: find_avalanches([1, np.nan], [0, 1], 1), r"times .* NaN .* at \[1\]"),
        (lambda: find_avalanches([1, 2], [0, np.nan], 1), r"channels\[1\] is missing"),
        (lambda: find_avalanches([1, 2], [0], 1), "shape"),
        (lambda: find_avalanches([1, 2], [0, 1], 0), "width"),
        (lambda: find_avalanches([1, 2], [0, 1], 1e-300), "width"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()
