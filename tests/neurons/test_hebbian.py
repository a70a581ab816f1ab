import numpy as np
import pytest
from scipy import sparse

from swlib.neurons.hebbian import oja_weights


@pytest.fixture
def layer():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 1)) * rng.uniform(1, 2, 9) + rng.normal(size=(400, 9)) + 5
    mask = rng.random((6, 9)) < 0.5
    mask[:, 0] = True
    return mask, x


def test_matches_stepwise_reference(layer, monkeypatch):
    mask, x = layer
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 2000)
    rng = np.random.default_rng(3)
    w = rng.standard_normal(mask.shape) * mask
    w /= np.linalg.norm(w, axis=1, keepdims=True)
    order = np.concatenate([rng.permutation(400), rng.permutation(400)])
    for step, row in enumerate((x - x.mean(axis=0))[order]):
        y, eta = w @ row, 0.02 * (1 - step / 800) / (mask @ x.var(axis=0))
        w += (eta * y)[:, None] * (row - y[:, None] * w) * mask
    np.testing.assert_allclose(oja_weights(mask, x, rate=0.02, epochs=2, seed=3), w, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_converges_to_first_principal_component(layer, scale):
    mask, x = layer
    weights = oja_weights(mask, scale * x, epochs=20, seed=0)
    assert not weights[~mask].any()
    for connected, w in zip(mask, weights, strict=True):
        component = np.linalg.eigh(np.atleast_2d(np.cov(x[:, connected].T)))[1][:, -1]
        assert abs(w[connected] @ component) == pytest.approx(1, abs=0.005)


def test_units_without_varying_inputs_keep_initial_weights():
    x = np.column_stack([np.full(50, 0.1), np.arange(50)])
    mask = [[0, 0], [1, 0]]
    assert np.abs(oja_weights(mask, x, seed=0)).tolist() == mask
    assert not oja_weights([[0, 0]], x, seed=0).any()


def test_accepts_sparse_wiring_and_read_only_fortran_inputs(layer):
    mask, x = layer
    pixels = (10 * x).clip(0, 255).astype(np.uint8)
    expected = oja_weights(mask, pixels, seed=1)
    read_only = np.asfortranarray(pixels, np.float32)
    read_only.flags.writeable = False
    np.testing.assert_allclose(oja_weights(sparse.csr_array(mask), read_only, seed=1), expected)
    assert not np.allclose(oja_weights(mask, pixels, seed=2), expected)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"wiring": [1, 1]}, "matrix"),
        ({"wiring": [[1, 2]]}, "only 0 and 1, got 2"),
        ({"inputs": [[1, 2]]}, "2 or more"),
        ({"inputs": np.ones((4, 3))}, "shape"),
        ({"inputs": [[1, np.nan], [0, 0]]}, "NaN"),
        ({"inputs": [["a", "b"]] * 2}, "real numbers"),
        ({"rate": 2}, "rate"),
        ({"epochs": -1}, "epochs"),
    ],
)
def test_invalid_input_raises(overrides, message):
    with pytest.raises(ValueError, match=message):
        oja_weights(**{"wiring": [[1, 1]], "inputs": np.eye(2)} | overrides)


def test_outliers_do_not_cause_divergence():
    x = np.random.default_rng(0).standard_cauchy((5000, 3))
    weights = oja_weights([[1, 1, 1], [1, 1, 0]], x, rate=1, epochs=3, seed=0)
    np.testing.assert_allclose(np.linalg.norm(weights, axis=1), 1, atol=0.1)
