"""The stochastic excitatory model of seizures and bursts (Netoff et al. 2004)."""

from functools import partial

import numpy as np

from swlib._core.jit import kernel
from swlib._core.validation import (
    Seed,
    check_instance,
    check_integer,
    check_number,
    check_probability,
    make_rng,
)
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.neurons.spikes import MAX_STEPS, Spikes, get_step_count, record_spikes

STEP_MS = 3.7


@kernel
def _run_steps(
    arcs: Adjacency, parameters: tuple, state: tuple, start: int, stop: int, counts: np.ndarray,
    cells: np.ndarray,
) -> int:  # fmt: skip
    single_input, spontaneous_rate, refractory_steps = parameters
    inputs, ready_step, rng = state
    n, spike_count = len(inputs), 0
    for step in range(start, stop):
        if spike_count + n > len(cells):
            return step
        # Spontaneous spikes are rare, so sample the gaps between them. Each counts as two inputs.
        position = rng.standard_exponential() / spontaneous_rate
        while position < n:
            inputs[np.int64(position)] = 2
            position = np.floor(position) + 1 + rng.standard_exponential() / spontaneous_rate
        step_start = spike_count
        for cell in range(n):
            input_count, inputs[cell] = inputs[cell], 0
            if (input_count > 0) & (ready_step[cell] <= step) and (
                input_count > 1 or rng.random() < single_input
            ):
                ready_step[cell] = step + refractory_steps + 1
                cells[spike_count] = cell
                spike_count += 1
        counts[step] = spike_count - step_start
        for sender in cells[step_start:spike_count]:
            for arc in range(arcs.indptr[sender], arcs.indptr[sender + 1]):
                inputs[arcs.indices[arc]] += 1
    return stop


def stochastic_network(
    graph: GraphLike,
    duration: float = 10_000.0,
    *,
    single_input: float = 0.025,
    spontaneous_hz: float = 0.0315,
    refractory_steps: int = 10,
    seed: Seed = None,
) -> Spikes:
    """Simulate the stochastic epilepsy model from rest, in steps of one 3.7 ms synaptic delay.

    A non-refractory cell fires with probability 1 if two or more of its inputs fired in the
    previous step, and with probability `single_input` if one did. It also fires spontaneously.

    Parameters
    ----------
    graph
        The network. An arc from i to j is a synapse onto j; weights are ignored.
    duration
        Simulated time in ms, from one step to 100,000,000 steps.
    single_input
        Probability that a single input spike fires a cell.
    spontaneous_hz
        Spontaneous firing rate of a cell in Hz, >= 0.
    refractory_steps
        Number of steps after a spike during which a cell cannot fire.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    Spikes
        The spikes, with times in ms.

    Raises
    ------
    ValueError
        If `graph` has no nodes, a parameter is out of range, or the run exceeds 200,000,000
        spikes.

    References
    ----------
    Netoff, T. I., Clewley, R., Arno, S., Keck, T. and White, J. A. (2004). Epilepsy in
    small-world networks. The Journal of Neuroscience 24, 8075-8083.

    Examples
    --------
    >>> from swlib.neurons import directed_ring, stochastic_network
    >>> spikes = stochastic_network(directed_ring(3000, 90, 0.1, seed=0), 1000, seed=0)
    >>> bool(spikes.counts.max() > 1000)  # a burst
    True
    """
    g = check_nonempty_graph(graph)
    step_count = get_step_count(duration, STEP_MS)
    parameters = (
        check_probability("single_input", single_input),
        check_number("spontaneous_hz", spontaneous_hz) * STEP_MS / 1000,
        check_integer("refractory_steps", refractory_steps, 0, MAX_STEPS),
    )
    state = np.zeros(g.n_nodes, np.int32), np.zeros(g.n_nodes, np.int32), make_rng(seed)
    return record_spikes(
        partial(_run_steps, get_adjacency(g), parameters, state), g, step_count, STEP_MS
    )


def activity_summary(spikes: Spikes, *, skip: float = 1000.0) -> dict[str, float]:
    """Return the mean firing rate and the fraction of quiescent steps.

    Parameters
    ----------
    spikes
        The result of a simulation, with times in ms.
    skip
        Initial transient to exclude, in ms, from 0 to the duration.

    Returns
    -------
    dict
        `rate` is in spikes per cell per second. `quiet` is the fraction of steps in which at
        most 0.1% of the cells fire: near 0 for sustained activity, above 0.5 for bursts.

    Raises
    ------
    TypeError
        If `spikes` is not a `Spikes`.
    ValueError
        If `skip` is out of range.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.neurons import Spikes, activity_summary
    >>> spikes = Spikes(10, 5.0, counts=np.array([2, 0]), cells=np.array([3, 7]))
    >>> activity_summary(spikes, skip=0)
    {'rate': 20.0, 'quiet': 0.5}
    """
    check_instance("spikes", spikes, Spikes)
    counts = spikes.counts[
        spikes.step_times >= check_number("skip", skip, 0, spikes.step_times[-1])
    ]
    return {
        "rate": float(1000 * counts.mean() / (spikes.n_cells * spikes.dt)),
        "quiet": float(np.mean(1000 * counts <= spikes.n_cells)),
    }
