"""Discrete-time epidemics. Transmission follows edge directions and ignores weights.

A node is infectious for one step, in which it infects each susceptible neighbour independently
with probability `r`. It then becomes immune (SIR) or susceptible again (SIS).
"""

import math
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from swlib._core.chunking import get_chunk_size, iter_chunks
from swlib._core.jit import inner, kernel
from swlib._core.splitmix import get_random_bits
from swlib._core.validation import Seed, check_integer, check_probability, make_rng
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph
from swlib.graphs.graph import Graph

MAX_RUNS = MAX_STEPS = 10_000_000
# Below this transmission probability, sampling geometric gaps is faster than a draw per edge.
_MAX_GEOMETRIC_PROBABILITY = 0.15
_MAX_GAP = 2.0**60


class _Epidemic(NamedTuple):
    graph: Adjacency
    r: float
    infected_at: np.ndarray  # each node's latest step of infection, or -1
    cases: np.ndarray  # nodes in order of infection: all of them in SIR, the latest in SIS
    contacts: np.ndarray  # scratch buffer for the heads of the transmitting edges


def _initialize_epidemic(g: Graph, r: float) -> _Epidemic:
    return _Epidemic(
        get_adjacency(g),
        check_probability("r", r),
        np.full(g.n_nodes, -1, np.int32),
        np.zeros(g.n_nodes + 1, np.uint32),
        np.empty(len(g.indices), np.uint32),
    )


@kernel
def _sample_contacts_by_gap(
    epidemic: _Epidemic, infectious: np.ndarray, rng: np.random.Generator
) -> int:
    """Fill `contacts` by sampling the geometric gaps between transmitting edges."""
    (indptr, indices), r, _, _, contacts = epidemic
    scale = -1 / math.log1p(-max(r, 1e-300))
    count, gap = 0, np.int64(min(rng.standard_exponential() * scale, _MAX_GAP))
    for node in infectious:
        slot, stop = indptr[node] + gap, np.int64(indptr[node + 1])
        while slot < stop:
            contacts[np.uint64(count)] = indices[np.uint64(slot)]
            count += 1
            slot += 1 + np.int64(min(rng.standard_exponential() * scale, _MAX_GAP))
        gap = slot - stop
    return count


@inner
def _sample_contacts_per_edge(epidemic: _Epidemic, infectious: np.ndarray, key: np.uint64) -> int:
    """Fill `contacts` by one Bernoulli trial per edge."""
    (indptr, indices), r, _, _, contacts = epidemic
    count, trial_count, threshold = 0, 0, np.uint64(r * 2.0**53)
    for node in infectious:
        for slot in range(indptr[node], indptr[node + 1]):
            trial_count += 1
            contacts[np.uint64(count)] = indices[slot]
            count += int((get_random_bits(key, trial_count) >> np.uint64(11)) < threshold)
    return count


@kernel
def _advance_epidemic(
    epidemic: _Epidemic, counts: np.ndarray, start: int, immune: bool, rng: np.random.Generator
) -> int:
    """Fill `counts` from step `start` until it is full or no case remains; return that step."""
    _, r, infected_at, cases, contacts = epidemic
    step, case_offset = start, 0
    while counts[step] and step + 1 < len(counts):
        infectious = cases[case_offset : case_offset + counts[step]]
        if r < _MAX_GEOMETRIC_PROBABILITY:
            contact_count = _sample_contacts_by_gap(epidemic, infectious, rng)
        else:
            contact_count = _sample_contacts_per_edge(
                epidemic, infectious, np.uint64(rng.random() * 2.0**64)
            )
        protected_since, case_offset = (0, case_offset + len(infectious)) if immune else (step, 0)
        new_cases = cases[case_offset:]
        step += 1
        count = 0
        for neighbour in contacts[:contact_count]:
            # Branchless, since this condition is unpredictable.
            is_new_case = int(infected_at[neighbour] < protected_since)
            new_cases[np.uint64(count)] = neighbour
            count += is_new_case
            infected_at[neighbour] += is_new_case * (step - infected_at[neighbour])
        counts[step] = count
    return step


@kernel
def _simulate_outbreaks(
    epidemic: _Epidemic, sources: np.ndarray, results: np.ndarray, rng: np.random.Generator
) -> None:
    """Fill `results`. The last run's state remains in `epidemic`, and the next call resets it."""
    counts = np.empty(len(epidemic.infected_at) + 1, np.int64)
    for run, source in enumerate(sources):
        # Resetting only the previous run's cases keeps the cost proportional to its size.
        for node in epidemic.cases:
            if epidemic.infected_at[node] < 0:
                break
            epidemic.infected_at[node] = -1
        epidemic.infected_at[source] = 0
        epidemic.cases[0], counts[0] = source, 1
        duration = _advance_epidemic(epidemic, counts, np.int64(0), np.bool_(True), rng)
        results[run, 0], results[run, 1] = counts[:duration].sum(), duration - 1


def _choose_sources(
    g: Graph, source: int | None, runs: int, rng: np.random.Generator
) -> np.ndarray:
    if source is None:
        return rng.integers(g.n_nodes, size=runs)
    return np.full(runs, check_integer("source (a node index)", source, 0, g.n_nodes - 1))


def outbreak(
    graph: GraphLike, r: float, source: int | None = None, seed: Seed = None
) -> np.ndarray:
    """Simulate one discrete-time SIR outbreak, and return the infection times.

    A node is infectious for one step, in which it infects each susceptible out-neighbour
    independently with probability `r`, and is then immune. Weights are ignored. With r = 1 the
    infection times are the distances from the source.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    r
        The transmission probability per edge, from 0 to 1.
    source
        The index of the first infected node; None samples it uniformly.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        The step at which each node is infected, of shape (n_nodes,): 0 for the source, and inf
        for a node that is never infected.

    Raises
    ------
    ValueError
        If `graph` has no nodes, or a parameter is out of range.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.processes import outbreak
    >>> outbreak(sw.Graph(4, [(0, 1), (1, 2)]), 1, source=0).tolist()
    [0.0, 1.0, 2.0, inf]
    """
    g, rng = check_nonempty_graph(graph), make_rng(seed)
    epidemic = _initialize_epidemic(g, r)
    _simulate_outbreaks(
        epidemic, _choose_sources(g, source, 1, rng), np.empty((1, 2), np.int64), rng
    )
    return np.where(epidemic.infected_at < 0, np.inf, epidemic.infected_at)


def outbreaks(
    graph: GraphLike, r: float, runs: int, source: int | None = None, seed: Seed = None
) -> pd.DataFrame:
    """Simulate independent runs of `outbreak`, and return their sizes and durations.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    r
        The transmission probability per edge, from 0 to 1.
    runs
        The number of outbreaks, from 1 to 10,000,000.
    source
        The index of the first infected node; None samples it uniformly for each run.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    pandas.DataFrame
        One row per run, with the columns `source`, `size` (the number of nodes ever infected,
        including the source) and `duration` (the step of the last infection).

    Raises
    ------
    ValueError
        If `graph` has no nodes, or a parameter is out of range.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.processes import outbreaks
    >>> outbreaks(sw.Graph(4, [(0, 1), (1, 2)]), 1, runs=1, source=0)
       source  size  duration
    0       0     3         2
    """
    g, rng = check_nonempty_graph(graph), make_rng(seed)
    epidemic = _initialize_epidemic(g, r)
    sources = _choose_sources(g, source, check_integer("runs", runs, 1, MAX_RUNS), rng)
    results = np.empty((len(sources), 2), np.int64)
    for chunk in iter_chunks(len(sources), _estimate_pass_nanoseconds(g)):
        _simulate_outbreaks(epidemic, sources[chunk], results[chunk], rng)
    return pd.DataFrame({"source": sources, "size": results[:, 0], "duration": results[:, 1]})


def _estimate_pass_nanoseconds(g: Graph) -> int:
    return 4 * (g.n_nodes + len(g.indices))


def sis(
    graph: GraphLike, r: float, steps: int, initial: float = 0.5, seed: Seed = None
) -> np.ndarray:
    """Simulate one discrete-time SIS epidemic, and return the number of cases at each step.

    Transmission is as in `outbreak`. A node that is infected at one step is susceptible at the
    next, and can be infected again at the step after that.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    r
        The transmission probability per edge, from 0 to 1.
    steps
        The number of steps, from 0 to 10,000,000.
    initial
        The fraction of nodes infected at step 0, from 0 to 1. Their number is rounded up, and
        they are sampled uniformly.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        Entry t, for t from 0 to `steps`, is the number of infected nodes at step t.

    Raises
    ------
    ValueError
        If `graph` has no nodes, or a parameter is out of range.

    References
    ----------
    Pastor-Satorras and Vespignani (2001). Epidemic spreading in scale-free networks. Physical
    Review Letters 86, 3200.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.processes import sis
    >>> sis(sw.Graph(2, [(0, 1)]), 1, steps=3, seed=0).tolist()
    [1, 1, 1, 1]
    """
    g, rng = check_nonempty_graph(graph), make_rng(seed)
    epidemic = _initialize_epidemic(g, r)
    counts = np.zeros(check_integer("steps", steps, 0, MAX_STEPS) + 1, np.int64)
    # Rounding first keeps 0.07 * 100, which is a little over 7, from becoming 8.
    counts[0] = math.ceil(round(check_probability("initial", initial) * g.n_nodes, 9))
    initial_cases = rng.choice(g.n_nodes, counts[0], replace=False, shuffle=False)
    epidemic.cases[: counts[0]] = initial_cases
    epidemic.infected_at[initial_cases] = 0
    step, chunk_size = 0, get_chunk_size(_estimate_pass_nanoseconds(g))
    while counts[step] and step + 1 < len(counts):
        step = _advance_epidemic(epidemic, counts[: step + chunk_size + 1], step, False, rng)
    return counts
