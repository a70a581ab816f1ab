"""Currents and responses for 64 patterns at a time."""

from typing import Any

import numpy as np

from swlib._core.bit_matrix import WORD_BITS, transpose_bits
from swlib._core.jit import inner, kernel
from swlib._core.simd import FLOAT_LANES, allocate_rows, find_above, load, prefetch, store

TILE_SIZE = WORD_BITS
_ACCUMULATOR_COUNT = TILE_SIZE // FLOAT_LANES  # independent sums, which hide their latency
_PREFETCH_SYNAPSES = 16  # the prefetch distance, which covers the latency of the L3 cache
_CACHED_TILE_ROWS = 2048  # a tile of up to 128 KiB stays in L2, and needs no prefetch


@kernel
def fill_tile(patterns: np.ndarray, inhibition: float, tile: np.ndarray) -> None:
    """Transpose up to TILE_SIZE patterns into `tile`; its last row is the inhibitory current."""
    count, n = patterns.shape
    values = tile.reshape(n + 1, TILE_SIZE)
    totals = np.zeros(TILE_SIZE)
    for source in range(n):
        for pattern in range(count):
            values[source, pattern] = patterns[pattern, source]
        for pattern in range(count):
            totals[pattern] += values[source, pattern]
    for pattern in range(count):
        values[n, pattern] = -inhibition * totals[pattern]


def allocate_tile(n: int) -> np.ndarray:
    """Allocate the buffer of `fill_tile` for patterns of `n` inputs."""
    return allocate_rows(_ACCUMULATOR_COUNT * (n + 1), np.float32)


@inner
def _compute_currents(tile: np.ndarray, inputs: np.ndarray, weights: np.ndarray, cell: int) -> Any:
    inhibition_row = len(tile) - _ACCUMULATOR_COUNT
    a, b, c, d = (
        load(tile, inhibition_row),
        load(tile, inhibition_row + 1),
        load(tile, inhibition_row + 2),
        load(tile, inhibition_row + 3),
    )
    for synapse in range(inputs.shape[1]):
        if len(tile) > _CACHED_TILE_ROWS:
            ahead = min(
                np.int64(cell) * inputs.shape[1] + synapse + _PREFETCH_SYNAPSES, inputs.size - 1
            )
            start = TILE_SIZE * int(inputs.flat[ahead])
            for offset in range(0, TILE_SIZE, FLOAT_LANES):
                prefetch(tile, start + offset)
        row, weight = _ACCUMULATOR_COUNT * inputs[cell, synapse], weights[cell, synapse]
        a += load(tile, row) * weight
        b += load(tile, row + 1) * weight
        c += load(tile, row + 2) * weight
        d += load(tile, row + 3) * weight
    return a, b, c, d


@kernel
def write_currents(
    tile: np.ndarray, inputs: np.ndarray, weights: np.ndarray, out: np.ndarray, index: int
) -> None:
    """Fill tile `index` of `out`, which has shape (cells, tiles x TILE_SIZE)."""
    rows = out.reshape(-1, FLOAT_LANES)
    stride = out.shape[1] // FLOAT_LANES
    for cell in range(len(inputs)):
        a, b, c, d = _compute_currents(tile, inputs, weights, cell)
        row = cell * stride + _ACCUMULATOR_COUNT * index
        store(rows, row, a)
        store(rows, row + 1, b)
        store(rows, row + 2, c)
        store(rows, row + 3, d)


@kernel
def write_responses(
    tile: np.ndarray,
    inputs: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set bit i of `out[pattern, word]` if cell 64 word + i exceeds its threshold."""
    words = np.empty(WORD_BITS, np.uint64)
    for column in range(out.shape[1]):
        first = column * WORD_BITS
        words[:] = 0
        for offset in range(min(WORD_BITS, len(inputs) - first)):
            cell = np.uint64(first + offset)
            a, b, c, d = _compute_currents(tile, inputs, weights, cell)
            words[offset] = (
                find_above(a, thresholds[cell])
                | find_above(b, thresholds[cell]) << np.uint64(FLOAT_LANES)
                | find_above(c, thresholds[cell]) << np.uint64(2 * FLOAT_LANES)
                | find_above(d, thresholds[cell]) << np.uint64(3 * FLOAT_LANES)
            )
        transpose_bits(words)
        for pattern in range(len(out)):
            out[pattern, column] = words[pattern]
