import numpy as np
import pytest
from sklearn.datasets import load_digits

from swlib.expansion import Expansion, SparseExpansion, random_expansion


def make_tied_data(kind):
    rng = np.random.default_rng(0)
    return {
        "one_hot": np.eye(30)[rng.integers(30, size=600)],
        "binary": rng.integers(2, size=(600, 20)).astype(float),
        "zero_inflated": rng.random((600, 50)) * (rng.random((600, 50)) < 0.1),
        "digits": load_digits().data,
    }[kind]


@pytest.mark.parametrize("coding_level", [0.02, 0.3, 0.6])
@pytest.mark.parametrize("kind", ["one_hot", "binary", "zero_inflated", "digits"])
def test_mean_response_meets_the_coding_level_with_ties(kind, coding_level):
    x = make_tied_data(kind)
    layer = random_expansion(x.shape[1], 1000, 4, coding_level, weights="normal", seed=0)
    outputs = [layer.calibrated(x).respond(x)]
    for activation in ("step", "relu"):
        expansion = SparseExpansion(
            1000, coding_level=coding_level, activation=activation, random_state=0
        )
        outputs.append(expansion.fit_transform(x) > 0)
    for responses in outputs:
        assert responses.mean() == pytest.approx(coding_level, abs=0.5 / 1000 + 0.5 / len(x))
        assert not responses.all(axis=0).any()


def test_the_cell_nearest_to_its_target_includes_its_tie():
    # For a target of 4 responses, the first cell can give 1 or 5, and the second 3 or 9.
    patterns = np.transpose([[2] + [1] * 4 + [0] * 5, [2] * 3 + [1] * 6 + [0]])
    layer = Expansion(2, [[0], [1]], [[1], [1]], [0, 0], 0.4).calibrated(patterns)
    assert layer.thresholds.tolist() == [0.5, 1.5]


@pytest.mark.parametrize("k", [4, 130])
def test_responses_to_tied_rows_are_independent_of_the_batch(k):
    rng = np.random.default_rng(0)
    x = rng.random((7, 130))[rng.integers(7, size=100)]
    expansion = SparseExpansion(200, k=k, random_state=0).fit(x)
    separate = np.vstack([expansion.transform(row[None]) for row in x])
    np.testing.assert_array_equal(separate, expansion.transform(x))


@pytest.mark.parametrize("pattern_count", [2, 5, 15, 200, 203])
@pytest.mark.parametrize("coding_level", [0.001, 0.1, 0.3, 0.999])
def test_thresholds_without_ties_are_hazen_quantiles(pattern_count, coding_level):
    patterns = np.random.default_rng(0).normal(size=(pattern_count, 10))
    layer = random_expansion(10, 100, 3, coding_level, weights="normal", seed=0)
    expected = np.quantile(layer.currents(patterns), 1 - coding_level, axis=0, method="hazen")
    np.testing.assert_array_equal(layer.calibrated(patterns).thresholds, expected)


def test_calibration_with_ties_is_independent_of_block_size(monkeypatch):
    x, layer = make_tied_data("one_hot"), random_expansion(30, 99, 4, 0.3, weights="normal", seed=0)
    expected = layer.calibrated(x).thresholds
    monkeypatch.setattr("swlib.expansion.layer._BLOCK_BYTES", 10_000)
    np.testing.assert_array_equal(layer.calibrated(x).thresholds, expected)


@pytest.mark.parametrize(("x", "expected"), [(np.eye(40), 0.1), (np.ones((40, 40)), 0)])
def test_an_unattainable_coding_level_warns(x, expected):
    layer = random_expansion(40, 50, 4, 0.3, seed=0)
    with pytest.warns(UserWarning, match=f"coding_level=0.3 is unattainable.* is {expected},"):
        assert layer.calibrated(x).respond(x).mean() == expected
