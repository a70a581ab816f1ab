"""Hodgkin-Huxley cells coupled by excitatory synapses (Lago-Fernández et al. 2000)."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import Seed, check_number, check_option, convert_to_array, make_rng
from swlib.graphs.adjacency import get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.graph import check_node_indices
from swlib.neurons.channels import MEMBRANES, CellType
from swlib.neurons.integrator import CURRENT, LEAK, STEP_OVER_C, Model, V, pack_variables, run_steps
from swlib.neurons.spikes import Spikes, get_step_count, record_spikes

# In ms. Below MIN_DT float32 rounding error dominates; above MAX_DT a spike is not resolved.
MIN_DT, MAX_DT = 0.001, 0.1
PULSE_MS = 1.0
START_MV = -65.0


class Response(NamedTuple):
    """The result of `hodgkin_huxley_network`.

    Attributes
    ----------
    spikes
        The spikes, with times in ms.
    mean_voltage
        The mean membrane potential in mV at each of `spikes.step_times`.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import hodgkin_huxley_network
    >>> response = hodgkin_huxley_network(sw.ring_lattice(20, 4), 60, seed=0)
    >>> response.mean_voltage.shape == response.spikes.step_times.shape
    True
    """

    spikes: Spikes
    mean_voltage: np.ndarray


def hodgkin_huxley_network(
    graph: GraphLike,
    duration: float = 200.0,
    *,
    cell: CellType = "traub-miles",
    stimulated: ArrayLike | None = None,
    current: float = 1.5,
    onset: float = 50.0,
    coupling: float = 0.015,
    rise: float = 2.0,
    decay: float = 0.5,
    spread: float = 0.1,
    dt: float = 0.025,
    seed: Seed = None,
) -> Response:
    """Simulate the response of a Hodgkin-Huxley network to a current step.

    C dV/dt = I - gL (V - EL) - gNa m^3 h (V - ENa) - gK n^4 (V - EK) - coupling V sum_j r_j,
    summed over the presynaptic cells j. A spike, an upward crossing of 0 mV, sets T = 1 for 1 ms
    in dr/dt = rise T (1 - r) - decay r; a crossing during that pulse is ignored.

    Parameters
    ----------
    graph
        The network. An arc from i to j is a synapse onto j; weights are ignored.
    duration
        Simulated time in ms, from one step to 100,000,000 steps.
    cell
        The cell type. The "squid" cell needs about `current=15, coupling=0.15` to fire.
    stimulated
        Indices of the cells that receive the current; by default the first tenth.
    current
        Injected current: from -2.7 to 143 nA for "traub-miles", from -30 to 3,600 uA/cm^2 for
        "squid".
    onset
        Start of the current in ms, from 0 to `duration`.
    coupling
        Peak synaptic conductance, from 0 to 1e6: uS for "traub-miles", mS/cm^2 for "squid".
    rise
        Synaptic opening rate per ms, from 1e-6 to 1e6.
    decay
        Synaptic closing rate per ms, from 0 to 1e6.
    spread
        Heterogeneity, from 0 to 0.9. Each cell's C and gL are scaled by independent factors,
        uniform on [1 - spread, 1 + spread].
    dt
        Time step in ms, from 0.001 to 0.1. It must divide 1 ms.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    Response
        The spikes and the mean voltage at each step.

    Raises
    ------
    ValueError
        If `graph` has no nodes, a parameter is out of range, or the run exceeds 200,000,000
        spikes.

    References
    ----------
    Hodgkin, A. L. and Huxley, A. F. (1952). A quantitative description of membrane current and
    its application to conduction and excitation in nerve. The Journal of Physiology 117,
    500-544.

    Lago-Fernández, L. F., Huerta, R., Corbacho, F. and Sigüenza, J. A. (2000). Fast response
    and temporal coherent oscillations in small-world networks. Physical Review Letters 84,
    2758.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import hodgkin_huxley_network
    >>> g = sw.watts_strogatz(200, 30, 0.1, seed=0)
    >>> spikes, mean_voltage = hodgkin_huxley_network(g, 70, seed=0)
    >>> bool(50 < spikes.first_times.min() < spikes.first_times.max() < 56)
    True
    """
    g = check_nonempty_graph(graph)
    n, membrane = g.n_nodes, MEMBRANES[check_option("cell", cell, MEMBRANES)]
    dt = check_number("dt (in ms)", dt, MIN_DT, MAX_DT)
    if not math.isclose(PULSE_MS / dt, round(PULSE_MS / dt), rel_tol=1e-6):
        raise ValueError(f"dt must divide the {PULSE_MS:g} ms transmitter pulse, got {dt}")
    step_count = get_step_count(duration, dt)
    rise, decay = check_number("rise", rise, 1e-6, 1e6), check_number("decay", decay, 0, 1e6)
    model = Model(
        is_squid=cell == "squid",
        membrane=membrane,
        dt=dt,
        coupling=check_number("coupling", coupling, 0, 1e6),
        plateau=rise / (rise + decay),
        fast_rate=(rise + decay) * dt,
        slow_rate=decay * dt,
        pulse_steps=round(PULSE_MS / dt),
        onset_step=round(check_number("onset", onset, 0, step_count * dt) / dt),
    )
    # Stronger currents push the voltage far outside the range that the gates were fitted to.
    min_current, max_current = round(-100 * membrane.g_leak, 1), round(100 * membrane.g_potassium)
    current = check_number(f"current into a {cell} cell", current, min_current, max_current)
    drive = np.zeros(n)
    stimulated_cells = (
        np.arange(-(-n // 10)) if stimulated is None else convert_to_array("stimulated", stimulated)
    )
    drive[check_node_indices("stimulated", stimulated_cells, n)] = current
    scales = 1 + check_number("spread", spread, 0, 0.9) * make_rng(seed).uniform(-1, 1, (2, n))
    variables: dict[int, tuple[np.ndarray | float, float]] = {
        V: (START_MV, START_MV),
        STEP_OVER_C: (dt / (membrane.capacitance * scales[0]), 0.0),
        LEAK: (membrane.g_leak * scales[1], membrane.g_leak),
        CURRENT: (drive, 0.0),
    }
    mean_voltage = np.full(step_count + 1, START_MV)
    pulses = np.zeros(n), np.zeros(n, np.int64), np.zeros(n, np.int32), np.zeros(2, np.int64)
    state = pack_variables(variables, n), *pulses, mean_voltage
    spikes = record_spikes(partial(run_steps, get_adjacency(g), model, state), g, step_count, dt)
    return Response(spikes, mean_voltage)
