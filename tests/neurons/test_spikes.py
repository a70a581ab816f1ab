import numpy as np
import pytest

from swlib.neurons import (
    Spikes,
    directed_ring,
    excitable_network,
    hodgkin_huxley_network,
    shortcut_ring,
    spikes,
    stochastic_network,
)

SIMULATIONS = [
    lambda: excitable_network(shortcut_ring(500, 0.05, seed=0), 300),
    lambda: stochastic_network(directed_ring(500, 30, 0.1, seed=0), 3000, seed=0),
    lambda: hodgkin_huxley_network(directed_ring(50, 30, 0.1, seed=0), 70, seed=0).spikes,
]


def test_times_are_derived_from_counts():
    result = Spikes(3, 0.5, np.array([1, 0, 2]), np.array([1, 0, 1]))
    assert result.to_frame().to_dict("list") == {"time": [0, 1, 1], "cell": [1, 0, 1]}
    assert result.first_times.tolist() == [1, 0, np.inf]


@pytest.mark.parametrize("run_simulation", SIMULATIONS)
@pytest.mark.parametrize(
    "limit", ["_core.chunking.NANOSECONDS_PER_CALL", "neurons.spikes._SPIKES_PER_CALL"]
)
def test_results_are_independent_of_chunk_size(run_simulation, limit, monkeypatch):
    expected = run_simulation().to_frame()
    monkeypatch.setattr(f"swlib.{limit}", 1)
    assert len(expected) > 100
    assert run_simulation().to_frame().equals(expected)


def test_spike_limit_raises(monkeypatch):
    monkeypatch.setattr(spikes, "MAX_SPIKES", 100)
    with pytest.raises(ValueError, match="shorten the duration"):
        SIMULATIONS[0]()
