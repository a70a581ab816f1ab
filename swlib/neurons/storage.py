"""The storage capacity of an associative memory."""

import bisect
from typing import Any

import numpy as np

from swlib._core.validation import Seed, check_probability, make_rng
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.neurons.memory import recall_trials

# Maximum number of patterns per unit of mean in-degree. Beyond it, crosstalk dominates the field.
MAX_LOAD = 64


def capacity(
    graph: GraphLike,
    noise: float,
    quality: float = 0.9,
    *,
    cues: int = 16,
    seed: Seed = None,
    **options: Any,
) -> int:
    """Estimate the maximum number of random patterns that are recalled to a given overlap.

    The load (the number of stored patterns) is doubled until recall fails, and then bisected,
    with new patterns at each load. The result is one noisy sample, so average several seeds. With
    one seed, graphs of equal size get the same patterns and cues.

    Parameters
    ----------
    graph
        The network. Its weights are ignored.
    noise
        Fraction of the signs that are flipped in each cue, from 0 to 1.
    quality
        Minimum mean overlap of the final states with their patterns, from 0 to 1.
    cues
        Number of recalls at each load, >= 1.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.
    **options
        `block`, `update` and `max_sweeps`, passed to `recall_trials`.

    Returns
    -------
    int
        The capacity; 0 if recall of a single pattern fails.

    Raises
    ------
    ValueError
        If a parameter is invalid, or `quality` is still reached at more than 64 patterns per
        unit of mean in-degree.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import capacity
    >>> sparse, dense = (sw.gnm_random(1000, m, seed=0) for m in (10_000, 50_000))
    >>> 0 < capacity(sparse, 0.1, seed=0) < 15 < capacity(dense, 0.1, seed=0)
    True
    """
    g, quality = check_nonempty_graph(graph), check_probability("quality", quality)
    root_seed = int(make_rng(seed).integers(2**63))

    def is_overloaded(load: int) -> bool:
        rng = np.random.default_rng([root_seed, load])
        trials = recall_trials(g, load, noise, cues=cues, seed=rng, **options)
        return trials.overlap.mean() < quality

    high = 1
    while not is_overloaded(high):
        if high > MAX_LOAD * len(g.indices) / g.n_nodes:
            raise ValueError(
                f"capacity is unbounded for quality={quality:g} and noise={noise}, as when units "
                "without inputs keep their cue; raise quality or noise"
            )
        high *= 2
    return high // 2 + bisect.bisect(range(high // 2 + 1, high), False, key=is_overloaded)
