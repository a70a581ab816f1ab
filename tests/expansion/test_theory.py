import numpy as np
import pytest
from scipy import stats

from swlib.expansion import (
    expected_dimension,
    hebbian_error,
    limit_kernel,
    random_expansion,
    response_correlation,
)
from tests.expansion import naive


@pytest.mark.parametrize("f", [0.005, 0.1, 0.5, 0.8])
def test_response_correlation_matches_its_integral(f):
    rho = np.linspace(-1, 1, 9)
    expected = [naive.compute_response_correlation(value, f) for value in rho]
    np.testing.assert_allclose(response_correlation(rho, f), expected, atol=1e-8)


@pytest.mark.parametrize("inhibition", [False, True])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (8, 3), (8, 4), (9, 7)])
def test_dimension_matches_enumeration_of_all_cells(n, k, inhibition):
    expected = naive.compute_expected_dimension(n, 30, k, 0.2, inhibition)
    assert expected_dimension(n, 30, k, 0.2, inhibition=inhibition) == pytest.approx(expected)


def test_closed_forms():
    assert expected_dimension(50, 2000, 1) == pytest.approx(2000 * 50 / 2049)
    assert expected_dimension(50, 2000, 50) == pytest.approx(1)
    assert expected_dimension(50, 1, 7) == 1
    sparse_dimension, dense_dimension = (
        expected_dimension(7000, 9000, k, inhibition=True) for k in (4, 6996)
    )
    assert sparse_dimension == pytest.approx(dense_dimension)


@pytest.mark.parametrize("inhibition", [False, True])
def test_lognormal_weights_without_spread_are_equal_weights(inhibition):
    sampled = expected_dimension(
        50, 2000, 30, weights="lognormal", spread=0, inhibition=inhibition, samples=2500
    )
    assert sampled == pytest.approx(expected_dimension(50, 2000, 30, inhibition=inhibition))


def test_hebbian_error_is_a_normal_tail():
    assert hebbian_error(900, 100, 0.2) == pytest.approx(stats.norm.sf(2.4))
    assert hebbian_error(900, 100, 1) == 0.5


@pytest.mark.parametrize("k", [1, 2, 5])
def test_a_wide_layer_approaches_the_kernel(k):
    patterns = np.random.default_rng(0).normal(size=(6, 5))
    patterns[0], patterns[1, :3] = 0, 0
    currents = random_expansion(5, 200_000, k, weights="normal", seed=0).currents(patterns)
    for activation, features in {"step": currents > 0, "relu": np.maximum(currents, 0)}.items():
        sampled = features @ features.T.astype(float) / 200_000
        squares = features.astype(float) ** 2
        standard_error = np.sqrt(squares @ squares.T) / 200_000
        error = np.abs(limit_kernel(patterns, k, activation) - sampled)
        assert (error <= 4 * standard_error + 1e-4).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: response_correlation(1.5), "from -1 to 1"),
        (lambda: response_correlation([np.nan]), "NaN"),
        (lambda: expected_dimension(9000, 10, 2000, weights="normal"), "unequal weights"),
        (lambda: hebbian_error(0, 10, 0.1), "dimension must be"),
        (lambda: limit_kernel(np.ones((2, 1000)), 500), "too many sets"),
        (lambda: limit_kernel(np.ones((5001, 1)), 1), "at most 5,000"),
        (lambda: limit_kernel(np.ones((2, 3)), 4), "k must be <= the number of inputs"),
        (lambda: limit_kernel(np.ones((2, 3)), 1, "tanh"), "activation"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
