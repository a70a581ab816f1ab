"""The infinite-width kernel of a layer of random features."""

import itertools
import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import check_finite_array, check_option
from swlib.expansion.validation import MAX_MAGNITUDE, check_layer_size

type Activation = Literal["step", "relu"]

ACTIVATIONS = get_args(Activation.__value__)
MAX_PATTERNS = 5000
MAX_INPUT_SETS = 100_000
MAX_TERMS = 10**9


def _compute_arc_cosine_kernel(x: np.ndarray, activation: Activation) -> np.ndarray:
    norms = np.linalg.norm(x, axis=1)
    directions = x / np.where(norms > 0, norms, 1)[:, None]
    cosine = np.clip(directions @ directions.T, -1, 1)
    np.fill_diagonal(cosine, 1)
    supplement = np.pi - np.arccos(cosine)
    if activation == "step":
        return supplement * np.outer(norms > 0, norms > 0) / (2 * np.pi)
    return (np.sqrt(1 - cosine**2) + supplement * cosine) * np.outer(norms, norms) / (2 * np.pi)


def limit_kernel(patterns: ArrayLike, k: int, activation: Activation = "relu") -> np.ndarray:
    """Compute the mean of g(h(x)) g(h(y)) over all cells with `k` standard normal weights.

    h is a cell's current and g the activation at threshold 0. For k = n this is the arc-cosine
    kernel: with t the angle between x and y, it is (pi - t) / 2 pi for the step and
    ‖x‖ ‖y‖ (sin t + (pi - t) cos t) / 2 pi for the ReLU. For smaller k it is the mean of that
    kernel over every set of k inputs, so n must be small.

    Parameters
    ----------
    patterns
        Input patterns, of shape (P, n). P is at most 5,000.
    k
        The number of inputs per cell, from 1 to n.
    activation
        The function g.

    Returns
    -------
    numpy.ndarray
        The kernel matrix, of shape (P, P).

    Raises
    ------
    ValueError
        If an argument is out of range, there are over 100,000 input sets, or their number times
        P^2 exceeds 10^9.

    References
    ----------
    Cho and Saul (2009). Kernel methods for deep learning. Advances in Neural Information
    Processing Systems, 342-350.

    Harris (2019). Additive function approximation in the brain. arXiv:1909.02603.

    Examples
    --------
    >>> from swlib.expansion import limit_kernel
    >>> limit_kernel([[1, 0], [0, 1]], k=2, activation="step").tolist()
    [[0.5, 0.25], [0.25, 0.5]]
    """
    x = check_finite_array("patterns", patterns, 2, MAX_MAGNITUDE).astype(np.float64)
    n, _, k = check_layer_size(x.shape[1], 1, k)
    check_option("activation", activation, ACTIVATIONS)
    if len(x) > MAX_PATTERNS:
        raise ValueError(f"patterns must have at most {MAX_PATTERNS:,} rows, got {len(x):,}")
    # Above 20 the binomial coefficient exceeds MAX_INPUT_SETS, and is slow to compute.
    set_count = math.comb(n, min(k, n - k, 20))
    if set_count > MAX_INPUT_SETS or set_count * len(x) ** 2 > MAX_TERMS:
        raise ValueError(
            f"k={k} and n={n} give too many sets of inputs for {len(x):,} patterns (at most "
            f"{MAX_INPUT_SETS:,}, and {MAX_TERMS:,} for sets * patterns**2); use fewer inputs "
            "or patterns, or sample the sets with random_expansion"
        )
    total = np.zeros((len(x), len(x)))
    for inputs in itertools.combinations(range(n), k):
        total += _compute_arc_cosine_kernel(x[:, inputs], activation)
    return total / set_count
