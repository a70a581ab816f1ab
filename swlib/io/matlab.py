"""MATLAB's .mat files, read through SciPy."""

import io
import math
import warnings
from collections.abc import Iterator

lazy from scipy.io import loadmat, whosmat

from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.arrays import Array, extract_variable_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, translate_parser_errors

_SPARSE_CLASSES = ("sparse", "logical")  # whosmat lists a sparse logical matrix as "logical"


def _iter_fields(name: str, value: Array) -> Iterator[tuple[str, Array]]:
    """Yield a variable, or the fields of a struct such as SuiteSparse's Problem.A."""
    if not hasattr(value, "dtype"):  # SciPy's placeholder for an unreadable variable
        raise DataError(f"its variable {name!r} is damaged ({value})")
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _iter_fields(f"{name}.{field}", value.flat[0][field])
    else:
        yield name, value


def read_matlab(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a .mat file."""
    if data.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise DataError("it is in MATLAB's 7.3 format; save it again with the flag -v7")
    with translate_parser_errors("MAT"):
        entries = whosmat(io.BytesIO(data))
    selected = (options.matrix or "").split(".")[0]
    if any(name == selected for name, *_ in entries):
        entries = [
            entry for entry in entries if entry[0] == selected or entry[2] in ("char", "cell")
        ]
    check_size(
        max((max(shape) for _, shape, kind in entries if kind in _SPARSE_CLASSES), default=0),
        sum(math.prod(shape) for _, shape, kind in entries if kind not in _SPARSE_CLASSES),
    )
    names = [name for name, *_ in entries]
    with warnings.catch_warnings(action="ignore"), translate_parser_errors("MAT"):
        values = loadmat(io.BytesIO(data), variable_names=names, spmatrix=False)
    variables = dict(field for name in names for field in _iter_fields(name, values.get(name)))
    return extract_variable_edges(variables, options)
