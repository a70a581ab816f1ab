import platform

import numba
import numpy as np
import pytest

from swlib._core.simd import (
    FLOAT_LANES,
    allocate_rows,
    any_less,
    broadcast,
    count_bits,
    exp,
    find_above,
    find_nonzeros,
    keep_negative_zeros,
    load,
    match_lanes,
    maximum,
    min_plus,
    minimum,
    store,
    sum_lanes,
    where_less,
)
from swlib._core.simd.exponential import EXP_LIMIT


def make_rows(values, dtype=np.float32):
    rows = allocate_rows(len(values), dtype)
    rows[:] = values
    return rows


def evaluate_formulas(a, b, scalar, lane_minimum, lane_maximum, select):
    total = a * 1
    total += b
    total *= scalar
    total -= 3
    total /= b
    return (
        a * b + a,
        (2 - a) / (b + scalar),
        1 / b - 0.5 * -a,
        total,
        lane_minimum(a, b) + lane_maximum(a, 0.0) + lane_minimum(1.5, b),
        select(a, b, a, 7.0) + select(0, a, scalar, b),
    )


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
def test_arithmetic_matches_float64(wrap):
    lanewise = wrap(evaluate_formulas)

    @wrap
    def run(operands, scalar, out):
        a, b = load(operands, 0), load(operands, 1)
        for index, row in enumerate(lanewise(a, b, scalar, minimum, maximum, where_less)):
            store(out, index, row)
        store(out, 6, broadcast(scalar))

    operands = make_rows(np.random.default_rng(0).uniform([[-3], [1]], 3, (2, FLOAT_LANES)))
    out = allocate_rows(7, np.float32)
    run(operands, 0.75, out)
    expected = evaluate_formulas(
        *operands.astype(float),
        0.75,
        np.minimum,
        np.maximum,
        lambda left, right, then, otherwise: np.where(left < right, then, otherwise),
    )
    np.testing.assert_allclose(out[:6], expected, rtol=1e-6, atol=1e-6)
    assert (out[6] == 0.75).all()


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
def test_only_negative_zero_masks_a_lane(wrap):
    @wrap
    def add_one(rows):
        row = load(rows, 0)
        store(rows, 0, keep_negative_zeros(row, row + 1))
        return sum_lanes(load(rows, 0))

    rows = make_rows([[-0.0, 0.0, -3.0, *range(13)]])
    assert add_one(rows) == 90
    assert rows[0].tolist() == [0, 1, -2, *range(1, 14)]
    assert np.signbit(rows[0, 0])


@numba.njit
def exp_by_row(rows):
    for index in range(len(rows)):
        store(rows, index, exp(load(rows, index)))
    return rows


@numba.njit
def exp_by_scalar(rows):
    flat = rows.reshape(-1)
    for index in range(len(flat)):
        flat[index] = exp(flat[index])
    return rows


@pytest.mark.parametrize("function", [exp_by_row, exp_by_scalar, exp])
def test_exp_matches_float64(function):
    x = make_rows(np.linspace(-EXP_LIMIT, EXP_LIMIT, 2**20).reshape(-1, FLOAT_LANES))
    expected = np.exp(x.astype(float))
    np.testing.assert_allclose(function(x), expected, rtol=4e-7)


@pytest.mark.parametrize("function", [exp_by_row, exp_by_scalar, exp])
def test_exp_saturates_and_keeps_nan(function):
    x = make_rows([[0, np.nan, -np.inf, -1e30, -88, 88, 1e30, np.inf] * 2])
    expected = [1, np.nan] + [np.exp(-EXP_LIMIT)] * 3 + [np.exp(EXP_LIMIT)] * 3
    result = function(x)[0]
    np.testing.assert_allclose(result, expected * 2, rtol=4e-7)
    assert result[0] == 1


def test_bit_rows():
    @numba.njit
    def count_union_bits(rows):
        return count_bits(load(rows, 0) | load(rows, 1))

    rows = make_rows(np.random.default_rng(0).integers(2**63, size=(2, 8)), np.uint64)
    assert rows.ctypes.data % 64 == 0
    assert count_union_bits(rows) == sum(int(word).bit_count() for word in rows[0] | rows[1])


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
def test_min_plus_reports_each_improved_lane(wrap):
    @wrap
    def relax(rows):
        old = load(rows, 0)
        store(rows, 0, min_plus(old, load(rows, 1), 0.1))
        return any_less(load(rows, 0), old)

    for lane in range(8):
        rows = make_rows([[2] * 8, [np.inf] * 8], np.float64)
        rows[1, lane] = 1
        assert relax(rows)
        assert not relax(rows)
        assert rows[0].tolist() == [1.1 if index == lane else 2 for index in range(8)]


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
def test_match_lanes_at_any_alignment(wrap):
    match = wrap(lambda array, start: match_lanes(array, start, np.uint32(2)))
    array = np.random.default_rng(0).integers(3, size=2 * FLOAT_LANES, dtype=np.uint32)
    for start in range(FLOAT_LANES + 1):
        expected = sum(1 << lane for lane in range(FLOAT_LANES) if array[start + lane] == 2)
        assert match(array, start) == expected


def test_and_and_xor_of_rows_match_numpy():
    @numba.njit
    def combine(rows):
        a, b = load(rows, 0), load(rows, 1)
        store(rows, 0, a & b)
        store(rows, 1, a ^ b)
        return rows

    a, b = words = np.random.default_rng(0).integers(2**64, size=(2, 8), dtype=np.uint64)
    np.testing.assert_array_equal(combine(make_rows(words, np.uint64)), [a & b, a ^ b])


@pytest.mark.parametrize("wrap", [numba.njit, lambda function: function], ids=["jit", "plain"])
def test_comparisons_set_one_bit_per_lane(wrap):
    @wrap
    def compare(rows):
        return find_above(load(rows, 0), np.float32(1)), find_nonzeros(rows.reshape(-1), 1)

    rows = make_rows([[2, 1, -0.0, np.nan, -3, 1e-40, *[0] * 9, 1.5], [7] * FLOAT_LANES])
    assert compare(rows) == (0b1000_0000_0000_0001, 0b1100_0000_0001_1101)


PARTIAL_UPDATE = """
import numba
from swlib._core.simd import load, store, keep_negative_zeros, where_less

@numba.njit("void(float32[:, ::1])")
def update(rows):
    first, second = load(rows, 0), load(rows, 1)
    store(rows, 0, keep_negative_zeros(first, first + 1))
    store(rows, 1, where_less(second, 0.5, second * 2, second))

print(update.inspect_asm(update.signatures[0]))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for an x86 processor")
def test_partial_update_emits_no_masked_store(python):
    code = python("-c", PARTIAL_UPDATE, NUMBA_CPU_NAME="znver3", NUMBA_CPU_FEATURES="")
    assert "%ymm" in code
    assert "maskmov" not in code
