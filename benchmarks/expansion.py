"""A sparse expansion and its dimension, compared with SciPy's sparse product and NumPy."""

import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from benchmarks.harness import Workload
from swlib.expansion import Expansion, random_expansion
from swlib.expansion.wiring import WeightDistribution

MEMORY_LIMIT = 2e9
# The peer is fastest when a block of responses stays in cache; it is timed at each size.
BLOCK_SIZES = (1024, 4096, 16384)


def _compute_scipy_dimension(layer: Expansion, patterns: np.ndarray, block_size: int) -> float:
    """Compute the same estimate in float32, summing the Gram matrix over blocks of cells."""
    p = len(patterns)
    indptr = np.arange(0, layer.inputs.size + 1, layer.k, dtype=np.int32)
    entries = layer.weights.ravel(), layer.inputs.ravel().view(np.int32), indptr
    matrix = sparse.csr_array(entries, shape=(layer.m, layer.n))
    transposed = np.ascontiguousarray(patterns.T)
    inhibition = layer.inhibition * transposed.sum(axis=0)
    counts = np.zeros((p, p), np.float32)  # exact below 2**24
    for start in range(0, layer.m, block_size):
        currents = matrix[start : start + block_size] @ transposed
        currents -= inhibition
        np.greater(currents, layer.thresholds[start : start + block_size, None], out=currents)
        counts += currents.T @ currents
    gram = counts.astype(np.float64)
    means = gram.mean(axis=0)
    gram -= means + (means - means.mean())[:, None]
    trace, diagonal = gram.trace(), gram.diagonal()
    total = np.vdot(gram, gram) - diagonal @ diagonal * p / (p - 2) + trace**2 / (p - 1) / (p - 2)
    return float((trace / (p - 1)) ** 2 * p * (p - 3) / total)


def _measure_peak_bytes(function: Callable[[], float]) -> int:
    function()  # compiles
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _make_workload(
    n: int, m: int, k: int, count: int, weights: WeightDistribution, target: float
) -> Workload:
    """Build a workload in which swlib and the peer share the layer and the patterns."""
    layer = random_expansion(n, m, k, weights=weights, inhibition=True, seed=0)
    patterns = np.random.default_rng(1).standard_normal((count, n), np.float32)

    def make_peer(block_size: int) -> Callable[[], float]:
        return lambda: _compute_scipy_dimension(layer, patterns, block_size)

    peak = _measure_peak_bytes(lambda: layer.dimension(patterns))
    if peak > MEMORY_LIMIT:
        raise SystemExit(f"the dimension of {layer} used {peak / 1e9:.1f} GB, over MEMORY_LIMIT")
    return Workload(
        f"Expansion and dimension, {n:,} → {m:,} cells, K = {k}, {count:,} patterns "
        f"({peak / 1e6:.2g} MB)",
        lambda: layer.dimension(patterns),
        {f"SciPy sparse + NumPy, blocks of {size:,}": make_peer(size) for size in BLOCK_SIZES},
        target,
        # Rounding can flip a response whose current is at the threshold.
        lambda actual, expected: bool(np.isclose(actual, expected, rtol=1e-4)),
    )


def workloads() -> Iterator[Workload]:
    yield _make_workload(7000, 210_000, 4, 500, "equal", 10)
    yield _make_workload(7000, 28_000, 30, 500, "lognormal", 3)
    yield _make_workload(50, 2000, 7, 1000, "equal", 3)
    yield _make_workload(50, 2000, 7, 100, "equal", 3)
