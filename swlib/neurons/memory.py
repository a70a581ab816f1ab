"""Hebbian associative memory on any graph (Hopfield 1982; Bohland and Minai 2001)."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from swlib._core.validation import (
    Seed,
    check_integer,
    check_numeric_array,
    check_option,
    check_probability,
    make_rng,
)
from swlib.graphs.adjacency import get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.neurons.attractors import compute_hebbian_weights, relax_cues

type UpdateRule = Literal["synchronous", "sequential"]

MAX_BITS = 2**31
MAX_SWEEPS = 100_000


def _check_signs(name: str, values: ArrayLike, n: int | None = None) -> np.ndarray:
    """Return `values` as int8, if it is a 1-D or 2-D array of +1 and -1."""
    array = check_numeric_array(name, values)
    if array.ndim not in (1, 2) or array.size == 0 or n not in (None, array.shape[-1]):
        length = "n" if n is None else n
        raise ValueError(
            f"{name} must have shape ({length},) or (count, {length}), got {array.shape}"
        )
    if array.dtype == bool or not (np.abs(array) == 1).all():
        invalid = "dtype bool" if array.dtype == bool else array[np.abs(array) != 1][0]
        raise ValueError(
            f"{name} must contain only +1 and -1, got {invalid}; convert 0 and 1 with 2 * x - 1"
        )
    return array.astype(np.int8, order="C")


def recall(
    graph: GraphLike,
    patterns: ArrayLike,
    cues: ArrayLike,
    *,
    update: UpdateRule = "synchronous",
    max_sweeps: int = 30,
) -> np.ndarray:
    """Store `patterns` in a Hopfield network on `graph`, and return each cue's final state.

    The arc from j to i has the weight w = sum over patterns of x_i x_j. Unit i takes the sign of
    the sum of w s_j over its inputs, and keeps its state on a tie.

    Parameters
    ----------
    graph
        The network, of n nodes. Its weights are ignored.
    patterns
        Array of +1 and -1, of shape (n,) or (count, n).
    cues
        Initial states, +1 and -1, of shape (n,) or (count, n).
    update
        Whether a sweep updates all units at once, or sequentially in node order.
    max_sweeps
        Maximum number of sweeps, from 0 to 100,000. Recall stops earlier at a fixed point;
        synchronous or directed networks can cycle.

    Returns
    -------
    numpy.ndarray
        The final states, as int8, with the shape of `cues`.

    Raises
    ------
    ValueError
        If an array has the wrong shape or values, a parameter is invalid, or the absolute
        weights into one unit sum to more than 2**24.

    References
    ----------
    Hopfield, J. J. (1982). Neural networks and physical systems with emergent collective
    computational abilities. Proceedings of the National Academy of Sciences 79, 2554-2558.

    Bohland, J. W. and Minai, A. A. (2001). Efficient associative memory using small-world
    architecture. Neurocomputing 38-40, 489.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import recall
    >>> recall(sw.ring_lattice(5, 4), [1, 1, -1, -1, 1], [1, 1, 1, -1, 1]).tolist()
    [1, 1, -1, -1, 1]
    """
    g = check_nonempty_graph(graph)
    n, arcs = g.n_nodes, get_adjacency(g)
    sequential = check_option("update", update, get_args(UpdateRule.__value__)) == "sequential"
    max_sweeps = check_integer("max_sweeps", max_sweeps, 0, MAX_SWEEPS)
    states = _check_signs("cues", cues, n)
    weights = compute_hebbian_weights(arcs, np.atleast_2d(_check_signs("patterns", patterns, n)))
    relax_cues(arcs, weights, np.atleast_2d(states), sequential, max_sweeps)
    return states


def random_patterns(count: int, n: int, seed: Seed = None) -> np.ndarray:
    """Return patterns of independent, equiprobable +1 and -1.

    Parameters
    ----------
    count
        Number of patterns, >= 1.
    n
        Number of units, >= 1.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        An int8 array of shape (count, n).

    Raises
    ------
    ValueError
        If `count` or `n` is not a positive integer, or their product exceeds 2**31.

    Examples
    --------
    >>> from swlib.neurons import random_patterns
    >>> random_patterns(3, 100, seed=0).shape
    (3, 100)
    """
    shape = check_integer("count", count, 1), check_integer("n", n, 1)
    check_integer("count * n", shape[0] * shape[1], 1, MAX_BITS)
    return 2 * make_rng(seed).integers(2, size=shape, dtype=np.int8) - 1


def corrupt(
    patterns: ArrayLike, noise: float, seed: Seed = None, *, block: bool = False
) -> np.ndarray:
    """Return a copy of `patterns` with round(noise * n) signs flipped in each row.

    Parameters
    ----------
    patterns
        Array of +1 and -1, of shape (n,) or (count, n).
    noise
        Fraction of the signs to flip, from 0 to 1.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.
    block
        Whether to flip one contiguous range of indices, modulo n, instead of a random subset.

    Returns
    -------
    numpy.ndarray
        An int8 array with the shape of `patterns`.

    Raises
    ------
    ValueError
        If `patterns` has the wrong shape or values, or `noise` is out of range.

    Examples
    --------
    >>> from swlib.neurons import corrupt, overlap, random_patterns
    >>> pattern = random_patterns(1, 1000, seed=0)
    >>> overlap(pattern, corrupt(pattern, 0.25, seed=0)).tolist()
    [0.5]
    """
    cues, rng = _check_signs("patterns", patterns), make_rng(seed)
    n = cues.shape[-1]
    flip_count = round(check_probability("noise", noise) * n)
    for cue in np.atleast_2d(cues):
        if block:
            cue[(rng.integers(n) + np.arange(flip_count)) % n] *= -1
        else:
            cue[rng.choice(n, flip_count, replace=False, shuffle=False)] *= -1
    return cues


def overlap(states: ArrayLike, patterns: ArrayLike) -> np.ndarray:
    """Return the mean of s_i x_i for each pair of a state and a pattern.

    Parameters
    ----------
    states, patterns
        Arrays of +1 and -1, of shape (n,) or (count, n). A single row is broadcast.

    Returns
    -------
    numpy.ndarray
        One value per row, from -1 to 1: 1 for equal rows, about 0 for independent ones. A
        scalar if both arguments are 1-D.

    Raises
    ------
    ValueError
        If a value is not +1 or -1, or the shapes cannot be broadcast.

    Examples
    --------
    >>> from swlib.neurons import overlap
    >>> overlap([[1, 1, 1, 1], [1, 1, 1, -1]], [1, 1, 1, 1]).tolist()
    [1.0, 0.5]
    """
    state_signs = _check_signs("states", states)
    pattern_signs = _check_signs("patterns", patterns, state_signs.shape[-1])
    if len({state_signs.size, pattern_signs.size} - {state_signs.shape[-1]}) > 1:
        raise ValueError(
            "states and patterns cannot be broadcast, "
            f"got shapes {state_signs.shape} and {pattern_signs.shape}"
        )
    return (state_signs * pattern_signs).mean(axis=-1)


def recall_trials(
    graph: GraphLike,
    n_patterns: int,
    noise: float,
    *,
    cues: int | None = None,
    block: bool = False,
    update: UpdateRule = "synchronous",
    max_sweeps: int = 30,
    seed: Seed = None,
) -> pd.DataFrame:
    """Store random patterns on `graph`, and recall each from a corrupted copy.

    Parameters
    ----------
    graph
        The network. Its weights are ignored.
    n_patterns
        Number of patterns to store, >= 1.
    noise
        Fraction of the signs that are flipped in each cue, from 0 to 1.
    cues
        Number of recalls, which cycle through the patterns; by default `n_patterns`.
    block
        As for `corrupt`.
    update, max_sweeps
        As for `recall`.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    pandas.DataFrame
        One row per recall, with columns `pattern` (its index), `cue_overlap` (its overlap with
        the cue) and `overlap` (its overlap with the final state).

    Raises
    ------
    ValueError
        If `graph` has no nodes or a parameter is invalid.

    References
    ----------
    Bohland, J. W. and Minai, A. A. (2001). Efficient associative memory using small-world
    architecture. Neurocomputing 38-40, 489.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import recall_trials
    >>> trials = recall_trials(sw.gnm_random(500, 25_000, seed=0), 5, noise=0.2, seed=0)
    >>> trials.overlap.tolist()
    [1.0, 1.0, 1.0, 1.0, 1.0]
    """

    g, rng = check_nonempty_graph(graph), make_rng(seed)
    max_count = MAX_BITS // g.n_nodes
    patterns = random_patterns(
        check_integer("n_patterns", n_patterns, 1, max_count), g.n_nodes, rng
    )
    count = len(patterns) if cues is None else check_integer("cues", cues, 1, max_count)
    pattern_indices = np.arange(count) % len(patterns)
    targets = patterns[pattern_indices]
    initial_states = corrupt(targets, noise, rng, block=block)
    final_states = recall(g, patterns, initial_states, update=update, max_sweeps=max_sweeps)
    return pd.DataFrame(
        {
            "pattern": pattern_indices,
            "cue_overlap": overlap(initial_states, targets),
            "overlap": overlap(final_states, targets),
        }
    )
