"""Validation of float arrays and of lists of weight matrices."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
lazy from scipy import sparse

from swlib._core.validation import check_finite_array, check_list, check_option

type Layout = Literal["inputs-outputs", "outputs-inputs"]
type MatrixLike = ArrayLike | sparse.sparray | sparse.spmatrix
type Matrix = np.ndarray | sparse.csr_array

LAYOUTS = get_args(Layout.__value__)
MAX_LAYERS = 1_000_000
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def check_float_array(
    name: str, values: object, ndim: int | None, dtype: DTypeLike | None = None
) -> np.ndarray:
    """Return finite `values` as `dtype`; by default float32 stays, and the rest is float64."""
    array = check_finite_array(name, values, ndim, _FLOAT32_MAX)
    return array.astype(dtype or (np.float32 if array.dtype == "f" else float), copy=False)


def _check_matrix(name: str, values: Any) -> Matrix:
    if not sparse.issparse(values):
        return check_float_array(name, values, 2)
    if values.ndim != 2 or 0 in values.shape:
        raise ValueError(f"{name} must be a non-empty 2-D matrix, got shape {values.shape}")
    matrix = sparse.csr_array(values)
    if matrix.nnz:
        check_float_array(name, matrix.data, 1)
    return matrix.astype(float)


def check_weight_matrices(
    weights: Iterable[MatrixLike], layout: Layout = "inputs-outputs"
) -> list[Matrix]:
    """Return dense or sparse matrices of shape (inputs, outputs), if their shapes chain."""
    check_option("layout", layout, LAYOUTS)
    if not isinstance(weights, Iterable) or getattr(weights, "ndim", None) == 2:
        raise TypeError(
            "weights must be a list of matrices, one for each layer, "
            f"got a single {type(weights).__name__}"
        )
    layers = check_list("weights", weights, MAX_LAYERS)
    originals = [_check_matrix(f"weights[{i}]", values) for i, values in enumerate(layers)]
    if not originals:
        raise ValueError("weights must have at least one matrix, got 0")
    matrices = originals if layout == LAYOUTS[0] else [matrix.T for matrix in originals]
    for i, (lower, upper) in enumerate(pairwise(matrices)):
        if lower.shape[1] != upper.shape[0]:
            other_layout = LAYOUTS[1 - LAYOUTS.index(layout)]
            fits_transposed = all(a.shape[0] == b.shape[1] for a, b in pairwise(matrices))
            hint = f"; the shapes would fit with layout={other_layout!r}" if fits_transposed else ""
            raise ValueError(
                f"weights[{i}] of shape {originals[i].shape} has {lower.shape[1]} outputs, but "
                f"weights[{i + 1}] of shape {originals[i + 1].shape} has {upper.shape[0]} inputs"
                + hint
            )
    return matrices
