"""Self-sustained activity in excitable integrate-and-fire cells (Roxin et al. 2004)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import brentq

from swlib._core.jit import kernel
from swlib._core.validation import (
    check_instance,
    check_integer,
    check_number,
    check_option,
    convert_to_array,
)
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.graph import MAX_NODES, check_node_indices
from swlib.neurons.spikes import Spikes, get_step_count, record_spikes

type DensityEstimate = Literal["mean-field", "doubling"]

# After this many time constants, exp(-t/tau) is below the float64 rounding error of a voltage.
_DECAY_CUTOFF = 40


@dataclass(frozen=True)
class ExcitableCell:
    """The parameters of an excitable leaky integrate-and-fire cell.

    The voltage follows tau dV/dt = drive - V. A cell fires when V reaches 1, and is reset to 0.

    Parameters
    ----------
    drive
        Resting voltage, in [0, 1), so that a cell without input never fires.
    coupling
        Voltage that a spike adds to each target, >= 0.
    tau
        Membrane time constant, >= 1e-6.
    delay
        Synaptic delay, >= 1e-6, in the unit of `tau`.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Roxin, A., Riecke, H. and Solla, S. A. (2004). Self-sustained activity in a small-world
    network of excitable neurons. Physical Review Letters 92, 198101.

    Examples
    --------
    >>> from swlib.neurons import ExcitableCell
    >>> ExcitableCell(delay=1.5)
    ExcitableCell(drive=0.85, coupling=0.2, tau=10.0, delay=1.5)
    """

    drive: float = 0.85
    coupling: float = 0.2
    tau: float = 10.0
    delay: float = 1.0

    def __post_init__(self) -> None:
        vars(self).update(
            drive=check_number("drive", self.drive, 0, 1),
            coupling=check_number("coupling", self.coupling),
            tau=check_number("tau", self.tau, 1e-6),
            delay=check_number("delay", self.delay, 1e-6),
        )
        if self.drive == 1:
            raise ValueError(f"drive must be < 1, the firing threshold, got {self.drive}")

    def recovery_time(self, *, echo: bool = True) -> float:
        """Return the time after a spike until a single input can fire the cell again.

        It equals tau ln((drive - e) / (drive + coupling - 1)), where
        e = coupling exp(2 delay / tau) with `echo`, and 0 without.

        Parameters
        ----------
        echo
            Whether to include the input that a cell in a travelling wave receives from its
            successor, two delays after its own spike.

        Returns
        -------
        float
            The recovery time, in the unit of `tau`.

        Raises
        ------
        ValueError
            If drive + coupling <= 1, or if the echo alone fires the cell.

        Examples
        --------
        >>> from swlib.neurons import ExcitableCell
        >>> round(ExcitableCell().recovery_time(), 2)
        24.94
        """
        margin = self.drive + self.coupling - 1
        if margin <= 0:
            raise ValueError(
                "drive + coupling must be > 1 for a single input to fire a cell, "
                f"got {self.drive} + {self.coupling}"
            )
        if not echo:
            return self.tau * math.log(self.drive / margin) if self.coupling < 1 else 0.0
        if self.recovery_time(echo=False) <= 2 * self.delay:
            raise ValueError(
                f"the echo alone fires the cell with delay={self.delay} and "
                f"coupling={self.coupling}; lower delay or coupling"
            )
        deficit = self.drive * math.exp(-2 * self.delay / self.tau) - self.coupling
        return 2 * self.delay + self.tau * math.log(max(deficit / margin, 1))


@kernel
def _run_steps(
    arcs: Adjacency, parameters: tuple, state: tuple, start: int, stop: int, counts: np.ndarray,
    cells: np.ndarray,
) -> int:  # fmt: skip
    drive, coupling, decay = parameters
    voltage, last_update_step, fired = state
    spike_count = 0
    for step in range(start, stop):
        if spike_count + len(voltage) > len(cells):
            return step
        step_start = spike_count
        if step == 0:
            for cell in np.flatnonzero(voltage >= 1):
                cells[spike_count] = cell
                spike_count += 1
        for sender in fired[: counts[step - 1] if step else 0]:
            for arc in range(arcs.indptr[sender], arcs.indptr[sender + 1]):
                cell = arcs.indices[arc]
                # Voltages are updated lazily, when a cell receives a spike.
                elapsed, previous = step - last_update_step[cell], voltage[cell]
                if elapsed:
                    previous = drive + (previous - drive) * decay[min(elapsed, len(decay) - 1)]
                voltage[cell], last_update_step[cell] = previous + coupling, step
                if previous < 1 <= previous + coupling:
                    cells[spike_count] = cell
                    spike_count += 1
        counts[step] = spike_count - step_start
        for index in range(spike_count - step_start):
            fired[index] = cells[step_start + index]
            voltage[fired[index]] = 0
    return stop


def excitable_network(
    graph: GraphLike,
    duration: float = 2000.0,
    *,
    kicked: ArrayLike = (0,),
    cell: ExcitableCell = ExcitableCell(),
) -> Spikes:
    """Simulate a resting network of excitable cells after one stimulus at time 0.

    Spikes occur at multiples of the delay, so the simulation has no discretisation error.

    Parameters
    ----------
    graph
        The network. An arc from i to j is a synapse onto j; weights are ignored.
    duration
        Simulated time in the unit of `cell.tau`, from 1 to 100,000,000 delays.
    kicked
        Indices of the cells that fire at time 0.
    cell
        The parameters of every cell.

    Returns
    -------
    Spikes
        The spikes, with one step per delay. Activity persists if `counts[-1]` is not 0.

    Raises
    ------
    TypeError
        If `cell` is not an `ExcitableCell`.
    ValueError
        If `graph` has no nodes, `duration` or an index is out of range, or the run exceeds
        200,000,000 spikes.

    References
    ----------
    Roxin, A., Riecke, H. and Solla, S. A. (2004). Self-sustained activity in a small-world
    network of excitable neurons. Physical Review Letters 92, 198101.

    Examples
    --------
    On a ring without shortcuts, two wavefronts annihilate after one spike per cell:

    >>> from swlib.neurons import excitable_network, shortcut_ring
    >>> excitable_network(shortcut_ring(6, 0, seed=0), 5).counts.tolist()
    [1, 2, 2, 1, 0, 0]
    """
    g = check_nonempty_graph(graph)
    step_count = get_step_count(duration, check_instance("cell", cell, ExcitableCell).delay)
    voltage = np.full(g.n_nodes, cell.drive)
    voltage[check_node_indices("kicked", convert_to_array("kicked", kicked), g.n_nodes)] = 1
    decay_steps = min(step_count, math.ceil(_DECAY_CUTOFF * cell.tau / cell.delay))
    decay = np.exp(-np.arange(decay_steps + 1) * cell.delay / cell.tau)
    parameters = cell.drive, cell.coupling, decay
    state = voltage, np.zeros(g.n_nodes, np.int32), np.empty(g.n_nodes, np.uint32)
    run_steps = partial(_run_steps, get_adjacency(g), parameters, state)
    return record_spikes(run_steps, g, step_count, cell.delay)


def critical_density(
    n: int,
    *,
    estimate: DensityEstimate = "mean-field",
    cell: ExcitableCell = ExcitableCell(),
) -> float:
    """Estimate the shortcut density above which self-sustained activity fails.

    This is the p at which a wave traverses `shortcut_ring(n, p)` in one recovery time, T delays.

    Parameters
    ----------
    n
        Number of cells, >= 3.
    estimate
        "doubling" solves log2(1 + pn) = 2pT: the number of wavefronts doubles every 1/(2p)
        steps. "mean-field" accounts for colliding wavefronts, and solves a tanh(apT/2) = 1 with
        a = sqrt(1 + 4/(pn)).
    cell
        The parameters of every cell.

    Returns
    -------
    float
        The critical number of shortcuts per cell.

    Raises
    ------
    TypeError
        If `cell` is not an `ExcitableCell`.
    ValueError
        If a parameter is invalid, or `n` is so small that the equation has no solution.

    References
    ----------
    Roxin, A., Riecke, H. and Solla, S. A. (2004). Self-sustained activity in a small-world
    network of excitable neurons. Physical Review Letters 92, 198101.

    Examples
    --------
    >>> from swlib.neurons import critical_density
    >>> round(critical_density(1000), 3), round(critical_density(1000, estimate="doubling"), 3)
    (0.213, 0.144)
    """

    n = check_integer("n", n, 3, MAX_NODES)
    check_option("estimate", estimate, get_args(DensityEstimate.__value__))
    recovery = check_instance("cell", cell, ExcitableCell).recovery_time() / cell.delay

    def compute_residual(p: float) -> float:
        if estimate == "doubling":
            return math.log1p(p * n) / (2 * p * math.log(2)) - recovery
        a = math.sqrt(1 + 4 / (p * n))
        return 2 * math.atanh(1 / a) / (a * p) - recovery

    low, high = 1e-6 / n, 100.0
    if compute_residual(low) <= 0:
        raise ValueError(
            f"n={n} is too small: at every p, a wave traverses the ring within the recovery time "
            f"of {recovery:.3g} delays"
        )
    return float(brentq(compute_residual, low, high))
