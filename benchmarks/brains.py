"""Functional networks and avalanche detection, against NumPy and SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

import swlib as sw
from benchmarks.harness import Workload
from swlib.neurons import correlation_graph, find_avalanches, link_probability


def correlate_with_numpy(series: np.ndarray, threshold: float, block_rows: int) -> sw.Graph:
    """Threshold the upper triangle of the correlation matrix, in float32 BLAS blocks."""
    z = series.astype(np.float32)
    z -= z.mean(axis=1, keepdims=True)
    z /= np.sqrt(np.einsum("ij,ij->i", z, z))[:, None]
    pairs = []
    for start in range(0, len(z), block_rows):
        above = z[start : start + block_rows] @ z[start:].T > threshold
        rows, columns = np.divmod(np.flatnonzero(above), above.shape[1])
        pairs.append(np.column_stack([rows, columns])[rows < columns] + start)
    return sw.Graph(len(z), np.concatenate(pairs))


def have_same_edges(actual: sw.Graph, expected: sw.Graph) -> bool:
    """Compare with a tolerance: float32 misclassifies a few pairs per million."""
    return (actual.to_scipy() != expected.to_scipy()).nnz <= 1e-4 * actual.n_edges


def make_smoothed_voxels(shape: tuple[int, int, int], samples: int) -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal((*shape, samples), np.float32)
    return ndimage.gaussian_filter(noise, (1.5, 1.5, 1.5, 0)).reshape(-1, samples)


def make_correlation_workload(
    name: str, series: np.ndarray, threshold: float, block_rows: int
) -> Workload:
    return Workload(
        f"Correlation graph, {name}, {len(series):,} x {series.shape[1]}, threshold {threshold}",
        partial(correlation_graph, series, threshold),
        {"NumPy in blocks": partial(correlate_with_numpy, series, threshold, block_rows)},
        target=2,
        agree=have_same_edges,
    )


def make_distance_workload(g: sw.Graph, positions: np.ndarray, bins: np.ndarray) -> Workload:
    def compute_probabilities(pairs: np.ndarray) -> np.ndarray:
        endpoints = positions[g.edges]
        return (
            np.histogram(np.linalg.norm(endpoints[:, 0] - endpoints[:, 1], axis=1), bins)[0] / pairs
        )

    def count_with_kdtree() -> np.ndarray:
        tree = KDTree(positions)
        return compute_probabilities(tree.count_neighbors(tree, bins, cumulative=False)[1:] / 2)

    return Workload(
        f"Link probability by distance, {g.n_nodes:,} sites",
        lambda: link_probability(g, positions, bins).probability,
        {
            "SciPy KDTree": count_with_kdtree,
            "SciPy pdist": lambda: compute_probabilities(np.histogram(pdist(positions), bins)[0]),
        },
        target=2,
    )


def find_avalanches_with_numpy(times: np.ndarray, units: np.ndarray, width: float) -> pd.DataFrame:
    """Requires sorted `times` and at most 64 units, one per bit of a mask."""
    bins = np.floor(times / width).astype(np.int64)
    start = np.flatnonzero(np.diff(bins, prepend=bins[0] - 2) > 1)
    size = np.diff(start, append=len(bins))
    unit_masks = np.bitwise_or.reduceat(np.uint64(1) << units.astype(np.uint64), start)
    return pd.DataFrame(
        {
            "start": bins[start] * width,
            "duration": bins[start + size - 1] - bins[start] + 1,
            "size": size,
            "channels": np.bitwise_count(unit_masks),
        }
    )


def workloads() -> Iterator[Workload]:
    scan = sw.datasets.arrays("fmri")
    for threshold in (0.6, 0.8):
        yield make_correlation_workload("fMRI", scan["series"], threshold, block_rows=512)
    yield make_correlation_workload(
        "blurred noise", make_smoothed_voxels((10, 10, 10), 400), 0.7, block_rows=256
    )
    yield make_correlation_workload(
        "blurred noise", make_smoothed_voxels((30, 32, 32), 400), 0.7, block_rows=512
    )
    g = correlation_graph(scan["series"], 0.6)
    yield make_distance_workload(g, scan["positions"].astype(float), np.geomspace(4, 128, 11))
    spikes = sw.datasets.arrays("spikes")
    recording = spikes["times"], spikes["units"], 0.012
    yield Workload(
        f"Avalanche detection, {len(spikes['times']):,} spikes",
        partial(find_avalanches, *recording),
        {"NumPy": partial(find_avalanches_with_numpy, *recording)},
        target=2,
    )
