"""The CSR representation of a graph that kernels take."""

from typing import NamedTuple

import numpy as np

from swlib.graphs.graph import Graph


class Adjacency(NamedTuple):
    """CSR arrays. They are unsigned, so that Numba omits its check for negative indices."""

    indptr: np.ndarray
    indices: np.ndarray


def get_adjacency(graph: Graph) -> Adjacency:
    """Return unsigned views of the CSR arrays of `graph`."""
    return Adjacency(graph.indptr.view(np.uint32), graph.indices.view(np.uint32))
