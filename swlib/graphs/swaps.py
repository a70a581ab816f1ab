"""Edge swaps on an edge list and a dense adjacency matrix: the fast path, if the matrix fits."""

import numpy as np

from swlib._core.jit import inner, kernel
from swlib._core.splitmix import get_random_bits
from swlib.graphs.graph import Graph

# Attempts per kernel call, which bounds the latency of Ctrl-C.
_ATTEMPTS_PER_CALL = 2**25
# Up to this node count (1 MB) a matrix entry is a byte, which is faster to set than a bit.
_MAX_BYTE_MATRIX_NODES = 1024


def fits_adjacency_matrix(g: Graph) -> bool:
    """Return whether the bit matrix fits in the CPU cache (8 MB), or is small relative to `g`."""
    return g.n_nodes <= 8192 or g.n_nodes**2 <= 256 * len(g.indices)


def make_stream_key(rng: np.random.Generator) -> np.uint64:
    """Draw a key for `sample_index_pair`."""
    return np.uint64(rng.bit_generator.random_raw())


@inner
def sample_index_pair(key: np.uint64, attempt: int, size: int) -> tuple:
    """Return two random indices below `size`, as a function of `key` and `attempt`."""
    bits = get_random_bits(key, attempt)
    shift, bound = np.uint64(32), np.uint64(size)
    return (bits >> shift) * bound >> shift, (bits & np.uint64(0xFFFFFFFF)) * bound >> shift


@inner
def _get_entry_index(n: int, tail: int, head: int, indptr: np.ndarray | None) -> np.uint64:
    """Return the flat matrix index of a pair. `indptr` is None for an undirected graph."""
    if indptr is None:
        tail, head = min(tail, head), max(tail, head)
    return np.uint64(tail) * np.uint64(n) + np.uint64(head)


@inner
def _get_entry(matrix: np.ndarray, index: np.uint64) -> np.uint64:
    if matrix.itemsize == 1:
        return np.uint64(matrix[index])
    return matrix[index >> np.uint64(6)] >> (index & np.uint64(63)) & np.uint64(1)


@inner
def _flip_entry(matrix: np.ndarray, index: np.uint64, value: int) -> None:
    """Set to `value` an entry that currently holds 1 - `value`."""
    if matrix.itemsize == 1:
        matrix[index] = value
    else:
        matrix[index >> np.uint64(6)] ^= np.uint64(1) << (index & np.uint64(63))


@kernel
def _list_endpoints(indptr: np.ndarray, indices: np.ndarray, directed: bool) -> np.ndarray:
    """Return `Graph.edges`, flattened. NumPy would add 10% to the time of a small graph's swaps."""
    endpoints, count = np.empty(2 * len(indices) + 2, np.uint32), 0
    for node in range(len(indptr) - 1):
        for slot in range(indptr[node], indptr[node + 1]):
            endpoints[count], endpoints[count + 1] = node, indices[slot]
            count += 2 * (directed | (node < indices[slot]))
    return endpoints[:count]


@kernel
def _fill_matrix(state: tuple, indptr: np.ndarray | None) -> None:
    """Set the entries of the edges, and the diagonal, so that self-loops are rejected too."""
    n, endpoints, matrix, _ = state
    for node in range(n):
        _flip_entry(matrix, np.uint64(node * n + node), np.uint8(1))
    for end in range(0, len(endpoints), 2):
        index = _get_entry_index(n, endpoints[end], endpoints[end + 1], indptr)
        _flip_entry(matrix, index, np.uint8(1))


@inner
def _reverse_triangle(state: tuple, indptr: np.ndarray, first: int, second: int) -> bool:
    """Reverse the cycle a -> b -> c -> a if it has no reciprocal arc; no single swap does this."""
    n, endpoints, matrix, _ = state
    a, b, c = endpoints[first - np.uint64(1)], endpoints[first], endpoints[second]
    arcs = (a, b), (b, c), (c, a)
    for tail, head in arcs:
        has_arc = _get_entry(matrix, _get_entry_index(n, tail, head, indptr))
        if has_arc <= _get_entry(matrix, _get_entry_index(n, head, tail, indptr)):
            return False
    for tail, head in arcs:
        _flip_entry(matrix, _get_entry_index(n, tail, head, indptr), np.uint8(0))
        _flip_entry(matrix, _get_entry_index(n, head, tail, indptr), np.uint8(1))
    endpoints[first], endpoints[second] = c, a
    for arc in range(indptr[c], indptr[c + 1]):
        if endpoints[2 * arc + 1] == a:
            endpoints[2 * arc + 1] = b
    return True


@inner
def _get_ring_distance(n: int, tail: int, head: int) -> np.int64:
    offset = abs(np.int64(tail) - np.int64(head))
    return np.minimum(offset, n - offset)


@kernel
def _attempt_swaps(
    state: tuple, indptr: np.ndarray | None, key: int, attempt_count: int, latticise: bool
) -> int:
    """Propose replacing a-b and c-d with a-d and c-b; return the number of accepted swaps."""
    n, endpoints, matrix, is_leaf = state
    one, accepted_count = np.uint64(1), np.int64(0)
    for attempt in range(attempt_count):
        first, second = sample_index_pair(key, attempt, len(endpoints))
        if indptr is not None:
            first, second = first | one, second | one
        a, b = endpoints[first ^ one], endpoints[first]
        c, d = endpoints[second ^ one], endpoints[second]
        if indptr is not None and b == c:
            accepted_count += not latticise and _reverse_triangle(state, indptr, first, second)
            continue
        if latticise:
            new_distance = _get_ring_distance(n, a, d) + _get_ring_distance(n, c, b)
            if new_distance > _get_ring_distance(n, a, b) + _get_ring_distance(n, c, d):
                continue
        if len(is_leaf) and (is_leaf[a] & is_leaf[d]) | (is_leaf[c] & is_leaf[b]):
            continue
        first_index = _get_entry_index(n, a, d, indptr)
        second_index = _get_entry_index(n, c, b, indptr)
        if _get_entry(matrix, first_index) | _get_entry(matrix, second_index):
            continue
        _flip_entry(matrix, first_index, np.uint8(1))
        _flip_entry(matrix, second_index, np.uint8(1))
        _flip_entry(matrix, _get_entry_index(n, a, b, indptr), np.uint8(0))
        _flip_entry(matrix, _get_entry_index(n, c, d, indptr), np.uint8(0))
        endpoints[first], endpoints[second] = d, b
        accepted_count += 1
    return int(accepted_count)


def swap_edges(
    g: Graph,
    attempt_count: int,
    rng: np.random.Generator,
    *,
    reject_leaf_pairs: bool = False,
    latticise: bool = False,
) -> tuple[np.ndarray, int]:
    """Return the edges after `attempt_count` proposals, and the number of accepted swaps.

    `reject_leaf_pairs` rejects an edge between two nodes of degree 1, the most common cause of
    disconnection. `latticise` rejects a swap that increases the total ring distance of the edges,
    with the nodes on a ring in index order.
    """
    endpoints = _list_endpoints(g.indptr, g.indices, g.directed)
    indptr = g.indptr if g.directed else None
    is_leaf = g.degrees == 1
    check_leaves = reject_leaf_pairs and not g.directed and is_leaf.any()
    n = g.n_nodes
    matrix = (
        np.zeros(n * n, np.uint8)
        if n <= _MAX_BYTE_MATRIX_NODES
        else np.zeros(n * n // 64 + 1, np.uint64)
    )
    state = n, endpoints, matrix, is_leaf if check_leaves else is_leaf[:0]
    _fill_matrix(state, indptr)
    accepted_count = sum(
        _attempt_swaps(
            state,
            indptr,
            make_stream_key(rng),
            min(_ATTEMPTS_PER_CALL, attempt_count - start),
            latticise,
        )
        for start in range(0, attempt_count, _ATTEMPTS_PER_CALL)
    )
    return endpoints.view(np.int32).reshape(-1, 2), accepted_count
