"""Membrane constants and gating rates of two Hodgkin-Huxley cell types."""

import math
from typing import Any, Literal, NamedTuple

from swlib._core.jit import inner
from swlib._core.simd import exp, where_less

type CellType = Literal["squid", "traub-miles"]


class Membrane(NamedTuple):
    """Capacitance, peak conductances and reversal potentials (mV)."""

    capacitance: float
    g_sodium: float
    g_potassium: float
    g_leak: float
    e_sodium: float
    e_potassium: float
    e_leak: float


MEMBRANES: frozendict[CellType, Membrane] = frozendict(
    {
        "squid": Membrane(1.0, 120.0, 36.0, 0.3, 50.0, -77.0, -54.387),  # uF and mS per cm^2
        "traub-miles": Membrane(0.143, 7.15, 1.43, 0.02672, 50.0, -95.0, -63.563),  # nF and uS
    }
)


@inner
def _compute_inverse_exprel(x: Any, exp_x: Any) -> Any:
    """Return x / (e**x - 1), using its Taylor series near 0 to avoid cancellation."""
    square = x * x
    return where_less(square, 0.04, 1 - 0.5 * x + square * (1 / 12), x / (exp_x - 1))


@inner
def compute_exponentials(v: Any, is_squid: bool) -> tuple:
    """Return the two exponentials of a SIMD row of voltages that the rate functions take.

    Five of a cell's six exponentials are powers of the first, which saves four calls.
    """
    base_shift, base_slope, shift = (65, -1 / 80, 65) if is_squid else (50, -1 / 40, 48)
    return exp((v + base_shift) * base_slope), exp((v + shift) * (-1 / 18))


# Each function returns the opening and closing rates, per ms, of m, h and n.


@inner
def compute_squid_rates(v: Any, e80: Any, e18: Any) -> tuple:
    """Return the rates of Hodgkin and Huxley (1952), with a resting potential of -65 mV."""
    e40 = e80 * e80
    e20 = e40 * e40
    e10 = e20 * e20
    return (
        _compute_inverse_exprel((v + 40) * -0.1, e10 * math.exp(2.5)),
        4 * e18,
        0.07 * e20,
        1 / (1 + e10 * math.exp(3.0)),
        0.1 * _compute_inverse_exprel((v + 55) * -0.1, e10 * math.exp(1.0)),
        0.125 * e80,
    )


@inner
def compute_traub_miles_rates(v: Any, e40: Any, e18: Any) -> tuple:
    """Return the rates of the Traub-Miles hippocampal neuron."""
    e20 = e40 * e40
    e10 = e20 * e20
    e5 = e10 * e10
    e5_from_25 = e5 * math.exp(5.0)
    beta_m_argument = (v + 25) * 0.2
    return (
        1.28 * _compute_inverse_exprel((v + 52) * -0.25, e5 * e20 * math.exp(-0.5)),
        # f(x) = x / (e**x - 1) satisfies f(x) = f(-x) - x.
        1.4 * (_compute_inverse_exprel(-beta_m_argument, e5_from_25) - beta_m_argument),
        0.128 * e18,
        4 / (1 + e5_from_25),
        0.16 * _compute_inverse_exprel((v + 50) * -0.2, e5),
        0.5 * math.exp(-0.125) * e40,
    )
