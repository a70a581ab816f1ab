"""The transpose of a 64 x 64 matrix of bits, which has a uint64 word for each row."""

import numpy as np

from swlib._core.jit import inner

WORD_BITS = 64
_ONE = np.uint64(1)


@inner
def _swap_bit_blocks(words: np.ndarray, size: int) -> None:
    """Swap the off-diagonal blocks of `size` bits in every diagonal block of twice that size."""
    shift = np.uint64(size)
    mask = ~np.uint64(0) // ((_ONE << shift) + _ONE)  # runs of `size` ones and `size` zeros
    for start in range(0, WORD_BITS, 2 * size):
        for k in range(size):
            low, high = np.uint64(start + k), np.uint64(start + k + size)
            difference = ((words[low] >> shift) ^ words[high]) & mask
            words[low] ^= difference << shift
            words[high] ^= difference


@inner
def transpose_bits(words: np.ndarray) -> None:
    """Transpose the first 64 `words` in place. Constant sizes let the loops unroll."""
    _swap_bit_blocks(words, 32)
    _swap_bit_blocks(words, 16)
    _swap_bit_blocks(words, 8)
    _swap_bit_blocks(words, 4)
    _swap_bit_blocks(words, 2)
    _swap_bit_blocks(words, 1)
