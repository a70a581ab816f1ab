"""Random rewiring of neighbour lists of equal length."""

import numpy as np

from swlib._core.jit import kernel


@kernel
def redraw_neighbours(neighbours: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> None:
    """Redraw the `mask` entries of each node's row in place, without self-loops or duplicates."""
    n, k = neighbours.shape
    used_by = np.full(n, -1, np.int32)
    for node in range(n):
        used_by[node] = node
        for slot in range(k):
            if not mask[node, slot]:
                used_by[neighbours[node, slot]] = node
        for slot in range(k):
            if mask[node, slot]:
                # k < n leaves an unused node, so the expected number of draws is n / unused.
                neighbour = np.int64(node)
                while used_by[neighbour] == node:
                    neighbour = np.int64(rng.random() * n)
                used_by[neighbour] = node
                neighbours[node, slot] = neighbour
