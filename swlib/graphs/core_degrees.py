"""Samples the degrees within the 2-core of a connected graph that has given degrees.

Take a uniform connected pairing of the stubs, with k = m - n + 1 >= 1 independent cycles. Its
2-core has e paths between branch nodes (core degree >= 3) and s nodes of core degree 2, and the
other t nodes form trees that are attached to the core's r remaining stubs. If every pairing of the
branch nodes' core stubs is counted, the number of pairings with core degrees c is

    prod_core binom(d, c) * prod_trees d * (2e - 1)!! * 2^s (e + s - 1)! / (e - 1)! * r (t - 1)!

Since e + s + t = m, (e + s - 1)! (t - 1)! is proportional to the integral of
p^(e + s - 1) (1 - p)^(t - 1) over p. Given p, a node that need not be in the core is in it
independently, with odds p (d - 1) : 1 - p.

What remains is a Markov chain on p and on the `slots`, of which a node has d - 2. The first
2 (k - 1) slots each add 1 to their node's excess, c - 2. The next one is marked, and counts the
factor r. A node that has one of these 2k - 1 slots is pinned: it must be in the core.
"""

import math

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import inner, kernel
from swlib._core.splitmix import get_random_bits
from swlib.graphs.swaps import make_stream_key, sample_index_pair

# A round divides the bias of the core's size and of a hub's core degree by about 5.
_ROUND_COUNT = 10
# A slice step reduces the distance from p to its mode by a constant factor.
_INITIAL_SLICE_STEPS = 40
_MAX_SLICE_PROPOSALS = 100


@inner
def _get_uniform(key: np.uint64, index: int) -> float:
    """Return a random number in (0, 1), as a function of `key` and `index`."""
    return (np.int64(get_random_bits(key, index) >> np.uint64(12)) + 0.5) * 2.0**-52


@inner
def _compute_log_density(p: float, exponent: int, factors: tuple) -> float:
    """Return the logarithm of p^`exponent` times the product of (1 + slope p)^power."""
    slopes, powers = factors
    total = exponent * math.log(p)
    for index in range(len(slopes)):
        total += powers[index] * math.log1p(slopes[index] * p)
    return total


@inner
def _take_slice_step(p: float, exponent: int, factors: tuple, key: np.uint64) -> float:
    """Update `p` by slice sampling, with an interval that shrinks from (0, 1)."""
    level = _compute_log_density(p, exponent, factors) + math.log(_get_uniform(key, np.int64(0)))
    low, high = 0.0, 1.0
    for index in range(1, _MAX_SLICE_PROPOSALS):
        proposal = low + (high - low) * _get_uniform(key, index)
        if _compute_log_density(proposal, exponent, factors) > level:
            return proposal
        low, high = (proposal, high) if proposal < p else (low, proposal)
    return p


@inner
def _get_node_weight(degree: int, excess: int, is_marked: bool, p: float) -> float:
    if excess or is_marked:
        return 2 * p * (degree - 1) / ((excess + 1) * (excess + 2))
    return 1 + p * (degree - 2)


@inner
def _exchange_slots(state: tuple, p: float, key: np.uint64, step_count: int) -> None:
    """Take Metropolis steps, each of which proposes to exchange two entries of `slots`."""
    degrees, excesses, slots, mark = state
    path_count = mark // 2
    for excess in excesses:
        path_count += excess > 0
    for step in range(step_count):
        first = np.int64(sample_index_pair(key, 2 * step, mark + 1)[0])
        second = mark + np.int64(sample_index_pair(key, 2 * step, len(slots) - mark)[1])
        u, v, marked = slots[first], slots[second], slots[mark]
        if u == v:
            continue
        new_marked = v if first == mark else u if second == mark else marked
        moved = np.int64(first < mark)
        old = _get_node_weight(degrees[u], excesses[u], u == marked, p)
        old *= _get_node_weight(degrees[v], excesses[v], v == marked, p)
        new = _get_node_weight(degrees[u], excesses[u] - moved, u == new_marked, p)
        new *= _get_node_weight(degrees[v], excesses[v] + moved, v == new_marked, p)
        # (2e - 1)!! / (e - 1)! grows by 2 + 1 / e per path. The node weights include the 2.
        change = moved * (np.int64(excesses[v] == 0) - np.int64(excesses[u] == 1))
        if change > 0:
            new *= 1 + 0.5 / path_count
        elif change < 0:
            old *= 1 + 0.5 / (path_count - 1)
        if _get_uniform(key, 2 * step + 1) * old < new:
            slots[first], slots[second] = v, u
            excesses[u] -= moved
            excesses[v] += moved
            path_count += change


@kernel
def _run_rounds(
    state: tuple, p: float, key: np.uint64, start: int, stop: int, step_count: int
) -> float:
    """Update p and the slots alternately, in rounds `start` to `stop`; return p."""
    degrees, excesses, slots, mark = state
    degree_counts = np.bincount(degrees)
    degree_counts[1] -= 1  # the exponent of 1 - p is t - 1
    distinct_degrees = np.flatnonzero(degree_counts)
    for round_index in range(start, stop):
        round_key = get_random_bits(key, round_index)
        unpinned_counts, exponent = degree_counts.copy(), mark // 2 - 1
        for node in range(len(degrees)):
            if excesses[node] or node == slots[mark]:
                unpinned_counts[degrees[node]] -= 1
                exponent += 1
        factors = distinct_degrees - 2, unpinned_counts[distinct_degrees]
        for step in range(1 if round_index else _INITIAL_SLICE_STEPS):
            p = _take_slice_step(p, exponent, factors, get_random_bits(round_key, step + 1))
        _exchange_slots(state, p, get_random_bits(round_key, np.int64(0)), step_count)
    return p


def sample_core_degrees(degrees: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return each node's degree in the 2-core, or 0 outside it.

    `degrees` are those of a connected undirected graph that has a cycle.
    """
    n, leaf_count = len(degrees), np.count_nonzero(degrees == 1)
    if not leaf_count:
        return degrees
    slots = rng.permutation(np.repeat(np.arange(n), np.maximum(degrees - 2, 0)))
    mark = len(slots) - leaf_count
    excesses = np.bincount(slots[:mark], minlength=n)
    # The acceptance rate is about sqrt(k / leaf_count) at worst, which is for a hub's slots.
    step_count = math.ceil(2 * math.sqrt((mark + 1) * leaf_count))
    p, key, state = 0.5, make_stream_key(rng), (degrees, excesses, slots, mark)
    for chunk in iter_chunks(_ROUND_COUNT, 100 * step_count + 5 * n):
        p = _run_rounds(state, p, key, chunk.start, chunk.stop, step_count)
    is_core = (excesses > 0) | (rng.random(n) * (1 + p * (degrees - 2)) < p * (degrees - 1))
    is_core[slots[mark]] = True
    return (excesses + 2) * is_core
