"""Matrix products that skip the zeros of their left operand.

Background pixels, inactive ReLUs and examples with zero gradient make most multiplications
unnecessary. Each tile of 64 entries of the left operand has a bitmask of its non-zero entries,
and the 64 rows of the right operand that it selects from stay in the L1 cache.

The left operand is `left[indices]`, so that a batch is read from the data set without a copy.
`total` and `right` are contiguous, with the same integer number of vectors per row.
"""

import numpy as np

from swlib._core.bit_matrix import WORD_BITS, transpose_bits
from swlib._core.jit import inner, kernel
from swlib._core.simd import (
    FLOAT_LANES,
    broadcast,
    count_bits,
    find_nonzeros,
    keep_negative_zeros,
    load,
    prefetch,
    store,
)

TILE = WORD_BITS
# Accumulator vectors per panel: they take 14 of AVX2's 16 registers, and 28 of NEON's 32.
_PANEL_VECTORS = 7
_BLOCK_ROWS = 2 * TILE  # a transposed product finishes this many rows while they are in L2
_ONE = np.uint64(1)


@inner
def prefetch_tile(matrix: np.ndarray, row: int, first_column: int) -> None:
    """Prefetch 64 entries of a row, except any that share a cache line with earlier entries."""
    start = np.int64(row) * matrix.shape[1] + first_column
    for offset in range(FLOAT_LANES - 1, TILE, FLOAT_LANES):
        prefetch(matrix, start + offset)


@inner
def _build_bitmask(entries: np.ndarray, start: int, count: int) -> np.uint64:
    """Return the word whose bit k is set if entries[start + k] != 0, for k < `count` <= 64."""
    word, vector_stop = np.uint64(0), count - count % FLOAT_LANES
    for k in range(0, TILE, FLOAT_LANES):  # a constant count, which the compiler unrolls
        if k < vector_stop:
            word |= find_nonzeros(entries, start + k) << np.uint64(k)
    for k in range(vector_stop, count):
        word |= np.uint64(entries[np.uint64(start + k)] != 0) << np.uint64(k)
    return word


@inner
def _accumulate(
    total: np.ndarray, index: int, vector: np.ndarray, is_enabled: bool, is_masked: bool
) -> None:
    if is_enabled:
        previous = load(total, index)
        result = previous + vector
        store(total, index, keep_negative_zeros(previous, result) if is_masked else result)


@inner
def _add_panel(
    vector_count: int,
    total: np.ndarray,
    right: np.ndarray,
    stride: int,
    prefetches_left: bool,
    words: np.ndarray,
    left: np.ndarray,
    indices: np.ndarray,
    first_column: int,
    is_transposed: bool,
    is_masked: bool,
) -> None:
    """Add a tile's product to `vector_count` vectors of each row; rows are `stride` apart."""
    # With a constant `vector_count`, the compiler eliminates the sums that repeat the last one.
    last = vector_count - 1
    v1, v2, v3, v4, v5 = min(1, last), min(2, last), min(3, last), min(4, last), min(5, last)
    for row in range(len(words)):
        if prefetches_left and not is_transposed:
            # The examples of a batch are scattered in memory; load their next tile meanwhile.
            prefetch_tile(left, indices[row], first_column + TILE)
        word = words[row]
        if word == 0:
            continue
        for offset in range(vector_count):
            prefetch(total, ((row + 1) * stride + offset) * FLOAT_LANES)
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = broadcast(0)
        while word:
            k = count_bits(~word & (word - _ONE))
            word &= word - _ONE
            if is_transposed:
                factor = left[indices[np.uint64(k)], np.uint64(first_column + row)]
            else:
                factor = left[indices[row], np.uint64(first_column + k)]
            index = k * stride
            s0 = s0 + factor * load(right, index)
            s1 = s1 + factor * load(right, index + v1)
            s2 = s2 + factor * load(right, index + v2)
            s3 = s3 + factor * load(right, index + v3)
            s4 = s4 + factor * load(right, index + v4)
            s5 = s5 + factor * load(right, index + v5)
            s6 = s6 + factor * load(right, index + last)
        _accumulate(total, row * stride, s0, True, is_masked)
        _accumulate(total, row * stride + 1, s1, vector_count > 1, is_masked)
        _accumulate(total, row * stride + 2, s2, vector_count > 2, is_masked)
        _accumulate(total, row * stride + 3, s3, vector_count > 3, is_masked)
        _accumulate(total, row * stride + 4, s4, vector_count > 4, is_masked)
        _accumulate(total, row * stride + 5, s5, vector_count > 5, is_masked)
        _accumulate(total, row * stride + 6, s6, vector_count > 6, is_masked)


@inner
def _add_tile(
    total: np.ndarray, right: np.ndarray, stride: int, width: int, left_tile: tuple
) -> None:
    """Split `width` columns into panels. `left_tile` holds the last arguments of `_add_panel`."""
    total_vectors, first = -(-width // FLOAT_LANES), 0
    for remaining_panels in range(-(-total_vectors // _PANEL_VECTORS), 0, -1):
        vector_count = -(-(total_vectors - first) // remaining_panels)
        operands = (total[first:], right[first:], stride, first == 0) + left_tile  # noqa: RUF005
        if vector_count == 7:
            _add_panel(7, *operands)
        elif vector_count == 6:
            _add_panel(6, *operands)
        elif vector_count > 2:
            _add_panel(min(vector_count, 5), *operands)
        elif vector_count == 2:
            _add_panel(2, *operands)
        else:
            _add_panel(1, *operands)
        first += vector_count


@kernel
def add_product(
    total: np.ndarray,
    left: np.ndarray,
    indices: np.ndarray,
    is_included: np.ndarray,
    right: np.ndarray,
    width: int,
    bitmasks: np.ndarray,
) -> None:
    """Add left[indices] @ right to `width` columns of the rows of `total` that `is_included`.

    Bit k of bitmasks[t, row] is set to whether left[indices[row], 64 t + k] != 0.
    """
    stride, entries = right.shape[1] // FLOAT_LANES, left.reshape(-1)
    total_vectors, right_vectors = total.reshape(-1, FLOAT_LANES), right.reshape(-1, FLOAT_LANES)
    for first in range(0, len(right), TILE):
        words, count = bitmasks[first // TILE, : len(indices)], min(TILE, len(right) - first)
        for row in range(len(indices)):
            start = np.int64(indices[row]) * left.shape[1] + first
            words[row] = _build_bitmask(entries, start, count) if is_included[row] else np.uint64(0)
        left_tile = words, left, indices, first, False, False
        _add_tile(total_vectors, right_vectors[first * stride :], stride, width, left_tile)


@kernel
def add_transposed_product(
    total: np.ndarray,
    left: np.ndarray,
    indices: np.ndarray,
    is_included: np.ndarray,
    right: np.ndarray,
    width: int,
    bitmasks: np.ndarray,
    is_masked: bool,
) -> None:
    """Add left[indices].T @ right to `width` columns of `total`, over the rows that `is_included`.

    `bitmasks` comes from `add_product` with the same `left` and `indices`. If `is_masked`, entries
    of `total` that are -0.0 do not change.
    """
    stride, words = right.shape[1] // FLOAT_LANES, np.empty(_BLOCK_ROWS, np.uint64)
    total_vectors, right_vectors = total.reshape(-1, FLOAT_LANES), right.reshape(-1, FLOAT_LANES)
    # In descending order, the first rows are still in cache for the next `add_product`.
    for first_row in range((len(total) - 1) // _BLOCK_ROWS * _BLOCK_ROWS, -1, -_BLOCK_ROWS):
        row_count = min(_BLOCK_ROWS, len(total) - first_row)
        for first in range(0, len(indices), TILE):
            for offset in range(0, row_count, TILE):
                source, target = bitmasks[(first_row + offset) // TILE, first:], words[offset:]
                included = is_included[first : len(indices)]
                target[:TILE] = 0
                for k in range(min(TILE, len(included))):
                    target[k] = source[k] if included[k] else np.uint64(0)
                    if target[k]:  # one burst, or each cache miss would stall the product
                        prefetch_tile(left, indices[first + k], first_row + offset)
                transpose_bits(target)
            _add_tile(
                total_vectors[first_row * stride :],
                right_vectors[first * stride :],
                stride,
                width,
                (words[:row_count], left, indices[first:], first_row, True, is_masked),
            )
