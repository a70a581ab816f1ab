"""Edge swaps on adjacency lists, for graphs that are large or that swaps often disconnect."""

from typing import NamedTuple

import numpy as np

from swlib._core.jit import inner, kernel
from swlib._core.simd import FLOAT_LANES, match_lanes, prefetch
from swlib.graphs.graph import Graph
from swlib.graphs.swaps import make_stream_key, sample_index_pair

_MIN_WINDOW = 64
# Node visits per kernel call, which bounds the latency of Ctrl-C.
_VISITS_PER_CALL = 2**27
# Entries of a row that one vector instruction compares.
_LANES = FLOAT_LANES


class _Stubs(NamedTuple):
    """The two stubs (half-edges) of every edge, in rows whose lengths the swaps preserve.

    An undirected graph has one row per node. A directed graph has n rows of outgoing stubs,
    followed by n rows of incoming stubs.
    """

    indptr: np.ndarray
    neighbours: np.ndarray  # the node at the opposite endpoint, then _LANES entries of padding
    twins: np.ndarray  # the slot of the opposite stub
    incoming_offset: int  # the row of node 0's incoming stubs; 0 if undirected


def _build_stubs(g: Graph) -> _Stubs:
    indptr, neighbours = g.indptr, g.indices
    reverse_slots = _find_reverse_slots(g.reverse().indptr, neighbours)
    twins = reverse_slots
    if g.directed:
        reverse = g.reverse()
        indptr = np.concatenate([indptr[:-1], reverse.indptr + len(neighbours)])
        twins = np.concatenate([reverse_slots + len(neighbours), np.argsort(reverse_slots)])
        neighbours = np.concatenate([neighbours, reverse.indices])
    arrays = (array.astype(np.uint32) for array in (indptr, np.pad(neighbours, (0, _LANES)), twins))
    return _Stubs(next(arrays), next(arrays), next(arrays), g.n_nodes if g.directed else 0)


@kernel
def _find_reverse_slots(reverse_indptr: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """Return the slot of each arc in the reversed graph."""
    cursor = reverse_indptr.copy()
    slots = np.empty_like(heads)
    for arc in range(len(heads)):
        head = np.uint32(heads[arc])
        slots[arc] = cursor[head]
        cursor[head] += 1
    return slots


@inner
def _has_edge(stubs: _Stubs, tail: int, head: int) -> bool:
    indptr, neighbours, _, incoming_offset = stubs
    head_row = np.uint32(incoming_offset + head)
    start, stop, target = np.uint64(indptr[tail]), np.uint64(indptr[tail + 1]), np.uint32(head)
    # The shorter row is scanned. Masks select it, since a branch would be unpredictable.
    head_start, head_stop = np.uint64(indptr[head_row]), np.uint64(indptr[head_row + 1])
    mask = np.uint64((np.int64(head_stop - head_start) - np.int64(stop - start)) >> 63)
    start, stop = start ^ (start ^ head_start) & mask, stop ^ (stop ^ head_stop) & mask
    target = np.uint32(target ^ (target ^ tail) & mask)
    while start + np.uint64(_LANES) < stop:
        if match_lanes(neighbours, start, target):
            return True
        start += np.uint64(_LANES)
    one = np.uint64(1)
    return bool(match_lanes(neighbours, start, target) & ((one << (stop - start)) - one))


@inner
def _swap_heads(stubs: _Stubs, first: int, second: int) -> None:
    """Replace a-b and c-d with a-d and c-b. The operation is its own inverse."""
    _, neighbours, twins, _ = stubs
    first_twin, second_twin = twins[first], twins[second]
    a, b = neighbours[first_twin], neighbours[first]
    c, d = neighbours[second_twin], neighbours[second]
    neighbours[first], neighbours[second] = d, b
    neighbours[first_twin], neighbours[second_twin] = c, a
    twins[first], twins[second] = second_twin, first_twin
    twins[first_twin], twins[second_twin] = second, first


@inner
def _reverse_triangle(stubs: _Stubs, first: int, second: int) -> bool:
    """Reverse the cycle a -> b -> c -> a if it has no reciprocal arc; no single swap does this."""
    indptr, neighbours, twins, _ = stubs
    a, b, c = neighbours[twins[first]], neighbours[first], neighbours[second]
    for tail, head in ((c, a), (a, b), (b, c)):
        if not _has_edge(stubs, tail, head) or _has_edge(stubs, head, tail):
            return False
    for third in range(indptr[c], indptr[c + 1]):
        if neighbours[third] == a:
            _swap_heads(stubs, first, second)
            _swap_heads(stubs, second, np.uint64(third))
            break
    return True


@inner
def _reaches_target_or_limit(
    stubs: _Stubs, start: int, target: int, row_offset: int, limit: int, workspace: tuple
) -> bool:
    """Return whether a breadth-first search from `start` visits `target` or `limit` nodes."""
    indptr, neighbours, _, _ = stubs
    if indptr[row_offset + start + 1] - indptr[row_offset + start] >= limit:
        return True
    queue, visited = workspace
    queue[0], visited[start] = start, 1
    head, end = 0, np.int64(1)
    while head < end < limit and not (end > 1 and target != start and visited[target]):
        row = row_offset + np.int64(queue[head])
        head += 1
        for slot in range(indptr[row], indptr[row + 1]):
            neighbour = neighbours[slot]
            queue[np.uint64(end)] = neighbour
            end += 1 - np.int64(visited[neighbour])
            visited[neighbour] = 1
            if end == limit:
                break
    reached = bool(end >= limit) or (target != start and visited[target] == 1)
    for node in queue[:end]:
        visited[node] = 0
    return reached


@inner
def _is_locally_connected(
    stubs: _Stubs, tail: int, head: int, limit: int, workspace: tuple
) -> bool:
    """Return False if removing the edge separates fewer than `limit` nodes at either endpoint."""
    if not _reaches_target_or_limit(stubs, tail, head, np.int64(0), limit, workspace):
        return False
    return _reaches_target_or_limit(stubs, head, tail, stubs.incoming_offset, limit, workspace)


@inner
def _prefetch_attempts(stubs: _Stubs, key: int, attempt: int, slot_count: int) -> None:
    """Prefetch the dependent loads of later attempts, since memory latency dominates the time."""
    indptr, neighbours, twins, _ = stubs
    for slot in sample_index_pair(key, attempt + 12, slot_count):
        prefetch(neighbours, slot)
        prefetch(twins, slot)
    for slot in sample_index_pair(key, attempt + 8, slot_count):
        prefetch(neighbours, twins[slot])
        prefetch(twins, twins[slot])
        prefetch(indptr, neighbours[slot])
    for slot in sample_index_pair(key, attempt + 4, slot_count):
        prefetch(indptr, neighbours[twins[slot]])


@inner
def _attempt_swaps(
    stubs: _Stubs, key: int, attempt_count: int, limit: int, workspace: tuple
) -> int:
    _, neighbours, twins, incoming_offset = stubs
    slot_count, accepted_count = len(twins) // (2 if incoming_offset else 1), 0
    for attempt in range(attempt_count):
        _prefetch_attempts(stubs, key, attempt, slot_count)
        first, second = sample_index_pair(key, attempt, slot_count)
        a, b = neighbours[twins[first]], neighbours[first]
        c, d = neighbours[twins[second]], neighbours[second]
        if incoming_offset and b == c and a != d:
            accepted_count += _reverse_triangle(stubs, first, second)
        elif a != d and c != b and not _has_edge(stubs, a, d) and not _has_edge(stubs, c, b):
            _swap_heads(stubs, first, second)
            if limit and not (
                _is_locally_connected(stubs, a, b, limit, workspace)
                and (not incoming_offset or _is_locally_connected(stubs, c, d, limit, workspace))
            ):
                _swap_heads(stubs, first, second)
            else:
                accepted_count += 1
    return accepted_count


@kernel
def _is_connected(stubs: _Stubs, n: int, workspace: tuple) -> bool:
    root = np.uint32(0)
    return _reaches_target_or_limit(stubs, root, root, np.int64(0), n, workspace) and (
        not stubs.incoming_offset
        or _reaches_target_or_limit(stubs, root, root, stubs.incoming_offset, n, workspace)
    )


def swap_edges_connected(
    g: Graph, attempt_count: int, rng: np.random.Generator, connected: bool
) -> tuple[np.ndarray, int]:
    """Return the edges after `attempt_count` proposals, and the number of accepted swaps.

    If `connected`, connectivity is checked once per window of attempts. A window that disconnects
    the graph is rolled back, and the node limit of the search after each swap is doubled (Viger
    and Latapy 2005). A limit of n is exact, so fewer than log2(n) + 1 windows are rolled back.
    """
    n, stubs = g.n_nodes, _build_stubs(g)
    workspace = np.empty(n + 1, np.uint32), np.zeros(n, np.uint8)
    limit = accepted_count = 0
    while attempt_count:
        window = min(attempt_count, max(g.n_edges, _MIN_WINDOW), _VISITS_PER_CALL // max(limit, 8))
        snapshot = (stubs.neighbours.copy(), stubs.twins.copy()) if connected else ()
        swap_count = _attempt_swaps(stubs, make_stream_key(rng), window, limit, workspace)
        if not snapshot or _is_connected(stubs, n, workspace):
            attempt_count, accepted_count = attempt_count - window, accepted_count + swap_count
        else:
            stubs.neighbours[:], stubs.twins[:] = snapshot
            limit = min(max(2 * limit, 3), n)
    tails, heads = g.tails, stubs.neighbours[: len(g.indices)].view(np.int32)
    unique_slots = slice(None) if g.directed else tails < heads
    return np.column_stack([tails[unique_slots], heads[unique_slots]]), accepted_count
