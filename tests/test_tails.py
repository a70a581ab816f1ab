import numpy as np
import pytest
from scipy import optimize, special, stats

from swlib import gnm_random
from swlib.tails import ALTERNATIVES, fit_tail, survival


def find_best_exponent(values, support, exponents):
    log_totals = np.log((support[:, None] ** -exponents).sum(axis=0))
    return exponents[np.argmax(-exponents * np.log(values).mean() - log_totals)]


def draw_counts(weights, size, seed=0):
    support = np.arange(1, len(weights) + 1)
    return np.random.default_rng(seed).choice(support, size, p=weights / weights.sum())


@pytest.mark.parametrize("exponent", [0.7, 1.5, 3.5])
def test_a_bounded_fit_maximises_the_likelihood(exponent):
    support = np.arange(1.0, 61)
    values = draw_counts(support**-exponent, 3000)
    fit = fit_tail(values, xmin=1, xmax=60, against=())
    expected = find_best_exponent(values, support, np.arange(0.1, 5, 0.001))
    assert fit.exponent == pytest.approx(expected, abs=0.002)
    assert fit.survival([1, 61]).tolist() == [1, 0]


def test_a_steep_tail_keeps_its_precision():
    values = np.random.default_rng(0).poisson(30, 20_000)
    fit = fit_tail(values, xmin=40)
    expected = find_best_exponent(
        values[values >= 40], np.arange(40.0, 400), np.arange(5, 30, 0.005)
    )
    assert fit.exponent == pytest.approx(expected, abs=0.01)
    assert fit.against["exponential"].ratio < 0


def test_the_error_matches_the_standard_deviation_of_repeated_fits():
    rng = np.random.default_rng(0)
    fits = [fit_tail(rng.zipf(2.5, 500), xmin=1, against=()) for _ in range(100)]
    assert np.std([fit.exponent for fit in fits]) == pytest.approx(fits[0].error, rel=0.25)


def test_xmin_finds_where_the_power_law_starts():
    support = np.arange(1.0, 100_000)
    fit = fit_tail(draw_counts(np.maximum(support, 8) ** -3.0, 5000))
    assert 7 <= fit.xmin <= 16
    assert abs(fit.exponent - 3) < 3 * fit.error
    assert fit.against["exponential"].favours == "power law"


def test_comparisons_favour_the_generating_distribution():
    geometric = np.random.default_rng(0).geometric(0.2, 2000)
    assert fit_tail(geometric, xmin=1).against["exponential"].favours == "alternative"
    support = np.arange(1.0, 500)
    truncated = draw_counts(support**-1.5 * np.exp(-support / 20), 2000)
    name = "truncated_power_law"
    assert fit_tail(truncated, xmin=1, against=name).against[name].favours == "alternative"


def test_bounded_alternatives_are_normalised():
    # On two values every distribution with a free parameter fits exactly.
    fit = fit_tail([1] * 700 + [2] * 300, xmin=1, xmax=2, against=ALTERNATIVES)
    assert list(fit.against.values()) == [(0, 1)] * 3


def test_survival_counts_zeros_in_the_total():
    assert [array.tolist() for array in survival([0, 0, 3, 1])] == [[1, 3], [0.5, 0.25]]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([], {}, "50 positive values"),
        ([3] * 100, {}, "not all equal"),
        ([1, 2.5], {}, "counts"),
        ([1, np.nan], {}, "counts"),
        ([1, -2], {}, "counts"),
        ([[1, 2]], {}, "1-D"),
        ([1, 2, 3], {"xmin": 3}, "2 distinct values"),
        ([1, 2, 3], {"xmin": 2, "xmax": 2}, "xmax"),
        ([1, 2, 3], {"against": ["normal"]}, "against"),
    ],
)
def test_bad_input_raises(values, options, message):
    with pytest.raises(ValueError, match=message):
        fit_tail(values, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_random_graph_is_not_classified_as_a_power_law(seed):
    fit = fit_tail(gnm_random(300, 1500, seed).degrees)
    assert fit.against["exponential"].favours != "power law"
    assert fit.n_tail < 150


def fit_reference(values, xmin, xmax, alternative):
    """Return the maximised log-probability of each value, by summation over the whole support."""
    support = np.arange(xmin, xmax + 1.0)
    indices = values - xmin

    def compute_log_probabilities(a, b):
        if alternative == "lognormal":
            edges = stats.norm.logsf(np.log([support - 0.5, support + 0.5]), a, np.exp(b))
            logs = edges[0] + np.log(-np.expm1(edges[1] - edges[0]))
        else:
            exponent = 0 if alternative == "exponential" else abs(a)
            logs = -exponent * np.log(support) - np.exp(b) * support
        return logs[indices] - special.logsumexp(logs)

    def minimize_over_a(b):
        start = np.log(values).mean()
        return optimize.minimize_scalar(
            lambda a: -compute_log_probabilities(a, b).sum(), (start - 0.1, start)
        )

    bounds = (-4, 6) if alternative == "lognormal" else (-20, 1)
    b = optimize.minimize_scalar(lambda b: minimize_over_a(b).fun, bounds=bounds).x
    return compute_log_probabilities(minimize_over_a(b).x, b)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("values", "xmin", "xmax"),
    [
        (np.random.default_rng(15).zipf(2.5, 5000), 3, 100),
        (np.random.default_rng(0).lognormal(5, 2, 500).astype(int), 10, 9000),
        (np.random.default_rng(0).geometric(0.2, 500), 1, None),
        (np.random.default_rng(0).poisson(900, 3000), 930, 1500),
        (np.random.default_rng(0).lognormal(0.5, 0.8, 2000).astype(int), 3, None),
    ],
)
def test_comparisons_match_direct_summation(values, xmin, xmax, alternative):
    fit = fit_tail(values, xmin=xmin, xmax=xmax, against=alternative)
    tail = values[(values >= xmin) & (values <= (xmax or np.inf))]
    total = special.zeta(fit.exponent, xmin) - (special.zeta(fit.exponent, xmax + 1) if xmax else 0)
    differences = np.log(tail**-fit.exponent / total)
    differences -= fit_reference(tail, xmin, xmax or 3000, alternative)
    ratio = differences.sum()
    expected_p = 2 * stats.norm.sf(abs(ratio) / (differences.std() * np.sqrt(len(tail))))
    if alternative == "truncated_power_law":
        expected_p = stats.chi2.sf(-2 * ratio, 2)
    assert fit.against[alternative].ratio == pytest.approx(ratio, abs=1e-4)
    assert fit.against[alternative].p == pytest.approx(expected_p, rel=0.01)


def test_a_bounded_power_law_is_not_rejected_for_the_lognormal():
    fit = fit_tail(np.random.default_rng(15).zipf(2.5, 5000), xmin=3, xmax=100)
    assert fit.against["lognormal"].p == pytest.approx(0.54, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exponent", "xmin", "xmax"), [(2.5, 3, 100), (2.5, 1, None), (1.5, 30, None), (1.5, 1, 30)]
)
def test_false_rejection_rate_is_at_most_the_significance_level(exponent, xmin, xmax):
    rng = np.random.default_rng(0)
    fits = [
        fit_tail(rng.zipf(exponent, 5000) % 2**53, xmin=xmin, xmax=xmax, against=ALTERNATIVES)
        for _ in range(100)
    ]
    for name in ALTERNATIVES:
        assert np.isfinite([fit.against[name] for fit in fits]).all()
        assert sum(fit.against[name].favours == "alternative" for fit in fits) <= 5


@pytest.mark.parametrize("xmax", [None, 100])
@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_true_alternatives_are_detected(alternative, xmax):
    x = np.arange(1.0, 5000)
    weights = {
        "exponential": np.exp(-x / 10),
        "lognormal": stats.lognorm.pdf(x, 1.2, scale=3),
        "truncated_power_law": x**-1.5 * np.exp(-x / 30),
    }
    for seed in range(5):
        values = draw_counts(weights[alternative], 5000, seed)
        fit = fit_tail(values, xmin=3, xmax=xmax, against=alternative)
        assert fit.against[alternative].favours == "alternative"


def test_an_outlier_does_not_underflow_the_exponential_likelihood():
    values = np.append(np.random.default_rng(0).zipf(3, 5000), 10**6)
    fit = fit_tail(values, xmin=1, against="exponential")
    differences = stats.zipf.logpmf(values, fit.exponent) - stats.geom.logpmf(
        values, 1 / values.mean()
    )
    assert fit.against["exponential"].ratio == pytest.approx(differences.sum(), abs=1e-3)


@pytest.mark.parametrize("exponent", [2.5, 35])
def test_large_values_match_the_continuous_estimator(exponent):
    xmin = 10**12
    values = np.round(xmin * (1 + np.random.default_rng(0).pareto(exponent - 1, 300)))
    fit = fit_tail(values, xmin=xmin, against=ALTERNATIVES)
    expected = 1 + 1 / np.log(values / xmin).mean()
    assert fit.exponent == pytest.approx(expected, rel=1e-4)
    assert fit.error == pytest.approx((expected - 1) / np.sqrt(300), rel=0.01)
    assert np.isfinite(list(fit.against.values())).all()
    assert fit.against["lognormal"].favours == "neither"


@pytest.mark.parametrize("xmax", [None, 10**4])
@pytest.mark.parametrize(
    "values", [[1, 2], [1] * 9999 + [2], [1] + [9999] * 99, [5000, 5001] * 50, [1, 2, 3]]
)
def test_degenerate_samples_give_finite_comparisons(values, xmax):
    fit = fit_tail(values, xmin=min(values), xmax=xmax, against=ALTERNATIVES)
    assert np.isfinite(list(fit.against.values())).all()


@pytest.mark.filterwarnings("ignore")
def test_exponent_and_distance_match_the_powerlaw_package():
    powerlaw = pytest.importorskip("powerlaw")
    values = np.random.default_rng(0).zipf(2.2, 3000)
    fit = fit_tail(values, xmin=2, against=())
    expected = powerlaw.Power_Law(
        data=values[values >= 2], xmin=2, discrete=True, force_numerical_fit=True
    )
    assert (fit.exponent, fit.distance) == pytest.approx((expected.alpha, expected.D), abs=1e-4)
