"""Linear readouts of a layer: separability, the Hebbian rule and ridge regression."""

import math
import reprlib
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
lazy from scipy.optimize import linprog

from swlib._core.validation import (
    Seed,
    check_finite_array,
    check_instance,
    check_integer,
    check_probability,
    make_rng,
)
from swlib.expansion.layer import Expansion
from swlib.expansion.validation import MAX_PATTERNS, check_coding_level

MAX_SEPARABLE_PATTERNS = 2000
# Ridge penalties, in units of the mean squared norm of a centred sample. The smallest is
# large enough to keep the system positive definite in float32.
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


def _convert_labels_to_signs(labels: ArrayLike, count: int, ndims: tuple[int, ...]) -> np.ndarray:
    array = check_finite_array("labels", labels)
    if array.ndim not in ndims or len(array) != count:
        raise ValueError(
            f"labels must be {' or '.join(f'{ndim}-D' for ndim in ndims)} with length {count}, "
            f"got shape {array.shape}"
        )
    if not (np.isin(array, (-1, 1)).all() or np.isin(array, (0, 1)).all()):
        raise ValueError(
            "labels must be -1 and 1, 0 and 1, or False and True, "
            f"got {reprlib.repr(np.unique(array).tolist())}"
        )
    return np.where(array > 0, 1.0, -1.0)


def separable(features: ArrayLike, labels: ArrayLike) -> bool:
    """Test whether a hyperplane, with an offset, separates two classes of rows.

    Directions whose standard deviation is below 1e-6 of the largest are treated as rounding
    error, since currents are float32.

    Parameters
    ----------
    features
        Samples, of shape (P, M). P is at most 2,000.
    labels
        Classes, of shape (P,): -1 and 1, 0 and 1, or booleans.

    Returns
    -------
    bool
        Whether the classes are linearly separable.

    Raises
    ------
    ValueError
        If the shapes are inconsistent, the labels are not binary, or P exceeds 2,000.
    RuntimeError
        If the linear programme fails, or exceeds its timeout of 60 seconds.

    References
    ----------
    Cover (1965). Geometrical and statistical properties of systems of linear inequalities with
    applications in pattern recognition. IEEE Transactions on Electronic Computers EC-14, 326-334.

    Examples
    --------
    >>> from swlib.expansion import separable
    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> separable(corners, [0, 0, 0, 1]), separable(corners, [0, 1, 1, 0])
    (True, False)
    """
    x = check_finite_array("features", features, 2, 1e100)
    count = check_integer("the number of patterns", len(x), 1, MAX_SEPARABLE_PATTERNS)
    signs = _convert_labels_to_signs(labels, count, (1,))
    x = x - x.mean(axis=0, dtype=np.float64)
    # An orthonormal basis of the features' span gives the same answer from a smaller problem.
    variances, basis = np.linalg.eigh(x @ x.T)
    basis = basis[:, variances > 1e-12 * variances[-1]]
    if basis.shape[1] >= count - 1:
        return True
    signed = np.column_stack([basis * math.sqrt(count), np.ones(count)]) * signs[:, None]
    # No hyperplane exists iff a convex combination of the signed rows is 0 (Gordan's theorem).
    # Minimising the L1 norm of that combination is a problem that is always feasible.
    column_count = signed.shape[1]
    equations = np.block(
        [
            [signed.T, np.eye(column_count), -np.eye(column_count)],
            [np.ones(count), np.zeros(2 * column_count)],
        ]
    )
    cost = np.repeat([0, 1], [count, 2 * column_count])
    result = linprog(
        cost, A_eq=equations, b_eq=np.eye(column_count + 1)[-1], options={"time_limit": 60}
    )
    if not result.success:
        raise RuntimeError(f"the linear programme failed: {result.message}")
    return bool(result.fun > 1e-7)


def hebbian_weights(responses: ArrayLike, labels: ArrayLike, coding_level: float) -> np.ndarray:
    """Compute the readout w = sum of v (m - f), over responses m with labels v = -1 or 1.

    The readout classifies a response m by the sign of (m - f) @ w.

    Parameters
    ----------
    responses
        Responses, of shape (P, M).
    labels
        Classes, of shape (P,), or (P, L) for L readouts: -1 and 1, 0 and 1, or booleans.
    coding_level
        The fraction f of patterns to which a cell responds, in (0, 1).

    Returns
    -------
    numpy.ndarray
        Weights, of shape (M,) or (M, L).

    Raises
    ------
    ValueError
        If the shapes are inconsistent, the labels are not binary, or f is out of range.

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> from swlib.expansion import hebbian_weights
    >>> hebbian_weights([[1, 0], [0, 1]], [1, -1], coding_level=0.5).tolist()
    [1.0, -1.0]
    """
    m = check_finite_array("responses", responses, 2)
    signs = _convert_labels_to_signs(labels, len(m), (1, 2))
    return m.T @ signs - check_coding_level(coding_level) * signs.sum(axis=0)


def hebbian_trial(
    layer: Expansion,
    patterns: ArrayLike,
    correlation: float,
    *,
    labellings: int = 20,
    seed: Seed = None,
) -> dict[str, float]:
    """Train a Hebbian readout on random labels, and test it on noisy copies of the patterns.

    The copy of s is r s + sqrt(1 - r^2) z, with z standard normal.

    Parameters
    ----------
    layer
        The expansion, with coding level f.
    patterns
        Input patterns, of shape (P, n).
    correlation
        The correlation r between a pattern and its copy, in [0, 1].
    labellings
        The number of random label assignments, from 1 to 1,000.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    dict
        `error` is the misclassification rate, with a tie counted as half. `distance` is the
        fraction of responses that the noise changes, divided by 2 f (1 - f).

    Raises
    ------
    TypeError
        If `layer` is not an `Expansion`.
    ValueError
        If `patterns` does not match the layer, or an argument is out of range.

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import hebbian_trial, random_expansion
    >>> patterns = np.random.default_rng(1).normal(size=(5, 50))
    >>> hebbian_trial(random_expansion(50, 2000, 3, seed=0), patterns, 1.0, seed=0)
    {'error': 0.0, 'distance': 0.0}
    """
    check_instance("layer", layer, Expansion)
    r, rng = check_probability("correlation", correlation), make_rng(seed)
    labellings = check_integer("labellings", labellings, 1, 1000)
    s, f = check_finite_array("patterns", patterns, 2), layer.coding_level
    clean = layer.respond(s)
    noisy = layer.respond(r * s + math.sqrt(1 - r**2) * rng.standard_normal(s.shape))
    labels = rng.choice([-1, 1], (len(s), labellings))
    weights = hebbian_weights(clean, labels, f)
    margins = labels * (noisy @ weights - f * weights.sum(axis=0))
    return {
        "error": float(1 - np.sign(margins.round(6)).mean()) / 2,
        "distance": float((clean != noisy).mean()) / (2 * f * (1 - f)),
    }


class RidgeFit(NamedTuple):
    """The result of `ridge_readout`.

    Attributes
    ----------
    train
        Predictions for the training rows, of shape (P,).
    test
        Predictions for the test rows, of shape (Q,).
    penalty
        The selected penalty, in units of the mean squared norm of a centred training row.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import ridge_readout
    >>> x = np.random.default_rng(0).normal(size=(50, 3))
    >>> ridge_readout(x[:40], x[:40, 0], x[40:]).test.shape
    (10,)
    """

    train: np.ndarray
    test: np.ndarray
    penalty: float


def _solve_dual_weights(gram: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    system = gram.copy()
    system.flat[:: len(system) + 1] += penalty
    # The transpose of a symmetric matrix is the same matrix, in Fortran order for LAPACK.
    factor = linalg.cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, targets.astype(gram.dtype), check_finite=False)


def ridge_readout(
    train: ArrayLike, targets: ArrayLike, test: ArrayLike, *, seed: Seed = None
) -> RidgeFit:
    """Fit ridge regression with an intercept, and predict the training and test rows.

    The penalty is selected from 0.01, 0.03, ..., 30 by validation on a random fifth of `train`.
    The model is then fitted to all of `train`. Neither step uses the test rows.

    Parameters
    ----------
    train
        Training features, of shape (P, M), with P from 5 to 10,000. float32 is fitted in float32.
    targets
        Training targets, of shape (P,).
    test
        Test features, of shape (Q, M).
    seed
        An integer or a NumPy `Generator`, for the validation split.

    Returns
    -------
    RidgeFit
        The predictions `train` and `test`, and the selected `penalty`.

    Raises
    ------
    ValueError
        If the shapes are inconsistent, a value is not finite, or P is out of range.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import ridge_readout
    >>> x = np.random.default_rng(0).normal(size=(100, 2))
    >>> ridge_readout(x, x @ [2, -1] + 5, [[1, 1]], seed=0).test.round(2).tolist()
    [6.0]
    """
    x, x_test = (
        check_finite_array("train", train, 2, 1e12),
        check_finite_array("test", test, 2, 1e12),
    )
    y = check_finite_array("targets", targets, 1, 1e12).astype(np.float64)
    count = check_integer("the number of training rows", len(x), 5, MAX_PATTERNS)
    if len(y) != count or x_test.shape[1] != x.shape[1]:
        raise ValueError(
            f"train of shape {x.shape} requires {count} targets and {x.shape[1]} test columns, "
            f"got {len(y)} and {x_test.shape[1]}"
        )
    dtype = np.float32 if x.dtype == np.float32 else np.float64
    centre, offset = x.mean(axis=0, dtype=np.float64).astype(dtype), y.mean()
    x, y = x - centre, y - offset
    gram = x @ x.T
    penalty_scale = float(gram.diagonal().mean()) or 1.0
    validation_rows, fit_rows = np.split(make_rng(seed).permutation(count), [count // 5])
    fit_gram, cross_gram = gram[fit_rows][:, fit_rows], gram[validation_rows][:, fit_rows]

    def compute_validation_loss(penalty: float) -> float:
        predicted = cross_gram @ _solve_dual_weights(fit_gram, y[fit_rows], penalty * penalty_scale)
        return float(np.mean((predicted - y[validation_rows]) ** 2))

    penalty = min(PENALTIES, key=compute_validation_loss)
    weights = _solve_dual_weights(gram, y, penalty * penalty_scale) @ x
    return RidgeFit(x @ weights + offset, (x_test - centre) @ weights + offset, penalty)
