import math
import statistics

import numpy as np
import pytest
from scipy import stats

from swlib.book import (
    Estimate,
    bootstrap,
    compute_median,
    compute_median_interval,
    estimate_ratio,
    estimate_success_rate,
    every,
    exact,
    mean,
    proportion,
    stack_estimates,
)
from swlib.book.evidence import combine_case_verdicts


def test_interval_containing_the_margin_is_inconclusive():
    estimate = Estimate(2, 1, 3)
    assert [estimate.above(x) for x in (0, 2, 3)] == ["holds", "inconclusive", "fails"]
    assert [estimate.below(x) for x in (1, 2, 4)] == ["fails", "inconclusive", "holds"]
    assert [estimate.near(x, 0.5) for x in (2, 4, 8)] == ["holds", "inconclusive", "fails"]
    assert exact(1).above(1) == "fails"


def test_intervals_match_reference_values():
    values = np.random.default_rng(0).normal(size=200)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (mean(values).low, mean(values).high) == pytest.approx(expected)
    resampled = bootstrap(np.mean, values)
    assert (resampled.low, resampled.high) == pytest.approx(expected, abs=0.02)
    assert proportion(0, 20).high == pytest.approx(1.96**2 / (20 + 1.96**2), abs=1e-4)


def test_pairing_removes_shared_noise():
    values = np.arange(20.0)
    difference = bootstrap(lambda a, b: a.mean() - b.mean(), values + 1, values, paired=True)
    assert (difference.low, difference.high) == pytest.approx((1, 1))


def test_censored_runs_give_an_infinite_upper_bound():
    assert bootstrap(np.median, [1, 2, 3, math.inf, math.inf]).high == math.inf


@pytest.mark.parametrize("values", [[1], [1, math.nan], [1, math.inf]])
def test_mean_rejects_short_or_nonfinite_samples(values):
    with pytest.raises(ValueError, match="run"):
        mean(values)


@pytest.mark.parametrize(
    ("verdicts", "expected_conjunction", "expected_for_cases"),
    [
        (["holds", "holds"], "holds", "holds"),
        (["holds", "fails", "inconclusive"], "fails", "partly"),
        (["holds", "inconclusive"], "inconclusive", "inconclusive"),
        (["fails", "inconclusive"], "fails", "inconclusive"),
        (["holds", "not run"], "not run", "holds"),
        (["not run"], "not run", "not run"),
    ],
)
def test_combined_verdicts(verdicts, expected_conjunction, expected_for_cases):
    assert every(*verdicts) == expected_conjunction
    assert combine_case_verdicts(verdicts) == expected_for_cases


@pytest.mark.parametrize("run_count", [1, 2, 7, 8])
def test_median_is_the_upper_median_of_each_column(run_count):
    values = np.random.default_rng(0).normal(size=(run_count, 3))
    expected = [statistics.median_high(column) for column in values.T]
    assert compute_median(values).tolist() == expected
    assert compute_median(values[:, 0]) == expected[0]
    assert compute_median_interval(values)[0].tolist() == expected


def test_rank_interval_covers_the_median_with_95_percent_probability():
    for run_count in range(6, 300):
        _, low, high = compute_median_interval(range(run_count))
        # The interval covers the median if from low + 1 to high runs are below the median.
        coverage = stats.binom.cdf(high, run_count, 0.5) - stats.binom.cdf(low, run_count, 0.5)
        assert coverage > 0.945, run_count
        assert run_count < 50 or coverage < 0.98, run_count


def test_rank_interval_is_clipped_to_the_sample():
    assert compute_median_interval([3, 1, math.inf]).tolist() == [3, 1, math.inf]
    assert compute_median_interval([3, 1, 8], interpolate=True).tolist() == [3, 1, 8]


def test_interpolated_rank_interval_of_a_uniform_grid_equals_its_quantiles():
    values = np.random.default_rng(0).permutation(np.linspace(0, 1, 100))
    assert compute_median_interval(values, interpolate=True) == pytest.approx([0.5, 0.402, 0.598])


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("statistic", [np.mean, compute_median])
def test_ratio_matches_scipy_bootstrap(statistic, paired):
    rng = np.random.default_rng(0)
    denominator = rng.normal(10, 2, 200)
    numerator = 3 * denominator + rng.normal(size=200)
    expected = stats.bootstrap(
        (numerator, denominator),
        lambda a, b: statistic(a) / statistic(b),
        paired=paired,
        method="percentile",
        rng=rng,
    ).confidence_interval
    ratio = estimate_ratio(numerator, denominator, statistic, paired=paired)
    assert ratio.value == statistic(numerator) / statistic(denominator)
    tolerance = 0.1 * (expected.high - expected.low)
    assert (ratio.low, ratio.high) == pytest.approx(expected, abs=tolerance)


def test_success_rate_counts_the_successes():
    assert estimate_success_rate([True, False, True]) == proportion(2, 3)
    assert estimate_success_rate([0]) == proportion(0, 1)


def test_stacked_estimates_have_one_column_each():
    estimates = iter([Estimate(2, 1, 3), Estimate(5, 4, 7)])
    assert stack_estimates(estimates).tolist() == [[2, 5], [1, 4], [3, 7]]
    assert stack_estimates([]).shape == (3, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compute_median([]), r"values must have 1 or more runs, got shape \(0,\)"),
        (lambda: compute_median([1, math.nan]), "values must not contain NaN, got NaN in run 1"),
        (lambda: compute_median_interval([1, math.inf], interpolate=True), "must be finite"),
        (lambda: estimate_ratio([1, 2], [1]), "denominator must have 2 or more runs"),
        (lambda: estimate_ratio([1, 2], [1, 2, 3], paired=True), r"got \[2, 3\]"),
        (lambda: estimate_success_rate([0.5, 0.5]), "outcomes must be 0 or 1, got 0.5"),
        (lambda: estimate_success_rate([[0, 1]]), r"got shape \(1, 2\)"),
        (lambda: bootstrap(np.mean), "samples must contain at least one array"),
    ],
)
def test_invalid_samples_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
