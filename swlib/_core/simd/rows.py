"""Rows of 64 bytes: their type, moving them to and from arrays, and operations on their bits."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from swlib._core.jit import kernel

ROW_BYTES = 64
FLOAT_LANES = ROW_BYTES // 4


class Row(types.Type):
    """Numba's type for one row."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * ROW_BYTES // dtype.bitwidth
        super().__init__(f"Row({dtype})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        lane = manager.lookup(row.dtype).get_value_type()
        super().__init__(manager, row, ir.VectorType(lane, row.lanes))


def register_lowering(function: Callable, result: Callable, *argument_types: Any) -> Callable:
    """Register the decorated code generator as the compiled form of `function`."""

    def register(generate: Callable) -> Callable:
        type_callable(function)(lambda context: result)
        return lower_builtin(function, *argument_types)(generate)

    return register


def _emit_intrinsic(builder: Any, name: str, result: Any, vector: Any, *arguments: Any) -> Any:
    """Call the LLVM intrinsic `name` for the type of `vector`."""
    name = f"llvm.{name}.v{vector.type.count}{vector.type.element.intrinsic_name}"
    signature = ir.FunctionType(result, [value.type for value in (vector, *arguments)])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, [vector, *arguments])


def _emit_row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], index_type, types.intp)
    if context.enable_boundscheck:
        rows = builder.extract_value(array.shape, 0)
        cgutils.do_boundscheck(context, builder, index, rows, 0)
    row = context.get_value_type(Row(array_type.dtype))
    return builder.gep(builder.bitcast(array.data, row.as_pointer()), [index])


@kernel
def allocate_rows(count: int, dtype: Any) -> np.ndarray:
    """`count` rows of zeros, each on its own cache line."""
    raw = np.zeros((count + 1) * ROW_BYTES, np.uint8)
    start = np.int64(-np.int64(raw.ctypes.data) % ROW_BYTES)
    rows = raw[start : start + count * ROW_BYTES].reshape(count, ROW_BYTES)
    return rows.view(dtype)


def load(rows: np.ndarray, index: int) -> Any:
    """Row `index` of an array made by `allocate_rows`."""
    return rows[index].copy()


@register_lowering(load, lambda rows, index: Row(rows.dtype), types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_emit_row_pointer(context, builder, signature, arguments), align=4)


def store(rows: np.ndarray, index: int, row: Any) -> None:
    """Overwrite row `index` of an array made by `allocate_rows`."""
    rows[index] = row


@register_lowering(store, lambda rows, index, row: types.none, types.Array, types.Integer, Row)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = arguments[2]
    if isinstance(signature.args[2].dtype, types.Float):
        # The fence costs no instruction. Without it, LLVM turns "keep some old lanes" into a
        # masked store, which is many times slower on AMD's processors before AVX-512.
        row = _emit_intrinsic(builder, "arithmetic.fence", row.type, row)
    builder.store(row, _emit_row_pointer(context, builder, signature, arguments), align=4)
    return context.get_dummy_value()


def count_bits(value: Any) -> int:
    """The number of set bits in an integer or a row of integers."""
    return int(np.bitwise_count(value).sum())


@register_lowering(count_bits, lambda value: types.int64, types.Any)
def _count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (value,) = arguments
    if not isinstance(signature.args[0], Row):
        return context.cast(builder, builder.ctpop(value), signature.args[0], types.int64)
    counts = _emit_intrinsic(builder, "ctpop", value.type, value)
    return _emit_intrinsic(builder, "vector.reduce.add", value.type.element, counts)


def _infer_same_row(left: Any, right: Any) -> Any:
    return left if isinstance(left, Row) and left == right else None


def _register_bitwise_operation(functions: tuple[Callable, ...], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    for function in functions:
        register_lowering(function, _infer_same_row, Row, Row)(generate)


_register_bitwise_operation((operator.or_, operator.ior), "or_")
_register_bitwise_operation((operator.and_,), "and_")
_register_bitwise_operation((operator.xor,), "xor")
