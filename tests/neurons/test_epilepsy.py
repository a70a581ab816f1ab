import math

import numpy as np
import pytest

import swlib as sw
from swlib.neurons import Spikes, activity_summary, directed_ring, stochastic_network


def test_firing_probabilities_match_parameters():
    g = directed_ring(300, 20, 0.05, seed=0)
    spikes = stochastic_network(g, 15_000, single_input=0.1, spontaneous_hz=2, seed=0)
    raster = np.zeros((len(spikes.counts), 300), bool)
    raster[np.rint(spikes.times / 3.7).astype(int), spikes.cells] = True
    inputs = raster[9:-1].astype(int) @ g.to_scipy()
    refractory = np.any([raster[10 - lag : -lag] for lag in range(1, 11)], axis=0)
    fired = raster[10:]
    assert not fired[refractory].any()
    assert fired[~refractory & (inputs >= 2)].all()
    spontaneous_probability = 1 - math.exp(-2 * 0.0037)
    for count, probability in (
        (0, spontaneous_probability),
        (1, 1 - 0.9 * (1 - spontaneous_probability)),
    ):
        outcomes = fired[~refractory & (inputs == count)]
        assert len(outcomes) > 5000
        assert outcomes.mean() == pytest.approx(
            probability, abs=4 * math.sqrt(probability / len(outcomes))
        )


def test_rate_is_bounded_by_zero_and_refractory_period():
    assert len(stochastic_network(sw.ring_lattice(50, 4), spontaneous_hz=0, seed=0)) == 0
    spikes = stochastic_network(sw.Graph(5), 3.7 * 109, spontaneous_hz=1e9, seed=0)
    assert activity_summary(spikes, skip=0) == pytest.approx(
        {"rate": 1000 / (11 * 3.7), "quiet": 10 / 11}
    )


def test_summary_excludes_initial_transient():
    counts = np.array([500, 0, 2, 3, 35])
    spikes = Spikes(2000, 5.0, counts, np.zeros(counts.sum(), int))
    assert activity_summary(spikes, skip=5) == {"rate": 1.0, "quiet": 0.5}
    with pytest.raises(ValueError, match="skip"):
        activity_summary(spikes)


@pytest.mark.parametrize(
    "invalid_options",
    [{"single_input": 2}, {"spontaneous_hz": -1}, {"refractory_steps": 1.5}, {"duration": 0}],
)
def test_invalid_input_raises(invalid_options):
    with pytest.raises(ValueError, match=next(iter(invalid_options))):
        stochastic_network(sw.Graph(3), **invalid_options)
