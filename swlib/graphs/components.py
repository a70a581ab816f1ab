"""Connected components."""

from typing import Literal, get_args

import numpy as np
lazy from scipy.sparse import csgraph

from swlib._core.jit import kernel
from swlib._core.validation import check_option
from swlib.graphs.convert import GraphLike, as_graph
from swlib.graphs.graph import Graph

type Connection = Literal["strong", "weak"]


@kernel
def _count_reachable(indptr: np.ndarray, indices: np.ndarray) -> int:
    """Return the number of nodes that are reachable from node 0, itself included."""
    queue, visited = np.zeros(len(indptr), np.uint32), np.zeros(len(indptr), np.uint8)
    visited[0] = 1
    head, end = 0, np.int64(1)
    while head < end < len(indptr) - 1:
        node = queue[head]
        head += 1
        for neighbour in indices[indptr[node] : indptr[node + 1]]:
            queue[np.uint64(end)] = neighbour
            end += 1 - np.int64(visited[np.uint32(neighbour)])
            visited[np.uint32(neighbour)] = 1
    return int(end)


def is_connected(g: Graph) -> bool:
    """Return whether `g` is connected; strongly connected, if it is directed."""
    orientations = (g, g.reverse()) if g.directed else (g,)
    return all(
        _count_reachable(oriented.indptr, oriented.indices) >= g.n_nodes
        for oriented in orientations
    )


def components(graph: GraphLike, *, connection: Connection = "strong") -> np.ndarray:
    """Label each node with its connected component.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    connection
        In a directed graph, two nodes share a "strong" component if each reaches the other,
        and a "weak" one if a path joins them when directions are ignored.

    Returns
    -------
    numpy.ndarray
        The component of each node, of shape (n_nodes,). Components are numbered from 0 by
        decreasing size, and ties are ordered by their lowest node index.

    Raises
    ------
    ValueError
        If `connection` is unknown.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.components(sw.Graph(5, [(0, 1), (2, 3), (3, 4)])).tolist()
    [1, 1, 0, 0, 0]
    """
    check_option("connection", connection, get_args(Connection.__value__))
    g = as_graph(graph)
    if is_connected(g):
        return np.zeros(g.n_nodes, np.int64)

    # On a symmetric matrix connection="strong" is faster, since it needs no transpose.
    _, labels = csgraph.connected_components(
        g.to_scipy(), connection=connection if g.directed else "strong"
    )
    _, first_nodes, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first_nodes, -sizes)))[labels]


def largest_component(graph: GraphLike, *, connection: Connection = "strong") -> Graph:
    """Return the subgraph induced by the largest connected component.

    Parameters
    ----------
    graph
        A `Graph`, or any input that `as_graph` accepts.
    connection
        In a directed graph, two nodes share a "strong" component if each reaches the other,
        and a "weak" one if a path joins them when directions are ignored.

    Returns
    -------
    swlib.Graph
        Component 0 of `components`, with its weights and labels. Nodes are renumbered in their
        original order.

    Raises
    ------
    ValueError
        If `connection` is unknown.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.largest_component(sw.Graph(5, [(0, 1), (2, 3), (3, 4)])).edges.tolist()
    [[0, 1], [1, 2]]
    """
    g = as_graph(graph)
    is_member = components(g, connection=connection) == 0
    return g if is_member.all() else g.subgraph(np.flatnonzero(is_member))
