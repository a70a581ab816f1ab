"""NumPy's .npy and .npz files. Shapes are checked before data is read; nothing is unpickled."""

import io
import math

import numpy as np
lazy from scipy.sparse import load_npz

from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.arrays import Array, extract_variable_edges
from swlib.io.compression import ZIP_SIGNATURE, open_zip, read_member
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, translate_parser_errors


def _load_array(data: bytes) -> np.ndarray | None:
    """Return the array in `data`, or None if it is pickled."""
    file = io.BytesIO(data)
    with translate_parser_errors("NPY"):
        if np.lib.format.read_magic(file)[0] == 1:
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    if dtype.hasobject:
        return None
    check_size(entry_count=math.prod(shape) * max(1, dtype.itemsize // 8))
    with translate_parser_errors("NPY"):
        return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)


def read_numpy(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a .npy or .npz file, which may be a SciPy sparse matrix."""
    members = {"array.npy": data}
    if data.startswith(ZIP_SIGNATURE):
        with open_zip(data) as archive:
            members = {name: read_member(archive, name) for name in archive.namelist()}
    arrays = {name[:-4]: _load_array(members[name]) for name in members if name.endswith(".npy")}
    variables: dict[str, Array] = {name: a for name, a in arrays.items() if a is not None}
    if arrays and not variables:
        raise DataError("it contains pickled objects, which are never loaded; save numeric arrays")
    if {"format", "shape", "data"} <= set(variables):
        with translate_parser_errors("NPZ"):
            node_count = int(variables["shape"].max())
        check_size(node_count)
        with translate_parser_errors("NPZ"):
            variables = {"array": load_npz(io.BytesIO(data))}
    return extract_variable_edges(variables, options)
