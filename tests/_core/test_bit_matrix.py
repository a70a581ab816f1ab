import numpy as np

from swlib._core.bit_matrix import transpose_bits


def unpack_bits(words):
    return [[int(word) >> bit & 1 for bit in range(64)] for word in words]


def test_transpose_matches_numpy():
    words = np.random.default_rng(0).integers(2**64, size=64, dtype=np.uint64)
    expected = np.transpose(unpack_bits(words))
    transpose_bits(words)
    np.testing.assert_array_equal(unpack_bits(words), expected)
