import math

import numpy as np
import pytest

import swlib as sw
from swlib.hexagonal import (
    HexTorus,
    bridge_neurons,
    gaussian_wiring,
    half_point,
    recall_experiment,
    search_separations,
    two_part_pattern,
)
from swlib.hexagonal.patterns import get_valid_separations
from tests.hexagonal import naive

LARGE_TORUS, SMALL_TORUS = HexTorus(50), HexTorus(20)


@pytest.fixture(scope="module")
def graph():
    return gaussian_wiring(SMALL_TORUS, 7, seed=0)


@pytest.mark.parametrize(("external", "size"), [(0.02, 8), (0.05, 19), (0.6, 230), (1, 382)])
def test_patches_are_circular_equal_and_disjoint(external, size):
    valid_separations = get_valid_separations(LARGE_TORUS, external, 0.1)
    for seed, separation in enumerate(
        [valid_separations[0]] * 20 + [28, 30.5, valid_separations[-1]]
    ):
        pattern = two_part_pattern(LARGE_TORUS, separation, external, seed=seed)
        assert len(set(pattern.neurons)) == 2 * len(pattern.cue) == 2 * size
        assert abs(LARGE_TORUS.distance(*pattern.centres) - separation) <= 0.5
        for centre, patch in zip(pattern.centres, (pattern.cue, pattern.target), strict=True):
            distances = LARGE_TORUS.distance(centre)
            assert distances[patch].max() <= np.delete(distances, patch).min()


def test_bridge_matches_planar_middle_third():
    pattern = two_part_pattern(LARGE_TORUS, 20, 0.05, centre=0, seed=0)
    target_position = LARGE_TORUS.positions[pattern.centres[1]]
    projection = LARGE_TORUS.positions @ target_position / (target_position @ target_position)
    max_distance = np.maximum(
        *(np.linalg.norm(LARGE_TORUS.positions - point, axis=1) for point in (0, target_position))
    )
    inside = (np.abs(projection - 0.5) < 1 / 6 + 1e-9) & (
        max_distance < np.linalg.norm(target_position) + 1e-9
    )
    firing = np.arange(7651) % 2 == 0
    assert (
        bridge_neurons(LARGE_TORUS, pattern, firing).tolist()
        == np.flatnonzero(inside & firing).tolist()
    )


def test_experiment_matches_reference():
    torus = HexTorus(12)
    wiring = gaussian_wiring(torus, 5, seed=0)
    adjacency = wiring.to_scipy().toarray() > 0
    outcomes = set()
    for separation in (5, 7, 8, 12):
        rng, weights = np.random.default_rng(separation), 0.3 * adjacency
        pattern = two_part_pattern(torus, separation, 0.3, seed=rng)
        for _ in range(4):
            naive.run_trial(adjacency, weights, pattern.neurons, 47, 0.05, 20, rng)
        recalled = naive.run_trial(adjacency, weights, pattern.cue, 47, 0, 20, rng)[
            -1, pattern.target
        ]
        options = {"trials": 4, "steps": 20, "rate": 0.05, "initial_weight": 0.3}
        result = recall_experiment(torus, wiring, separation, 0.3, seed=separation, **options)
        assert result["recalled"] == recalled.mean()
        assert result["success"] == (recalled.sum() >= 4)
        outcomes.add(result["success"])
    assert outcomes == {True, False}


def test_search_matches_exhaustive_scan(graph):
    runs = search_separations(SMALL_TORUS, [graph, graph], 0.1, patterns=20, seed=0)
    assert set(runs.groupby(["separation", "topology"]).size()) == {20}
    success_rates = runs.groupby("separation").success.mean()
    assert success_rates.iloc[0] >= 0.75
    assert success_rates.iloc[-1] <= 0.25
    assert len(success_rates) <= 6
    scan = sw.sweep(
        lambda separation, seed: recall_experiment(SMALL_TORUS, graph, separation, 0.1, seed=seed),
        {"separation": range(8, 19)},
        repeats=30,
    )
    expected = half_point(scan.separation, scan.success)
    assert half_point(runs.separation, runs.success) == pytest.approx(expected, abs=0.6)
    assert runs.equals(search_separations(SMALL_TORUS, [graph, graph], 0.1, patterns=20, seed=0))


def test_search_stops_at_range_limits():
    torus = HexTorus(8)
    valid_range = get_valid_separations(torus, 0.5, 0.1)
    for density, separation, success in [(0, valid_range[0], False), (1, valid_range[-1], True)]:
        wiring = sw.gnp_random(torus.n_nodes, density, directed=True)
        runs = search_separations(torus, [wiring], 0.5, seed=0)
        assert set(zip(runs.separation, runs.success, strict=True)) == {(separation, success)}
        assert math.isnan(half_point(runs.separation, runs.success))


@pytest.mark.parametrize(
    ("separation", "success", "expected"),
    [
        ([10, 11, 12], [1, 0.5, 0.4], 11),
        ([14, 10], [0, 0.8], 11.5),
        ([10, 11, 12, 13], [1, 0.5, 0.5, 0], 11.5),
        ([10, 11, 12, 13], [1, 0, 1, 0], 11.5),
        ([10, 10, 11, 11, 12], [True, True, True, False, False], 11),
    ],
)
def test_half_point_matches_published_rule(separation, success, expected):
    assert half_point(separation, success) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: two_part_pattern(LARGE_TORUS, 15, 1), "could overlap"),
        (lambda: two_part_pattern(LARGE_TORUS, 60, 0.05), "to 50 .the maximum"),
        (lambda: two_part_pattern(LARGE_TORUS, 30, 5), "external"),
        (lambda: two_part_pattern(LARGE_TORUS, 30, 0.001), "empty"),
        (lambda: two_part_pattern(LARGE_TORUS, 30, 1, activity=1), "do not fit"),
        (lambda: two_part_pattern(LARGE_TORUS, 30, 0.05, centre=-1), "centre"),
        (lambda: recall_experiment(LARGE_TORUS, sw.Graph(5), 30, 0.05), "7,651 nodes.*got 5"),
        (lambda: search_separations(SMALL_TORUS, [], 0.1), "number of graphs"),
        (lambda: search_separations(SMALL_TORUS, sw.Graph(1261), 0.1), "list of graphs"),
        (lambda: search_separations(SMALL_TORUS, [sw.Graph(1261)], 1, activity=1), "do not fit"),
        (lambda: half_point([], []), "not be empty"),
        (lambda: half_point([1, 2], [100, 0]), "not percentages"),
        (lambda: half_point([1, math.nan], [1, 0]), "finite"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
