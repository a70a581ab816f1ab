"""Graph generators. Names and argument order follow networkx."""

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import inner, kernel
from swlib._core.validation import Seed, check_integer, check_probability, make_rng
from swlib.graphs.graph import MAX_EDGES, MAX_NODES, Graph


def _check_ring_size(n: int, k: int) -> tuple[int, int]:
    n = check_integer("n", n, 1, MAX_NODES)
    k = check_integer("k", k, 0, n - 1)
    if k % 2:
        raise ValueError(f"k must be even (k/2 neighbours on each side), got {k}")
    check_integer("the number of edges (n * k / 2)", n * k // 2, 0, MAX_EDGES)
    return n, k


def _build_ring_edges(n: int, k: int) -> np.ndarray:
    """Return the edges of a ring lattice; row (offset - 1) * n + i joins i to i + offset."""
    edges = np.empty((k // 2, n, 2), np.int32)
    edges[:, :, 0] = np.arange(n)
    edges[:, :, 1] = (np.arange(n) + np.arange(1, k // 2 + 1)[:, None]) % n
    return edges.reshape(-1, 2)


def ring_lattice(n: int, k: int) -> Graph:
    """Build a ring in which each node is adjacent to the k/2 nearest nodes on each side.

    Parameters
    ----------
    n
        The number of nodes, >= 1.
    k
        The degree of the ring lattice: even, from 0 to n - 1.

    Returns
    -------
    swlib.Graph
        An undirected graph with nk/2 edges.

    Raises
    ------
    ValueError
        If `k` is odd, or a parameter is out of range.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.ring_lattice(1000, 10)
    Graph(1,000 nodes, 5,000 edges, undirected)
    """
    n, k = _check_ring_size(n, k)
    return Graph(n, _build_ring_edges(n, k))


@inner
def _has_edge(heads: np.ndarray, tail: int, head: int) -> bool:
    """Return whether row `tail` of `heads` contains `head`."""
    exists = False
    for offset in range(heads.shape[1]):
        exists |= heads[np.uint64(tail), offset] == np.int32(head)
    return exists


@kernel
def _rewire_heads(
    heads: np.ndarray, degrees: np.ndarray, rewired_edges: np.ndarray, rng: np.random.Generator
) -> None:
    """Resample the heads of `rewired_edges`, which are row indices of `_build_ring_edges`."""
    n = len(heads)
    for edge in rewired_edges:
        offset, node = divmod(edge, n)
        if degrees[node] == n - 1:
            continue
        # A valid target exists, so the expected number of draws is n / (valid targets).
        target = node
        while target == node or _has_edge(heads, node, target) or _has_edge(heads, target, node):
            target = np.int64(rng.random() * n)
        degrees[heads[node, offset]] -= 1
        degrees[target] += 1
        heads[node, offset] = target


def watts_strogatz(n: int, k: int, p: float, seed: Seed = None) -> Graph:
    """Sample a Watts–Strogatz graph: a ring lattice with randomly rewired edges.

    Edges are processed in order of ring distance. A rewired edge keeps one endpoint, and the
    other is uniform among the nodes that create no self-loop or duplicate edge. Every node keeps
    at least k/2 edges, so p = 1 differs from `gnm_random`.

    Parameters
    ----------
    n
        The number of nodes, >= 1.
    k
        The degree of the ring lattice: even, from 0 to n - 1.
    p
        The rewiring probability per edge, from 0 to 1.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    swlib.Graph
        An undirected graph with nk/2 edges. It may be disconnected.

    Raises
    ------
    ValueError
        If `k` is odd, or a parameter is out of range.

    References
    ----------
    Watts and Strogatz (1998). Collective dynamics of "small-world" networks. Nature 393, 440.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.watts_strogatz(1000, 10, 0.1, seed=0).n_edges
    5000
    """
    n, k = _check_ring_size(n, k)
    p, rng = check_probability("p", p), make_rng(seed)
    edges = _build_ring_edges(n, k)
    rewired_edges = np.flatnonzero(rng.random(len(edges)) < p)
    heads, degrees = edges[:, 1].reshape(k // 2, n).T.copy(), np.full(n, k)
    for chunk in iter_chunks(len(rewired_edges), (100 + k / 4) * n / (n - k)):
        _rewire_heads(heads, degrees, rewired_edges[chunk], rng)
    edges[:, 1] = heads.T.ravel()
    return Graph(n, edges)


def _sample_edge_ranks(population: int, count: int, rng: np.random.Generator) -> np.ndarray:
    check_integer("the number of edges", count, 0, MAX_EDGES)
    return rng.choice(population, count, replace=False, shuffle=False)


def unrank_ring_pairs(n: int, ranks: np.ndarray) -> np.ndarray:
    """Return the node pairs at rows `ranks` of `_build_ring_edges`, extended to every offset.

    The first n(n - 1)/2 rows list each unordered pair once, the first n(n - 1) each ordered one.
    """
    offsets, nodes = np.divmod(ranks, n)
    return np.column_stack([nodes, (nodes + offsets + 1) % n])


def newman_watts_strogatz(n: int, k: int, p: float, seed: Seed = None) -> Graph:
    """Sample a Newman–Watts graph: a ring lattice with random shortcuts added.

    Shortcuts are uniform among the non-adjacent pairs, as the model's theory assumes; networkx
    instead takes one endpoint from the ring edge. Their number is binomial, and is capped at the
    number of non-adjacent pairs.

    Parameters
    ----------
    n
        The number of nodes, >= 1.
    k
        The degree of the ring lattice: even, from 0 to n - 1.
    p
        The probability of adding one shortcut per ring edge, from 0 to 1.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    swlib.Graph
        An undirected graph that contains `ring_lattice(n, k)`.

    Raises
    ------
    ValueError
        If `k` is odd, or a parameter is out of range.

    References
    ----------
    Newman (2003). The structure and function of complex networks. SIAM Review 45, 167.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.newman_watts_strogatz(100, 4, 1, seed=0).n_edges
    400
    """
    n, k = _check_ring_size(n, k)
    p, rng = check_probability("p", p), make_rng(seed)
    ring = _build_ring_edges(n, k)
    nonadjacent_count = n * (n - 1) // 2 - len(ring)
    ranks = len(ring) + _sample_edge_ranks(
        nonadjacent_count, min(rng.binomial(len(ring), p), nonadjacent_count), rng
    )
    return Graph(n, np.concatenate([ring, unrank_ring_pairs(n, ranks)]))


def count_pairs(n: int, directed: bool) -> int:
    """Return the number of pairs among `n` nodes; ordered pairs, if `directed`."""
    n = check_integer("n", n, 1, MAX_NODES)
    return n * (n - 1) // (1 if directed else 2)


def gnm_random(n: int, m: int, seed: Seed = None, directed: bool = False) -> Graph:
    """Sample G(n, m): a uniform graph among all those with `n` nodes and `m` edges.

    Parameters
    ----------
    n
        The number of nodes, >= 1.
    m
        The number of edges, from 0 to n(n - 1)/2, or to n(n - 1) if `directed`.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.
    directed
        Whether edges are ordered pairs.

    Returns
    -------
    swlib.Graph
        A graph without self-loops or parallel edges. It may be disconnected.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Newman (2003). The structure and function of complex networks. SIAM Review 45, 167.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.gnm_random(100, 300, seed=0)
    Graph(100 nodes, 300 edges, undirected)
    """
    pair_count = count_pairs(n, directed)
    ranks = _sample_edge_ranks(pair_count, check_integer("m", m, 0, pair_count), make_rng(seed))
    return Graph(n, unrank_ring_pairs(int(n), ranks), directed=directed)


def gnp_random(n: int, p: float, seed: Seed = None, directed: bool = False) -> Graph:
    """Sample G(n, p), the Erdős–Rényi graph, in which each edge is present independently.

    Parameters
    ----------
    n
        The number of nodes, >= 1.
    p
        The probability of each edge, from 0 to 1.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.
    directed
        Whether edges are ordered pairs.

    Returns
    -------
    swlib.Graph
        A graph with a binomial number of edges. It may be disconnected.

    Raises
    ------
    ValueError
        If a parameter is out of range, or the sample exceeds the maximum number of edges.

    References
    ----------
    Newman (2003). The structure and function of complex networks. SIAM Review 45, 167.

    Examples
    --------
    >>> import swlib as sw
    >>> 400 < sw.gnp_random(100, 0.1, seed=0).n_edges < 600
    True
    """
    rng = make_rng(seed)
    m = rng.binomial(count_pairs(n, directed), check_probability("p", p))
    return gnm_random(n, m, rng, directed)


@kernel
def _attach_by_degree(n: int, m: int, rng: np.random.Generator) -> np.ndarray:
    # A node occurs in `endpoints` once per edge, so a uniform entry is a draw by degree.
    endpoints = np.zeros(2 * m * (n - m), np.int32)
    for leaf in range(m):
        endpoints[2 * leaf] = leaf + 1
    chosen_by = np.zeros(n, np.int32)
    size = 2 * m
    for node in range(m + 1, n):
        previous_size = size
        while size < previous_size + 2 * m:
            target = endpoints[np.int64(rng.random() * previous_size)]
            if chosen_by[target] != node:
                chosen_by[target] = node
                endpoints[size], endpoints[size + 1] = node, target
                size += 2
    return endpoints


def barabasi_albert(n: int, m: int, seed: Seed = None) -> Graph:
    """Sample a Barabási–Albert graph by preferential attachment.

    Growth starts from a star of m + 1 nodes, as in networkx. Each new node is joined to `m`
    distinct existing nodes, sampled with probability proportional to their degree.

    Parameters
    ----------
    n
        The number of nodes, >= 2.
    m
        The number of edges per new node, from 1 to n - 1.
    seed
        An integer or a NumPy `Generator`; None takes entropy from the operating system.

    Returns
    -------
    swlib.Graph
        A connected undirected graph with m(n - m) edges.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    References
    ----------
    Barabási and Albert (1999). Emergence of scaling in random networks. Science 286, 509.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.barabasi_albert(100, 3, seed=0).n_edges
    291
    """
    n = check_integer("n", n, 2, MAX_NODES)
    m = check_integer("m", m, 1, n - 1)
    check_integer("the number of edges (m * (n - m))", m * (n - m), 0, MAX_EDGES)
    return Graph(n, _attach_by_degree(n, m, make_rng(seed)).reshape(-1, 2))
