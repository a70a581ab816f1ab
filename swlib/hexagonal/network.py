"""The competitive Levy minimal model, on any directed graph."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.chunking import get_chunk_size
from swlib._core.validation import Seed, check_integer, check_probability, make_rng
from swlib.graphs.adjacency import get_adjacency
from swlib.graphs.convert import GraphLike, as_graph
from swlib.graphs.graph import check_node_indices
from swlib.hexagonal.dynamics import Trials, make_workspace, run_steps
from swlib.hexagonal.synapses import (
    Synapses,
    apply_increments,
    get_residuals,
    make_inactive_inputs,
    make_synapses,
    reserve_residuals,
)

MAX_STEPS = 10_000_000
MAX_RECORDED_STATES = 1_000_000_000
# Far above rounding error, and far below the effect of one synapse.
_TIE_BREAK_SCALE = 1e-6
_TIE_BREAKS_PER_BATCH = 2**15


def get_firing_quota(n: int, activity: float) -> int:
    """Return the number of neurons that fire per step: `activity` * `n`, rounded half up."""
    quota = math.floor(check_probability("activity", activity) * n + 0.5)
    if quota == 0:
        raise ValueError(f"activity * n must round to >= 1, got activity={activity:g} and n={n:,}")
    return quota


def make_neuron_mask(name: str, neurons: ArrayLike, n: int) -> np.ndarray:
    """Return `neurons`, a sequence of indices or a boolean mask, as a new mask of length `n`."""
    if np.isscalar(neurons) or neurons is None:
        raise TypeError(f"{name} must be a sequence of neuron indices, got {neurons!r}")
    if isinstance(neurons, np.ndarray) and neurons.dtype == bool:
        if neurons.shape != (n,):
            raise ValueError(f"as a mask, {name} must have shape ({n},), got {neurons.shape}")
        return np.array(neurons)
    mask = np.zeros(n, bool)
    mask[check_node_indices(name, neurons, n)] = True
    return mask


class LevyNetwork:
    """The Levy minimal model: binary k-winners-take-all neurons with Hebbian synapses.

    At each step, neuron j has the excitation y_j = sum_i w_ij z_i(t - 1). The driven neurons
    fire, as do the most excited other neurons, up to a total of `quota`. A neuron without an
    active afferent fires only if driven. Ties are broken in a random order, sampled once per
    trial. Training applies w_ij += rate z_j(t) (z_i(t - 1) - w_ij).

    Every trial starts with all neurons inactive. An instance is not thread-safe.

    Parameters
    ----------
    graph
        The network. An arc from i to j is a synapse onto j; the graph's weights are ignored.
    activity
        Fraction of the neurons that fire per step, from 0 to 1.
    rate
        Learning rate, from 0 to 1.
    initial_weight
        Initial weight of every synapse, from 0 to 1.

    Raises
    ------
    ValueError
        If a parameter is out of range, or `activity` rounds to 0 neurons.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.hexagonal import LevyNetwork
    >>> ring = np.roll(np.eye(4), 1, axis=1)  # 0 -> 1 -> 2 -> 3 -> 0
    >>> network = LevyNetwork(ring, activity=0.5, rate=0.5)
    >>> network.train([0], trials=1, steps=3, seed=0).tolist()
    [True, True, False, False]
    >>> network.weights.round(2).tolist()
    [0.85, 0.4, 0.4, 0.05]
    """

    def __init__(
        self,
        graph: GraphLike,
        *,
        activity: float = 0.1,
        rate: float = 0.01,
        initial_weight: float = 0.4,
    ) -> None:
        self._graph = g = as_graph(graph)
        self._quota = get_firing_quota(g.n_nodes, activity)
        self._rate = check_probability("rate", rate)
        initial_weight = check_probability("initial_weight", initial_weight)
        self._synapses = make_synapses(get_adjacency(g), initial_weight)

    def __getstate__(self) -> dict[str, Any]:
        # The unallocated rows of residuals are uninitialised memory, which must not be saved.
        indptr, indices, _, scale, base, _ = self._synapses
        synapses = Synapses(
            indptr, indices, get_residuals(self._synapses), scale.copy(), base.copy()
        )
        return vars(self) | {"_synapses": synapses}

    def __setstate__(self, state: dict[str, Any]) -> None:
        synapses = state["_synapses"]
        vars(self).update(state)
        self._synapses = synapses._replace(row_offsets=synapses.indptr.astype(np.int64))

    @property
    def quota(self) -> int:
        """The maximum number of neurons that fire per step."""
        return self._quota

    @property
    def weights(self) -> np.ndarray:
        """The weight of each synapse, parallel to the graph's `tails` and `indices`."""
        _, targets, _, scale, base, _ = self._synapses
        return np.clip(scale[targets] * (base[targets] + get_residuals(self._synapses)), 0, 1)

    def train(
        self,
        pattern: ArrayLike,
        trials: int = 20,
        steps: int = 50,
        *,
        record: bool = False,
        seed: Seed = None,
    ) -> np.ndarray:
        """Drive the neurons in `pattern` with learning enabled. Successive calls accumulate.

        Parameters
        ----------
        pattern
            From 1 to `quota` neurons, as indices or a boolean NumPy mask.
        trials
            Number of trials, >= 0.
        steps
            Number of steps per trial, >= 1.
        record
            Whether to return the firing at every step.
        seed
            Integer seed or NumPy Generator; None takes entropy from the operating system.

        Returns
        -------
        numpy.ndarray
            The boolean firing mask of the last step, of shape (n,); with `record`, the masks of
            all steps, of shape (trials, steps, n).

        Raises
        ------
        TypeError
            If `pattern` is a scalar.
        ValueError
            If `pattern` is invalid, trials * steps exceeds 1e7, or the recording would exceed
            1e9 entries.

        Examples
        --------
        >>> import swlib as sw
        >>> from swlib.hexagonal import LevyNetwork
        >>> network = LevyNetwork(sw.ring_lattice(40, 4))
        >>> network.train([0, 1], trials=2, steps=5, record=True, seed=0).shape
        (2, 5, 40)
        """
        driven = self._check_driven("pattern", pattern)
        return self._run_trials(driven, driven, self._rate, trials, steps, record, seed)

    def recall(
        self,
        cue: ArrayLike,
        steps: int = 50,
        *,
        silenced: ArrayLike = (),
        record: bool = False,
        seed: Seed = None,
    ) -> np.ndarray:
        """Drive the neurons in `cue` for one trial, with learning disabled.

        Parameters
        ----------
        cue
            From 1 to `quota` neurons, as indices or a boolean NumPy mask.
        steps
            Number of steps, from 1 to 1e7.
        silenced
            Neurons that cannot fire, as indices or a boolean NumPy mask.
        record
            Whether to return the firing at every step.
        seed
            Integer seed or NumPy Generator; None takes entropy from the operating system.

        Returns
        -------
        numpy.ndarray
            The boolean firing mask of the last step, of shape (n,); with `record`, the masks of
            all steps, of shape (steps, n).

        Raises
        ------
        TypeError
            If `cue` or `silenced` is a scalar.
        ValueError
            If an argument is out of range, `cue` and `silenced` overlap, or the recording would
            exceed 1e9 entries.

        Examples
        --------
        >>> import swlib as sw
        >>> from swlib.hexagonal import LevyNetwork
        >>> network = LevyNetwork(sw.Graph(3, [(0, 1), (0, 2)]), activity=1)
        >>> network.recall([0], silenced=[1], seed=0).tolist()
        [True, False, True]
        """
        driven = self._check_driven("cue", cue)
        silenced_mask = make_neuron_mask("silenced", silenced, len(driven))
        if (conflicts := np.flatnonzero(driven & silenced_mask)).size:
            raise ValueError(
                f"cue and silenced must be disjoint, got neuron {conflicts[0]} in both"
            )
        firing = self._run_trials(driven, driven | silenced_mask, 0.0, 1, steps, record, seed)
        return firing[0] if record else firing

    def _check_driven(self, name: str, neurons: ArrayLike) -> np.ndarray:
        mask = make_neuron_mask(name, neurons, self._graph.n_nodes)
        if not 1 <= (size := np.count_nonzero(mask)) <= self._quota:
            raise ValueError(
                f"{name} must have from 1 to quota={self._quota:,} neurons, got {size:,}"
            )
        return mask

    def _run_trials(
        self,
        driven: np.ndarray,
        excluded: np.ndarray,
        rate: float,
        trials: int,
        steps: int,
        record: bool,
        seed: Seed,
    ) -> np.ndarray:
        synapses = self._synapses = reserve_residuals(self._synapses)
        n, rng = len(driven), make_rng(seed)
        trials, steps = check_integer("trials", trials), check_integer("steps", steps, 1, MAX_STEPS)
        check_integer("trials * steps", trials * steps, 0, MAX_STEPS)
        if record:
            check_integer(
                "trials * steps * neurons, when recording,",
                trials * steps * n,
                0,
                MAX_RECORDED_STATES,
            )
        history = np.zeros((trials * steps if record else 0, n), bool)
        chunk_size = 1 if record else get_chunk_size(50 * n + 2 * len(synapses.residual))
        driven_indices, excluded_indices = np.flatnonzero(driven), np.flatnonzero(excluded)
        max_winners = self._quota - len(driven_indices)
        inputs, workspace = make_inactive_inputs(n), make_workspace(n, driven_indices)
        batch_size = max(1, _TIE_BREAKS_PER_BATCH // n)
        try:
            for first_trial in range(0, trials, batch_size):
                bias = rng.random((min(batch_size, trials - first_trial), n))
                bias *= _TIE_BREAK_SCALE
                bias[:, excluded_indices] = -np.inf
                batch = Trials(steps, rate, len(driven_indices), max_winners, bias)
                step = 0
                while step < len(bias) * steps:
                    next_step = run_steps(synapses, inputs, workspace, batch, step, chunk_size)
                    if record:
                        history[first_trial * steps :][step:next_step] = workspace.winners | driven
                    step = next_step
        finally:
            if rate > 0:  # also after KeyboardInterrupt
                apply_increments(synapses, inputs)
        if record:
            return history.reshape(trials, steps, n)
        return workspace.winners | driven if trials else np.zeros(n, bool)
