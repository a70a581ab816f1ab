"""The immutable graph that every kernel reads."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import networkx as nx
lazy from scipy import sparse

from swlib._core.jit import kernel
from swlib._core.validation import (
    check_instance,
    check_integer,
    check_list,
    check_numeric_array,
    convert_to_array,
)

MAX_NODES = 100_000_000
MAX_EDGES = 500_000_000


@kernel
def compute_row_offsets(n: int, rows: np.ndarray) -> np.ndarray:
    """Return the CSR `indptr` of `n` rows, given the row index of each entry."""
    indptr = np.zeros(n + 1, np.int32)
    for row in rows:
        indptr[np.uint32(row + 1)] += 1
    for row in range(n):
        indptr[row + 1] += indptr[row]
    return indptr


@kernel
def _sort_arcs(n: int, tails: np.ndarray, heads: np.ndarray) -> tuple:
    """Return CSR arrays without duplicates or self-loops, and each arc's index in them or -1."""
    # Two counting sorts, by head and then by tail, take linear time.
    by_head = np.empty(len(tails), np.uint32)
    cursor = compute_row_offsets(n, heads)
    for arc in range(len(tails)):
        head = np.uint32(heads[arc])
        by_head[np.uint32(cursor[head])] = arc
        cursor[head] += 1
    order = np.empty(len(tails), np.uint32)
    cursor = compute_row_offsets(n, tails)
    for arc_index in by_head:
        tail = np.uint32(tails[arc_index])
        order[np.uint32(cursor[tail])] = arc_index
        cursor[tail] += 1
    indptr = np.zeros(n + 1, np.int32)
    indices = np.empty(len(tails), np.int32)
    csr_indices = np.full(len(tails), -1, np.int32)
    count = start = 0
    for node in range(n):
        previous = -1
        for arc_index in order[start : cursor[node]]:
            head = heads[arc_index]
            if head != node:
                if head != previous:
                    indices[count] = previous = head
                    count += 1
                csr_indices[arc_index] = count - 1
        start = cursor[node]
        indptr[node + 1] = count
    return indptr, indices[:count], csr_indices


def _copy_immutable(array: np.ndarray) -> np.ndarray:
    # An array backed by `bytes` cannot have its writeable flag set again.
    return np.frombuffer(array.tobytes(), array.dtype)


def check_node_indices(name: str, values: ArrayLike, n: int) -> np.ndarray:
    """Return `values` as int32, if each is an integer in [0, `n`)."""
    array = convert_to_array(
        name,
        list(values) if isinstance(values, Iterable) and not hasattr(values, "shape") else values,
    )
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must contain integer node indices, got dtype {array.dtype}")
    if array.size and not 0 <= array.min() <= array.max() < n:
        invalid = array[(array < 0) | (array >= n)][0]
        raise ValueError(f"{name} must contain node indices from 0 to {n - 1}, got {invalid}")
    return array.astype(np.int32, copy=False)


def _check_weights(weights: ArrayLike, pairs: np.ndarray) -> np.ndarray:
    values = check_numeric_array("weights", weights)
    if values.shape != (len(pairs),):
        raise ValueError(f"weights must have shape ({len(pairs)},), got {values.shape}")
    if not np.isfinite(values).all():
        edge = np.argmin(np.isfinite(values))
        raise ValueError(
            f"weights must be finite, got {values[edge]} for edge {tuple(pairs[edge].tolist())}"
        )
    return values.astype(np.float64)


class Graph:
    """A simple graph on nodes 0 to n - 1, with optional signed weights and labels.

    The graph is immutable, and stored in compressed sparse row (CSR) form. Self-loops are
    dropped; repeated edges are merged and their weights summed.

    Parameters
    ----------
    n
        The number of nodes, at most 100,000,000.
    edges
        Node indices, of shape (m, 2).
    directed
        Whether each row of `edges` is an arc from its first node to its second.
    weights
        A finite weight for each row of `edges`.
    labels
        `n` distinct node labels.
    notes
        Sentences on how the graph was read and cleaned.
    weight_name
        The name of the column or attribute that `weights` came from.

    Attributes
    ----------
    n_nodes : int
        The number of nodes.
    directed : bool
        Whether the edges are arcs.
    indptr : numpy.ndarray
        The CSR row offsets, of shape (n + 1,).
    indices : numpy.ndarray
        The neighbours of node i are `indices[indptr[i]:indptr[i + 1]]`, in ascending order.
        An undirected edge is stored in the rows of both endpoints.
    weights : numpy.ndarray or None
        The weight of each entry of `indices`.
    labels : tuple or None
        The label of each node.
    notes : tuple of str
        How the graph was read and cleaned. Comparisons ignore this and the following attributes.
    weight_name : str or None
        The column or attribute that the weights came from, such as "distance".
    multiplicities : numpy.ndarray or None
        If an unweighted file or multigraph repeated some edges, how often it listed each entry
        of `indices`. Measures use them as the weights if given `weights="strength"`.

    Raises
    ------
    ValueError
        If a node index is out of range, a weight is not finite, or labels are not distinct.

    Examples
    --------
    >>> import swlib as sw
    >>> g = sw.Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])
    >>> g
    Graph(4 nodes, 4 edges, undirected)
    >>> g.degrees.tolist()
    [2, 2, 3, 1]
    """

    n_nodes: int
    directed: bool
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None
    labels: tuple[Hashable, ...] | None
    notes: tuple[str, ...]
    # The defaults serve pickles that lack these attributes.
    weight_name: str | None = None
    multiplicities: np.ndarray | None = None

    def __init__(
        self,
        n: int,
        edges: ArrayLike = (),
        *,
        directed: bool = False,
        weights: ArrayLike | None = None,
        labels: Iterable[Hashable] | None = None,
        notes: Iterable[str] = (),
        weight_name: str | None = None,
    ) -> None:
        n = check_integer("n", n, 0, MAX_NODES)
        if weight_name is not None:
            check_instance("weight_name", weight_name, str)
        pairs = check_node_indices("edges", edges, n)
        if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
            raise ValueError(f"edges must be pairs of nodes, got shape {pairs.shape}")
        pairs = pairs.reshape(-1, 2)
        check_integer("the number of edges", len(pairs), 0, MAX_EDGES)
        if labels is not None:
            labels = tuple(
                labels if isinstance(labels, str) else check_list("labels", labels, MAX_NODES)
            )
            if not len(labels) == len(set(labels)) == n:
                raise ValueError(
                    f"labels must contain n={n} distinct labels, "
                    f"got {len(labels)} with {len(set(labels))} distinct"
                )
        if directed:
            tails, heads = pairs[:, 0].copy(), pairs[:, 1].copy()
        else:
            tails, heads = pairs.flatten(), np.empty(pairs.size, np.int32)
            heads[::2], heads[1::2] = pairs[:, 1], pairs[:, 0]
        indptr, indices, csr_indices = _sort_arcs(n, tails, heads)
        if weights is not None:
            arc_weights = np.repeat(_check_weights(weights, pairs), 1 if directed else 2)
            summed = np.bincount(csr_indices + 1, arc_weights, len(indices) + 1)[1:]
            weights = _copy_immutable(summed.astype(np.float64))
        vars(self).update(
            n_nodes=n,
            directed=bool(directed),
            indptr=_copy_immutable(indptr),
            indices=_copy_immutable(indices),
            weights=weights,
            labels=labels,
            notes=tuple(check_list("notes", notes, MAX_NODES)),
            weight_name=None if weights is None else weight_name,
        )

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"cannot set {name!r}: a Graph is immutable")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Graph.__annotations__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = _copy_immutable(value) if isinstance(value, np.ndarray) else value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graph):
            return NotImplemented
        return self.labels == other.labels and all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("n_nodes", "directed", "indptr", "indices", "weights")
        )

    def __hash__(self) -> int:
        return hash((self.n_nodes, self.n_edges, self.directed))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        kind += "" if self.weights is None else ", weighted"
        return f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges, {kind})"

    @property
    def n_edges(self) -> int:
        """The number of edges, or of arcs in a directed graph."""
        return len(self.indices) // (1 if self.directed else 2)

    @property
    def degrees(self) -> np.ndarray:
        """Each node's degree; its out-degree in a directed graph."""
        return np.subtract(self.indptr[1:], self.indptr[:-1], dtype=np.int64)

    @property
    def tails(self) -> np.ndarray:
        """The source node of each entry of `indices`."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)

    def _get_edge_mask(self) -> np.ndarray | slice:
        return slice(None) if self.directed else self.tails < self.indices

    @property
    def edges(self) -> np.ndarray:
        """Each edge once, as a sorted array of shape (n_edges, 2)."""
        mask = self._get_edge_mask()
        return np.column_stack([self.tails[mask], self.indices[mask]]).astype(np.int64)

    @property
    def edge_weights(self) -> np.ndarray | None:
        """The weight of each row of `edges`."""
        return None if self.weights is None else self.weights[self._get_edge_mask()]

    def _replace(self, **attributes: object) -> Graph:
        """Return a graph with other `attributes`, which shares this graph's immutable arrays."""
        graph = object.__new__(Graph)
        vars(graph).update(self.__getstate__(), **attributes)
        return graph

    def _derive(
        self,
        n: int,
        edges: np.ndarray,
        directed: bool,
        labels: Iterable[Hashable] | None,
        selection: np.ndarray | slice,
    ) -> Graph:
        """Return the graph of `edges`, which replace `self.edges[selection]` row for row."""
        values = self.weights if self.multiplicities is None else self.multiplicities
        weights = None if values is None else values[self._get_edge_mask()][selection]
        graph = Graph(
            n,
            edges,
            directed=directed,
            weights=weights,
            labels=labels,
            weight_name=self.weight_name,
        )
        if self.multiplicities is None:
            return graph
        return graph._replace(weights=None, multiplicities=graph.weights)

    @cached_property
    def _reversed(self) -> Graph:
        return self._derive(self.n_nodes, self.edges[:, ::-1], True, self.labels, slice(None))

    @cached_property
    def _undirected(self) -> Graph:
        return self._derive(self.n_nodes, self.edges, False, self.labels, slice(None))

    def reverse(self) -> Graph:
        """Reverse every arc.

        Returns
        -------
        Graph
            The transposed graph; this graph if it is undirected.

        Examples
        --------
        >>> import swlib as sw
        >>> sw.Graph(2, [(0, 1)], directed=True).reverse().edges.tolist()
        [[1, 0]]
        """
        return self._reversed if self.directed else self

    def to_undirected(self) -> Graph:
        """Drop the directions, summing the weights of opposite arcs.

        Returns
        -------
        Graph
            The undirected graph; this graph if it is undirected.

        Examples
        --------
        >>> import swlib as sw
        >>> g = sw.Graph(2, [(0, 1), (1, 0)], directed=True, weights=[2, 3])
        >>> g.to_undirected().edge_weights.tolist()
        [5.0]
        """
        return self._undirected if self.directed else self

    def subgraph(self, nodes: ArrayLike) -> Graph:
        """Return the subgraph induced by `nodes`.

        Parameters
        ----------
        nodes
            Distinct node indices (not labels).

        Returns
        -------
        Graph
            A graph whose node i is `nodes[i]`, with the weights and labels.

        Raises
        ------
        ValueError
            If an index is out of range or repeated.

        Examples
        --------
        >>> import swlib as sw
        >>> sw.Graph(4, [(0, 1), (1, 2), (2, 3)]).subgraph([3, 2, 0]).edges.tolist()
        [[0, 1]]
        """
        selected = check_node_indices("nodes", nodes, self.n_nodes)
        if selected.ndim != 1 or len(np.unique(selected)) != len(selected):
            raise ValueError(
                "nodes must be 1-D and contain each node at most once, got shape "
                f"{selected.shape} with {len(np.unique(selected))} distinct"
            )
        new_indices = np.full(self.n_nodes, -1)
        new_indices[selected] = np.arange(len(selected))
        edges = new_indices[self.edges]
        is_induced = (edges >= 0).all(axis=1)
        labels = None if self.labels is None else [self.labels[node] for node in selected]
        return self._derive(len(selected), edges[is_induced], self.directed, labels, is_induced)

    def to_scipy(self) -> sparse.csr_array:
        """Convert to a sparse adjacency matrix.

        Returns
        -------
        scipy.sparse.csr_array
            Entry (i, j) is the weight of the arc from i to j, or 1 without weights.

        Examples
        --------
        >>> import swlib as sw
        >>> sw.Graph(2, [(0, 1)]).to_scipy().toarray().tolist()
        [[0.0, 1.0], [1.0, 0.0]]
        """
        values = np.ones(len(self.indices)) if self.weights is None else self.weights
        shape = (self.n_nodes, self.n_nodes)
        return sparse.csr_array((values, self.indices, self.indptr), shape=shape, copy=True)

    def to_networkx(self) -> nx.Graph:
        """Convert to a networkx graph.

        Returns
        -------
        networkx.Graph
            A `DiGraph` if directed. Its nodes are the labels, or the node indices without labels,
            and weights are in the edge attribute "weight".

        Examples
        --------
        >>> import swlib as sw
        >>> list(sw.Graph(2, [(0, 1)], labels=["a", "b"]).to_networkx().edges)
        [('a', 'b')]
        """
        names = self.labels or range(self.n_nodes)
        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(names)
        pairs = [(names[tail], names[head]) for tail, head in self.edges.tolist()]
        if (weights := self.edge_weights) is None:
            graph.add_edges_from(pairs)
        else:
            graph.add_weighted_edges_from(
                (*pair, weight) for pair, weight in zip(pairs, weights.tolist(), strict=True)
            )
        return graph
