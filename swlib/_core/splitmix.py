"""Random bits for inner loops, where a call to a NumPy generator would cost more than the work."""

import numpy as np

from swlib._core.jit import inner


@inner
def get_random_bits(key: np.uint64, index: int) -> np.uint64:
    """Entry `index` of the SplitMix64 stream that starts at `key`."""
    z = key + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
