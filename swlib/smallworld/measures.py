"""The four measures of one graph: exact, or from a sample of nodes with a standard error.

A measure is exact if its estimated time fits a budget, and otherwise uses the largest sample that
does. The time is therefore continuous in the size of the graph. The estimates depend on the graph
alone, so that results are reproducible.
"""

import math
from typing import NamedTuple

import numpy as np

from swlib.graphs.adjacency import get_adjacency
from swlib.graphs.distances import WORD_BITS, count_distances_from
from swlib.graphs.efficiency import compute_node_efficiencies
from swlib.graphs.graph import Graph
from swlib.graphs.paths import compute_path_sums, sum_distance_counts
from swlib.graphs.triangles import clustering
from swlib.graphs.weighted_paths import sum_distances_from
from swlib.graphs.weights import WeightKind, get_edge_lengths

MEASURE_NAMES = ("clustering", "path_length", "global_efficiency", "local_efficiency")


class Budget(NamedTuple):
    """The work to spend on one graph."""

    path_nanoseconds: float
    local_nanoseconds: float
    min_group_count: int  # of path sources
    min_neighbourhood_count: int


UNLIMITED_BUDGET = Budget(math.inf, math.inf, 2, 2)
NETWORK_BUDGET = Budget(1e9, 1e9, 16, 32)
# The sampling errors of the references average out.
REFERENCE_BUDGET = Budget(1e7, 2e6, 2, 4)


def _compute_standard_error(values: np.ndarray, sampled_fraction: float) -> float:
    return float(np.std(values, ddof=1)) * math.sqrt((1 - sampled_fraction) / len(values))


def sample_sources(g: Graph, budget: Budget, rng: np.random.Generator) -> np.ndarray | None:
    """Return groups of random source nodes as rows, or None if all-pairs paths take no longer."""
    n, entry_count = g.n_nodes, len(g.indices)
    if g.weights is None:
        group_size, source_nanoseconds = WORD_BITS, 0.2 * (n + entry_count)
        exact_nanoseconds = 0.03 * n * (n + entry_count)
    else:
        group_size, source_nanoseconds = WORD_BITS // 2, 20 * n + 0.8 * entry_count
        exact_nanoseconds = min(0.08 * n**3 * (1 + g.directed), 0.75 * n * source_nanoseconds)
    group_nanoseconds = group_size * source_nanoseconds
    nanoseconds = max(budget.path_nanoseconds, budget.min_group_count * group_nanoseconds)
    if exact_nanoseconds <= nanoseconds:
        return None
    group_count = max(budget.min_group_count, int(nanoseconds / group_nanoseconds))
    return rng.choice(n, (group_count, group_size), replace=False)


def measure_paths(
    g: Graph, weight_kind: WeightKind | None, groups: np.ndarray | None
) -> dict[str, float]:
    """Return the measures of the paths from the nodes in `groups`, or from all if it is None."""
    n = g.n_nodes
    if groups is None:
        pair_count, total, inverse_total = compute_path_sums(g, weight_kind)
        return {
            "path_length": total / pair_count if pair_count else 0.0,
            "global_efficiency": inverse_total / max(n * (n - 1), 1),
            "connected": pair_count == n * (n - 1),
        }
    adjacency = get_adjacency(g)
    if weight_kind is None:
        sums = [sum_distance_counts(count_distances_from(adjacency, group)) for group in groups]
    else:
        lengths = get_edge_lengths(g, weight_kind)
        sums = [sum_distances_from(adjacency, lengths, group) for group in groups]
    pair_counts, totals, inverse_totals = np.transpose(sums)
    path_lengths = totals / np.maximum(pair_counts, 1)
    efficiencies = inverse_totals / (groups.shape[1] * (n - 1))
    return {
        "path_length": totals.sum() / max(pair_counts.sum(), 1),
        "global_efficiency": efficiencies.mean(),
        "connected": pair_counts.sum() == groups.size * (n - 1),
        "path_length_error": _compute_standard_error(path_lengths, groups.size / n),
        "global_efficiency_error": _compute_standard_error(efficiencies, groups.size / n),
        "sources": groups.size,
    }


def _measure_local_efficiency(
    g: Graph, weight_kind: WeightKind | None, budget: Budget, rng: np.random.Generator
) -> dict[str, float]:
    n, k = g.n_nodes, g.to_undirected().degrees.astype(float)
    if weight_kind is None:
        nanoseconds = 1.25 * np.minimum(k * k, len(g.indices)).sum()
    else:
        nanoseconds = 0.17 * (k**3).sum()
    fraction = 1 / max(nanoseconds / budget.local_nanoseconds, 1)
    count = max(budget.min_neighbourhood_count, int(fraction * n))
    if count >= n:
        return {"local_efficiency": compute_node_efficiencies(g, np.arange(n), weight_kind).mean()}
    values = compute_node_efficiencies(g, rng.choice(n, count, replace=False), weight_kind)
    return {
        "local_efficiency": values.mean(),
        "local_efficiency_error": _compute_standard_error(values, count / n),
        "neighbourhoods": count,
    }


def measure_graph(
    g: Graph,
    weight_kind: WeightKind | None,
    budget: Budget,
    rng: np.random.Generator,
    *,
    local: bool = True,
) -> dict[str, float]:
    """Return the measures, with L over reachable pairs, and any sample sizes and errors.

    `weight_kind` is None if and only if the analysis is unweighted. Without `local`, the local
    efficiency is omitted.
    """
    values = {"clustering": clustering(g, weights=weight_kind)}
    values |= measure_paths(g, weight_kind, sample_sources(g, budget, rng))
    if local:
        values |= _measure_local_efficiency(g, weight_kind, budget, rng)
    return {name: float(value) for name, value in values.items()}
