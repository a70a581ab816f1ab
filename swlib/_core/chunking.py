"""Splits long work into kernel calls of about half a second.

Python handles Ctrl-C only between kernel calls, so the chunk duration bounds its latency.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

NANOSECONDS_PER_CALL = 5e8


def get_chunk_size(item_nanoseconds: float) -> int:
    """Return the number of items per kernel call, given the estimated time of one item."""
    return max(1, int(NANOSECONDS_PER_CALL / max(item_nanoseconds, 1)))


def iter_chunks(count: int, item_nanoseconds: float) -> Iterator[slice]:
    """Yield one slice of `range(count)` per kernel call, given the estimated time of one item."""
    size = get_chunk_size(item_nanoseconds)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def iter_weighted_chunks(item_nanoseconds: np.ndarray) -> Iterator[slice]:
    """Yield one slice per kernel call, given the estimated time of each item."""
    boundaries = []
    if item_nanoseconds.sum() > NANOSECONDS_PER_CALL:
        chunk_indices = np.cumsum(item_nanoseconds, dtype=float) // NANOSECONDS_PER_CALL
        boundaries = (1 + np.flatnonzero(np.diff(chunk_indices))).tolist()
    return (slice(*bounds) for bounds in pairwise([0, *boundaries, len(item_nanoseconds)]))
