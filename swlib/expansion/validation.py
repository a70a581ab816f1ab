"""Argument validation and limits shared by the expansion modules."""

from swlib._core.validation import check_integer, check_probability

MAX_INPUTS = 10_000_000
# For functions that allocate a (patterns, patterns) array.
MAX_PATTERNS = 10_000
# Sums of products of two such values still fit in float32.
MAX_MAGNITUDE = 1e15


def check_coding_level(coding_level: float) -> float:
    """Return `coding_level` as a float, if it is in the open interval (0, 1)."""
    if (level := check_probability("coding_level", coding_level)) in (0, 1):
        raise ValueError(f"coding_level must be > 0 and < 1, got {coding_level!r}")
    return level


def check_layer_size(n: int, m: int, k: int) -> tuple[int, int, int]:
    """Return the input count, cell count and in-degree as ints, if positive with k <= n."""
    n, m, k = (
        check_integer("n", n, 1, MAX_INPUTS),
        check_integer("m", m, 1),
        check_integer("k", k, 1),
    )
    if k > n:
        raise ValueError(f"k must be <= the number of inputs, n={n:,}, got {k:,}")
    return n, m, k
