"""Hebbian weights on the arcs of a graph, and the update sweeps that relax a cue."""

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import inner, kernel
from swlib._core.simd import (
    FLOAT_LANES,
    allocate_rows,
    count_bits,
    load,
    maximum,
    minimum,
    store,
    sum_lanes,
)
from swlib.graphs.adjacency import Adjacency

# Local fields are integers stored in float32, which is exact up to this magnitude.
_MAX_FIELD = 2**24
# With fewer cues, the scalar kernel is faster than the 16-lane SIMD kernel.
_MIN_SIMD_CUES = 3


@kernel
def _fill_hebbian_weights(
    arcs: Adjacency,
    bits: np.ndarray,
    pattern_count: int,
    start: int,
    stop: int,
    weights: np.ndarray,
) -> None:
    """Set w_ij = sum over patterns of x_i x_j for the arcs out of units [`start`, `stop`)."""
    for unit in range(start, stop):
        for arc in range(arcs.indptr[unit], arcs.indptr[unit + 1]):
            neighbour = arcs.indices[arc]
            hamming_distance = count_bits(bits[unit, 0] ^ bits[neighbour, 0])
            for word in range(1, bits.shape[1]):
                hamming_distance += count_bits(bits[unit, word] ^ bits[neighbour, word])
            weights[arc] = pattern_count - 2 * hamming_distance


@kernel
def _pack_signs(patterns: np.ndarray, words: np.ndarray) -> None:
    """Set bit p of each unit's word if the unit is +1 in pattern p, for up to 64 `patterns`."""
    for pattern in range(len(patterns)):
        for unit in range(len(words)):
            words[unit] |= np.uint64(patterns[pattern, unit] > 0) << np.uint64(pattern)


def compute_hebbian_weights(arcs: Adjacency, patterns: np.ndarray) -> np.ndarray:
    """Return the weight of each arc, for `patterns` of shape (pattern_count, n)."""
    pattern_count, n = patterns.shape
    bits = np.zeros((-(-pattern_count // 64), n), np.uint64)
    for word, words in enumerate(bits):
        _pack_signs(patterns[64 * word : 64 * (word + 1)], words)
    bits = np.ascontiguousarray(bits.T)
    weights = np.empty(len(arcs.indices), np.float32)
    for chunk in iter_chunks(n, 2 * len(weights) * bits.shape[1] / n):
        _fill_hebbian_weights(arcs, bits, pattern_count, chunk.start, chunk.stop, weights)
    if pattern_count * n > _MAX_FIELD:  # an upper bound on any local field
        max_field = np.bincount(arcs.indices, np.abs(weights), 1).max()
        if max_field > _MAX_FIELD:
            raise ValueError(
                f"patterns must give each unit a total absolute weight <= {_MAX_FIELD:,}, "
                f"got {max_field:,.0f} from {pattern_count:,} patterns; store fewer patterns"
            )
    return weights


# In these kernels a unit's entry is a scalar for one cue, or a SIMD row with one cue per lane.


@inner
def _propagate_change(
    arcs: Adjacency, weights: np.ndarray, unit: int, changes: np.ndarray, fields: np.ndarray
) -> None:
    """Add the change in `unit`'s state to the fields of its targets."""
    change = changes[unit] if changes.ndim == 1 else load(changes, unit)
    for arc in range(arcs.indptr[unit], arcs.indptr[unit + 1]):
        target = arcs.indices[arc]
        if fields.ndim == 1:
            fields[target] += weights[arc] * change
        else:
            store(fields, target, load(fields, target) + weights[arc] * change)


@inner
def _update_unit(unit: int, states: np.ndarray, changes: np.ndarray, fields: np.ndarray) -> bool:
    """Set `unit` to the sign of its local field, and return whether its state changed."""
    # The field is an integer, so 2 * field determines the sign unless it is 0.
    if states.ndim == 1:
        state, field = states[unit], fields[unit]
        states[unit] = new_state = min(max(field + field + state, np.float32(-1)), np.float32(1))
        changes[unit] = new_state - state
        return new_state != state
    old = load(states, unit)
    new = minimum(maximum(2 * load(fields, unit) + old, -1), 1)
    store(states, unit, new)
    store(changes, unit, new - old)
    return bool(sum_lanes((new - old) * (new - old)) > 0)


@kernel
def _run_sweeps(
    arcs: Adjacency, weights: np.ndarray, workspace: np.ndarray, pending: np.ndarray,
    sequential: bool, max_sweeps: int,
) -> bool:  # fmt: skip
    """Update all units up to `max_sweeps` times, and return whether the state converged.

    Fields are updated incrementally from state changes, so the cost of a sweep falls as recall
    converges. `pending` marks the units whose last change has not been propagated.
    """
    states, changes, fields = workspace[0], workspace[1], workspace[2]
    for _ in range(max_sweeps):
        for unit in range(len(states)):
            if pending[unit]:
                _propagate_change(arcs, weights, unit, changes, fields)
        converged = True
        if sequential:
            for unit in range(len(states)):
                pending[unit] = False
                if _update_unit(unit, states, changes, fields):
                    converged = False
                    _propagate_change(arcs, weights, unit, changes, fields)
        else:
            for unit in range(len(states)):  # a separate loop, so that it is vectorised
                pending[unit] = changed = _update_unit(unit, states, changes, fields)
                converged &= not changed
        if converged:
            return True
    return False


def relax_cues(
    arcs: Adjacency, weights: np.ndarray, cues: np.ndarray, sequential: bool, max_sweeps: int
) -> None:
    """Overwrite each row of `cues` with its final state."""
    n = cues.shape[1]
    while len(cues):
        if len(cues) >= _MIN_SIMD_CUES:
            workspace = allocate_rows(3 * n, np.float32).reshape(3, n, FLOAT_LANES)
        else:
            workspace = np.zeros((3, n), np.float32)
        lanes = workspace.reshape(3, n, -1)
        batch, cues = cues[: lanes.shape[2]], cues[lanes.shape[2] :]
        # The cue is propagated as a change from 0. Padding lanes stay at 0.
        lanes[:2, :, : len(batch)] = batch.T
        pending = np.ones(n, bool)
        for chunk in iter_chunks(max_sweeps, 2 * (n + len(weights))):
            if _run_sweeps(arcs, weights, workspace, pending, sequential, chunk.stop - chunk.start):
                break
        batch[:] = lanes[0, :, : len(batch)].T
