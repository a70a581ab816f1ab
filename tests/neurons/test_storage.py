import numpy as np
import pandas as pd
import pytest

import swlib as sw
from swlib.neurons.storage import capacity


@pytest.mark.parametrize("limit", [0, 1, 2, 3, 4, 5, 31, 32, 33, 100])
def test_search_finds_exact_step_threshold(limit, monkeypatch):
    def fake_recall_trials(graph, load, noise, **options):
        return pd.DataFrame({"overlap": [float(load <= limit)]})

    monkeypatch.setattr("swlib.neurons.storage.recall_trials", fake_recall_trials)
    assert capacity(sw.ring_lattice(20, 4), 0.1) == limit


def test_one_sweep_matches_signal_to_noise_formula():
    # erf(sqrt(k / (2 (P - 1)))) = 0.9 where k / (P - 1) = 1.645**2.
    g = sw.ring_lattice(1000, 100)
    actual = np.mean([capacity(g, 0, max_sweeps=1, seed=seed) for seed in range(5)])
    assert actual == pytest.approx(1 + 100 / 1.645**2, abs=2)


def test_ring_has_zero_capacity_for_block_noise():
    g = sw.ring_lattice(500, 20)
    assert capacity(g, 0.2, block=True, seed=0) == 0 < capacity(g, 0.2, seed=0)


def test_capacity_raises_if_unbounded_or_quality_is_invalid():
    with pytest.raises(ValueError, match=r"unbounded for quality=0\.9 and noise=0\.01"):
        capacity(sw.Graph(100, [(0, 1)]), 0.01, seed=0)
    with pytest.raises(ValueError, match="quality"):
        capacity(sw.ring_lattice(10, 2), 0.1, 90)
