"""A hint that starts to load an array's entry before a kernel needs it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from swlib._core.simd.rows import register_lowering


def prefetch(array: np.ndarray, index: int) -> None:
    """Prefetch `array[index]` into the cache. An out-of-bounds index is safe."""


@register_lowering(prefetch, lambda array, index: types.none, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    address = builder.bitcast(builder.gep(array.data, [index]), cgutils.voidptr_t)
    function_type = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
    hint = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    read_access, high_locality, data_cache = map(cgutils.int32_t, (0, 3, 1))
    builder.call(hint, [address, read_access, high_locality, data_cache])
    return context.get_dummy_value()
