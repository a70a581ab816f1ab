"""Finds the network among the named arrays of a MATLAB or NumPy file."""

import numpy as np
lazy from scipy import sparse

from swlib._core.formatting import format_value, format_values
from swlib._core.messages import Option
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_edge_list, build_matrix_edges, parse_labels
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, translate_parser_errors

type Array = np.ndarray | sparse.sparray


def _extract_listed_edges(array: np.ndarray, options: ReadOptions, notes: list[str]) -> EdgeList:
    array = array if array.shape[1] in (2, 3) else array.T
    ends = array[:, :2]
    if ends.dtype.kind == "f" and not ((np.abs(ends) <= 2**53) & (ends == np.trunc(ends))).all():
        raise DataError("its array is neither a square matrix nor an edge list with integer nodes")
    names, codes = np.unique(ends, return_inverse=True)
    weighted = array.shape[1] == 3 and options.weight_from != "none"
    notes.append(f"Read the array as a list of edges{', with weights' * weighted}.")
    weights = array[:, 2].astype(float) if weighted else None
    return build_edge_list(codes.reshape(-1, 2), list(map(int, names)), weights, None, notes)


def _get_strings(value: Array) -> list[str] | None:
    """Return the strings of a string array or of a MATLAB cell array of strings."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "UO":
        return None
    items = [np.ravel(item) for item in value.ravel()]
    is_text = all(item.dtype.kind == "U" and len(item) == 1 for item in items)
    return [str(item[0]).strip() for item in items] if is_text else None


def extract_variable_edges(variables: dict[str, Array], options: ReadOptions) -> EdgeList:
    """Return the edges of the only variable that can be a network, with any labels."""
    shapes = {
        name: tuple(length for length in value.shape if length != 1)
        for name, value in variables.items()
        if value.dtype.kind in "biufc" and options.matrix in (None, name)
    }
    shapes = {name: shape for name, shape in shapes.items() if len(shape) == 2}
    square = [name for name, shape in shapes.items() if shape[0] == shape[1]]
    narrow = [name for name, shape in shapes.items() if min(shape) in (2, 3)]
    candidates = {"matrix": square, "edges": narrow}.get(options.layout or "", square or narrow)
    if len(candidates) > 1:
        raise DataError(
            t"it contains the matrices {format_values(candidates)}; "
            t"select one with {Option('matrix', candidates[0])}"
        )
    if not candidates:
        contents = [f"{name} ({' x '.join(map(str, v.shape))})" for name, v in variables.items()]
        named = "" if options.matrix is None else f" named {format_value(options.matrix)}"
        raise DataError(
            f"it contains no square matrix of numbers or edge list{named}, "
            f"only {format_values(contents) or 'nothing'}"
        )
    (name,) = candidates
    array = variables[name].squeeze() if variables[name].ndim > 2 else variables[name]
    notes = [f"Read the variable {format_value(name)}."] * (len(variables) > 1)
    if candidates is narrow and isinstance(array, np.ndarray) and array.dtype.kind != "c":
        return _extract_listed_edges(array, options, notes)
    n = array.shape[0]
    check_size(n)
    if array.shape != (n, n):
        raise DataError(f"its matrix has shape {array.shape}, so it is not square")
    if hasattr(array, "check_format"):  # SciPy does not validate indices on loading
        with translate_parser_errors("sparse data"):
            array.check_format(full_check=True)
    lists = [names for names in map(_get_strings, variables.values()) if names and len(names) == n]
    labels = parse_labels(lists[0]) if len(lists) == 1 and len(set(lists[0])) == n else None
    return build_matrix_edges(array, labels, options, notes)._replace(weight_name=name)
