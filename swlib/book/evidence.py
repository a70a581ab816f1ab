"""Estimates with 95% confidence intervals, and the verdicts that follow from them."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import stdtrit
lazy from scipy.stats import binomtest

from swlib._core.validation import Seed, check_integer, make_rng

type Verdict = Literal["holds", "partly", "fails", "inconclusive", "not run"]

_RESAMPLE_COUNT = 2000
# The number of n runs below the median has standard deviation sqrt(n) / 2, and 1.96 / 2 = 0.98.
_RANK_HALF_WIDTH = 0.98
_WORST_FIRST: tuple[Verdict, ...] = ("fails", "not run", "inconclusive", "partly", "holds")


@dataclass(frozen=True)
class Estimate:
    """A point estimate and its confidence interval.

    A comparison gives "holds" if it is true on the whole interval, "fails" if it is false on
    the whole interval, and "inconclusive" otherwise. A format spec applies to all three numbers.

    Attributes
    ----------
    value
        The point estimate.
    low
        The lower bound of the interval, which may be infinite.
    high
        The upper bound, likewise.

    Raises
    ------
    ValueError
        If a number is NaN, or `low` > `high`.

    Examples
    --------
    >>> from swlib.book import Estimate
    >>> ratio = Estimate(0.18, 0.17, 0.19)
    >>> f"{ratio:.2f}", ratio.below(0.25), ratio.above(0.175)
    ('0.18 [0.17, 0.19]', 'holds', 'inconclusive')
    """

    value: float
    low: float
    high: float

    def __post_init__(self) -> None:
        if math.isnan(self.value) or not self.low <= self.high:
            raise ValueError(f"an estimate must have low <= high and no NaN, got {self!r}")

    def __format__(self, spec: str) -> str:
        value, low, high = (format(x, spec or ".3g") for x in (self.value, self.low, self.high))
        return value if self.low == self.high else f"{value} [{low}, {high}]"

    def above(self, margin: float) -> Verdict:
        """Test whether the quantity is greater than `margin`.

        Parameters
        ----------
        margin
            The exclusive lower bound.

        Returns
        -------
        str
            "holds", "fails" or "inconclusive".

        Examples
        --------
        >>> from swlib.book import Estimate
        >>> [Estimate(2, 1, 3).above(margin) for margin in (0, 2, 3)]
        ['holds', 'inconclusive', 'fails']
        """
        return "holds" if self.low > margin else "fails" if self.high <= margin else "inconclusive"

    def below(self, margin: float) -> Verdict:
        """Test whether the quantity is less than `margin`.

        Parameters
        ----------
        margin
            The exclusive upper bound.

        Returns
        -------
        str
            "holds", "fails" or "inconclusive".

        Examples
        --------
        >>> from swlib.book import Estimate
        >>> [Estimate(2, 1, 3).below(margin) for margin in (1, 2, 4)]
        ['fails', 'inconclusive', 'holds']
        """
        return Estimate(-self.value, -self.high, -self.low).above(-margin)

    def between(self, low: float, high: float) -> Verdict:
        """Test whether the quantity is in [`low`, `high`].

        Parameters
        ----------
        low, high
            The inclusive bounds.

        Returns
        -------
        str
            "holds", "fails" or "inconclusive".

        Examples
        --------
        >>> from swlib.book import Estimate
        >>> Estimate(2, 1, 3).between(1, 3)
        'holds'
        """
        if low <= self.low and self.high <= high:
            return "holds"
        return "fails" if self.high < low or high < self.low else "inconclusive"

    def near(self, target: float, share: float) -> Verdict:
        """Test whether the quantity is within a relative tolerance of `target`.

        Parameters
        ----------
        target
            The expected value.
        share
            The tolerance, as a fraction of `abs(target)`.

        Returns
        -------
        str
            "holds", "fails" or "inconclusive".

        Examples
        --------
        >>> from swlib.book import Estimate
        >>> Estimate(98, 96, 100).near(100, 0.05)
        'holds'
        """
        return self.between(target - share * abs(target), target + share * abs(target))


def exact(value: float) -> Estimate:
    """Return the estimate of a quantity without sampling error.

    Parameters
    ----------
    value
        The quantity.

    Returns
    -------
    Estimate
        `value`, with an interval of width 0.

    Raises
    ------
    ValueError
        If `value` is NaN.

    Examples
    --------
    >>> from swlib.book import exact
    >>> exact(3)
    Estimate(value=3.0, low=3.0, high=3.0)
    """
    return Estimate(float(value), float(value), float(value))


def _check_sample(name: str, values: ArrayLike, min_runs: int = 2) -> np.ndarray:
    sample = np.asarray(values, float)
    if sample.ndim == 0 or len(sample) < min_runs:
        raise ValueError(f"{name} must have {min_runs} or more runs, got shape {sample.shape}")
    if np.isnan(sample).any():
        index = np.argwhere(np.isnan(sample))[0, 0]
        raise ValueError(f"{name} must not contain NaN, got NaN in run {index}")
    return sample


def mean(values: ArrayLike) -> Estimate:
    """Estimate the mean of independent runs, with Student's 95% interval.

    Parameters
    ----------
    values
        One finite value per run, shape (n,) with n >= 2. For paired runs, pass the differences.

    Returns
    -------
    Estimate
        The sample mean ± t s / √n, where t has n − 1 degrees of freedom.

    Raises
    ------
    ValueError
        If `values` has another shape, or is not finite.

    Examples
    --------
    >>> from swlib.book import mean
    >>> f"{mean([1, 2, 3]):.2f}"
    '2.00 [-0.48, 4.48]'
    """
    sample = _check_sample("values", values)
    if sample.ndim != 1:
        raise ValueError(f"values must have one number per run, got shape {sample.shape}")
    if np.isinf(sample).any():
        raise ValueError(f"values must be finite, got infinity in run {np.isinf(sample).argmax()}")
    value, run_count = float(sample.mean()), len(sample)
    half_width = float(stdtrit(run_count - 1, 0.975) * sample.std(ddof=1)) / math.sqrt(run_count)
    return Estimate(value, value - half_width, value + half_width)


def proportion(successes: int, trials: int) -> Estimate:
    """Estimate a success probability from counts, with Wilson's 95% score interval.

    The interval has a positive width even if no trial, or every trial, succeeds.

    Parameters
    ----------
    successes
        The number of successes, from 0 to `trials`.
    trials
        The number of independent trials, >= 1.

    Returns
    -------
    Estimate
        `successes / trials` and its interval.

    Raises
    ------
    ValueError
        If a count is not an integer in its range.

    References
    ----------
    Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference.
    Journal of the American Statistical Association 22, 209-212.

    Examples
    --------
    >>> from swlib.book import proportion
    >>> f"{proportion(0, 20):.2f}"
    '0.00 [0.00, 0.16]'
    """
    trials = check_integer("trials", trials, 1)
    test = binomtest(check_integer("successes", successes, 0, trials), trials)
    return Estimate(float(test.statistic), *map(float, test.proportion_ci(method="wilson")))


def estimate_success_rate(outcomes: ArrayLike) -> Estimate:
    """Estimate a success probability from the outcomes of independent trials.

    Parameters
    ----------
    outcomes
        True or 1 for a success and False or 0 for a failure, shape (n,) with n >= 1.

    Returns
    -------
    Estimate
        The `proportion` of successes.

    Raises
    ------
    ValueError
        If `outcomes` has another shape or another value.

    Examples
    --------
    >>> from swlib.book import estimate_success_rate
    >>> f"{estimate_success_rate([True, True, False, True]):.2f}"
    '0.75 [0.30, 0.95]'
    """
    sample = _check_sample("outcomes", outcomes, min_runs=1)
    if sample.ndim != 1:
        raise ValueError(f"outcomes must have one value per run, got shape {sample.shape}")
    if (invalid := sample[~np.isin(sample, (0, 1))]).size:
        raise ValueError(f"outcomes must be 0 or 1, got {invalid[0]:g}")
    return proportion(int(sample.sum()), len(sample))


def bootstrap(
    statistic: Callable[..., float], *samples: ArrayLike, paired: bool = False, seed: Seed = 0
) -> Estimate:
    """Estimate a statistic, with a 95% percentile interval from 2,000 bootstrap resamples.

    Parameters
    ----------
    statistic
        A function of one float64 array per sample.
    *samples
        Arrays with two or more runs along the first axis. A censored run may be infinite.
    paired
        Whether to resample all the arrays with the same indices.
    seed
        The seed or generator for the resampling.

    Returns
    -------
    Estimate
        `statistic(*samples)` and its interval.

    Raises
    ------
    ValueError
        If a sample has NaN or fewer than two runs, or paired samples differ in length.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.book import bootstrap
    >>> bootstrap(np.std, np.random.default_rng(0).normal(size=500)).near(1, 0.15)
    'holds'
    """
    arrays = [_check_sample(f"samples[{index}]", sample) for index, sample in enumerate(samples)]
    run_counts, rng = [len(array) for array in arrays], make_rng(seed)
    if not arrays:
        raise ValueError("samples must contain at least one array, got none")
    if paired and len(set(run_counts)) != 1:
        raise ValueError(f"samples must have equal run counts if paired=True, got {run_counts}")

    def resample_statistic() -> float:
        shared_indices = rng.integers(run_counts[0], size=run_counts[0])
        return statistic(
            *(a[shared_indices if paired else rng.integers(len(a), size=len(a))] for a in arrays)
        )

    replicates = [resample_statistic() for _ in range(_RESAMPLE_COUNT)]
    # Interpolating between infinite (censored) replicates would give NaN.
    low, high = np.quantile(replicates, [0.025, 0.975], method="inverted_cdf")
    return Estimate(float(statistic(*arrays)), float(low), float(high))


def estimate_ratio(
    numerator: ArrayLike,
    denominator: ArrayLike,
    statistic: Callable[[np.ndarray], float | np.ndarray] = np.mean,
    *,
    paired: bool = False,
    seed: Seed = 0,
) -> Estimate:
    """Estimate the ratio of a statistic between two samples, with a `bootstrap` interval.

    Parameters
    ----------
    numerator, denominator
        Arrays with two or more runs along the first axis.
    statistic
        A function from a sample to a number, such as `compute_median`.
    paired
        Whether run i of `numerator` is paired with run i of `denominator`.
    seed
        The seed or generator for the resampling.

    Returns
    -------
    Estimate
        `statistic(numerator) / statistic(denominator)` and its 95% interval.

    Raises
    ------
    ValueError
        If a sample has NaN or fewer than two runs, or paired samples differ in length.

    Examples
    --------
    >>> from swlib.book import estimate_ratio
    >>> estimate_ratio([1, 2, 4], [2, 4, 8], paired=True)
    Estimate(value=0.5, low=0.5, high=0.5)
    """
    samples = _check_sample("numerator", numerator), _check_sample("denominator", denominator)
    return bootstrap(
        lambda a, b: float(np.divide(statistic(a), statistic(b))),
        *samples,
        paired=paired,
        seed=seed,
    )


def compute_median(values: ArrayLike) -> np.ndarray:
    """Return the upper median along the first axis.

    Of two middle values it takes the greater, so the result is always the value of a run,
    and a censored run is never averaged with an uncensored one.

    Parameters
    ----------
    values
        An array of shape (n, ...) with n >= 1 runs.

    Returns
    -------
    numpy.ndarray
        The float64 order statistic at index `n // 2`, of shape (...); a scalar for 1-D input.

    Raises
    ------
    ValueError
        If `values` has no runs or contains NaN.

    Examples
    --------
    >>> from swlib.book import compute_median
    >>> compute_median([[1, 40], [2, 30], [3, 20], [4, 10]])
    array([ 3., 30.])
    """
    sample = _check_sample("values", values, min_runs=1)
    return np.sort(sample, axis=0)[len(sample) // 2]


def compute_median_interval(values: ArrayLike, *, interpolate: bool = False) -> np.ndarray:
    """Return the median along the first axis, with a 95% interval from ranks.

    The bounds are the order statistics 0.98 √n ranks from the median, by the normal
    approximation to the binomial distribution. They are clipped to the sample's range, so the
    coverage is below 95% for n < 6.

    Parameters
    ----------
    values
        An array of shape (n, ...) with n >= 1 runs.
    interpolate
        If False, take the upper median and round the rank offset up, so that each result is
        the value of a run. If True, take the linearly interpolated quantiles at 0.5 and
        0.5 ± 0.98 / √n, which give a narrower interval and need finite `values`.

    Returns
    -------
    numpy.ndarray
        The median, the lower bound and the upper bound, stacked to shape (3, ...).

    Raises
    ------
    ValueError
        If `values` has no runs or contains NaN, or infinity with `interpolate=True`.

    Examples
    --------
    >>> from swlib.book import compute_median_interval
    >>> compute_median_interval(range(100))
    array([50., 40., 60.])
    """
    sample = _check_sample("values", values, min_runs=1)
    run_count, signs = len(sample), np.array([0, -1, 1])
    if interpolate:
        if np.isinf(sample).any():
            raise ValueError("values must be finite if interpolate=True, got infinity")
        quantiles = 0.5 + signs * _RANK_HALF_WIDTH / math.sqrt(run_count)
        return np.quantile(sample, quantiles.clip(0, 1), axis=0)
    ranks = run_count // 2 + signs * math.ceil(_RANK_HALF_WIDTH * math.sqrt(run_count))
    return np.sort(sample, axis=0).take(ranks, axis=0, mode="clip")


def stack_estimates(estimates: Iterable[Estimate]) -> np.ndarray:
    """Convert estimates to an array for plotting.

    Parameters
    ----------
    estimates
        Any number n of estimates.

    Returns
    -------
    numpy.ndarray
        The values, the lower bounds and the upper bounds, stacked to shape (3, n).

    Examples
    --------
    >>> from swlib.book import Estimate, stack_estimates
    >>> value, low, high = stack_estimates([Estimate(2, 1, 3), Estimate(5, 4, 7)])
    >>> high - low
    array([2., 3.])
    """
    return np.array([(e.value, e.low, e.high) for e in estimates], float).reshape(-1, 3).T


def every(*verdicts: Verdict) -> Verdict:
    """Return the verdict on the conjunction of several conditions.

    Parameters
    ----------
    *verdicts
        The verdict on each condition.

    Returns
    -------
    str
        The first of "fails", "not run", "inconclusive", "partly" and "holds" that occurs.

    Raises
    ------
    ValueError
        If there are no verdicts.

    Examples
    --------
    >>> from swlib.book import every
    >>> every("holds", "inconclusive")
    'inconclusive'
    """
    if not verdicts:
        raise ValueError("verdicts must contain at least one verdict, got none")
    return min(verdicts, key=_WORST_FIRST.index)


def combine_case_verdicts(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict on a claim with several cases: "partly" if some hold and some fail."""
    distinct = set(verdicts)
    if "partly" in distinct or {"holds", "fails"} <= distinct:
        return "partly"
    # An inconclusive case could hold or fail, and either would change the combined verdict.
    if "inconclusive" in distinct:
        return "inconclusive"
    return every(*(distinct - {"not run"} or distinct))
