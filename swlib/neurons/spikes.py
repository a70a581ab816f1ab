"""The spikes of a simulation, and the loop that collects them from a kernel."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
lazy import pandas as pd

from swlib._core.chunking import get_chunk_size
from swlib._core.validation import check_number
from swlib.graphs.graph import Graph

MAX_STEPS = 100_000_000
MAX_SPIKES = 200_000_000
_SPIKES_PER_CALL = 2**17


@dataclass(frozen=True, eq=False)
class Spikes:
    """The spikes of one simulation, grouped by time step. `len` gives the spike count.

    Attributes
    ----------
    n_cells
        Number of cells in the network.
    dt
        Time step: in ms, or for `excitable_network` in the unit of `tau`.
    counts
        Number of spikes at each step; step s is at time s * dt.
    cells
        The cell index of each spike, in time order.

    Examples
    --------
    >>> from swlib.neurons import excitable_network, shortcut_ring
    >>> spikes = excitable_network(shortcut_ring(6, 0, seed=0), 5)
    >>> len(spikes), spikes.first_times.tolist()
    (6, [0.0, 1.0, 2.0, 3.0, 2.0, 1.0])
    """

    n_cells: int
    dt: float
    counts: np.ndarray = field(repr=False)
    cells: np.ndarray = field(repr=False)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def step_times(self) -> np.ndarray:
        """The time of each entry of `counts`."""
        return self.dt * np.arange(len(self.counts))

    @property
    def times(self) -> np.ndarray:
        """The time of each entry of `cells`."""
        return np.repeat(self.step_times, self.counts)

    @property
    def first_times(self) -> np.ndarray:
        """The time of each cell's first spike; inf for a cell that never fired."""
        first_times = np.full(self.n_cells, np.inf)
        np.minimum.at(first_times, self.cells, self.times)
        return first_times

    def to_frame(self) -> pd.DataFrame:
        """Return the spikes as a DataFrame.

        Returns
        -------
        pandas.DataFrame
            One row per spike, with columns `time` and `cell`.

        Examples
        --------
        >>> from swlib.neurons import excitable_network, shortcut_ring
        >>> excitable_network(shortcut_ring(3, 0, seed=0), 1).to_frame()
           time  cell
        0   0.0     0
        1   1.0     1
        2   1.0     2
        """

        return pd.DataFrame({"time": self.times, "cell": self.cells})


def get_step_count(duration: float, dt: float) -> int:
    """Return `duration` / `dt`, rounded to the nearest integer."""
    return round(check_number("duration", duration, dt, MAX_STEPS * dt) / dt)


def record_spikes(
    run_steps: Callable[[int, int, np.ndarray, np.ndarray], int],
    graph: Graph,
    step_count: int,
    dt: float,
) -> Spikes:
    """Collect the spikes of steps 0 to `step_count` from `run_steps(start, stop, counts, cells)`.

    `run_steps` fills `counts` from index `start` and `cells` from index 0. It returns the first
    step that it has not run: `stop`, or an earlier one if `cells` could overflow.
    """
    counts = np.zeros(step_count + 1, np.int64)
    buffer = np.empty(graph.n_nodes + _SPIKES_PER_CALL, np.int32)
    chunk_size = get_chunk_size(32 + 4 * graph.n_nodes + len(graph.indices) / 2)
    batches, step, spike_count = [], 0, 0
    while step <= step_count:
        start, step = step, run_steps(step, min(step + chunk_size, step_count + 1), counts, buffer)
        batches.append(buffer[: counts[start:step].sum()].copy())
        spike_count += len(batches[-1])
        if spike_count > MAX_SPIKES:
            raise ValueError(
                f"the run exceeded {MAX_SPIKES:,} spikes at time {step * dt:g} of "
                f"duration={step_count * dt:g}; shorten the duration"
            )
    return Spikes(graph.n_nodes, dt, counts, np.concatenate(batches))
