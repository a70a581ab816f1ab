"""Decentralised greedy search on two network models that are too large to store.

Neither graph is built: a node's edges are sampled when the message reaches it.
"""

import math
from typing import NamedTuple

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import inner, kernel
from swlib._core.validation import Seed, check_integer, check_number, make_rng

MAX_SIDE = 10_000_000
MAX_SEARCHES = 10_000_000


@inner
def _get_periodic_distance(offset: int, side: int) -> int:
    """Return the distance along one axis of the torus, for abs(`offset`) < `side`."""
    return min(abs(offset), side - abs(offset))


@kernel
def _simulate_routes(
    side: int,
    radius_cdf: np.ndarray,
    axis_distances: np.ndarray,
    steps: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Fill `steps` for routes whose targets are `axis_distances` away along the two axes."""
    low, high = -((side - 1) // 2), side // 2
    for route in range(len(steps)):
        x, y, count = axis_distances[route, 0], axis_distances[route, 1], 0
        while x + y:
            # Rejection sampling: at least half of the draws lie within one period of the torus.
            dx = dy = side
            while not (low <= dx <= high and low <= dy <= high):
                radius = 1 + int(np.searchsorted(radius_cdf, rng.random(), side="right"))
                quadrant, offset = divmod(int(rng.random() * 4 * radius), radius)
                dx, dy = (radius - offset, offset) if quadrant & 1 else (-offset, radius - offset)
                if quadrant & 2:
                    dx, dy = -dx, -dy
            shortcut_x = _get_periodic_distance(x - dx, side)
            shortcut_y = _get_periodic_distance(y - dy, side)
            if shortcut_x + shortcut_y < x + y - 1:
                x, y = shortcut_x, shortcut_y
            elif x > y:
                x -= 1
            else:
                y -= 1
            count += 1
        steps[route] = count


def grid_search(side: int, exponent: float, routes: int, seed: Seed = None) -> np.ndarray:
    """Simulate greedy routing on Kleinberg's grid.

    Each node of a torus has an edge to its four lattice neighbours, and to one other node with
    probability proportional to (lattice distance)^-exponent. A route joins two distinct uniform
    nodes, and always follows the edge that ends nearest the target; a tie selects the lattice step
    along the longer axis. No node is visited twice, so sampling edges on arrival is exact.

    Parameters
    ----------
    side
        The side of the torus, from 2 to 10,000,000 nodes.
    exponent
        The distance exponent of the long-range edges, from 0 (uniform) to 100.
    routes
        The number of independent routes, from 1 to 10,000,000.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        The number of steps in each route, of shape (routes,).

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Kleinberg (2000). Navigation in a small world. Nature 406, 845.

    Examples
    --------
    >>> from swlib.processes import grid_search
    >>> steps = grid_search(20_000, 2, routes=100, seed=0)
    >>> bool(100 < steps.mean() < 200)
    True
    """
    side = check_integer("side", side, 2, MAX_SIDE)
    exponent = check_number("exponent", exponent, 0, 100)
    routes, rng = check_integer("routes", routes, 1, MAX_SEARCHES), make_rng(seed)
    # On an infinite grid, 4d nodes lie at distance d.
    radius_cdf = np.cumsum(np.arange(1.0, 2 * (side // 2) + 1) ** (1 - exponent))
    radius_cdf /= radius_cdf[-1]
    offsets = np.column_stack(np.divmod(rng.integers(1, side * side, routes), side))
    axis_distances, steps = np.minimum(offsets, side - offsets), np.empty(routes, np.int64)
    for chunk in iter_chunks(routes, 60 * side):
        _simulate_routes(side, radius_cdf, axis_distances[chunk], steps[chunk], rng)
    return steps


class _HierarchyModel(NamedTuple):
    """Parameters, and tables indexed by social distance (0 for two people in one group)."""

    hierarchies: int
    friends: int
    branching: int
    tie_cdf: np.ndarray  # the probability that a tie spans at most this distance
    distance_cdf: np.ndarray  # the fraction of people at most this far from the target
    no_tie_probabilities: np.ndarray  # the probability of no tie to the target in one hierarchy


@inner
def _invert_cdf(cdf: np.ndarray, quantile: float) -> int:
    level = 0
    for bound in cdf[:-1]:
        level += quantile >= bound
    return level


@kernel
def _simulate_chains(
    model: _HierarchyModel, chain_lengths: np.ndarray, max_links: int, rng: np.random.Generator
) -> None:
    """Fill `chain_lengths`. By symmetry, a person's state is their distances to the target."""
    hierarchies, friends, branching, tie_cdf, distance_cdf, no_tie_probabilities = model
    holder = np.empty(hierarchies, np.int64)
    friend, best_friend = holder.copy(), holder.copy()
    for chain in range(len(chain_lengths)):
        for hierarchy in range(hierarchies):
            holder[hierarchy] = _invert_cdf(distance_cdf, rng.random())
        for length in range(1, max_links + 1):
            no_tie_probability = 1.0
            for distance in holder:
                no_tie_probability *= no_tie_probabilities[distance]
            if rng.random() >= no_tie_probability:
                chain_lengths[chain] = length
                break
            # Friends are i.i.d., so keeping the first minimum breaks ties uniformly.
            best_distance = len(tie_cdf)
            for _ in range(friends):
                tie_hierarchy = np.int64(rng.random() * hierarchies)
                friend_distance = len(tie_cdf)
                for hierarchy in range(hierarchies):
                    holder_distance = holder[hierarchy]
                    if hierarchy != tie_hierarchy:
                        distance = _invert_cdf(distance_cdf, rng.random())
                    else:
                        span = _invert_cdf(tie_cdf, rng.random())
                        distance = max(span, holder_distance)
                        # A tie spanning the holder's distance enters a uniform sibling subtree.
                        if (
                            span == holder_distance
                            and holder_distance > 0
                            and rng.random() * (branching - 1) < 1
                        ):
                            distance = min(
                                _invert_cdf(
                                    distance_cdf, rng.random() * distance_cdf[holder_distance - 1]
                                ),
                                holder_distance - 1,
                            )
                    friend[hierarchy], friend_distance = distance, min(friend_distance, distance)
                if friend_distance < best_distance:
                    best_distance, friend, best_friend = friend_distance, best_friend, friend
            holder, best_friend = best_friend, holder


def social_search(
    chains: int,
    *,
    people: int = 10**8,
    group: int = 100,
    branching: int = 10,
    hierarchies: int = 2,
    homophily: float = 1,
    friends: int = 300,
    max_links: int = 100,
    seed: Seed = None,
) -> np.ndarray:
    """Simulate message chains in the hierarchical model of Watts, Dodds and Newman.

    Each hierarchy independently assigns the people to groups at the leaves of a tree. Social
    distance x is 1 within a group, and increases by 1 with each level up to the common ancestor.
    A tie samples a hierarchy, then x with weight exp(-homophily x), then a uniform person at that
    distance. A holder who has a tie to the target delivers the message; any other forwards it to
    the friend with the smallest distance to the target in any hierarchy. Friends are resampled at
    each step.

    There is no attrition. For an attrition rate q per step, weight a chain by (1 - q)^length.

    Parameters
    ----------
    chains
        The number of independent chains, from 1 to 10,000,000.
    people
        The population size: `group` times a power of `branching`, at most 10^15.
    group
        The number of people per leaf, >= 2.
    branching
        The branching ratio of the trees, >= 2.
    hierarchies
        The number of independent hierarchies, from 1 to 20.
    homophily
        The decay rate of the tie probability with social distance, from -10 to 10.
    friends
        The number of ties per person, from 1 to 10,000.
    max_links
        The maximum chain length, from 1 to 1,000.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    numpy.ndarray
        The length of each chain, of shape (chains,); inf if it exceeds `max_links`.

    Raises
    ------
    ValueError
        If a parameter is out of range, or `people` does not fill a complete tree.

    References
    ----------
    Watts, Dodds and Newman (2002). Identity and search in social networks. Science 296, 1302.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.processes import social_search
    >>> bool(7 < np.median(social_search(200, seed=0)) < 10)
    True
    """
    chains = check_integer("chains", chains, 1, MAX_SEARCHES)
    people, group = check_integer("people", people, 2, 10**15), check_integer("group", group, 2)
    branching = check_integer("branching", branching, 2, 10**15)
    level_count = 1 + round(math.log(people, branching) - math.log(group, branching))
    if level_count < 1 or group * branching ** (level_count - 1) != people:
        raise ValueError(
            f"people must be group ({group:,}) times a power of branching ({branching:,}), "
            f"got {people:,}"
        )
    hierarchies = check_integer("hierarchies", hierarchies, 1, 20)
    friends = check_integer("friends", friends, 1, 10_000)
    max_links = check_integer("max_links", max_links, 1, 1000)
    weights = np.exp(-check_number("homophily", homophily, -10, 10) * np.arange(level_count))
    weights /= weights.sum()
    subtree_sizes = group * float(branching) ** np.arange(level_count)
    no_tie_probabilities = np.exp(
        -friends / hierarchies * weights / np.diff(subtree_sizes, prepend=1)
    )
    model = _HierarchyModel(
        hierarchies,
        friends,
        branching,
        weights.cumsum(),
        subtree_sizes / people,
        no_tie_probabilities,
    )
    chain_lengths, rng = np.full(chains, np.inf), make_rng(seed)
    for chunk in iter_chunks(chains, 60 * friends * hierarchies * max_links):
        _simulate_chains(model, chain_lengths[chunk], max_links, rng)
    return chain_lengths
