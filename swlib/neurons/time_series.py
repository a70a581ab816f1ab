"""Validation of multichannel time series."""

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import as_kernel_array, check_integer, check_numeric_array

MAX_SERIES = 1_000_000
MAX_SAMPLES = 1_000_000


def check_series(series: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return `series` as a kernel array, and per row a factor that scales it to about 1."""
    values = check_numeric_array("series", series)
    if values.ndim != 2:
        raise ValueError(f"series must have shape (nodes, samples), got {values.shape}")
    check_integer("the number of rows in series", len(values), 1, MAX_SERIES)
    check_integer("the number of samples in series", values.shape[1], 3, MAX_SAMPLES)
    dtype = np.float32 if np.can_cast(values.dtype, np.float32) else np.float64
    values = as_kernel_array(values, dtype)
    minima, maxima = values.min(axis=1).astype(float), values.max(axis=1).astype(float)
    magnitudes = np.maximum(-minima, maxima)
    for is_invalid, reason in (
        (~np.isfinite(magnitudes), "contains NaN or inf"),
        (minima == maxima, "is constant"),
    ):
        if is_invalid.any():
            raise ValueError(
                f"row {is_invalid.argmax()} of series {reason}, so its correlation is undefined; "
                f"drop such rows ({is_invalid.sum():,} in total)"
            )
    # Scaling by a power of two is exact, and prevents overflow and underflow of the squares.
    return values, np.ldexp(1.0, -np.frexp(magnitudes)[1].clip(-1000, 1000))
