"""Reference implementations of the processes, on explicitly constructed graphs."""

import itertools

import networkx as nx
import numpy as np


def compute_removal_curve(graph, order):
    graph, sizes = graph.copy(), []
    for node in order:
        sizes.append(max(map(len, nx.connected_components(graph))))
        graph.remove_node(node)
    return [*sizes, 0]


def compute_mean_outbreak_size(graph, r, source):
    """Return the exact mean size, by enumerating every subset of transmitting edges."""
    edges, mean = list(graph.edges), 0.0
    for transmits in itertools.product([False, True], repeat=len(edges)):
        subgraph = nx.create_empty_copy(graph)
        subgraph.add_edges_from(itertools.compress(edges, transmits))
        probability = r ** sum(transmits) * (1 - r) ** (len(edges) - sum(transmits))
        mean += probability * (1 + len(nx.descendants(subgraph, source)))
    return mean


def simulate_sis(matrix, r, steps, rng):
    infected = rng.permutation(len(matrix)) < len(matrix) / 2
    counts = [infected.sum()]
    for _ in range(steps):
        infected = ~infected & (rng.random(len(matrix)) > (1 - r) ** (infected @ matrix))
        counts.append(infected.sum())
    return counts


def compute_mean_grid_steps(side, exponent):
    """Return the exact mean, by dynamic programming in order of distance from the target (0, 0)."""
    nodes = np.array(list(itertools.product(range(side), repeat=2)))
    axis_distances = np.abs(nodes[:, None] - nodes)
    axis_distances = np.minimum(axis_distances, side - axis_distances)
    distance = axis_distances.sum(axis=2)
    steps = np.zeros(len(nodes))
    for node in np.argsort(distance[0])[1:]:
        probabilities = np.where(
            distance[node] > 0, np.maximum(distance[node], 1.0) ** -exponent, 0
        )
        closer_neighbours = np.flatnonzero(
            (distance[node] == 1) & (distance[0] < distance[0, node])
        )
        lattice_step = closer_neighbours[
            np.argmin(axis_distances[0, closer_neighbours].max(axis=1))
        ]
        remaining_steps = np.where(
            distance[0] < distance[0, lattice_step], steps, steps[lattice_step]
        )
        steps[node] = 1 + probabilities @ remaining_steps / probabilities.sum()
    return steps[1:].mean()


def simulate_social_chain(group, branching, levels, hierarchies, homophily, friends, rng):
    """Return the length of one chain among people with explicit group indices."""
    groups = np.arange(branching ** (levels - 1))
    ancestors = groups // branching ** np.arange(levels)[:, None]
    distance = (ancestors[:, :, None] != ancestors[:, None, :]).sum(axis=0)
    group_counts = np.bincount(distance[0])
    distance_weights = np.exp(-homophily * np.arange(levels))
    tie_probabilities = (distance_weights / distance_weights.sum() / group_counts)[distance]
    holder, target = rng.integers(len(groups), size=(2, hierarchies))
    for length in itertools.count(1):
        expected_ties = (
            friends / hierarchies * tie_probabilities[holder, target] / (group - (holder == target))
        )
        if rng.poisson(expected_ties).any():
            return length
        friend_groups = rng.integers(len(groups), size=(friends, hierarchies))
        for friend, hierarchy in enumerate(rng.integers(hierarchies, size=friends)):
            friend_groups[friend, hierarchy] = np.searchsorted(
                tie_probabilities[holder[hierarchy]].cumsum(), rng.random()
            )
        holder = friend_groups[np.argmin(distance[friend_groups, target].min(axis=1))]
