"""Arithmetic on float32 rows, with scalars repeated in every lane.

`a * b + c` is one fused instruction where the processor has it.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from swlib._core.simd.rows import FLOAT_LANES, Row, register_lowering

_FLOAT_ROW = Row(types.float32)
CONTRACT_FLAGS = ("contract",)


def infer_float_row(*operands: Any) -> Any:
    """The type of a result whose operands are float32 rows, or such rows and scalars."""
    is_valid = all(x == _FLOAT_ROW or isinstance(x, types.Float | types.Integer) for x in operands)
    return _FLOAT_ROW if is_valid and _FLOAT_ROW in operands else None


def emit_shuffle(builder: Any, vector: Any, lanes: Sequence[int]) -> Any:
    """Emit the vector of these lanes of `vector`."""
    order = ir.VectorType(ir.IntType(32), len(lanes))(list(lanes))
    return builder.shuffle_vector(vector, vector, order)


def emit_broadcast(builder: Any, scalar: Any) -> Any:
    """Emit the row with a 32-bit `scalar` in every lane."""
    undefined = ir.VectorType(scalar.type, FLOAT_LANES)(ir.Undefined)
    first = builder.insert_element(undefined, scalar, ir.IntType(32)(0))
    return emit_shuffle(builder, first, [0] * FLOAT_LANES)


def _broadcast_arguments(context: Any, builder: Any, signature: Any, arguments: Any) -> list:
    """The arguments as float32 rows, each scalar repeated in every lane."""
    rows = []
    for value, value_type in zip(arguments, signature.args, strict=True):
        if not isinstance(value_type, Row):
            value = emit_broadcast(builder, context.cast(builder, value, value_type, types.float32))
        rows.append(value)
    return rows


def _register_binary_operation(functions: tuple[Callable, ...], emit: Callable) -> None:
    """Compile each of `functions`, of two operands, as `emit(builder, left, right)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *_broadcast_arguments(context, builder, signature, arguments))

    for function in functions:
        type_callable(function)(lambda context: lambda left, right: infer_float_row(left, right))
        for operands in ((Row, Row), (Row, types.Number), (types.Number, Row)):
            lower_builtin(function, *operands)(generate)


def broadcast(value: float) -> Any:
    """A float32 row with `value` in every lane."""
    return np.full(FLOAT_LANES, value, np.float32)


@register_lowering(broadcast, lambda value: infer_float_row(_FLOAT_ROW, value), types.Number)
def _broadcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _broadcast_arguments(context, builder, signature, arguments)[0]


def minimum(left: Any, right: Any) -> Any:
    """The lane-wise minimum; `left` where either is NaN."""
    return np.where(right < left, right, left).astype(np.float32)


def maximum(left: Any, right: Any) -> Any:
    """The lane-wise maximum; `left` where either is NaN."""
    return np.where(right > left, right, left).astype(np.float32)


def emit_minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", right, left), right, left)


def emit_maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", right, left), right, left)


_register_binary_operation(
    (operator.add, operator.iadd), lambda builder, a, b: builder.fadd(a, b, flags=CONTRACT_FLAGS)
)
_register_binary_operation(
    (operator.sub, operator.isub), lambda builder, a, b: builder.fsub(a, b, flags=CONTRACT_FLAGS)
)
_register_binary_operation(
    (operator.mul, operator.imul), lambda builder, a, b: builder.fmul(a, b, flags=CONTRACT_FLAGS)
)
_register_binary_operation(
    (operator.truediv, operator.itruediv), lambda builder, a, b: builder.fdiv(a, b)
)
_register_binary_operation((minimum,), emit_minimum)
_register_binary_operation((maximum,), emit_maximum)


@register_lowering(operator.neg, lambda row: infer_float_row(row), Row)
def _negate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.fneg(arguments[0])


def where_less(left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `left < right`, and `otherwise` in the rest."""
    return np.where(left < right, then, otherwise).astype(np.float32)


@register_lowering(
    where_less,
    lambda left, right, then, otherwise: infer_float_row(left, right, then, otherwise),
    types.VarArg(types.Any),
)
def _where_less(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    left, right, then, otherwise = _broadcast_arguments(context, builder, signature, arguments)
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def keep_negative_zeros(old: Any, new: Any) -> Any:
    """`new`, except in the lanes where `old` is -0.0, which serves as a mask."""
    return np.where((old == 0) & np.signbit(old), old, new)


@register_lowering(keep_negative_zeros, lambda old, new: infer_float_row(old, new), Row, Row)
def _keep_negative_zeros(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    old, new = arguments
    bits = ir.VectorType(ir.IntType(32), FLOAT_LANES)
    is_negative_zero = builder.icmp_signed("==", builder.bitcast(old, bits), bits(-(2**31)))
    return builder.select(is_negative_zero, old, new)


def sum_lanes(row: Any) -> np.float32:
    """The sum of a float32 row's lanes, in any order."""
    return row.sum()


@register_lowering(sum_lanes, lambda row: types.float32 if row == _FLOAT_ROW else None, Row)
def _sum_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (row,) = arguments
    while (half := row.type.count // 2) > 0:
        halves = (emit_shuffle(builder, row, range(first, first + half)) for first in (0, half))
        row = builder.fadd(*halves)
    return builder.extract_element(row, ir.IntType(32)(0))
