"""Dot products of 16-bit integers on int32 rows, two numbers to a lane."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from swlib._core.simd.floats import emit_broadcast, emit_shuffle
from swlib._core.simd.rows import FLOAT_LANES, Row, register_lowering


def add_products(sums: Any, words: Any, word: Any) -> Any:
    """Add to each of `sums` the dot product of the 16-bit halves of its word and of `word`."""
    halves = np.array([word], np.int32).view(np.int16).astype(np.int32)
    return sums + words.view(np.int16).reshape(-1, 2) @ halves


def any_above(sums: Any, limit: Any) -> Any:
    """Whether any lane exceeds `limit`."""
    return bool((sums > limit).any())


@register_lowering(add_products, lambda sums, words, word: sums, Row, Row, types.int32)
def _add_products(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    # LLVM turns this portable form into the processor's multiply-and-add-pairs instruction.
    sums, words, word = arguments
    int16_vector, int32_vector = (
        ir.VectorType(ir.IntType(bits), 2 * FLOAT_LANES) for bits in (16, 32)
    )
    operands = (words, emit_broadcast(builder, word))
    products = builder.mul(
        *(
            builder.sext(builder.bitcast(operand, int16_vector), int32_vector)
            for operand in operands
        )
    )
    even, odd = (
        emit_shuffle(builder, products, range(first, 2 * FLOAT_LANES, 2)) for first in (0, 1)
    )
    return builder.add(sums, builder.add(even, odd))


@register_lowering(any_above, lambda sums, limit: types.boolean, Row, types.int32)
def _any_above(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    above = builder.icmp_signed(">", arguments[0], emit_broadcast(builder, arguments[1]))
    bits = builder.bitcast(above, ir.IntType(FLOAT_LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))
