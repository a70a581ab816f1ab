"""Slow, direct references for the kernels of `swlib.smallworld`."""

import math

import networkx as nx
import numpy as np


def compute_strength_error(edges, weights, target_matrix, directed):
    """Return the summed squared error of the node strengths, in and out if `directed`."""
    matrix = np.zeros_like(target_matrix)
    matrix[tuple(edges.T)] = weights
    difference = (matrix if directed else matrix + matrix.T) - target_matrix
    return sum((difference.sum(axis) ** 2).sum() for axis in range(1 + directed))


def anneal_weights(edges, weights, target_matrix, directed, rng):
    """Return `weights` after Metropolis swaps that recompute the whole error at each step."""
    weights = rng.permutation(weights)
    error = compute_strength_error(edges, weights, target_matrix, directed)
    for temperature in weights.var() * np.geomspace(30, 1e-3, 60 * len(weights)):
        first, second = rng.integers(len(weights), size=2)
        proposal = weights.copy()
        proposal[[first, second]] = weights[[second, first]]
        new_error = compute_strength_error(edges, proposal, target_matrix, directed)
        if new_error <= error or rng.random() < math.exp((error - new_error) / temperature):
            weights, error = proposal, new_error
    return weights


def compute_edge_range(graph, tail, head):
    """Return the distance from `tail` to `head` without their edge."""
    remainder = nx.restricted_view(graph, [], [(tail, head)])
    return nx.single_source_dijkstra_path_length(remainder, tail).get(head, math.inf)
