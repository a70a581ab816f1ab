import pickle
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from scipy import sparse, stats

from swlib.expansion import (
    Expansion,
    expected_dimension,
    learned_expansion,
    participation_ratio,
    random_expansion,
)
from tests.expansion import naive


def draw_normal(*shape):
    return np.random.default_rng(1).normal(size=shape)


@pytest.mark.parametrize("weights", ["equal", "lognormal", "normal"])
@pytest.mark.parametrize(
    ("n", "m", "k", "count"),
    [(2, 1, 1, 1), (9, 17, 3, 63), (20, 513, 7, 65), (40, 1100, 39, 130), (6, 16, 6, 64)],
)
def test_currents_responses_and_overlaps_match_float64(n, m, k, count, weights):
    layer = random_expansion(n, m, k, 0.3, weights=weights, inhibition=k < n, seed=0)
    patterns = draw_normal(count, n)
    currents = naive.compute_currents(layer, patterns)
    np.testing.assert_allclose(layer.currents(patterns), currents, atol=2e-5)
    responses = layer.respond(patterns)
    is_unambiguous = np.abs(currents - layer.thresholds) > 2e-5
    np.testing.assert_array_equal(
        responses[is_unambiguous], (currents > layer.thresholds)[is_unambiguous]
    )
    np.testing.assert_array_equal(layer.overlaps(patterns), responses @ responses.T.astype(int))


@pytest.mark.parametrize("coding_level", [0.002, 0.1, 0.9])
@pytest.mark.parametrize(("m", "count"), [(4096, 512), (8300, 70), (130, 1100)])
def test_overlaps_match_a_matrix_product_across_blocks_and_panels(m, count, coding_level):
    layer, patterns = random_expansion(30, m, 3, coding_level, seed=0), draw_normal(count, 30)
    responses = layer.respond(patterns).astype(np.float32)
    np.testing.assert_array_equal(layer.overlaps(patterns), responses @ responses.T)


@pytest.mark.parametrize("m", [63, 64, 511, 512, 4095, 4096, 32_768])
def test_overlap_counters_do_not_overflow_if_every_cell_responds(m):
    layer = Expansion(1, np.zeros((m, 1), int), np.ones((m, 1)), np.zeros(m), 0.5)
    assert layer.overlaps([[1], [-1], [2]]).tolist() == [[m, 0, m], [0, 0, 0], [m, 0, m]]


def test_without_the_jit_every_index_is_in_bounds_and_overlaps_are_the_same(python):
    script = (
        "import numpy as np; from swlib.expansion import random_expansion;"
        "patterns = np.random.default_rng(1).integers(-9, 9, (3, 600));"
        "overlaps = random_expansion(600, 4200, 2, 0.9, seed=0).overlaps(patterns).tolist();"
        "print(overlaps)"
    )
    exec(script, compiled := {})
    assert python("-c", script, NUMBA_DISABLE_JIT="1").strip() == str(compiled["overlaps"])


@pytest.mark.parametrize("inhibition", [0, 0.5])
def test_full_wiring_uses_blas_with_the_same_results(inhibition, monkeypatch):
    monkeypatch.setattr("swlib.expansion.layer._BLOCK_BYTES", 6000)
    # Integers keep every sum exact, in any order.
    inputs, weights, patterns = (
        np.tile(np.arange(130), (77, 1)),
        draw_normal(77, 130),
        draw_normal(70, 130),
    )
    weights, patterns, thresholds = weights.round(), patterns.round(), np.ones(77)
    full = Expansion(130, inputs, weights, thresholds, 0.5, inhibition)
    permuted = Expansion(130, inputs[:, ::-1], weights[:, ::-1], thresholds, 0.5, inhibition)
    assert (full._is_matrix, permuted._is_matrix) == (True, False)
    for method in (Expansion.currents, Expansion.respond, Expansion.overlaps):
        np.testing.assert_array_equal(method(full, patterns), method(permuted, patterns))


def test_results_are_independent_of_block_size(monkeypatch):
    layer, patterns = random_expansion(20, 700, 4, seed=0), draw_normal(21, 20)
    expected = layer.overlaps(patterns), layer.calibrated(patterns).thresholds
    monkeypatch.setattr("swlib.expansion.layer._BLOCK_BYTES", 600)
    np.testing.assert_array_equal(layer.overlaps(patterns), expected[0])
    np.testing.assert_array_equal(layer.calibrated(patterns).thresholds, expected[1])


@pytest.mark.parametrize("corrected", [True, False])
def test_dimension_is_the_participation_ratio_of_the_responses(corrected):
    layer, patterns = random_expansion(20, 300, 4, seed=0), draw_normal(75, 20)
    expected = participation_ratio(layer.respond(patterns), corrected=corrected)
    assert layer.dimension(patterns, corrected=corrected) == pytest.approx(expected, rel=1e-10)


def test_full_size_cerebellum_matches_theory_within_100_mb():
    patterns = draw_normal(500, 7000)
    random_expansion(7000, 2, 4, seed=0).overlaps(patterns)  # compiles outside the trace
    tracemalloc.start()
    layer = random_expansion(7000, 210_000, 4, inhibition=True, seed=0)
    dimension = layer.dimension(patterns)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert dimension == pytest.approx(34_080, rel=0.03)
    assert layer.dimension(patterns, corrected=False) == pytest.approx(492, abs=1)
    assert peak < 100e6


@pytest.mark.parametrize("weights", ["equal", "lognormal", "normal"])
def test_simulation_matches_theory(weights):
    options = {"weights": weights, "spread": 0.9, "inhibition": True}
    measured = random_expansion(50, 2000, 7, seed=0, **options).dimension(draw_normal(2000, 50))
    assert measured == pytest.approx(expected_dimension(50, 2000, 7, **options), rel=0.03)


@pytest.mark.parametrize("inhibition", [False, True])
@pytest.mark.parametrize("weights", ["equal", "lognormal", "normal"])
def test_every_threshold_gives_the_coding_level(weights, inhibition):
    layer = random_expansion(12, 40, 5, 0.2, weights=weights, inhibition=inhibition, seed=0)
    norms = np.linalg.norm(naive.make_weight_matrix(layer), axis=1)
    np.testing.assert_allclose(stats.norm.sf(layer.thresholds / norms), 0.2, rtol=1e-5)


def test_lognormal_weights_have_the_stated_mean_and_spread():
    weights = random_expansion(50, 9000, 7, weights="lognormal", spread=0.8, seed=0).weights
    assert (weights.mean(), np.log(weights).std()) == pytest.approx((1, 0.8), rel=0.02)


def test_input_sets_are_distinct_uniform_and_independent():
    sets = [frozenset(row) for row in random_expansion(5, 20_000, 2, seed=0).inputs.tolist()]
    assert {len(inputs) for inputs in sets} == {2}
    pair_counts = Counter(zip(sets[::2], sets[1::2], strict=True))
    assert len(pair_counts) == 100
    assert stats.chisquare(list(pair_counts.values())).pvalue > 0.001


def test_equal_seeds_give_equal_layers():
    a, b, c = (random_expansion(30, 50, 4, weights="normal", seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(naive.make_weight_matrix(a), naive.make_weight_matrix(b))
    assert not np.array_equal(a.inputs, c.inputs)


def test_calibration_gives_the_coding_level_on_skewed_patterns():
    patterns = np.exp(draw_normal(200, 10))
    layer = random_expansion(10, 30, 3, 0.25, seed=0).calibrated(patterns)
    assert set(layer.respond(patterns).sum(axis=0)) == {50}


def test_learned_weights_are_hebbian_sums():
    # With one input for each pattern, a weight encodes the cell's target for that pattern.
    layer = learned_expansion(np.eye(100), 200, 30, 0.2, seed=0)
    targets = layer.weights * 10 + 0.2
    np.testing.assert_allclose(targets, targets > 0.5, atol=1e-6)
    assert targets.mean() == pytest.approx(0.2, abs=0.02)
    assert set((learned_expansion(np.eye(10), 50, 10, 0.2, seed=0).weights > 0).sum(axis=1)) == {2}
    with pytest.raises(ValueError, match=r"coding_level=0\.1 must select from 1 to 2"):
        learned_expansion(np.eye(3), 5, 2)


def test_learned_weights_are_aligned_with_their_inputs():
    patterns = draw_normal(50, 10) * (np.arange(10) % 2)
    layer = learned_expansion(patterns, 100, 4, seed=0)
    np.testing.assert_array_equal(layer.weights != 0, layer.inputs % 2 == 1)


def test_any_layout_and_real_dtype_of_patterns_is_accepted():
    layer = random_expansion(6, 40, 3, weights="normal", seed=0)
    patterns = (draw_normal(9, 6) > 0).astype(np.float32)
    read_only = np.frombuffer(patterns.tobytes(), np.float32).reshape(9, 6)
    strided = np.repeat(patterns, 2, axis=1)[:, ::2]
    converted = [patterns.astype(dtype) for dtype in (bool, np.int8, np.float16, ">f8", object)]
    for variant in [read_only, strided, np.asfortranarray(patterns), patterns.tolist(), *converted]:
        np.testing.assert_array_equal(layer.currents(variant), layer.currents(patterns))


def test_a_layer_and_its_pickled_copy_are_immutable():
    layer = random_expansion(6, 40, 3, inhibition=True, seed=0)
    copy = pickle.loads(pickle.dumps(layer))
    np.testing.assert_array_equal(copy.respond(draw_normal(9, 6)), layer.respond(draw_normal(9, 6)))
    with pytest.raises(ValueError, match="read-only"):
        copy.inputs[0, 0] = 99
    with pytest.raises(AttributeError):
        layer.n = 2


@pytest.mark.parametrize("function", [random_expansion, expected_dimension])
@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"k": 11}, "k must be <= the number of inputs, n=10, got 11"),
        ({"k": 0}, "k must be"),
        ({"m": 2.5}, "m must be"),
        ({"coding_level": 1}, "coding_level must be"),
        ({"coding_level": np.nan}, "coding_level must be"),
        ({"k": 10, "inhibition": True}, "k must be < n=10 with inhibition=True"),
        ({"inhibition": 0.5}, "True or False"),
        ({"weights": "uniform"}, "weights must be one of"),
        ({"spread": -1}, "spread must be"),
    ],
)
def test_invalid_layers_raise(function, overrides, message):
    with pytest.raises(ValueError, match=message):
        function(**{"n": 10, "m": 20, "k": 3} | overrides)


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (np.full((5, 4), np.nan), r"NaN or infinity at \[0, 0\]"),
        (np.full((5, 4), 1e39), "patterns must have magnitude"),
        (np.ones((5, 3)), r"shape \(count, 4\)"),
        (np.ones(4), "2-D"),
        (np.ones((0, 4)), "not be empty"),
        (np.ones((5, 4), complex), "real numbers"),
        (sparse.eye_array(4), "dense"),
        (np.ma.masked_equal(np.eye(4), 1), "masked"),
        (draw_normal(3, 4), "at least 4 samples"),
        (np.ones((5, 4)), "samples are equal"),
        (np.ones((10_001, 4)), "number of patterns"),
    ],
)
def test_invalid_patterns_raise(patterns, message):
    with pytest.raises(ValueError, match=message):
        random_expansion(4, 10, 2, seed=0).dimension(patterns)


def test_sizes_above_the_limits_raise():
    with pytest.raises(ValueError, match="number of synapses"):
        random_expansion(1000, 10**9, 10)
    with pytest.raises(ValueError, match="fewer patterns"):
        random_expansion(1, 100_000, 1).respond(np.ones((100_000, 1)))


def test_constructor_validates_its_arrays():
    for inputs in ([[0, 3]], [[-1, 0]], [[0.5, 1]]):
        with pytest.raises(ValueError, match="integers from 0 to 2"):
            Expansion(3, inputs, [[1, 1]], [0], 0.5)
    with pytest.raises(ValueError, match="weights and thresholds must have shapes"):
        Expansion(3, [[0, 1]], [[1, 1]], [0, 0], 0.5)
