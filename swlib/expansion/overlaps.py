"""The Gram matrix of binary responses, which are stored as bits.

Row i is the sum of the responses of the cells that pattern i activates, so the cost is
proportional to the coding level. A vector holds one cell's responses to 512 patterns, and the sums
are bit-sliced: vector b of a counter holds bit b of all 512 sums.
"""

from typing import Any

import numpy as np

from swlib._core.bit_matrix import WORD_BITS, transpose_bits
from swlib._core.jit import inner, kernel
from swlib._core.simd import ROW_BYTES, allocate_rows, count_bits, load, store

PANEL_PATTERNS = 8 * ROW_BYTES
_BLOCK_WORDS = 64
_BLOCK_CELLS = _BLOCK_WORDS * WORD_BITS  # their vectors take 256 KiB, and stay in the L2 cache
_LEVEL_BITS = 3  # a level of adders reduces 8 vectors to 1 carry, and updates 3 bits of a counter
_GROUP_SIZE = 2**_LEVEL_BITS
_ZERO_INDEX = _BLOCK_CELLS  # the vector of zeros follows the cells, and the carries follow it
_UNROLLED_BITS = 12  # a word seldom has more set bits, so the loop over them is predictable
_MIRROR_BLOCK = 32
_ONE = np.uint64(1)


@inner
def _transpose_block(bits: np.ndarray, words: np.ndarray, vectors: np.ndarray) -> None:
    """Set bit j of vector c to bit c of `bits[j]`; later bits are undefined. `words` is scratch."""
    for first in range(0, len(bits), WORD_BITS):
        rows = bits[first : first + WORD_BITS]
        for column in range(bits.shape[1]):
            for k in range(len(rows)):
                words[k] = rows[k, column]
            transpose_bits(words)
            for k in range(WORD_BITS):
                vectors[np.uint64(column * WORD_BITS + k), np.uint64(first // WORD_BITS)] = words[k]


@inner
def _find_set_bits(words: np.ndarray, indices: np.ndarray) -> int:
    """Write the indices of the set bits, and return their count. Later entries are undefined."""
    count = 0
    for column in range(len(words)):
        word = words[column]
        stop = count + count_bits(word)
        while count < stop:
            for k in range(_UNROLLED_BITS):
                indices[np.uint64(count + k)] = column * WORD_BITS + count_bits(
                    ~word & (word - _ONE)
                )
                word &= word - _ONE
            count += _UNROLLED_BITS
        count = stop
    return count


@inner
def _add_pair(total: Any, left: Any, right: Any) -> Any:
    """Return the carry and the sum of each bit position: a carry-save adder."""
    parity = left ^ right
    return (left & right) | (total & parity), total ^ parity


@inner
def _add_four(vectors: np.ndarray, indices: np.ndarray, twos: Any, ones: Any) -> Any:
    """Add the first 4 `vectors[indices]`; return the bits of weight 4, 2 and 1."""
    first_twos, ones = _add_pair(ones, load(vectors, indices[0]), load(vectors, indices[1]))
    second_twos, ones = _add_pair(ones, load(vectors, indices[2]), load(vectors, indices[3]))
    fours, twos = _add_pair(twos, first_twos, second_twos)
    return fours, twos, ones


@inner
def _add_vectors(counter: np.ndarray, vectors: np.ndarray, indices: np.ndarray, count: int) -> None:
    """Add the first `count` of `vectors[indices]` to `counter`, overwriting `indices`."""
    for bit in range(0, len(counter), _LEVEL_BITS):
        for k in range(_GROUP_SIZE):
            indices[count + k] = _ZERO_INDEX
        count = -(-count // _GROUP_SIZE)
        ones, twos, fours = load(counter, bit), load(counter, bit + 1), load(counter, bit + 2)
        for group in range(count):
            members = indices[np.uint64(group * _GROUP_SIZE) :]
            first_fours, twos, ones = _add_four(vectors, members, twos, ones)
            second_fours, twos, ones = _add_four(vectors, members[4:], twos, ones)
            eights, fours = _add_pair(fours, first_fours, second_fours)
            indices[group] = _ZERO_INDEX + 1 + group
            store(vectors, _ZERO_INDEX + 1 + group, eights)
        store(counter, bit, ones)
        store(counter, bit + 1, twos)
        store(counter, bit + 2, fours)


@inner
def _add_counts(totals: np.ndarray, counter: np.ndarray) -> None:
    """Add the first `len(totals)` sums of a bit-sliced `counter` to `totals`."""
    for first in range(0, len(totals), WORD_BITS):
        targets = totals[first : first + WORD_BITS]
        for bit in range(len(counter)):
            word = counter[bit, first // WORD_BITS]
            if word:
                for k in range(len(targets)):
                    targets[k] += np.int64((word >> np.uint64(k)) & _ONE) << bit


@kernel
def add_overlaps(bits: np.ndarray, first: int, gram: np.ndarray) -> None:
    """Add popcount(bits[i] & bits[j]) to `gram[i, j]`, for j <= i in the panel from `first`."""
    counter_bits = _LEVEL_BITS
    while (bits.shape[1] * WORD_BITS) >> counter_bits:
        counter_bits += _LEVEL_BITS
    counters = allocate_rows((len(bits) - first) * counter_bits, np.uint64)
    vectors = allocate_rows(_ZERO_INDEX + 1 + _BLOCK_CELLS // _GROUP_SIZE, np.uint64)
    indices = np.empty(_BLOCK_CELLS + _UNROLLED_BITS, np.uint16)
    words = np.zeros(WORD_BITS, np.uint64)
    for start in range(0, bits.shape[1], _BLOCK_WORDS):
        block = bits[first:, start : start + _BLOCK_WORDS]
        _transpose_block(block[:PANEL_PATTERNS], words, vectors)
        for row in range(len(block)):
            count = _find_set_bits(block[row], indices)
            _add_vectors(counters[row * counter_bits :][:counter_bits], vectors, indices, count)
    for row in range(len(bits) - first):
        totals = gram[first + row][first : first + min(row + 1, PANEL_PATTERNS)]
        _add_counts(totals, counters[row * counter_bits :][:counter_bits])


@kernel
def mirror_lower_triangle(gram: np.ndarray) -> None:
    """Copy gram[i, j] to gram[j, i], for j < i."""
    for first in range(0, len(gram), _MIRROR_BLOCK):
        stop = min(first + _MIRROR_BLOCK, len(gram))
        for j in range(stop):
            for i in range(max(first, j + 1), stop):
                gram[j, i] = gram[i, j]
