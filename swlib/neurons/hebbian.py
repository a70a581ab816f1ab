"""Unsupervised Hebbian learning in a sparsely connected linear layer (Oja 1982)."""

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.chunking import iter_chunks
from swlib._core.jit import kernel
from swlib._core.validation import (
    Seed,
    check_integer,
    check_numeric_array,
    check_probability,
    make_rng,
)
from swlib.graphs.graph import compute_row_offsets

MAX_EPOCHS = 100_000
MAX_INPUT = 1e12
# Upper bound on eta |x|^2. Without it, an outlier such as a rarely active pixel causes divergence.
_MAX_STEP_SIZE = 0.25


@kernel
def _apply_oja_rule(
    indptr: np.ndarray,
    input_indices: np.ndarray,
    weights: np.ndarray,
    gains: np.ndarray,
    inputs: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
) -> None:
    input_values = np.empty(len(input_indices))
    for step in range(len(order)):
        pattern = inputs[order[step]]
        for unit in range(len(gains)):
            output = squared_norm = 0.0
            for connection in range(indptr[unit], indptr[unit + 1]):
                input_values[connection] = value = pattern[input_indices[connection]]
                output += weights[connection] * value
                squared_norm += value * value
            change = (
                min(rates[step] * gains[unit], _MAX_STEP_SIZE / (squared_norm + 1e-300)) * output
            )
            for connection in range(indptr[unit], indptr[unit + 1]):
                weights[connection] += change * (
                    input_values[connection] - output * weights[connection]
                )


def _check_layer(wiring: ArrayLike, inputs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    mask = check_numeric_array("wiring", wiring.toarray() if hasattr(wiring, "toarray") else wiring)
    if mask.ndim != 2 or not mask.size:
        raise ValueError(f"wiring must be a matrix of shape (units, inputs), got {mask.shape}")
    if (invalid := mask[(mask != 0) & (mask != 1)]).size:
        raise ValueError(f"wiring must contain only 0 and 1, got {invalid[0]}")
    values = check_numeric_array("inputs", inputs)
    if values.ndim != 2 or len(values) < 2 or values.shape[1] != mask.shape[1]:
        raise ValueError(
            f"inputs must have shape (2 or more patterns, {mask.shape[1]}), got {values.shape}"
        )
    low, high = float(values.min()), float(values.max())
    if not -MAX_INPUT <= low <= high <= MAX_INPUT:
        raise ValueError(
            f"inputs must be within ±{MAX_INPUT:g} and not NaN, got range [{low:g}, {high:g}]"
        )
    return mask != 0, values


def oja_weights(
    wiring: ArrayLike, inputs: ArrayLike, *, rate: float = 0.01, epochs: int = 1, seed: Seed = None
) -> np.ndarray:
    """Train a sparsely connected layer of linear units by Oja's rule.

    For each centred pattern x, in a new random order each epoch, a unit with output y = w . x
    updates its weights by eta y (x - y w). They converge to the first principal component of the
    unit's inputs, with norm 1 and either sign.

    eta starts at `rate` divided by the total variance of those inputs, which makes it invariant
    to their scale and number, and decays linearly to 0. It is clipped to 1 / (4 ‖x‖^2), so that
    outliers cannot cause divergence. Each unit is initialised to a random unit vector, which it
    keeps if its inputs are constant.

    Parameters
    ----------
    wiring
        Binary connectivity matrix of shape (units, inputs), dense or SciPy sparse.
    inputs
        Array of shape (patterns, inputs), with at least 2 patterns and magnitudes up to 1e12.
    rate
        Initial relative learning rate, from 0 to 1.
    epochs
        Number of passes over `inputs`, from 0 to 100,000; 0 returns the initial weights.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        The weights, of shape (units, inputs); 0 where `wiring` is 0.

    Raises
    ------
    ValueError
        If `wiring` is not binary, the shapes disagree, or a value is out of range.

    References
    ----------
    Oja, E. (1982). Simplified neuron model as a principal component analyzer. Journal of
    Mathematical Biology 15, 267-273.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.neurons import oja_weights
    >>> x = np.random.default_rng(0).normal(size=(5000, 1)) * [3, 4, 1]
    >>> np.abs(oja_weights([[1, 1, 0], [0, 0, 1]], x, seed=0)).round(2).tolist()
    [[0.6, 0.8, 0.0], [0.0, 0.0, 1.0]]
    """
    mask, values = _check_layer(wiring, inputs)
    rate, epochs = check_probability("rate", rate), check_integer("epochs", epochs, 0, MAX_EPOCHS)
    rng, pattern_count = make_rng(seed), len(values)
    # Absent connections are sampled too, so that one seed pairs the initial weights of two wirings.
    weight_matrix = rng.standard_normal(mask.shape) * mask
    weight_matrix /= np.linalg.norm(weight_matrix, axis=1, keepdims=True).clip(1e-300)
    if epochs == 0:
        return weight_matrix
    # After this shift a constant input is exactly 0, regardless of rounding in its mean.
    centred = np.subtract(values, values[0], dtype=np.result_type(values, np.float32), order="C")
    centred = centred.astype(np.float32, copy=False)
    centred -= centred.mean(axis=0, dtype=np.float64).astype(np.float32)
    variances = mask @ np.einsum("pi,pi->i", centred, centred, dtype=np.float64) / pattern_count
    gains = np.divide(1, variances, np.zeros(len(mask)), where=variances > 0)
    units, input_indices = np.nonzero(mask)
    csr_arrays = (
        compute_row_offsets(len(mask), units.astype(np.int32)).view(np.uint32),
        input_indices.astype(np.uint32),
    )
    weights = weight_matrix[mask]
    for epoch in range(epochs):
        order = rng.permutation(pattern_count)
        rates = rate * (1 - (epoch + np.arange(pattern_count) / pattern_count) / epochs)
        for chunk in iter_chunks(pattern_count, 2 * (len(input_indices) + len(mask))):
            _apply_oja_rule(*csr_arrays, weights, gains, centred, order[chunk], rates[chunk])
    weight_matrix[mask] = weights
    return weight_matrix
