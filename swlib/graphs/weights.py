"""Converts edge weights to strengths (larger is closer) or lengths (larger is farther)."""

from typing import Literal

import numpy as np

lazy from swlib.graphs.graph import Graph

type WeightKind = Literal["strength", "length"]
type MergeRule = Literal["sum", "min"]
type MissingPolicy = Literal["refuse", "zero"]

# Within this range no sum of lengths, and no inverse of one, overflows.
_MAX_WEIGHT_RANGE = 1e250


def describe_edge(g: Graph, edge: int) -> str:
    """Describe row `edge` of `g.edges` by the labels of its endpoints."""
    tail, head = ((g.labels or range(g.n_nodes))[node] for node in g.edges[edge].tolist())
    return f"the edge from {tail!r} to {head!r}"


def get_merge_rule(weights: WeightKind | None) -> MergeRule:
    """Return the reduction for parallel edges: the sum of strengths, or the minimum of lengths."""
    return "min" if weights == "length" else "sum"


def _check_positive_weights(g: Graph) -> np.ndarray:
    if g.weights is None or not len(g.weights):
        return np.ones(len(g.indices))
    low, high = float(g.weights.min()), float(g.weights.max())
    if low <= 0:
        edge = int(np.argmin(np.asarray(g.edge_weights)))
        raise ValueError(
            f"weights must be positive, got {low:g} on {describe_edge(g, edge)}; "
            "drop such edges, or take absolute values"
        )
    if max(high, 1 / low, high / low) > _MAX_WEIGHT_RANGE:
        raise ValueError(
            f"weights range from {low:g} to {high:g}, but max, 1 / min and max / min must be "
            f"<= {_MAX_WEIGHT_RANGE:g} to prevent overflow; "
            "drop the most extreme edges"
        )
    return g.weights


def get_edge_strengths(g: Graph, weights: WeightKind) -> np.ndarray:
    """Return w / max(w) for each entry of `g.indices`, or min(w) / w if the weights are lengths."""
    values = _check_positive_weights(g)
    if weights == "length":
        return values.min(initial=np.inf) / values
    return values / values.max(initial=0)


def get_edge_lengths(g: Graph, weights: WeightKind) -> np.ndarray:
    """Return w for each entry of `g.indices`, or max(w) / w if the weights are strengths."""
    return (
        _check_positive_weights(g).copy()
        if weights == "length"
        else 1 / get_edge_strengths(g, weights)
    )


def symmetrize_values(g: Graph, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Map positive arc `values` to the undirected CSR entries, merging by `combine`."""
    if not g.directed:
        return values
    undirected, n = g.to_undirected(), np.int64(g.n_nodes)
    keys = undirected.tails * n + undirected.indices
    outward, inward = np.zeros((2, len(keys)))
    outward[np.searchsorted(keys, g.tails * n + g.indices)] = values
    inward[np.searchsorted(keys, g.indices * n + g.tails)] = values
    return combine(outward, inward)
