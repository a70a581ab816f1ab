"""Discrete power laws: maximum-likelihood fits and likelihood-ratio tests."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import optimize, special

from swlib._core.validation import (
    check_finite_array,
    check_integer,
    check_list,
    check_numeric_array,
    check_option,
)

__all__ = ["Comparison", "TailFit", "fit_tail", "survival"]

type Alternative = Literal["exponential", "lognormal", "truncated_power_law"]

ALTERNATIVES = get_args(Alternative.__value__)
MIN_TAIL = 50
MAX_XMAX = 1_000_000
MAX_EXPONENT = 40
_MAX_CANDIDATES = 60
_EXACT_TERM_COUNT = 4096
# A log-likelihood ratio below this magnitude is optimiser error.
_RATIO_TOLERANCE = 1e-6


class Comparison(NamedTuple):
    """A likelihood-ratio test of the power law against an alternative, on the same tail.

    Attributes
    ----------
    ratio
        Log-likelihood of the power law minus that of the alternative, in nats.
    p
        The p-value, under the null hypothesis that both distributions fit equally well.

    Examples
    --------
    >>> from swlib.tails import Comparison
    >>> Comparison(ratio=-12.0, p=0.001).favours
    'alternative'
    """

    ratio: float
    p: float

    @property
    def favours(self) -> Literal["power law", "alternative", "neither"]:
        """The distribution with the higher likelihood, or "neither" if p >= 0.05."""
        if not self.p < 0.05:
            return "neither"
        return "power law" if self.ratio > 0 else "alternative"


@dataclass(frozen=True)
class TailFit:
    """A fitted power law, P(x) proportional to x^-exponent for integers x in [xmin, xmax].

    Attributes
    ----------
    exponent
        The maximum-likelihood exponent.
    error
        Its standard error, for a fixed `xmin` and independent values.
    xmin
        The lower bound of the tail.
    xmax
        The upper bound of the tail, or None if it is unbounded.
    n_tail
        The number of values in the tail.
    distance
        The Kolmogorov-Smirnov distance between the tail and the fit, at the observed values.
    against
        The test against each alternative, by name.

    Examples
    --------
    >>> from swlib.tails import fit_tail
    >>> fit = fit_tail([1] * 80 + [2] * 20, xmin=1, xmax=2)
    >>> round(fit.exponent, 3), fit.n_tail
    (2.0, 100)
    """

    exponent: float
    error: float
    xmin: int
    xmax: int | None
    n_tail: int
    distance: float
    against: dict[str, Comparison]

    def survival(self, x: ArrayLike) -> np.ndarray:
        """Evaluate the fitted survival function P(X >= x), conditional on the tail.

        Parameters
        ----------
        x
            Finite values, of any shape.

        Returns
        -------
        numpy.ndarray
            Probabilities with the shape of `x`: 1 up to `xmin`, and 0 above `xmax`.

        Raises
        ------
        ValueError
            If `x` is empty or not finite.

        Examples
        --------
        >>> from swlib.tails import fit_tail
        >>> fit = fit_tail([1] * 80 + [2] * 20, xmin=1, xmax=2)
        >>> fit.survival([1, 2, 3]).round(3).tolist()
        [1.0, 0.2, 0.0]
        """
        starts = np.maximum(np.ceil(check_finite_array("x", x).astype(float)), self.xmin)
        return _compute_survival(self.exponent, starts, self.xmin, self.xmax)


class _Tail(NamedTuple):
    """The distinct values in [xmin, xmax], in ascending order, and their frequencies."""

    values: np.ndarray
    frequencies: np.ndarray
    xmin: int
    xmax: int | None

    def average(self, terms: np.ndarray) -> float:
        """Return the sample mean of `terms`, which has one entry per distinct value."""
        return float(np.average(terms, weights=self.frequencies))


def _minimize_on_interval(cost: Callable[[float], float], low: float, high: float) -> float:
    result = optimize.minimize_scalar(cost, bounds=(low, high), options={"xatol": 1e-9})
    return min(float(result.x), low, high, key=cost)  # Brent's method never tries the bounds


def _compute_log_zeta(exponent: float, starts: ArrayLike, xmax: int | None) -> np.ndarray:
    """Return the logarithm of the sum of x^-exponent from each of `starts` to `xmax`."""
    x = np.asarray(starts, float)
    with np.errstate(divide="ignore"):
        if xmax is not None:
            sums = np.append(0, np.cumsum(np.arange(xmax, x.min() - 1, -1.0) ** -exponent))
            return np.log(sums[np.maximum(xmax + 1 - x, 0).astype(int)])
        # zeta underflows for large x, where the Euler-Maclaurin series is exact in float64.
        series = 1 / (exponent - 1) + 1 / (2 * x) + exponent / (12 * x**2)
        asymptote = (1 - exponent) * np.log(x) + np.log(series)
        return np.where(x > 1e6, asymptote, np.log(special.zeta(exponent, x)))


def _compute_survival(
    exponent: float, starts: np.ndarray, xmin: int, xmax: int | None
) -> np.ndarray:
    log_total = _compute_log_zeta(exponent, xmin, xmax)
    return np.exp(_compute_log_zeta(exponent, starts, xmax) - log_total)


def _fit_power_law(tail: _Tail) -> tuple[float, float]:
    """Return the maximum-likelihood exponent and its Kolmogorov-Smirnov distance."""
    mean_log = tail.average(np.log(tail.values))

    def compute_cost(exponent: float) -> float:
        return exponent * mean_log + float(_compute_log_zeta(exponent, tail.xmin, tail.xmax))

    exponent = _minimize_on_interval(compute_cost, 0.0 if tail.xmax else 1.001, MAX_EXPONENT)
    observed = tail.frequencies[::-1].cumsum()[::-1] / tail.frequencies.sum()
    fitted = _compute_survival(exponent, tail.values, tail.xmin, tail.xmax)
    return float(exponent), float(np.abs(fitted - observed).max())


def _make_summation_rule(term_count: float) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes and weights that sum a smooth, decreasing f over 0, ..., `term_count` - 1.

    The first terms are exact. The remainder is an integral, by Gauss-Legendre quadrature on
    intervals of doubling width; its relative error is about 1e-9.
    """
    exact_count = int(min(term_count, _EXACT_TERM_COUNT))
    interval_count = math.ceil(math.log2(term_count / exact_count))
    edges = np.geomspace(exact_count - 0.5, term_count - 0.5, interval_count + 1)[:, None]
    nodes, weights = np.polynomial.legendre.leggauss(16)
    half_widths = np.diff(edges, axis=0) / 2
    return (
        np.append(np.arange(exact_count), edges[:-1] + half_widths * (1 + nodes)),
        np.append(np.ones(exact_count), half_widths * weights),
    )


def _fit_exponential_cutoff(tail: _Tail, fit_exponent: bool) -> np.ndarray:
    """Fit x^-exponent exp(-rate x), and return the log-probabilities of `tail.values`.

    Without `fit_exponent` the exponent is 0, which gives the exponential distribution.
    """
    offsets = tail.values - tail.xmin
    min_rate, max_rate = 1e-15 / offsets[-1], 50
    nodes, weights = _make_summation_rule(tail.xmax - tail.xmin + 1 if tail.xmax else 50 / min_rate)
    log_nodes, mean_offset = np.log1p(nodes / tail.xmin), tail.average(offsets)

    def fit_rate(exponent: float) -> np.ndarray:
        # Terms are relative to the largest, at xmin, so their sum cannot underflow.
        power_terms = weights * np.exp(-exponent * log_nodes)

        def compute_score(log_rate: float) -> float:
            terms = power_terms * np.exp(-math.exp(log_rate) * nodes)
            return math.log((terms @ nodes) / terms.sum() / mean_offset)

        log_rate = math.log(min_rate)
        if compute_score(log_rate) > 0:
            log_rate = optimize.brentq(compute_score, log_rate, math.log(max_rate))
        rate = math.exp(log_rate)
        log_total = math.log(power_terms @ np.exp(-rate * nodes))
        return -exponent * np.log1p(offsets / tail.xmin) - rate * offsets - log_total

    if not fit_exponent:
        return fit_rate(0)
    return fit_rate(_minimize_on_interval(lambda a: -tail.average(fit_rate(a)), 0, MAX_EXPONENT))


def _compute_log_erfcx(z: np.ndarray) -> np.ndarray:
    return np.where(z < 0, z**2 + np.log(special.erfc(z)), np.log(special.erfcx(z)))


def _compute_log_gaussian_integral(
    slope: float, curvature: float, starts: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """Return the logarithm of the integral of exp(-slope t - curvature t^2) on each interval."""
    # Integrating away from the higher endpoint avoids a difference of two values near 1.
    is_rising = slope + curvature * (2 * starts + widths) < 0
    origins = np.where(is_rising, starts + widths, starts)
    slopes = np.where(is_rising, -1, 1) * (slope + 2 * curvature * origins)
    root = math.sqrt(curvature)
    linear, quadratic = slopes * widths, curvature * widths**2
    with np.errstate(divide="ignore", invalid="ignore"):  # in the branches that are not selected
        near = _compute_log_erfcx(slopes / (2 * root))
        far = _compute_log_erfcx(slopes / (2 * root) + root * widths) - linear - quadratic
        exact = math.log(math.sqrt(math.pi) / (2 * root)) + near + np.log(-np.expm1(far - near))
    series = np.log(widths) - linear / 2 - quadratic / 3 + linear**2 / 24
    is_narrow = np.abs(linear) + quadratic < 1e-4
    return np.where(is_narrow, series, exact) - origins * (slope + curvature * origins)


def _fit_lognormal(tail: _Tail) -> np.ndarray:
    """Fit a lognormal rounded to integers, and return the log-probabilities of `tail.values`.

    The parameters are the slope and curvature of the log-density of log x. The power-law limit
    is then at curvature 0, where mu and sigma diverge.
    """
    lower_bound = tail.xmin - 0.5
    starts = np.log1p((tail.values - tail.xmin) / lower_bound)
    widths = np.log1p(1 / (tail.values - 0.5))
    centre = tail.average(starts + widths / 2)
    scale = math.sqrt(tail.average((starts + widths / 2 - centre) ** 2 + widths**2 / 12))
    # The last interval is the support. 1e30 stands for infinity, which would give inf - inf.
    support_width = math.log((tail.xmax + 0.5) / lower_bound) if tail.xmax else 1e30
    starts = (np.append(starts, 0) - centre) / scale
    widths = np.append(widths, support_width) / scale

    def compute_log_probabilities(parameters: np.ndarray) -> np.ndarray:
        slope, root_curvature = parameters
        logs = _compute_log_gaussian_integral(slope, root_curvature**2 + 1e-14, starts, widths)
        return logs[:-1] - logs[-1]

    result = optimize.minimize(
        lambda parameters: -tail.frequencies @ compute_log_probabilities(parameters),
        [0, 0.7],
        method="Nelder-Mead",
        options={
            "initial_simplex": [[0, 0.7], [1, 0.2], [0.5, 0.8]],
            "xatol": 1e-5,
            "fatol": 1e-8,
            "maxfev": 2000,
        },
    )
    return compute_log_probabilities(result.x)


def _compare_likelihoods(tail: _Tail, exponent: float, alternative: str) -> Comparison:
    is_nested = alternative == "truncated_power_law"
    differences = -exponent * np.log(tail.values) - _compute_log_zeta(
        exponent, tail.xmin, tail.xmax
    )
    if alternative == "lognormal":
        differences -= _fit_lognormal(tail)
    else:
        differences -= _fit_exponential_cutoff(tail, fit_exponent=is_nested)
    ratio = float(tail.frequencies @ differences)
    if abs(ratio) < _RATIO_TOLERANCE or (is_nested and ratio > 0):
        return Comparison(0.0, 1.0)
    if is_nested:
        # Below an exponent of 3 the score of the rate has infinite variance, and Wilks' theorem
        # fails: -2 ratio tends to chi-squared with 2 degrees of freedom as the exponent nears 1.
        return Comparison(ratio, math.exp(ratio))
    variance = float(tail.frequencies @ (differences - tail.average(differences)) ** 2)
    return Comparison(ratio, math.erfc(abs(ratio) / math.sqrt(2 * variance)) if variance else 0.0)


def _check_counts(values: ArrayLike) -> np.ndarray:
    array = check_numeric_array("values", values, 1).astype(float)
    is_invalid = ~((array >= 0) & (array <= 2**53) & (array == np.floor(array)))
    if is_invalid.any():
        raise ValueError(
            f"values must be counts (integers from 0 to 2**53), got {array[is_invalid][0]}"
        )
    return array


def _select_xmin_candidates(distinct: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Return the values that leave at least `MIN_TAIL` samples, subsampled evenly in log x."""
    tail_sizes = frequencies[::-1].cumsum()[::-1]
    candidates = distinct[:-1][tail_sizes[:-1] >= MIN_TAIL]
    if len(candidates) == 0:
        raise ValueError(
            f"with xmin=None, values must contain at least {MIN_TAIL} positive values, not all "
            f"equal, got {frequencies.sum()} with {len(distinct)} distinct"
        )
    if len(candidates) <= _MAX_CANDIDATES:
        return candidates
    grid = np.geomspace(candidates[0], candidates[-1], _MAX_CANDIDATES)
    return np.unique(candidates[np.searchsorted(candidates, grid.round())])


def fit_tail(
    values: ArrayLike,
    *,
    xmin: int | None = None,
    xmax: int | None = None,
    against: Alternative | Iterable[Alternative] = ("exponential", "lognormal"),
) -> TailFit:
    """Fit a discrete power law by maximum likelihood, and test it against alternatives.

    Any data yield an exponent (at most 40), so check `n_tail` and the comparisons too. Each
    alternative is fitted to the same tail:

    - "exponential": P(x) proportional to exp(-rate x), with rate >= 0. Vuong's test.
    - "lognormal": a lognormal variable rounded to the nearest integer, including the limit of
      infinite sigma, which is a rounded continuous power law. Vuong's test.
    - "truncated_power_law": P(x) proportional to x^-a exp(-rate x), with a >= 0 and rate >= 0.
      The power law is nested in it, so the ratio is never positive. A chi-squared test with 2
      degrees of freedom, since 1 rejects a power law with a small exponent too often.

    The tests are conservative: they reject a true power law in fewer than 5% of samples.

    Parameters
    ----------
    values
        Non-negative integers, of shape (samples,). Zeros are excluded from the fit.
    xmin
        The lower bound of the tail, at least 1. None minimises the Kolmogorov-Smirnov distance
        over up to 60 candidates that leave at least 50 values.
    xmax
        The upper bound of the tail, at most 1,000,000; larger values are excluded. None is
        unbounded.
    against
        The name of an alternative, or any number of names.

    Returns
    -------
    TailFit
        The exponent, its standard error, the range and the comparisons.

    Raises
    ------
    ValueError
        If `values` are not counts, the range contains fewer than two distinct values, or `xmin`
        is None and it contains fewer than 50 values.

    References
    ----------
    Clauset, Shalizi and Newman (2009). Power-law distributions in empirical data. arXiv:0706.1062.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.tails import fit_tail
    >>> fit = fit_tail(np.random.default_rng(0).zipf(2.5, 5000), xmin=1)
    >>> round(fit.exponent, 1), fit.against["exponential"].favours
    (2.5, 'power law')
    """
    names = [against] if isinstance(against, str) else check_list("against", against, 100)
    for name in names:
        check_option("against", name, ALTERNATIVES)
    xmin = None if xmin is None else check_integer("xmin", xmin, 1)
    xmax = None if xmax is None else check_integer("xmax", xmax, (xmin or 1) + 1, MAX_XMAX)
    counts = _check_counts(values)
    counts = counts[(counts >= (xmin or 1)) & (counts <= (xmax or math.inf))]
    distinct, frequencies = np.unique(counts, return_counts=True)
    if xmin is not None and len(distinct) < 2:
        raise ValueError(
            f"values must contain at least 2 distinct values from xmin={xmin} to xmax={xmax}, "
            f"got {len(distinct)}"
        )
    candidates = _select_xmin_candidates(distinct, frequencies) if xmin is None else [xmin]
    tails = (
        _Tail(distinct[distinct >= start], frequencies[distinct >= start], int(start), xmax)
        for start in candidates
    )
    fits = ((tail, *_fit_power_law(tail)) for tail in tails)
    tail, exponent, distance = min(fits, key=lambda fit: fit[2])
    comparisons: dict[str, Comparison] = {
        name: _compare_likelihoods(tail, exponent, name) for name in names
    }
    # The Fisher information of one value is the second derivative of the log-normaliser.
    step, tail_size = 5e-4, int(tail.frequencies.sum())
    logs = [_compute_log_zeta(exponent + shift, tail.xmin, xmax) for shift in (-step, 0, step)]
    information = (logs[0] - 2 * logs[1] + logs[2]) / step**2
    error = 1 / math.sqrt(tail_size * information) if information > 0 else math.inf
    return TailFit(exponent, error, tail.xmin, xmax, tail_size, distance, comparisons)


def survival(values: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Compute the empirical survival function P(X >= x) at each distinct positive count.

    Parameters
    ----------
    values
        Non-negative integers, of shape (samples,). Zeros count in the denominator.

    Returns
    -------
    tuple of numpy.ndarray
        The distinct positive values in ascending order, and the fraction of `values` that are
        at least as large as each.

    Raises
    ------
    ValueError
        If `values` is not a 1-D array of counts.

    Examples
    --------
    >>> from swlib.tails import survival
    >>> [array.tolist() for array in survival([1, 1, 2, 5])]
    [[1, 2, 5], [1.0, 0.5, 0.25]]
    """
    counts = np.sort(_check_counts(values))
    distinct, first_indices = np.unique(counts, return_index=True)
    is_positive = distinct > 0
    return distinct[is_positive].astype(np.int64), 1 - first_indices[is_positive] / len(counts)
