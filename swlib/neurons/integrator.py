"""The time step of a Hodgkin-Huxley network, vectorised over 16 cells in float32."""

import math
from typing import Any, NamedTuple

import numpy as np

from swlib._core.jit import inner, kernel
from swlib._core.simd import (
    FLOAT_LANES,
    allocate_rows,
    any_above,
    broadcast,
    exp,
    load,
    store,
    sum_lanes,
    where_less,
)
from swlib.graphs.adjacency import Adjacency
from swlib.neurons.channels import (
    Membrane,
    compute_exponentials,
    compute_squid_rates,
    compute_traub_miles_rates,
)

# One block of SIMD rows holds the variables of 16 cells. The total open fraction of a cell's
# synapses is PULSE_COUNT * plateau + FAST + SLOW: see `_switch_pulse`.
V, M, H, N, PULSE_COUNT, FAST, SLOW, LEAK, STEP_OVER_C, CURRENT, CROSSED = range(11)
BLOCK_ROWS = 11
_SCRATCH_ROWS = 6  # per block
_TILE_BLOCKS = 16  # with their scratch rows, these fit in the L1 cache


class Model(NamedTuple):
    is_squid: bool
    membrane: Membrane
    dt: float
    coupling: float
    plateau: float  # the steady-state open fraction of a synapse during a pulse
    fast_rate: float  # per step, with transmitter
    slow_rate: float  # per step, without transmitter
    pulse_steps: int
    onset_step: int


# Each variable obeys dx/dt = gain - rate x. For constant gain and rate, it approaches the limit
# gain / rate by the factor exp(-rate dt) per step. The update is split into short loops, linked
# by `scratch` rows: a processor overlaps their iterations, but not those of one long loop.


@inner
def _store_equation(scratch: np.ndarray, row: int, gain: Any, rate: Any, dt: Any) -> None:
    store(scratch, row, gain / rate)
    store(scratch, row + 1, rate * -dt)


@inner
def _solve_equation(scratch: np.ndarray, row: int, value: Any) -> Any:
    limit = load(scratch, row)
    return limit + (value - limit) * exp(load(scratch, row + 1))


@inner
def _update_gates(rows: np.ndarray, scratch: np.ndarray, is_squid: bool, dt: float) -> None:
    block_count = len(rows) // BLOCK_ROWS
    for block in range(block_count):
        first, second = compute_exponentials(load(rows, block * BLOCK_ROWS + V), is_squid)
        store(scratch, block * _SCRATCH_ROWS, first)
        store(scratch, block * _SCRATCH_ROWS + 1, second)
    for block in range(block_count):
        v, row = load(rows, block * BLOCK_ROWS + V), block * _SCRATCH_ROWS
        first, second = load(scratch, row), load(scratch, row + 1)
        am, bm, ah, bh, an, bn = (
            compute_squid_rates(v, first, second)
            if is_squid
            else compute_traub_miles_rates(v, first, second)
        )
        _store_equation(scratch, row, am, am + bm, dt)
        _store_equation(scratch, row + 2, ah, ah + bh, dt)
        _store_equation(scratch, row + 4, an, an + bn, dt)
    for gate in range(3):
        for block in range(block_count):
            row, scratch_row = block * BLOCK_ROWS + M + gate, block * _SCRATCH_ROWS + 2 * gate
            store(rows, row, _solve_equation(scratch, scratch_row, load(rows, row)))


@inner
def _update_voltages(
    rows: np.ndarray, scratch: np.ndarray, model: Model, decays: tuple, driven: bool
) -> None:
    """Advance the voltages, and add them to the last row of `scratch`."""
    membrane, block_count = model.membrane, len(rows) // BLOCK_ROWS
    fast_decay, slow_decay = decays
    for block in range(block_count):
        base = block * BLOCK_ROWS
        # Flush denormals to zero: arithmetic on them is slow on some processors.
        fast, slow = load(rows, base + FAST) * fast_decay, load(rows, base + SLOW) * slow_decay
        store(rows, base + FAST, (fast + 1e-20) - 1e-20)
        store(rows, base + SLOW, (slow + 1e-20) - 1e-20)
        synaptic = model.coupling * (load(rows, base + PULSE_COUNT) * model.plateau + fast + slow)
        m, n, leak = load(rows, base + M), load(rows, base + N), load(rows, base + LEAK)
        sodium = membrane.g_sodium * m * (m * m) * load(rows, base + H)
        potassium = membrane.g_potassium * (n * n) * (n * n)
        gain = (
            sodium * membrane.e_sodium + potassium * membrane.e_potassium + leak * membrane.e_leak
        )
        if driven:
            gain += load(rows, base + CURRENT)
        rate = sodium + potassium + leak + synaptic
        _store_equation(scratch, block * _SCRATCH_ROWS, gain, rate, load(rows, base + STEP_OVER_C))
    lane_sums = load(scratch, len(scratch) - 1)
    for block in range(block_count):
        base = block * BLOCK_ROWS
        old = load(rows, base + V)
        new = _solve_equation(scratch, block * _SCRATCH_ROWS, old)
        store(rows, base + V, new)
        store(rows, base + CROSSED, where_less(old, 0, where_less(new, 0, 0, 1), 0))
        lane_sums += new
    store(scratch, len(scratch) - 1, lane_sums)


@inner
def _switch_pulse(
    arcs: Adjacency,
    values: np.ndarray,
    cell: int,
    sign: float,
    open_fraction: float,
    plateau: float,
) -> None:
    """Start (`sign` 1) or end (-1) the transmitter pulse of `cell`. `values` is the rows, in 1-D.

    Synapses in a pulse approach `plateau` at one rate, and all others decay at another. A target
    therefore stores only the number in a pulse (PULSE_COUNT), their total offset from `plateau`
    (FAST) and the sum of the others (SLOW), and is updated only when a pulse starts or ends.
    """
    count_change, fast, slow = (
        np.float32(sign),
        np.float32(sign * (open_fraction - plateau)),
        np.float32(sign * open_fraction),
    )
    for arc in range(arcs.indptr[cell], arcs.indptr[cell + 1]):
        target = np.int64(arcs.indices[arc])
        index = target + target // FLOAT_LANES * (FLOAT_LANES * (BLOCK_ROWS - 1))
        values[np.uint64(index + PULSE_COUNT * FLOAT_LANES)] += count_change
        values[np.uint64(index + FAST * FLOAT_LANES)] += fast
        values[np.uint64(index + SLOW * FLOAT_LANES)] -= slow


@kernel
def run_steps(
    arcs: Adjacency, model: Model, state: tuple, start: int, stop: int, counts: np.ndarray,
    cells: np.ndarray,
) -> int:  # fmt: skip
    rows, open_fraction, pulse_end, queue, queue_counters, mean_voltage = state
    n, spike_count = len(open_fraction), 0
    row_bits, values = rows.view(np.int32), rows.ravel()
    scratch = allocate_rows(_TILE_BLOCKS * _SCRATCH_ROWS + 1, np.float32)
    decays = math.exp(-model.fast_rate), math.exp(-model.slow_rate)
    pulse_decay = math.exp(-model.fast_rate * model.pulse_steps)
    for step in range(start, stop):
        if spike_count + n > len(cells):
            return step
        store(scratch, len(scratch) - 1, broadcast(0.0))
        for tile_start in range(0, len(rows), _TILE_BLOCKS * BLOCK_ROWS):
            tile = rows[tile_start : tile_start + _TILE_BLOCKS * BLOCK_ROWS]
            # Gates and synapses are staggered half a step from the voltage, which makes the method
            # second order. A very long first step initialises the gates to their steady state.
            _update_gates(tile, scratch, model.is_squid, model.dt if step else 1e9)
            if step:
                _update_voltages(tile, scratch, model, decays, step > model.onset_step)
        if step == 0:
            continue
        # The padding lanes of the last block hold identical unstimulated cells.
        padding = -n % FLOAT_LANES * np.float64(rows[len(rows) - BLOCK_ROWS + V, -1])
        mean_voltage[step] = (sum_lanes(load(scratch, len(scratch) - 1)) - padding) / n
        # Pulses end in FIFO order. `queue_counters` counts the enqueues and the dequeues.
        while (
            queue_counters[1] < queue_counters[0]
            and pulse_end[queue[queue_counters[1] % n]] == step
        ):
            cell = queue[queue_counters[1] % n]
            open_fraction[cell] = (
                model.plateau + (open_fraction[cell] - model.plateau) * pulse_decay
            )
            _switch_pulse(arcs, values, cell, -1.0, open_fraction[cell], model.plateau)
            queue_counters[1] += 1
        step_start = spike_count
        for block in range(len(rows) // BLOCK_ROWS):
            if any_above(load(row_bits, block * BLOCK_ROWS + CROSSED), np.int32(0)):
                for lane in range(min(FLOAT_LANES, n - block * FLOAT_LANES)):
                    cell = cells[spike_count] = block * FLOAT_LANES + lane
                    spike_count += (rows[block * BLOCK_ROWS + CROSSED, lane] > 0) & (
                        pulse_end[cell] <= step
                    )
        counts[step] = spike_count - step_start
        for cell in cells[step_start:spike_count]:
            open_fraction[cell] *= math.exp(model.slow_rate * (pulse_end[cell] - step))
            _switch_pulse(arcs, values, cell, 1.0, open_fraction[cell], model.plateau)
            pulse_end[cell], queue[queue_counters[0] % n] = step + model.pulse_steps, cell
            queue_counters[0] += 1
    return stop


def pack_variables(variables: dict[int, tuple[np.ndarray | float, float]], n: int) -> np.ndarray:
    """Return the SIMD rows for `n` cells, given each variable's (values, padding value)."""
    block_count = -(-n // FLOAT_LANES)
    rows = allocate_rows(block_count * BLOCK_ROWS, np.float32)
    for variable, (values, padding) in variables.items():
        padded = np.full(block_count * FLOAT_LANES, padding)
        padded[:n] = values
        rows[variable::BLOCK_ROWS] = padded.reshape(block_count, FLOAT_LANES)
    return rows
