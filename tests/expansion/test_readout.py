import itertools

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import swlib as sw
from swlib.expansion import (
    expected_dimension,
    hebbian_error,
    hebbian_trial,
    hebbian_weights,
    random_expansion,
    response_correlation,
    ridge_readout,
    separable,
)
from tests.expansion import naive


@pytest.mark.parametrize("dimension", [1, 2, 4, 5])
def test_separable_labelling_count_matches_covers_theorem(dimension):
    points = np.random.default_rng(0).normal(size=(6, dimension))
    count = sum(separable(points, labels) for labels in itertools.product([0, 1], repeat=6))
    assert count == naive.count_separable_labellings(6, dimension)


def test_a_linear_expansion_preserves_inseparability():
    points = np.array([[0.1, 0.1], [0.1, 1.3], [1.7, 0.1], [1.7, 1.3]])
    layer = random_expansion(2, 500, 2, weights="normal", seed=0)
    assert not separable(layer.currents(points), [0, 1, 1, 0])
    assert separable(layer.respond(points), [0, 1, 1, 0])


def test_equal_rows_are_separable_only_with_equal_labels():
    assert separable(np.ones((3, 2)), [1, 1, 1])
    assert not separable(np.ones((3, 2)), [1, -1, 1])


def test_hebbian_weights_sum_the_signed_responses():
    rng = np.random.default_rng(0)
    responses, labels = rng.random((7, 11)) < 0.3, rng.choice([-1, 1], (7, 2))
    expected = sum(np.outer(m - 0.3, v) for m, v in zip(responses, labels, strict=True))
    np.testing.assert_allclose(hebbian_weights(responses, labels, 0.3), expected)
    np.testing.assert_allclose(hebbian_weights(responses, labels[:, 0] > 0, 0.3), expected[:, 0])


@pytest.mark.parametrize("r", [0, 0.9])
def test_hebbian_trials_match_the_formula(r):
    def run_trial(seed):
        layer = random_expansion(50, 2000, 7, inhibition=True, seed=seed)
        return hebbian_trial(layer, seed.normal(size=(100, 50)), r, seed=seed)

    mean = sw.sweep(run_trial, {}, 20, progress=False).mean()
    distance = 1 - float(response_correlation(r))
    error = hebbian_error(expected_dimension(50, 2000, 7, inhibition=True), 100, distance)
    assert (mean["distance"], mean["error"]) == pytest.approx((distance, error), abs=0.015)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("columns", [5, 200])
def test_ridge_matches_scikit_learn(columns, dtype):
    rng = np.random.default_rng(0)
    x = rng.normal(3, 1, (90, columns))
    y = x[:60, 0] + rng.normal(size=60)
    fit = ridge_readout(x[:60].astype(dtype), y, x[60:].astype(dtype), seed=0)
    reference = Ridge(fit.penalty * x[:60].var(axis=0).sum()).fit(x[:60], y)
    np.testing.assert_allclose(
        np.concatenate([fit.train, fit.test]), reference.predict(x), atol=1e-3
    )


def test_ridge_in_float32_handles_features_of_rank_one():
    rng = np.random.default_rng(0)
    y = rng.normal(size=1500)
    x = np.outer(y, rng.normal(size=50)).astype(np.float32)
    np.testing.assert_allclose(ridge_readout(x, y, x[:9], seed=0).test, y[:9], atol=1e-3)


def test_the_penalty_depends_on_the_noise_and_not_the_test_rows():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(400, 100)), rng.normal(size=400)
    clean, noisy = (ridge_readout(x, y, x[:1], seed=0) for y in (x[:, 0], noise))
    assert clean.penalty < 1 < noisy.penalty
    np.testing.assert_array_equal(ridge_readout(x, noise, 100 * x, seed=0).train, noisy.train)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: separable(np.eye(3), [1, 2, 3]), "labels must be"),
        (lambda: separable(np.eye(3), [-1, 0, 1]), "labels must be"),
        (lambda: separable(np.ones((2001, 1)), np.ones(2001)), "number of patterns"),
        (lambda: hebbian_weights(np.eye(3), [1, 0], 0.1), r"length 3, got shape \(2,\)"),
        (lambda: hebbian_trial(random_expansion(3, 5, 1), np.eye(3), 2), "correlation"),
        (lambda: ridge_readout(np.eye(4), np.ones(4), np.eye(4)), "training rows"),
        (lambda: ridge_readout(np.eye(6), np.ones(6), np.eye(4)), "6 test columns"),
        (lambda: ridge_readout(np.eye(6), [np.nan] * 6, np.eye(6)), "targets must be finite"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
