import numba
import numpy as np
import pytest

import swlib as sw
from swlib._core.simd import allocate_rows, load, store
from swlib.neurons import channels, hodgkin_huxley_network, oscillation
from tests.neurons import naive_models


@pytest.mark.parametrize("name", ["compute_squid_rates", "compute_traub_miles_rates"])
def test_float32_rates_match_the_formulas(name):
    compute_rates, is_squid = getattr(channels, name), name == "compute_squid_rates"

    @numba.njit
    def tabulate_rates(voltages, table):
        for row in range(len(voltages)):
            v = load(voltages, row)
            first, second = channels.compute_exponentials(v, is_squid)
            for rate, values in enumerate(compute_rates(v, first, second)):
                store(table, rate * len(voltages) + row, values)

    # A 1/64 mV grid includes every removable singularity.
    voltages, table = allocate_rows(720, np.float32), allocate_rows(6 * 720, np.float32)
    voltages.flat = np.arange(-110, 70, 1 / 64)
    tabulate_rates(voltages, table)
    expected = getattr(naive_models, name)(voltages.ravel().astype(float))
    np.testing.assert_allclose(table.reshape(6, -1), expected, rtol=5e-5, atol=1e-5)


@pytest.mark.parametrize(
    ("cell", "current", "coupling"), [("traub-miles", 1.5, 0.04), ("squid", 15, 0.4)]
)
def test_network_matches_float64_runge_kutta(cell, current, coupling):
    g, dt = sw.gnp_random(19, 0.25, seed=3, directed=True), 0.005
    scales = 1 + 0.1 * np.random.default_rng(0).uniform(-1, 1, (2, 19))
    drive = current * (np.arange(19) < 2)
    times, expected_voltage = naive_models.simulate_hodgkin_huxley(
        g.to_scipy().toarray(), cell, drive, coupling, scales, 20, dt
    )
    spikes, voltage = hodgkin_huxley_network(
        g, 20, cell=cell, current=current, coupling=coupling, onset=0, dt=dt, seed=0
    )
    assert len(spikes) > 19
    for cell_index, expected in enumerate(times):
        np.testing.assert_allclose(spikes.times[spikes.cells == cell_index], expected, atol=0.03)
    np.testing.assert_allclose(voltage, expected_voltage, atol=0.7)


def simulate_single_cell(cell, current, duration=500, **options):
    return hodgkin_huxley_network(
        sw.Graph(1), duration, cell=cell, current=current, spread=0, **options
    )


@pytest.mark.parametrize(("current", "count"), [(1.5, 0), (2.1, 0), (2.3, 1), (6.0, 2)])
def test_squid_cell_matches_known_thresholds(current, count):
    assert len(simulate_single_cell("squid", current).spikes) == count


def test_squid_cell_matches_known_firing_rate():
    assert 1000 / np.diff(simulate_single_cell("squid", 10).spikes.times)[-1] == pytest.approx(
        68.3, abs=0.3
    )


@pytest.mark.parametrize("offset", [250, 581])
def test_cells_are_independent_of_their_tile(offset):
    small, options = sw.gnp_random(19, 0.25, seed=3, directed=True), {"spread": 0, "coupling": 0.04}
    large = sw.Graph(600, small.edges + offset, directed=True)
    expected = hodgkin_huxley_network(small, 80, stimulated=[0, 1], **options)
    actual = hodgkin_huxley_network(large, 80, stimulated=[offset, offset + 1], **options)
    resting = hodgkin_huxley_network(sw.Graph(1), 80, stimulated=[], **options).mean_voltage
    assert len(set(expected.spikes.cells)) > 10
    np.testing.assert_array_equal(actual.spikes.cells, expected.spikes.cells + offset)
    np.testing.assert_array_equal(actual.spikes.counts, expected.spikes.counts)
    expected_voltage = (19 * expected.mean_voltage + 581 * resting) / 600
    np.testing.assert_allclose(actual.mean_voltage, expected_voltage, atol=1e-3)


def test_integrator_is_second_order():
    traces = [
        simulate_single_cell("squid", 10, 20, onset=0, dt=0.04 / subdivision).mean_voltage[
            ::subdivision
        ]
        for subdivision in (1, 2, 4)
    ]
    coarse, fine = np.abs(np.diff(traces, axis=0)).max(axis=1)
    assert coarse / fine == pytest.approx(4, abs=0.5)


def test_only_reachable_cells_fire_and_only_after_the_onset():
    chain = sw.Graph(4, [(0, 1), (1, 2), (2, 3)], directed=True)
    spikes = hodgkin_huxley_network(chain, 80, stimulated=1, coupling=0.1, seed=0).spikes
    upstream_time, *first_times = spikes.first_times
    assert upstream_time == np.inf
    assert 50 < first_times[0] < first_times[1] < first_times[2] < 60


@pytest.mark.parametrize(
    ("cell", "current"),
    [("squid", -30), ("squid", 3600), ("traub-miles", -2.7), ("traub-miles", 143)],
)
@pytest.mark.parametrize("synapse", [{}, {"coupling": 1e6, "rise": 1e6, "decay": 0}])
def test_voltage_is_bounded_at_parameter_limits(cell, current, synapse):
    options = {"cell": cell, "current": current, "spread": 0.9, "dt": 0.1} | synapse
    response = hodgkin_huxley_network(sw.ring_lattice(100, 10), seed=0, **options)
    assert np.abs(response.mean_voltage).max() < 200


@pytest.mark.parametrize(
    ("invalid_options", "message"),
    [
        ({"dt": 0.5}, r"dt \(in ms\) must be .* to 0.1, got 0.5"),
        ({"dt": 0.03}, "must divide"),
        ({"cell": "octopus"}, "cell must be"),
        ({"coupling": -1}, "coupling"),
        ({"current": np.nan}, "current"),
        ({"current": -1e4}, "current into a traub-miles cell"),
        ({"current": 1e4}, "current into a traub-miles cell"),
        ({"onset": 300}, "onset"),
        ({"spread": 1}, "spread"),
        ({"stimulated": [40]}, "stimulated .* indices from 0 to 39, got 40"),
    ],
)
def test_invalid_input_raises(invalid_options, message):
    with pytest.raises(ValueError, match=message):
        hodgkin_huxley_network(sw.ring_lattice(40, 4), **invalid_options)


def test_sine_coherence_matches_hann_window_width():
    time = 0.1 * np.arange(2000)
    actual = oscillation(-60 + 3 * np.sin(2 * np.pi * 0.08 * time), 0.1)
    # The window's half-power width is 1.44 / duration.
    expected = {"amplitude": 3 / 2**0.5, "frequency": 80, "coherence": 4.5 * 80 / (1.44 * 5)}
    assert actual == pytest.approx(expected, rel=0.01)
    noise = np.random.default_rng(0).normal(0, actual["amplitude"], 2000)
    assert oscillation(noise, 0.1)["coherence"] < actual["coherence"]


def test_constant_signal_gives_zeros_and_invalid_signal_raises():
    assert oscillation(np.full(100, 0.1), 1) == {"amplitude": 0, "frequency": 0, "coherence": 0}
    with pytest.raises(ValueError, match=r"NaN or infinity at \[9\]"):
        oscillation([*range(9), np.nan], 1)
    with pytest.raises(ValueError, match="1-D"):
        oscillation(np.ones((9, 9)), 1)
