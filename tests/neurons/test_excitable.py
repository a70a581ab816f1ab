import math
from dataclasses import astuple

import numpy as np
import pytest

import swlib as sw
from swlib.neurons import ExcitableCell, critical_density, excitable_network, shortcut_ring
from tests.neurons import naive_models


@pytest.mark.parametrize(
    "cell",
    [
        ExcitableCell(),
        ExcitableCell(delay=1.8),
        ExcitableCell(0.5, 0.31, 3, 1),
        ExcitableCell(0, 1),
    ],
)
@pytest.mark.parametrize("p", [0.05, 0.3, 3])
def test_spikes_match_reference(cell, p):
    g, kicked = shortcut_ring(150, p, seed=1), [0, 2, 2, 4]
    spikes = excitable_network(g, 500 * cell.delay, kicked=kicked, cell=cell)
    expected = naive_models.simulate_excitable(g.to_scipy().toarray(), 500, kicked, *astuple(cell))
    raster = np.zeros_like(expected)
    raster[np.rint(spikes.times / cell.delay).astype(int), spikes.cells] = True
    np.testing.assert_array_equal(raster, expected)
    assert len(spikes) == expected.sum() > 3


def test_ring_without_shortcuts_fires_each_cell_once():
    spikes = excitable_network(shortcut_ring(1000, 0))
    assert len(spikes) == 1000
    np.testing.assert_array_equal(spikes.first_times, 500 - np.abs(np.arange(1000) - 500))


def test_recovery_time_equals_shortest_self_sustained_cycle():
    def is_self_sustained(n):
        cycle = sw.Graph(n, [(i, (i + 1) % n) for i in range(n)], directed=True)
        return excitable_network(cycle, 300).counts[-1] > 0

    shortest = math.ceil(ExcitableCell().recovery_time(echo=False))
    assert is_self_sustained(shortest)
    assert not is_self_sustained(shortest - 1)
    shortest = math.ceil(ExcitableCell().recovery_time())
    for n in (shortest - 1, shortest):
        # A directed cycle with one reciprocal arc, which gives cell 0 its echo.
        arcs = [(i, (i + 1) % n) for i in range(n)] + [(1, 0)]
        spikes = excitable_network(sw.Graph(n, arcs, directed=True), n)
        assert (spikes.counts[n] == 1) == (n == shortest)


@pytest.mark.parametrize("n", [100, 1000, 10**6])
def test_critical_density_solves_its_equation(n):
    recovery = 10 * math.log((0.85 - 0.2 * math.exp(0.2)) / 0.05)
    p = critical_density(n, estimate="doubling")
    assert math.log2(1 + p * n) == pytest.approx(2 * p * recovery)
    p = critical_density(n)
    a = math.sqrt(1 + 4 / (p * n))
    assert a * math.tanh(a * p * recovery / 2) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ExcitableCell(drive=1), "drive must be < 1.*got 1"),
        (lambda: ExcitableCell(tau=0), "tau"),
        (lambda: ExcitableCell(delay=math.nan), "delay"),
        (
            lambda: ExcitableCell(coupling=0.1).recovery_time(),
            "coupling must be > 1.*got 0.85 . 0.1",
        ),
        (
            lambda: ExcitableCell(delay=20).recovery_time(),
            "echo alone fires the cell with delay=20",
        ),
        (lambda: critical_density(20), "n=20 is too small"),
        (lambda: excitable_network(sw.Graph(3), kicked=3), "kicked .* indices from 0 to 2, got 3"),
        (lambda: excitable_network(sw.Graph(3), 1e12), "duration"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()
