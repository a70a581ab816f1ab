"""Converts the input to the graph that is analysed, with a note for every change."""

from typing import NamedTuple

import numpy as np

from swlib._core.formatting import format_count
from swlib._core.messages import Message, Option, describe_change
from swlib._core.validation import check_integer
from swlib.graphs.cleaning import sort_by_label
from swlib.graphs.components import largest_component
from swlib.graphs.convert import GraphLike, check_rankable_weights, convert_graph
from swlib.graphs.generators import count_pairs
from swlib.graphs.graph import Graph
from swlib.graphs.thresholding import select_strongest
from swlib.graphs.weights import describe_edge
from swlib.smallworld.settings import Settings
from swlib.smallworld.surrogates import can_test_matrix

MAX_EDGES = 10_000_000


class PreparedGraph(NamedTuple):
    """The graphs to measure. They have no labels, and have weights only if those are used."""

    whole: Graph
    component: Graph
    matrix: Graph | None  # the input before filtering, if the surrogate test applies to it
    notes: list[str]


def _get_strength_matrix(g: Graph, settings: Settings) -> Graph | None:
    """Return `g` weighted by signed strengths, if it is dense enough for the surrogate test."""
    if not can_test_matrix(g):
        return None
    if settings.weights != "length":
        return g
    lengths = np.asarray(g.edge_weights)
    if settings.negative == "absolute":
        lengths = np.abs(lengths)
    is_positive = lengths > 0
    strengths = lengths[is_positive].min(initial=np.inf) / lengths[is_positive]
    matrix = Graph(g.n_nodes, g.edges[is_positive], directed=g.directed, weights=strengths)
    return matrix if can_test_matrix(matrix) else None


def _apply_density(
    g: Graph, weights: np.ndarray, settings: Settings, notes: list[str]
) -> np.ndarray:
    """Return the mask of `weights` within the density, including ties."""
    pair_count = count_pairs(g.n_nodes, g.directed)
    target_count = max(1, round((settings.density or 1) * pair_count))
    scores = -weights if settings.weights == "length" else weights
    is_kept = select_strongest(scores, target_count)
    count, criterion = (
        int(is_kept.sum()),
        "shortest" if settings.weights == "length" else "strongest",
    )
    notes.append(
        f"Kept the {criterion} {count:,} of {format_count(len(is_kept), 'edge')}, as far as weight "
        f"{weights[is_kept][scores[is_kept].argmin()]:.4g}: a density of {count / pair_count:.3g}"
        + ", above the one asked for, because of ties" * (count > target_count)
        + ", as there are no more" * (count < target_count)
        + "."
    )
    return is_kept


def _filter_edges(g: Graph, settings: Settings, notes: list[str]) -> Graph:
    """Apply `settings.negative`, `settings.density` and `settings.weights` to `g`."""
    edges, weights = g.edges, g.edge_weights
    if weights is None or not len(weights):
        if settings.density is not None:
            raise ValueError(
                Message(
                    t"{Option('density', settings.density)} ranks edges by weight, but the edges "
                    t"have no weights, or all have weight 1"
                )
            )
        if settings.weights is not None:
            notes.append(
                Message(
                    "The edges have no weights, so each counts 1.",
                    methods="The edges had no weights, so we gave each weight 1.",
                )
            )
        return Graph(g.n_nodes, edges, directed=g.directed)
    is_kept, negatives = weights != 0, format_count(int((weights < 0).sum()), "negative weight")
    drop, absolute = Option("negative", "drop"), Option("negative", "absolute")
    if not is_kept.all():
        zeros = format_count((~is_kept).sum(), "edge")
        notes.append(describe_change(f"dropped {zeros} of weight 0"))
    if weights.min() < 0 and settings.negative == "absolute":
        notes.append(describe_change(f"took the absolute value of {negatives}"))
        weights = np.abs(weights)
    elif weights.min() < 0 and settings.negative == "drop":
        notes.append(describe_change(f"dropped {negatives}"))
        is_kept = weights > 0
    if settings.density is not None and is_kept.any():
        is_kept[is_kept] = _apply_density(g, weights[is_kept], settings, notes)
    if (weights[is_kept] < 0).any():
        edge = int(np.argmin(weights))
        raise ValueError(
            Message(
                t"found {negatives}, such as {weights[edge]:g} on {describe_edge(g, edge)}; "
                t"pass {drop} to omit them, or {absolute} to use their magnitudes"
            )
        )
    if weights.min() < 0 and settings.negative == "refuse":
        notes.append(
            describe_change(f"left out {negatives}", t"; {absolute} would rank them by size")
        )
    if settings.weights is None and settings.density is None:
        strength, length = Option("weights", "strength"), Option("weights", "length")
        notes.append(
            describe_change("ignored the weights", t"; pass {strength} or {length} to use them")
        )
    used_weights = weights[is_kept] if settings.weights else None
    return Graph(g.n_nodes, edges[is_kept], directed=g.directed, weights=used_weights)


def prepare_graph(graph: GraphLike, settings: Settings, directed: bool | None) -> PreparedGraph:
    """Clean `graph`, and find its largest (strongly) connected component."""
    if directed not in (None, True, False):
        raise ValueError(f"directed must be True, False or None, got {directed!r}")
    g = convert_graph(graph, directed=directed, weights=settings.weights)
    check_integer("the number of edges", g.n_edges, 0, MAX_EDGES)
    if settings.density is not None:
        check_rankable_weights(g, settings.weights)
    notes = list(g.notes)
    g = sort_by_label(g)
    matrix = _get_strength_matrix(g, settings)
    g = _filter_edges(g, settings, notes)
    if g.directed and g.n_edges and g == g.reverse():
        is_upper, weights = g.edges[:, 0] < g.edges[:, 1], g.edge_weights
        weights = None if weights is None else weights[is_upper]
        g = Graph(g.n_nodes, g.edges[is_upper], weights=weights)
        notes.append("Every arc has an equal opposite arc, so the network counts as undirected.")
    component = largest_component(g)
    if component.n_nodes < g.n_nodes:
        fraction, strongly = component.n_nodes / g.n_nodes, "strongly " * g.directed
        notes.append(
            f"The network is not {strongly}connected. Analysed its largest {strongly}connected "
            f"component: {component.n_nodes:,} of {g.n_nodes:,} nodes ({fraction:.1%})."
            + " Warning: the results say nothing about the rest."
            * (fraction < 0.9)
        )
    return PreparedGraph(g, component, matrix, notes)
