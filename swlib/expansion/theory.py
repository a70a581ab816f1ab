"""Dimension and classification error of a random expansion, for standard normal patterns."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, owens_t

from swlib._core.validation import Seed, check_finite_array, check_integer, check_number, make_rng
from swlib.expansion.validation import check_layer_size
from swlib.expansion.wiring import (
    DEFAULT_SPREAD,
    WeightDistribution,
    compute_inhibition,
    compute_normal_threshold,
    compute_squared_norms,
    draw_weights,
)

MAX_SAMPLED_K = 1000
_PAIRS_PER_BLOCK = 2000
_MIN_PROBABILITY = 1e-14  # less probable input overlaps are not sampled


def response_correlation(rho: ArrayLike, coding_level: float = 0.1) -> np.ndarray:
    """Compute the correlation c of two threshold cells with jointly normal currents.

    c = 1 - 2 T(theta, sqrt((1 - rho) / (1 + rho))) / (f (1 - f)), where T is Owen's function and
    theta the threshold.

    Parameters
    ----------
    rho
        Correlations of the currents, in [-1, 1], of any shape.
    coding_level
        The fraction f of patterns to which a cell responds, in (0, 1).

    Returns
    -------
    numpy.ndarray
        Correlations of the responses, with the shape of `rho`.

    Raises
    ------
    ValueError
        If `rho` or `coding_level` is out of range.

    Examples
    --------
    >>> from swlib.expansion import response_correlation
    >>> response_correlation([0.5, 1], coding_level=0.5).round(4).tolist()
    [0.3333, 1.0]
    """
    theta, f = compute_normal_threshold(coding_level), float(coding_level)
    r = check_finite_array("rho", rho).astype(np.float64)
    if np.abs(r).max() > 1:
        raise ValueError(f"rho must be from -1 to 1, got magnitude {np.abs(r).max():g}")
    with np.errstate(divide="ignore"):
        return 1 - 2 * owens_t(theta, np.sqrt((1 - r) / (1 + r))) / (f * (1 - f))


def _compute_overlap_distribution(n: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the possible numbers of shared inputs, and their hypergeometric probabilities."""
    overlaps = np.arange(max(0, 2 * k - n), k + 1)
    logs = (
        -gammaln(overlaps + 1) - 2 * gammaln(k - overlaps + 1) - gammaln(n - 2 * k + overlaps + 1)
    )
    probabilities = np.exp(logs - logs.max())
    return overlaps, probabilities / probabilities.sum()


def _compute_cosines(pairs: np.ndarray, overlaps: np.ndarray, n: int, shift: float) -> np.ndarray:
    """Return cosines of weight `pairs`, shape (k, 2, count), that share `overlaps` inputs."""
    sums = pairs.sum(axis=0)
    norms = np.sqrt(compute_squared_norms(sums, (pairs**2).sum(axis=0), n, shift))
    products = np.cumsum(np.insert(pairs.prod(axis=1), 0, 0, axis=0), axis=0)[overlaps]
    inner_products = products - shift * sums.sum(axis=0) + n * shift**2
    return np.clip(inner_products / np.maximum(norms.prod(axis=0), 1e-300), -1, 1)


def expected_dimension(
    n: int,
    m: int,
    k: int,
    coding_level: float = 0.1,
    *,
    weights: WeightDistribution = "equal",
    spread: float = DEFAULT_SPREAD,
    inhibition: bool = False,
    samples: int = 40_000,
    seed: Seed = 0,
) -> float:
    """Compute the dimension M / (1 + (M - 1) E[c^2]) of a `random_expansion`.

    c is the `response_correlation` of two cells on standard normal patterns, and the expectation
    is over the number of inputs that they share. It is exact for equal weights, and a Monte Carlo
    estimate for others.

    Parameters
    ----------
    n
        The number of inputs.
    m
        The number of cells.
    k
        The number of distinct inputs per cell, from 1 to n.
    coding_level
        The fraction f of patterns to which a cell responds, in (0, 1).
    weights
        "equal" (all 1), "lognormal" (mean 1) or "normal" (mean 0, variance 1).
    spread
        The standard deviation of the logarithm of a lognormal weight, from 0 to 3.
    inhibition
        Whether to subtract k/n times the mean weight times the summed input from each current.
    samples
        The number of cell pairs sampled for unequal weights, from 1 to 10^7.
    seed
        An integer or a NumPy `Generator`. An integer gives the same random numbers at every k, so
        that a curve against k is smooth.

    Returns
    -------
    float
        The harmonic mean of the dimension over random layers.

    Raises
    ------
    ValueError
        If an argument is out of range, k exceeds 1,000 with unequal weights, or inhibition
        cancels all input (k = n with equal weights).

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> from swlib.expansion import expected_dimension
    >>> round(expected_dimension(7000, 210_000, 4, inhibition=True))
    34080
    """
    n, m, k = check_layer_size(n, m, k)
    shift = compute_inhibition(n, k, weights, spread, inhibition)
    samples, rng = check_integer("samples", samples, 1, 10**7), make_rng(seed)
    overlaps, probabilities = _compute_overlap_distribution(n, k)
    if weights == "equal":
        rho = np.clip((overlaps - k * shift) / (k - k * shift), -1, 1)
        mean_square = probabilities @ response_correlation(rho, coding_level) ** 2
    else:
        check_integer("k, for unequal weights,", k, 1, MAX_SAMPLED_K)
        is_sampled = probabilities > _MIN_PROBABILITY
        overlaps, probabilities = overlaps[is_sampled], probabilities[is_sampled]
        mean_square = 0.0
        for start in range(0, samples, _PAIRS_PER_BLOCK):
            shape = (k, 2, min(_PAIRS_PER_BLOCK, samples - start))
            pairs = draw_weights(shape, weights, spread, make_rng(int(rng.integers(2**63))))
            rho = _compute_cosines(pairs.astype(np.float64), overlaps, n, shift)
            squares = response_correlation(rho, coding_level) ** 2
            mean_square += (probabilities @ squares).sum() / samples
    return float(m / (1 + (m - 1) * mean_square))


def hebbian_error(dimension: float, n_patterns: int, distance: float) -> float:
    """Compute the error rate of a Hebbian readout of random labels, for normal crosstalk.

    It is erfc(sqrt(SNR / 2)) / 2, with SNR = dimension (1 - distance)^2 / n_patterns.

    Parameters
    ----------
    dimension
        The dimension of the responses, at least 1.
    n_patterns
        The number of training patterns, at least 1.
    distance
        The normalised distance between the responses to a pattern and to its noisy copy: 0 if
        equal, 1 if independent. For input correlation r it is `1 - response_correlation(r)`.

    Returns
    -------
    float
        The probability of misclassification.

    Raises
    ------
    ValueError
        If an argument is out of range.

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> from swlib.expansion import hebbian_error
    >>> round(hebbian_error(400, 100, 0.5), 4)
    0.1587
    """
    load = check_integer("n_patterns", n_patterns, 1) / check_number("dimension", dimension, 1)
    return math.erfc((1 - check_number("distance", distance)) / math.sqrt(2 * load)) / 2
