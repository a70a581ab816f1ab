"""Event-driven weights of the Levy minimal model.

The rule w_ij += rate z_j (z_i - w_ij) multiplies all weights into j by one factor, and then adds
one constant to those whose input is active. The weights are therefore stored as

    w_ij = scale_j (base_j + residual_ij + sum over phases p of active_pi increment_pj),

and learning changes only scale_j and the increments. When active_pi changes, residual_ij
compensates for increment_pj, so that w_ij is unchanged. Running sums over the active inputs give
the excitation.

A trial has three phases, each with its own active set and sums. The inputs are the driven neurons
at step 1 (`DRIVEN`), and also the previous winners at step 2 (`EARLY`) and afterwards (`LATE`).
Successive trials have similar winners in one phase, so few neurons are toggled after the first.
"""

from typing import NamedTuple

import numpy as np

from swlib._core.jit import inner, kernel
from swlib.graphs.adjacency import Adjacency

DRIVEN, EARLY, LATE = range(3)
PHASE_COUNT = 3
_MIN_SCALE = 1e-200


class Synapses(NamedTuple):
    """The CSR arrays, `residual` for each arc, and `scale` and `base` for each neuron.

    A neuron's row of `residual` is allocated when it first becomes active, at `row_offsets`;
    until then its offset is -1 and its residuals are 0. The last offset is the allocated size.
    """

    indptr: np.ndarray
    indices: np.ndarray
    residual: np.ndarray
    scale: np.ndarray
    base: np.ndarray
    row_offsets: np.ndarray = np.empty(0, np.int64)  # omitted from pickles


class Inputs(NamedTuple):
    """Arrays of shape (PHASE_COUNT, n), except `shared_count`, of shape (n,).

    Driven neurons are `active` only in the row `DRIVEN`, but every phase's `active_count` of
    inputs and `weight_sum` (of w_ij / scale_j - base_j) include them. `shared_count` counts the
    inputs that are active in both `EARLY` and `LATE`.
    """

    active: np.ndarray
    active_count: np.ndarray
    weight_sum: np.ndarray
    increment: np.ndarray
    shared_count: np.ndarray


def make_synapses(arcs: Adjacency, initial_weight: float) -> Synapses:
    """Return the synapses on `arcs`, all with `initial_weight`."""
    n = len(arcs.indptr) - 1
    row_offsets = np.full(n + 1, -1)
    row_offsets[-1] = 0
    return Synapses(*arcs, np.empty(0), np.ones(n), np.full(n, initial_weight), row_offsets)


def reserve_residuals(synapses: Synapses) -> Synapses:
    """Return `synapses` with memory for every row of residuals, as the kernels require."""
    if len(synapses.residual):
        return synapses
    return synapses._replace(residual=np.empty(len(synapses.indices)))


def make_inactive_inputs(n: int) -> Inputs:
    """Return the inputs of `n` neurons, with none active."""
    active, count, weight_sum, increment = (
        np.zeros((PHASE_COUNT, n), dtype) for dtype in (np.bool_, np.int32, float, float)
    )
    return Inputs(active, count, weight_sum, increment, np.zeros(n, np.int32))


def get_residuals(synapses: Synapses) -> np.ndarray:
    """Return the residual of every arc, in the order of `indices`."""
    offsets, degrees = synapses.row_offsets[:-1], np.diff(synapses.indptr)
    arcs, residuals = np.flatnonzero(np.repeat(offsets >= 0, degrees)), np.zeros(degrees.sum())
    shifts = np.repeat(offsets - synapses.indptr[:-1], degrees)
    residuals[arcs] = synapses.residual[arcs + shifts[arcs]]
    return residuals


@inner
def _allocate_row(synapses: Synapses, neuron: int, degree: int) -> None:
    offset = synapses.row_offsets[neuron] = synapses.row_offsets[-1]
    synapses.row_offsets[-1] += degree
    synapses.residual[offset : offset + degree] = 0


@inner
def _toggle_arcs(
    targets: np.ndarray, residual: np.ndarray, arrays: tuple, sign: int, is_shared: bool
) -> None:
    count, weight_sum, increment, shared_count, other_increment = arrays
    for arc in range(len(targets)):
        target, old = targets[arc], residual[arc]
        new = old - sign * increment[target]
        weight = old if sign > 0 else new
        if is_shared:
            weight += other_increment[target]
            shared_count[target] += sign
        residual[arc] = new
        weight_sum[target] += sign * weight
        count[target] += sign


@inner
def toggle_neuron(
    synapses: Synapses, inputs: Inputs, phase: int, neuron: int, has_increments: bool
) -> None:
    """Activate or deactivate `neuron` in `phase`, without changing any weight.

    `has_increments` may be false if the increments of `phase` are all 0.
    """
    targets = synapses.indices[synapses.indptr[neuron] : synapses.indptr[neuron + 1]]
    is_active = inputs.active[phase, neuron] = not inputs.active[phase, neuron]
    count, other_phase = inputs.active_count[phase], EARLY if phase == LATE else LATE
    if synapses.row_offsets[neuron] < 0:
        _allocate_row(synapses, neuron, len(targets))
        if not has_increments:
            for arc in range(len(targets)):
                count[targets[arc]] += 1
            return
    residual = synapses.residual[synapses.row_offsets[neuron] :]
    arrays = (
        count, inputs.weight_sum[phase], inputs.increment[phase], inputs.shared_count,
        inputs.increment[other_phase],
    )  # fmt: skip
    # Constant arguments give four loops without branches.
    is_shared = inputs.active[other_phase, neuron]
    if is_active and is_shared:
        _toggle_arcs(targets, residual, arrays, 1, True)
    elif is_shared:
        _toggle_arcs(targets, residual, arrays, -1, True)
    elif is_active:
        _toggle_arcs(targets, residual, arrays, 1, False)
    else:
        _toggle_arcs(targets, residual, arrays, -1, False)


@inner
def initialise_phase(inputs: Inputs, phase: int) -> None:
    """Give `phase` the inputs of the phase before it."""
    for j in range(len(inputs.shared_count)):
        inputs.active[phase, j] = phase == LATE and inputs.active[EARLY, j]
        inputs.active_count[phase, j] = inputs.shared_count[j] = inputs.active_count[phase - 1, j]
        inputs.weight_sum[phase, j] = inputs.weight_sum[phase - 1, j]


@kernel
def apply_increments(synapses: Synapses, inputs: Inputs) -> None:
    """Add the increments to the residuals of the active neurons, and reset them to 0."""
    indptr = synapses.indptr
    for phase in range(PHASE_COUNT):
        increment = inputs.increment[phase]
        for neuron in range(len(increment)):
            if inputs.active[phase, neuron]:
                targets = synapses.indices[indptr[neuron] : indptr[neuron + 1]]
                residual = synapses.residual[synapses.row_offsets[neuron] :]
                for arc in range(len(targets)):
                    residual[arc] += increment[targets[arc]]
        for j in range(len(increment)):
            increment[j] = 0


@inner
def _fold_scales(synapses: Synapses, inputs: Inputs) -> None:
    """Multiply the scales into the stored terms and reset them to 1, to prevent underflow."""
    indptr, indices, residual, scale, base, row_offsets = synapses
    for neuron in range(len(scale)):
        if row_offsets[neuron] >= 0:
            for arc in range(indptr[neuron], indptr[neuron + 1]):
                residual[row_offsets[neuron] + arc - indptr[neuron]] *= scale[indices[arc]]
    for j in range(len(scale)):
        for phase in range(PHASE_COUNT):
            inputs.weight_sum[phase, j] *= scale[j]
            inputs.increment[phase, j] *= scale[j]
        base[j] *= scale[j]
        scale[j] = 1


@inner
def update_weights(
    synapses: Synapses, inputs: Inputs, phase: int, firing: np.ndarray, factor: float
) -> None:
    """Multiply z_i - w_ij by `factor`, for each j in `firing`. With `phase` -1, every z_i is 0."""
    _, count, weight_sum, increment, shared_count = inputs
    needs_rescaling = False
    for j in firing:
        synapses.scale[j] = scale = synapses.scale[j] * factor
        needs_rescaling |= scale < _MIN_SCALE
        if phase < DRIVEN:
            continue
        gain = (1 - factor) / scale
        increment[DRIVEN, j] += gain
        # Each sum gains once for each of its inputs that is also active in `phase`.
        driven_count = early_count = late_count = count[DRIVEN, j]
        if phase == EARLY:
            increment[EARLY, j] += gain
            early_count, late_count = count[EARLY, j], shared_count[j]
        elif phase == LATE:
            increment[LATE, j] += gain
            early_count, late_count = shared_count[j], count[LATE, j]
        weight_sum[DRIVEN, j] += gain * driven_count
        weight_sum[EARLY, j] += gain * early_count
        weight_sum[LATE, j] += gain * late_count
    if needs_rescaling:
        _fold_scales(synapses, inputs)
