"""The exponential function as a polynomial, for float32 rows and scalars."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from swlib._core.simd.floats import CONTRACT_FLAGS, emit_maximum, emit_minimum, infer_float_row
from swlib._core.simd.rows import register_lowering

EXP_LIMIT = 87.0  # exp of plus or minus this is still a normal float32


def exp(x: Any) -> Any:
    """e**x in float32, for a row or a scalar, with a relative error below 4e-7.

    `x` is clipped to plus or minus `EXP_LIMIT`; NaN stays NaN. The compiled form has no branch
    and no call, so a plain loop over arrays that uses it is vectorised.
    """
    return np.exp(np.clip(np.float32(x), -EXP_LIMIT, EXP_LIMIT))


def _fit_exp_polynomial() -> list[float]:
    """Coefficients, highest first, of the quintic that approximates e**r where |r| <= ln(2)/2."""
    r = np.polynomial.chebyshev.chebpts1(32) * math.log(2) / 2
    return [*np.polyfit(r, np.expm1(r) / r, 4, w=r / np.exp(r)).tolist(), 1.0]


@register_lowering(
    exp, lambda x: types.float32 if isinstance(x, types.Float) else infer_float_row(x), types.Any
)
def _exp(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    x = context.cast(builder, arguments[0], signature.args[0], signature.return_type)
    real, integer = x.type, ir.IntType(32)
    if isinstance(real, ir.VectorType):
        integer = ir.VectorType(integer, real.count)

    def multiply_add(a: Any, b: Any, c: Any) -> Any:
        return builder.fadd(builder.fmul(a, b, flags=CONTRACT_FLAGS), c, flags=CONTRACT_FLAGS)

    # e**x = 2**n e**r. Adding `shift` rounds x / ln 2 to n and leaves n + 127, the exponent
    # field of 2**n, in the low bits. ln 2 is split so that n times its head is exact.
    shift, head = real(1.5 * 2**23 + 127), 355 / 512
    x = emit_minimum(builder, emit_maximum(builder, x, real(-EXP_LIMIT)), real(EXP_LIMIT))
    shifted = multiply_add(x, real(1 / math.log(2)), shift)
    n = builder.fsub(shifted, shift)
    r = multiply_add(n, real(head - math.log(2)), multiply_add(n, real(-head), x))
    power, *lower = map(real, _fit_exp_polynomial())
    for coefficient in lower:
        power = multiply_add(power, r, coefficient)
    scale = builder.shl(builder.bitcast(shifted, integer), integer(23))
    return builder.fmul(power, builder.bitcast(scale, real), flags=CONTRACT_FLAGS)
