"""Thresholded correlation graphs, computed without storing the correlation matrix.

Series are normalised and quantised to 16 bits, which doubles the products per SIMD
instruction. A tile of pairs is skipped once the Cauchy-Schwarz bound on its remaining terms
cannot reach the threshold. Pairs within the quantisation error of the threshold are recomputed
in float64, so neither optimisation changes the result.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.chunking import get_chunk_size
from swlib._core.jit import inner, kernel
from swlib._core.simd import FLOAT_LANES, add_products, allocate_rows, any_above, load, store
from swlib._core.validation import check_integer, check_number
from swlib.graphs.graph import MAX_EDGES, Graph
from swlib.neurons.time_series import check_series

_QUANTIZED_NORM = 32_000  # the norm of a quantised series; dot products fit in int32
_TILE_ROWS, _TILE_COLUMNS = 6, FLOAT_LANES  # the accumulators of a tile fill the AVX2 registers
_SEGMENT_WORDS = 16  # one word for the norm of the remaining suffix, then pairs of samples
_CACHED_WORDS = 2**16  # a block of series fits in the L2 cache


class _PackedSeries(NamedTuple):
    series: np.ndarray
    scaling: np.ndarray  # (series * a - b) * c has mean 0 and norm 1, for its row (a, b, c)
    words: np.ndarray  # one row per series, two int16 values per word
    panels: np.ndarray  # `words`, interleaved in groups of _TILE_COLUMNS series


@functools.partial(kernel, fastmath={"reassoc", "contract"}, _nrt=False)
def _sum_powers(values: np.ndarray) -> tuple[float, float]:
    """Return the sum and the sum of squares of `values`."""
    total = squares = 0.0
    for sample in range(len(values)):
        total += values[sample]
        squares += values[sample] ** 2
    return total, squares


@functools.partial(kernel, fastmath={"reassoc", "contract"}, _nrt=False)
def _compute_correlation(series: np.ndarray, scaling: np.ndarray, i: int, j: int) -> float:
    total = 0.0
    for sample in range(series.shape[1]):
        x = series[i, sample] * scaling[i, 0] - scaling[i, 1]
        total += x * (series[j, sample] * scaling[j, 0] - scaling[j, 1])
    return min(total * scaling[i, 2] * scaling[j, 2], 1.0)


@inner
def _apply_haar_transform(values: np.ndarray, gain: float, out: np.ndarray) -> None:
    """Write the two-level Haar transform of `values`, times `gain`, to `out`.

    The transform preserves dot products. It moves most of the energy of a low-frequency signal
    into the first quarter, which tightens the Cauchy-Schwarz bound early.
    """
    quarter = len(values) // 4
    for index in range(quarter):
        a, b = values[4 * index], values[4 * index + 1]
        c, d = values[4 * index + 2], values[4 * index + 3]
        out[index] = (a + b + c + d) * (gain / 2)
        out[quarter + index] = (a + b - c - d) * (gain / 2)
        out[2 * quarter + index] = (a - b) * (gain * 0.5**0.5)
        out[3 * quarter + index] = (c - d) * (gain * 0.5**0.5)


@kernel
def _pack_series(series: np.ndarray, scales: np.ndarray) -> _PackedSeries:
    """Standardise and quantise the series, in the memory layout of `_compute_tile`."""
    n, sample_count = series.shape
    segment_samples = 2 * (_SEGMENT_WORDS - 1)
    centred = np.zeros(-(-sample_count // 4) * 4)
    segment_count = -(-len(centred) // segment_samples)
    word_count = segment_count * _SEGMENT_WORDS
    scaling = np.empty((n, 3))
    int16_values = np.zeros((n + _TILE_ROWS, 2 * word_count), np.int16)
    words = int16_values.view(np.int32)
    panels = allocate_rows(-(-n // _TILE_COLUMNS) * word_count, np.int32)
    transformed = np.zeros(segment_count * segment_samples)
    for node in range(n):
        scale = scales[node]
        for sample in range(sample_count):
            centred[sample] = series[node, sample] * scale
        mean = _sum_powers(centred)[0] / sample_count
        for sample in range(sample_count):
            centred[sample] -= mean
        gain = 1 / np.sqrt(_sum_powers(centred)[1])
        scaling[node, 0], scaling[node, 1], scaling[node, 2] = scale, mean, gain
        _apply_haar_transform(centred, gain * _QUANTIZED_NORM, transformed)
        suffix_squares = 0.0
        for segment in range(segment_count - 1, -1, -1):
            source = np.uint64(segment * segment_samples)
            target = np.uint64(2 * segment * _SEGMENT_WORDS + 2)
            squares = np.int64(0)
            for sample in range(segment_samples):
                rounded = np.int32(np.rint(transformed[source + np.uint64(sample)]))
                int16_values[node, target + np.uint64(sample)] = rounded
                squares += rounded * rounded
            suffix_squares += squares
            int16_values[node, target - np.uint64(2)] = np.int32(np.ceil(np.sqrt(suffix_squares)))
        for word in range(word_count):
            panels[np.uint64(node // _TILE_COLUMNS * word_count + word), node % _TILE_COLUMNS] = (
                words[node, word]
            )
    return _PackedSeries(series, scaling, words, panels)


@inner
def _accumulate_products(
    sums: tuple, packed: _PackedSeries, first_row: int, panel: int, word: int
) -> tuple:
    words, index = packed.words, np.uint64(word)
    row = load(packed.panels, panel * words.shape[1] + word)
    return (
        add_products(sums[0], row, words[np.uint64(first_row), index]),
        add_products(sums[1], row, words[np.uint64(first_row + 1), index]),
        add_products(sums[2], row, words[np.uint64(first_row + 2), index]),
        add_products(sums[3], row, words[np.uint64(first_row + 3), index]),
        add_products(sums[4], row, words[np.uint64(first_row + 4), index]),
        add_products(sums[5], row, words[np.uint64(first_row + 5), index]),
    )


@inner
def _compute_tile(
    packed: _PackedSeries, first_row: int, panel: int, low: np.int32, out: np.ndarray
) -> bool:
    """Write a tile's dot products to `out`; return False instead if none can exceed `low`."""
    zero = load(out, _TILE_ROWS)
    sums = (zero, zero, zero, zero, zero, zero)
    for start in range(0, packed.words.shape[1], _SEGMENT_WORDS):
        bounds = _accumulate_products(sums, packed, first_row, panel, start)
        can_exceed_threshold = False
        for row in range(_TILE_ROWS):
            can_exceed_threshold |= any_above(bounds[row], low)
        if not can_exceed_threshold:
            return False
        for word in range(1, _SEGMENT_WORDS):
            sums = _accumulate_products(sums, packed, first_row, panel, start + word)
    for row in range(_TILE_ROWS):
        store(out, row, sums[row])
    return True


@kernel
def _find_edges(
    packed: _PackedSeries,
    block_start: int,
    block_stop: int,
    threshold: float,
    edge_buffer: np.ndarray,
) -> int:
    """Write the edges of series [`block_start`, `block_stop`), and return their count."""
    n, sample_count = packed.series.shape
    # Upper bound on the norm of the quantisation error of a unit vector.
    rounding_error = 0.5 * np.sqrt(sample_count + 3) / _QUANTIZED_NORM
    error_bound = 2 * rounding_error + rounding_error**2 + 1e-8
    low = np.int32((threshold - error_bound) * _QUANTIZED_NORM**2)
    high = np.int32((threshold + error_bound) * _QUANTIZED_NORM**2)
    sums = allocate_rows(_TILE_ROWS + 1, np.int32)
    edge_count = 0
    for panel in range(block_start // _TILE_COLUMNS, -(-n // _TILE_COLUMNS)):
        column_start, column_stop = panel * _TILE_COLUMNS, min((panel + 1) * _TILE_COLUMNS, n)
        for first_row in range(block_start, min(block_stop, column_stop), _TILE_ROWS):
            if not _compute_tile(packed, first_row, panel, low, sums):
                continue
            for i in range(first_row, min(first_row + _TILE_ROWS, block_stop)):
                if not any_above(load(sums, i - first_row), low):
                    continue
                for j in range(max(column_start, i + 1), column_stop):
                    dot_product = sums[np.uint64(i - first_row), np.uint64(j - column_start)]
                    is_edge = dot_product > high
                    if (dot_product > low) != is_edge:
                        is_edge = (
                            _compute_correlation(packed.series, packed.scaling, i, j) > threshold
                        )
                    edge_buffer[np.uint64(edge_count), 0] = i
                    edge_buffer[np.uint64(edge_count), 1] = j
                    edge_count += is_edge
    return edge_count


def correlation_graph(series: ArrayLike, threshold: float, *, max_edges: int = 20_000_000) -> Graph:
    """Return the graph of the pairs of series whose Pearson correlation exceeds `threshold`.

    Negative correlations give no edge. Memory is linear in the input size and the edge count:
    with the default `max_edges`, 30,000 series of 400 samples need at most 2 GB.

    Parameters
    ----------
    series
        Array of shape (nodes, samples), as for `np.corrcoef`, with at most 1,000,000 rows of 3
        to 1,000,000 samples.
    threshold
        Exclusive lower bound on the correlation, from 0 to 1.
    max_edges
        Maximum number of edges.

    Returns
    -------
    Graph
        Undirected and unweighted, with one node per row of `series`, including isolated nodes.

    Raises
    ------
    ValueError
        If a row is constant or not finite, a parameter is out of range, or the graph would have
        more than `max_edges` edges.

    References
    ----------
    Eguíluz, V. M., Chialvo, D. R., Cecchi, G. A., Baliki, M. and Apkarian, A. V. (2005).
    Scale-free brain functional networks. Physical Review Letters 94, 018102.

    Examples
    --------
    >>> from swlib.neurons import correlation_graph
    >>> correlation_graph([[1, 2, 3, 4], [1, 3, 2, 4], [4, 3, 2, 1]], 0.7).edges.tolist()
    [[0, 1]]
    """
    threshold = check_number("threshold", threshold, 0, 1)
    max_edges = check_integer("max_edges", max_edges, 0, MAX_EDGES)
    packed = _pack_series(*check_series(series))
    n, word_count = len(packed.series), packed.words.shape[1]
    block_rows = min(
        _CACHED_WORDS // word_count, get_chunk_size(n * word_count / 16), 2**24 // n, n
    )
    block_rows = _TILE_ROWS * max(1, block_rows // _TILE_ROWS)
    edge_buffer = np.empty((block_rows * n + 1, 2), np.int32)
    blocks, edge_count = [], 0
    for block_start in range(0, n, block_rows):
        block_edge_count = _find_edges(
            packed, block_start, min(block_start + block_rows, n), threshold, edge_buffer
        )
        edge_count += block_edge_count
        if edge_count > max_edges:
            raise ValueError(
                f"threshold={threshold} gives more than max_edges={max_edges:,} edges; "
                "raise threshold, or max_edges if memory allows"
            )
        blocks.append(edge_buffer[:block_edge_count].copy())
    edges = np.concatenate(blocks)
    del packed, edge_buffer, blocks  # lowers the peak memory of the Graph constructor
    return Graph(n, edges)
