"""Comparisons of 32-bit lanes, whose results are packed into the low bits of a word."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from swlib._core.simd.floats import emit_broadcast
from swlib._core.simd.rows import FLOAT_LANES, Row, register_lowering


def _pack_lanes(flags: np.ndarray) -> np.uint64:
    return (flags << np.arange(FLOAT_LANES, dtype=np.uint64)).sum()


def _emit_packed_lanes(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(FLOAT_LANES)), ir.IntType(64))


def _emit_unaligned_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the row that starts at index `arguments[1]` of the contiguous array `arguments[0]`."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        last = builder.add(start, start.type(FLOAT_LANES - 1))
        cgutils.do_boundscheck(context, builder, last, array.nitems, 0)
    row_type = context.get_value_type(Row(signature.args[0].dtype))
    pointer = builder.bitcast(builder.gep(array.data, [start]), row_type.as_pointer())
    return builder.load(pointer, align=4)


def find_above(row: Any, threshold: np.float32) -> np.uint64:
    """The word whose bit k is set if lane k of a float32 `row` exceeds `threshold`."""
    return _pack_lanes(row > threshold)


@register_lowering(
    find_above,
    lambda row, threshold: types.uint64 if row.dtype == threshold == types.float32 else None,
    Row,
    types.float32,
)
def _find_above(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, threshold = arguments
    is_above = builder.fcmp_ordered(">", row, emit_broadcast(builder, threshold))
    return _emit_packed_lanes(builder, is_above)


def find_nonzeros(values: np.ndarray, start: int) -> np.uint64:
    """The word whose bit k < 16 is set if `values[start + k] != 0`; `values` is contiguous."""
    return _pack_lanes(values[np.arange(start, start + FLOAT_LANES)] != 0)


@register_lowering(
    find_nonzeros,
    lambda values, start: types.uint64 if values.dtype == types.float32 else None,
    types.Array,
    types.Integer,
)
def _find_nonzeros(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = _emit_unaligned_load(context, builder, signature, arguments)
    return _emit_packed_lanes(builder, builder.fcmp_unordered("!=", row, row.type(None)))


def match_lanes(array: np.ndarray, start: np.uint64, value: np.uint32) -> np.uint64:
    """The word whose bit k < 16 is set if `array[start + k] == value`."""
    return _pack_lanes(array[start + np.arange(FLOAT_LANES, dtype=np.uint32)] == value)


@register_lowering(
    match_lanes,
    lambda array, start, value: types.uint64 if array.dtype == value == types.uint32 else None,
    types.Array,
    types.Integer,
    types.uint32,
)
def _match_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = _emit_unaligned_load(context, builder, signature, arguments)
    is_equal = builder.icmp_unsigned("==", row, emit_broadcast(builder, arguments[2]))
    return _emit_packed_lanes(builder, is_equal)
