"""For a valid argument: its equivalent, invalid and extreme variants."""

import itertools
import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from swlib import Graph

NUMBER_TYPES = ["i1", "u1", "i2", "u4", "i8", "u8", ">i4", "f2", "f4", "f8", ">f8", "longdouble"]


def _iter_layouts(array):
    read_only = array.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1)
    yield "read-only", read_only
    yield "strided", np.repeat(array, 2, axis=-1)[..., ::2]
    yield "negative stride", array[::-1].copy()[::-1]
    yield "Fortran", np.asfortranarray(array)
    yield "unaligned", unaligned.reshape(array.shape)
    yield "list", array.tolist()
    yield "masked, empty mask", np.ma.array(array)
    if array.ndim == 1:
        yield "tuple", tuple(array.tolist())
        yield "Series", pd.Series(array, index=np.arange(len(array))[::-1] + 7)
    if array.ndim == 2:
        yield "DataFrame", pd.DataFrame(array)
        yield "np.matrix", array.view(np.matrix)


def _iter_exact_casts(array):
    """An index array keeps an integer dtype; a value array may take any dtype."""
    kinds = "iu" if array.dtype.kind in "iu" else "biuf"
    for dtype in map(np.dtype, [*NUMBER_TYPES, "?"]):
        with np.errstate(all="ignore"):
            cast = array.astype(dtype)
        if dtype.kind in kinds and np.array_equal(cast, array):
            yield dtype.str, cast


def iter_equivalent(value):
    if isinstance(value, bool):
        yield "np.bool", np.bool_(value)
    elif isinstance(value, int | float):
        for name, cast in _iter_exact_casts(np.array(float(value))):
            if cast.dtype != bool:
                yield name, cast[()]
        yield "Fraction", Fraction(value)
    elif isinstance(value, str):
        yield "np.str", np.str_(value)
    elif isinstance(value, np.ndarray):
        yield from _iter_layouts(value)
        yield from _iter_exact_casts(value)
    elif isinstance(value, list):
        yield "tuple", tuple(value)
        for name, variant in iter_equivalent(value[0]):
            yield f"first as {name}", [variant, *value[1:]]
    elif isinstance(value, Graph):
        matrix = value.to_scipy()
        yield "networkx", value.to_networkx()
        yield "pickled", pickle.loads(pickle.dumps(value))
        for sparse_type in (
            sparse.csc_matrix,
            sparse.coo_array,
            sparse.lil_array,
            sparse.dok_array,
        ):
            yield sparse_type.__name__, sparse_type(matrix)
        yield from iter_equivalent(matrix.toarray())


def _replace_first(array, entry):
    changed = array.astype(np.result_type(array, entry))
    changed.flat[0] = entry
    return changed


def iter_invalid(value):
    if isinstance(value, bool):
        return
    yield "object", object()
    if not isinstance(value, str):
        yield "text", "three"
    if isinstance(value, int | float):
        for invalid in (np.nan, -np.inf, 2j, [value, value]):
            yield repr(invalid), invalid
        if isinstance(value, int):
            yield from (("negative", -1), ("fraction", 2.5), ("inf", np.inf))
    elif isinstance(value, str):
        yield from (("unknown", "nonsense"), ("number", 3))
    elif isinstance(value, np.ndarray):
        yield from ((repr(invalid), _replace_first(value, invalid)) for invalid in (np.nan, 2j))
        yield "masked", np.ma.array(value, mask=_replace_first(np.zeros(value.shape, bool), True))
        yield "ragged", [[1, 0], [1]]
    elif isinstance(value, list):
        for name, variant in iter_invalid(value[0]):
            yield f"first as {name}", [variant, *value[1:]]
    elif isinstance(value, Graph):
        matrix = value.to_scipy().toarray()
        yield from (("NaN", matrix * np.nan), ("non-square", matrix[1:]), ("complex", matrix * 1j))
        yield from (("ragged", [[0, 1], [1]]), ("number", 3), ("flat", matrix[0]))


def iter_extreme(value):
    """Each of these may be rejected or accepted."""
    yield "None", None
    if isinstance(value, bool):
        yield "opposite", not value
    elif isinstance(value, int):
        yield from ((repr(size)[:20], size) for size in (0, 1, 2, 3, 2**40, 2**63, 10**30, 10**400))
    elif isinstance(value, float):
        sizes = (0.0, -0.0, 1.0, -1.0, 5e-324, 1e-300, 1e-30, 1e30, 1e50, 1e308, np.inf, 10**400)
        yield from ((repr(size)[:20], size) for size in sizes)
    elif isinstance(value, np.ndarray):
        yield from (("no rows", value[:0]), ("no columns", value[..., :0]), ("[]", []))
        yield from (("one row", value[:1]), ("one column", value[..., :1]), ("0-D", value.flat[0]))
        yield from (("extra axis", value[None]), ("flat", value.ravel()), ("transposed", value.T))
        yield from (("zeros", 0 * value), ("negated", -value), ("boolean", value > 0))
        yield from (("objects", value.astype(object)), ("strings", value.astype(str)))
        yield from (("set", set(value.flat)), ("iterator", iter(value.tolist())))
        yield "sparse", sparse.csr_array(np.atleast_2d(value.reshape(len(value), -1)))
        for entry in (np.inf, -1, 2**31, 2**62):
            yield f"holding {entry}", _replace_first(value, entry)
        for scale in (1e-300, 1e30, 1e300):
            yield f"times {scale}", value * np.float64(scale)
    elif isinstance(value, list):
        yield from (("empty", []), ("one", value[:1]), ("scalar", value[0]))
        yield "infinite", itertools.repeat(value[0])
        for name, variant in iter_extreme(value[0]):
            yield f"first as {name}", [variant, *value[1:]]
    elif isinstance(value, Graph):
        n, edges = value.n_nodes, value.edges
        yield from ((f"edgeless {size}", Graph(size)) for size in (0, 1, 2, n))
        yield from (("one edge", Graph(2, [(0, 1)])), ("one arc", np.triu(np.ones((2, 2)))))
        yield from (("star", nx.star_graph(n - 1)), ("chain", nx.path_graph(n, nx.DiGraph)))
        yield from (("complete", np.ones((n, n))), ("loops", np.eye(n)), ("no cells", np.eye(0)))
        yield "directed", Graph(n, edges, directed=True)
        for weight in (0, -1, 1e-300, 1e300):
            weights = _replace_first(np.ones(len(edges)), weight)
            yield f"a weight of {weight}", Graph(n, edges, weights=weights)
