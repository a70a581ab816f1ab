"""Reference implementations of the weighted measures, on a dense weight matrix."""

import numpy as np
from scipy.sparse.csgraph import shortest_path


def invert_nonzero(values):
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)


def compute_strengths(matrix, weight_kind):
    matrix = matrix if weight_kind == "strength" else invert_nonzero(matrix)
    return matrix / matrix.max()


def compute_distances(lengths):
    """Return the distances between distinct nodes, as a flat array."""
    return shortest_path(lengths, "D")[~np.eye(len(lengths), dtype=bool)]


def compute_node_efficiencies(u):
    efficiencies = np.zeros(len(u))
    for node, node_factors in enumerate(np.cbrt(np.maximum(u, u.T))):
        neighbours = np.flatnonzero(node_factors)
        if len(neighbours) > 1:
            inverse_distances = invert_nonzero(
                shortest_path(invert_nonzero(np.cbrt(u[neighbours][:, neighbours])), "D")
            )
            efficiencies[node] = (
                node_factors[neighbours]
                @ inverse_distances
                @ node_factors[neighbours]
                / (len(neighbours) * (len(neighbours) - 1))
            )
    return efficiencies


def compute_barrat_clustering(w):
    a = (w > 0).astype(float)
    return np.einsum("ij,ih,jh->i", w, a, a) * invert_nonzero(w.sum(axis=1) * (a.sum(axis=1) - 1))
