"""Array rows of 64 bytes, held in vector registers inside kernels.

Each operation is a plain NumPy function, which runs when the JIT is off, plus a translation
into LLVM's portable vector instructions, which LLVM maps onto whatever processor it finds.
No other part of swlib generates code, so check this package when Numba is upgraded.
"""

from swlib._core.simd.bitmasks import find_above, find_nonzeros, match_lanes
from swlib._core.simd.exponential import exp
from swlib._core.simd.floats import (
    broadcast,
    keep_negative_zeros,
    maximum,
    minimum,
    sum_lanes,
    where_less,
)
from swlib._core.simd.min_plus import any_less, min_plus
from swlib._core.simd.prefetch import prefetch
from swlib._core.simd.products import add_products, any_above
from swlib._core.simd.rows import FLOAT_LANES, ROW_BYTES, allocate_rows, count_bits, load, store

__all__ = [
    "FLOAT_LANES",
    "ROW_BYTES",
    "add_products",
    "allocate_rows",
    "any_above",
    "any_less",
    "broadcast",
    "count_bits",
    "exp",
    "find_above",
    "find_nonzeros",
    "keep_negative_zeros",
    "load",
    "match_lanes",
    "maximum",
    "min_plus",
    "minimum",
    "prefetch",
    "store",
    "sum_lanes",
    "where_less",
]
