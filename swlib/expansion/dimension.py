"""The participation ratio, with a correction for finite-sample bias."""

import math

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.jit import kernel
from swlib._core.validation import check_finite_array

_TILE_SIZE = 1024


def check_sample_count(count: int, corrected: bool) -> None:
    """Raise ValueError if `count` is below the minimum for the estimator."""
    min_count = 4 if corrected else 2
    if count < min_count:
        raise ValueError(
            f"the dimension with corrected={corrected} requires at least {min_count} samples "
            f"(rows), got {count}"
        )


def _compute_ratio(diagonal: np.ndarray, squares: float, corrected: bool) -> float:
    """Return the dimension from the diagonal and sum of squares of the centred Gram matrix."""
    p, trace = len(diagonal), float(diagonal.sum())
    if trace <= 0:
        raise ValueError(
            f"the dimension requires nonzero variance, but all {p:,} samples are equal"
        )
    if not corrected:
        return trace**2 / squares
    # The mean of ((a - b).(c - d))^2 / 4 over distinct samples a, b, c, d, in closed form.
    total = squares - float(diagonal @ diagonal) * p / (p - 2) + trace**2 / ((p - 1) * (p - 2))
    if total <= 1e-12 * squares:  # zero up to rounding error
        return math.inf
    return (trace / (p - 1)) ** 2 * p * (p - 3) / total


@kernel
def _sum_centred_squares(gram: np.ndarray, diagonal: np.ndarray) -> float:
    """Return the sum of squares of the centred `gram`, and write its `diagonal`."""
    p = len(diagonal)
    row_sums = np.zeros(p, np.int64)
    for i in range(p):
        row_sum = gram[i, i]
        for j in range(i):
            row_sum += gram[i, j]
            row_sums[j] += gram[i, j]
        row_sums[i] += row_sum
    total, squares = row_sums.sum(), 0.0
    for i in range(p):
        # Scaled by p^2, the centring is exact.
        offset, row_squares = total - p * row_sums[i], 0.0
        for j in range(i):
            row_squares += np.float64((gram[i, j] * p - row_sums[j]) * p + offset) ** 2
        diagonal[i] = (gram[i, i] * p - row_sums[i]) * p + offset
        squares += 2 * row_squares + diagonal[i] ** 2
    return squares


def compute_gram_dimension(gram: np.ndarray, corrected: bool) -> float:
    """Return the `participation_ratio` from the lower triangle of an integer Gram matrix."""
    diagonal = np.empty(len(gram))
    squares = _sum_centred_squares(gram, diagonal)
    return _compute_ratio(diagonal, squares, corrected)


def participation_ratio(data: ArrayLike, *, corrected: bool = True) -> float:
    """Estimate the dimension (tr C)^2 / tr C^2 of a distribution with covariance C.

    The Gram matrix is accumulated in tiles, so no covariance matrix is allocated.

    Parameters
    ----------
    data
        Independent samples, of shape (samples, features).
    corrected
        Whether to estimate each trace without bias, which requires 4 samples. False substitutes
        the sample covariance for C, which gives about 1 / (1/dimension + 1/samples), always below
        the number of samples.

    Returns
    -------
    float
        The dimension. The corrected estimate is infinite if the estimate of tr C^2 is 0.

    Raises
    ------
    ValueError
        If `data` is not a finite 2-D array, has too few rows, or all rows are equal.

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import participation_ratio
    >>> data = np.random.default_rng(0).normal(size=(200, 1000))
    >>> round(participation_ratio(data), -2), round(participation_ratio(data, corrected=False))
    (1000.0, 166)
    """
    x = check_finite_array("data", data, 2, 1e300)
    check_sample_count(len(x), corrected)
    low, high = x.min(axis=0).astype(np.float64), x.max(axis=0).astype(np.float64)
    # Clipping centres a constant column exactly; the scale keeps fourth powers in range.
    mean = np.clip(x.mean(axis=0, dtype=np.float64), low, high)
    scale = float((high - low).max()) or 1.0
    is_wide = x.shape[0] <= x.shape[1]
    short_length, long_length = sorted(x.shape)
    diagonal = np.zeros(len(x))

    def get_tile(short_start: int, long_start: int, accumulate_norms: bool) -> np.ndarray:
        """Return a centred tile, with the shorter axis of `data` as axis 0."""
        rows, columns = (
            slice(i, i + _TILE_SIZE) for i in (short_start, long_start)[:: 1 if is_wide else -1]
        )
        centred = np.subtract(x[rows, columns], mean[columns], dtype=np.float64)
        centred /= scale
        if accumulate_norms:
            diagonal[rows] += np.einsum("ij,ij->i", centred, centred)
        return centred if is_wide else centred.T

    # X X' and X' X have the same sum of squares, so the smaller one is used.
    squares = 0.0
    for left_start in range(0, short_length, _TILE_SIZE):
        for right_start in range(left_start, short_length, _TILE_SIZE):
            product = np.zeros(())
            for long_start in range(0, long_length, _TILE_SIZE):
                left = get_tile(left_start, long_start, left_start == right_start)
                right = (
                    left if left_start == right_start else get_tile(right_start, long_start, False)
                )
                product = product + left @ right.T
            squares += float(np.vdot(product, product)) * (1 if left_start == right_start else 2)
    return _compute_ratio(diagonal, squares, corrected)
