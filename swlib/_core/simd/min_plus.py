"""The relaxation step of a shortest-path search, on float64 rows."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from swlib._core.simd.floats import emit_minimum, emit_shuffle
from swlib._core.simd.rows import Row, register_lowering


def min_plus(old: Any, row: Any, length: float) -> Any:
    """The lane-wise minimum of `old` and `row + length`."""
    return np.minimum(old, row + length)


@register_lowering(min_plus, lambda old, row, length: old, Row, Row, types.float64)
def _min_plus(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    old, row, length = arguments
    first = builder.insert_element(row.type(ir.Undefined), length, ir.IntType(32)(0))
    lengths = emit_shuffle(builder, first, [0] * row.type.count)
    return emit_minimum(builder, old, builder.fadd(row, lengths))


def any_less(left: Any, right: Any) -> bool:
    """Whether `left < right` in any lane."""
    return bool((left < right).any())


@register_lowering(any_less, lambda left, right: types.boolean, Row, Row)
def _any_less(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    less = builder.fcmp_ordered("<", *arguments)
    bits = builder.bitcast(less, ir.IntType(less.type.count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))
