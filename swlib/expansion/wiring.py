"""Expansions with random connectivity, and random or learned weights."""

import math
from statistics import NormalDist
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.jit import kernel
from swlib._core.validation import (
    Seed,
    check_finite_array,
    check_integer,
    check_number,
    check_option,
    make_rng,
)
from swlib.expansion.layer import Expansion
from swlib.expansion.validation import check_coding_level, check_layer_size

type WeightDistribution = Literal["equal", "lognormal", "normal"]

MAX_SYNAPSES = 100_000_000
# The standard deviation of the logarithm of a lognormal weight.
DEFAULT_SPREAD = 0.5
_BLOCK_SIZE = 2**22


def compute_normal_threshold(coding_level: float) -> float:
    """Return the value that a standard normal exceeds with probability `coding_level`."""
    return -NormalDist().inv_cdf(check_coding_level(coding_level))


def compute_inhibition(
    n: int, k: int, weights: WeightDistribution, spread: float, inhibition: bool
) -> float:
    """Validate the options, and return the inhibition that gives a mean total weight of 0."""
    check_option("weights", weights, get_args(WeightDistribution.__value__))
    check_number("spread", spread, 0, 3)
    if not isinstance(inhibition, bool | np.bool_):
        raise ValueError(f"inhibition must be True or False, got {inhibition!r}")
    if not inhibition or weights == "normal":
        return 0.0
    if k == n and (weights == "equal" or spread == 0):
        raise ValueError(f"k must be < n={n} with inhibition=True and equal weights, got {k}")
    return k / n


def draw_weights(
    shape: tuple[int, ...], weights: WeightDistribution, spread: float, rng: np.random.Generator
) -> np.ndarray:
    """Sample equal or lognormal weights with mean 1, or standard normal weights."""
    if weights == "equal":
        return np.ones(shape, np.float32)
    normal, spread = rng.standard_normal(shape, np.float32), float(spread)
    return normal if weights == "normal" else np.exp(normal * spread - spread**2 / 2)


def compute_squared_norms(
    sums: np.ndarray, squares: np.ndarray, n: int, shift: float
) -> np.ndarray:
    """Return |w - shift|^2 for n-vectors w, given their sums and sums of squares."""
    return np.maximum(squares - 2 * shift * sums + n * shift**2, 0)


@kernel
def _sample_without_replacement(
    permutation: np.ndarray, uniforms: np.ndarray, inputs: np.ndarray
) -> None:
    # A partial Fisher-Yates shuffle is uniform from any initial order, so no reset is needed.
    for cell in range(len(inputs)):
        for synapse in range(inputs.shape[1]):
            swap_index = synapse + np.int64(uniforms[cell, synapse] * (len(permutation) - synapse))
            permutation[synapse], permutation[swap_index] = (
                permutation[swap_index],
                permutation[synapse],
            )
            inputs[cell, synapse] = permutation[synapse]


def _draw_inputs(n: int, m: int, k: int, rng: np.random.Generator) -> np.ndarray:
    check_integer("the number of synapses, m times k,", m * k, 1, MAX_SYNAPSES)
    permutation, inputs = np.arange(n, dtype=np.uint32), np.empty((m, k), np.uint32)
    if k == n:
        return np.broadcast_to(permutation, (m, k))
    step = max(1, _BLOCK_SIZE // k)
    for start in range(0, m, step):
        block = inputs[start : start + step]
        _sample_without_replacement(permutation, rng.random(block.shape), block)
    return inputs


def random_expansion(
    n: int,
    m: int,
    k: int,
    coding_level: float = 0.1,
    *,
    weights: WeightDistribution = "equal",
    spread: float = DEFAULT_SPREAD,
    inhibition: bool = False,
    seed: Seed = None,
) -> Expansion:
    """Sample a layer of `m` cells, each connected to `k` distinct inputs out of `n`.

    Each threshold gives `coding_level` on standard normal patterns; for other patterns use
    `Expansion.calibrated`.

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
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    Expansion
        The layer.

    Raises
    ------
    ValueError
        If an argument is out of range, m k exceeds 10^8, or inhibition cancels all input (k = n
        with equal weights).

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import random_expansion
    >>> layer = random_expansion(50, 2000, 7, inhibition=True, seed=0)
    >>> patterns = np.random.default_rng(1).normal(size=(1000, 50))
    >>> round(float(layer.respond(patterns).mean()), 2), round(layer.dimension(patterns), -2)
    (0.1, 300.0)
    """
    n, m, k = check_layer_size(n, m, k)
    shift = compute_inhibition(n, k, weights, spread, inhibition)
    unit_threshold, rng = compute_normal_threshold(coding_level), make_rng(seed)
    inputs = _draw_inputs(n, m, k, rng)
    values = draw_weights((m, k), weights, spread, rng)
    sums = np.einsum("ij->i", values, dtype=np.float64)
    squares = np.einsum("ij,ij->i", values, values, dtype=np.float64)
    thresholds = unit_threshold * np.sqrt(compute_squared_norms(sums, squares, n, shift))
    return Expansion(n, inputs, values, thresholds, coding_level, shift)


def learned_expansion(
    patterns: ArrayLike, m: int, k: int, coding_level: float = 0.1, *, seed: Seed = None
) -> Expansion:
    """Sample a layer with random connectivity, and Hebbian weights learned from `patterns`.

    Each cell has the target t = 1 for a random fraction f of the patterns, and t = 0 for the
    others. Its weight from input j is the sum of (t - f) s_j over the patterns s, divided by
    sqrt(P). Thresholds are calibrated on `patterns`, as by `Expansion.calibrated`.

    Parameters
    ----------
    patterns
        Input patterns, of shape (P, n).
    m
        The number of cells.
    k
        The number of distinct inputs per cell, from 1 to n.
    coding_level
        The fraction f of patterns to which a cell responds, in (0, 1).
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    Expansion
        The layer.

    Raises
    ------
    ValueError
        If an argument is out of range, m k exceeds 10^8, or f P rounds to 0 or P.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import learned_expansion
    >>> patterns = np.random.default_rng(1).normal(size=(100, 50))
    >>> float(learned_expansion(patterns, 200, 50, seed=0).respond(patterns).mean())
    0.1
    """
    s = check_finite_array("patterns", patterns, 2, 1e12).astype(np.float32)
    n, m, k = check_layer_size(s.shape[1], m, k)
    f, rng = check_coding_level(coding_level), make_rng(seed)
    target_count = round(f * len(s))
    if not 0 < target_count < len(s):
        raise ValueError(
            f"coding_level={f} must select from 1 to {len(s) - 1} of the {len(s)} patterns, "
            f"got {target_count}"
        )
    # A fixed count of targets leaves a gap among the currents at the threshold.
    centred_targets = (np.arange(len(s)) < target_count) - np.float32(f)
    inputs = _draw_inputs(n, m, k, rng)
    values = np.empty((m, k), np.float32)
    step = max(1, _BLOCK_SIZE // max(s.shape))
    for start in range(0, m, step):
        block_inputs = inputs[start : start + step]
        targets = rng.permuted(np.tile(centred_targets, (len(block_inputs), 1)), axis=1)
        values[start : start + step] = np.take_along_axis(targets @ s, block_inputs, axis=1)
    return Expansion(n, inputs, values / math.sqrt(len(s)), np.zeros(m), f).calibrated(s)
