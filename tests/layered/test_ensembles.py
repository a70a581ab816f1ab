import numpy as np
import pandas as pd
import pytest

from swlib.layered import (
    learning_times,
    random_patterns,
    train_ensemble,
)

X, Y = np.full((3, 2), 0.5), np.ones((3, 2))


def test_ensemble_is_tidy_paired_and_reproducible(monkeypatch):
    x, y = random_patterns(4, 3, runs=20, seed=0)

    def run_ensemble(runs, threads):
        monkeypatch.setenv("SWLIB_THREADS", threads)
        options = {"k": [0, 4], "kind": ["rewired", "uniform"], "rate": [0, 0.5], "seed": 0}
        curves = train_ensemble([3] * 4, x[:runs], y[:runs], 50, checkpoints=[], **options)
        return curves.set_index(["step", "rate", "kind", "k", "run"]).error.sort_index()

    error = run_ensemble(20, "1")
    assert len(error) == 2 * 2 * 3 * 20
    assert error[0, 0].is_unique
    assert error[0, 0].equals(error[0, 0.5])
    assert error[0, 0].equals(error[50, 0])
    assert (error[50, 0.5] < error[0, 0.5]).all()
    subset_error = run_ensemble(17, "2")
    assert subset_error.equals(error[subset_error.index])


@pytest.mark.parametrize("layers", [[3] * 4, [3, 160, 3]])
@pytest.mark.parametrize("runs", [range(5), range(3, 18), range(17, 20)])
def test_rows_do_not_depend_on_the_other_rates_or_runs(layers, runs):
    x, y = random_patterns(4, 3, runs=20, seed=0)
    options = {"k": [0, 4], "checkpoints": [10], "test": (1 - x, y), "seed": 0}
    full = train_ensemble(layers, x, y, 30, rate=[0.1, 0.5, 2], **options)
    subset = train_ensemble(layers, x, y, 30, rate=0.5, runs=runs, **options)
    expected = full[(full.rate == 0.5) & full.run.isin(runs)].reset_index(drop=True)
    pd.testing.assert_frame_equal(subset, expected, check_exact=True)


def test_stored_batches_are_not_reused_for_other_arguments(monkeypatch, tmp_path):
    def run_ensembles():
        variants = [{}, {}, {"rate": 0.5}, {"runs": range(2, 4)}, {"stop_below": 1}, {"init": 2}]
        return pd.concat(train_ensemble([2, 2], X, Y, 9, seed=0, **v) for v in variants)

    expected = run_ensembles()
    monkeypatch.setenv("SWLIB_STORE", str(tmp_path))
    pd.testing.assert_frame_equal(run_ensembles(), expected, check_exact=True)
    assert any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"k": [0, 5]}, "from 0 to 4, got 5"),
        ({"k": []}, "k must have at least one value"),
        ({"k": range(10**12)}, "k must have at most 10,000"),
        ({"kind": "random"}, "kind must be one of"),
        ({"rate": [0.1, -1]}, "rate"),
        ({"runs": 10**9}, "number of rows"),
        ({"runs": range(3, 3)}, r"non-empty range .* got range\(3, 3\)"),
        ({"runs": range(0, 8, 2)}, "step 1"),
        ({"runs": range(-1, 2)}, "runs must be"),
    ],
)
def test_invalid_ensemble_arguments_raise(overrides, message):
    with pytest.raises(ValueError, match=message):
        train_ensemble([2, 2, 2], X, Y, 10, **overrides)


def test_each_run_of_an_ensemble_gets_its_own_patterns():
    targets = np.linspace(0, 1, 20).reshape(20, 1, 1)
    curves = train_ensemble([1, 1], [[0]], targets, 0, test=([[0]], targets / 2))
    np.testing.assert_allclose(curves.error, (targets.ravel() - 0.5) ** 2, atol=1e-6)
    np.testing.assert_allclose(curves.test_error, (targets.ravel() / 2 - 0.5) ** 2, atol=1e-6)


def test_learning_time_is_the_first_crossing_and_keeps_censored_runs():
    curves = pd.DataFrame(
        {"k": np.repeat([0, 5, 9], 3), "run": 0, "step": [0, 10, 20] * 3}
        | {"error": [3, 1, 3, 3, 2, 2, 3, 3, 1]}
    )
    times = learning_times(curves, limit=2)
    assert times.time.tolist() == [10, np.inf, 20]
    assert times.censored.tolist() == [False, True, False]
    with pytest.raises(ValueError, match="without 'test_error'"):
        learning_times(curves, 2, "test_error")
