"""Interprets the entries of an adjacency matrix, by one rule for arrays and for files."""

from collections.abc import Hashable, Sequence

import numpy as np
lazy from scipy import sparse

from swlib._core.messages import Message, Option
from swlib.graphs.cleaning import DataError, EdgeList, describe_self_loops, match_transpose

# Rounding errors scale with the largest entry, also in entries near zero. This is about 100
# float32 epsilons, since a float32 matrix may arrive as float64 or as text.
_ROUNDING_TOLERANCE = 1e-5


def _get_entries(matrix: np.ndarray | sparse.sparray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows, columns and values of the non-zero entries, in row-major order."""
    if isinstance(matrix, np.ndarray):
        rows, columns = np.divmod(np.flatnonzero(matrix != 0), max(len(matrix), 1))
        return rows, columns, matrix[rows, columns].astype(float)
    entries = matrix.tocoo(copy=False)  # keeps duplicates, which the caller merges by its own rule
    rows, columns, values = entries.row, entries.col, entries.data.astype(float)
    if matrix.format == "csr" and matrix.has_canonical_format and values.all():
        return rows, columns, values
    order = np.lexsort((columns, rows))
    order = order[values[order] != 0]
    return rows[order], columns[order], values[order]


def extract_matrix_edges(
    matrix: np.ndarray | sparse.sparray,
    labels: Sequence[Hashable] | None,
    directed: bool | None,
) -> EdgeList:
    """Return the off-diagonal entries of a square matrix as edges, including non-finite ones.

    Unless `directed` is true, a matrix is undirected if it is symmetric up to rounding, or if
    one triangle is all zero or all NaN.
    """
    if matrix.dtype.kind not in "biuf":
        raise DataError(f"an adjacency matrix must contain real numbers, got dtype {matrix.dtype}")
    n = matrix.shape[0]
    rows, columns, values = _get_entries(matrix)
    loop_notes = []
    if (is_loop := rows == columns).any():
        loop_notes = describe_self_loops(int((~np.isnan(values[is_loop])).sum()))
        rows, columns, values = rows[~is_loop], columns[~is_loop], values[~is_loop]
    is_finite, is_upper = np.isfinite(values), rows < columns
    is_kept = np.ones(len(rows), bool)
    finite = slice(None) if is_finite.all() else is_finite
    if finite is is_finite:
        for triangle in (~is_upper, is_upper):
            if np.count_nonzero(triangle & ~is_finite) == n * (n - 1) // 2 > 1:
                is_kept = ~triangle
                break
    upper_count, entry_count = np.count_nonzero(is_upper[finite]), np.count_nonzero(is_finite)
    is_directed, notes = bool(directed), []
    if not directed and entry_count and upper_count in (0, entry_count):
        advice = Message(t"; pass {Option('directed', True)} if its links are arcs")
        notes.append(
            Message(
                t"Only one triangle of the matrix is filled. Read as undirected"
                t"{advice if directed is None else ''}.",
                methods="We read the one filled triangle of the matrix as undirected edges.",
            )
        )
    elif not directed:
        entries = rows[finite], columns[finite], values[finite]
        has_transpose = match_transpose(n, *entries)
        if has_transpose is None and (entries[2] != np.rint(entries[2])).any():
            scale = np.abs(entries[2]).max()
            has_transpose = match_transpose(n, *entries, _ROUNDING_TOLERANCE * scale)
        is_directed = has_transpose is None
        if has_transpose is not None:
            # An entry whose transpose is 0 is a rounding error of 0.
            is_kept[finite] = has_transpose & is_upper[finite]
        elif directed is None:
            notes.append(
                Message(
                    t"The matrix is not symmetric. Read as directed, from row to column; "
                    t"pass {Option('directed', False)} to ignore directions."
                )
            )
    indices = np.flatnonzero(is_kept)
    weights = values[indices]
    return EdgeList(
        n,
        np.column_stack([rows[indices], columns[indices]]),
        None if (weights == 1).all() else weights,
        labels,
        is_directed,
        [*notes, *loop_notes],
    )
