"""The notes on the accuracy and validity of a report."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from swlib._core.formatting import format_count
from swlib._core.messages import Message, Option
from swlib.graphs.graph import Graph
from swlib.smallworld.indices import RELATIVE_TOLERANCE
from swlib.smallworld.references import DEFAULT_NULLS, count_possible_edges, get_default_null_count
from swlib.smallworld.settings import MIN_TEST_NULLS, Settings
from swlib.smallworld.simulation import Measurements
from swlib.smallworld.surrogates import SURROGATE_COUNT
from swlib.smallworld.verdict import MIN_SURROGATE_EXCESS, SIGNIFICANCE

_MAX_STRENGTH_ERROR = 0.1
_UNDEFINED_INDEX_NOTES = frozendict(
    sigma="Sigma has no finite value, as the nulls have no triangles.",
    omega="Omega has no value, as the lattice has no triangles.",
    swp="SWI and SWP have no value: they need a lattice that is more clustered than the nulls, "
    "and has longer paths.",
)


def _describe_sampling(values: Mapping[str, float], subject: str) -> Iterator[str]:
    if "sources" in values:
        yield Message(
            t"Sampled the {subject}'s paths from {values['sources']:,.0f} random nodes. "
            t"That adds standard errors of {values['path_length_error']:.2g} to its path length "
            t"and {values['global_efficiency_error']:.2g} to its global efficiency; "
            t"{Option('exact', True)} follows every path."
        )
    if "neighbourhoods" in values:
        yield (
            f"Sampled the local efficiency of the {subject} at {values['neighbourhoods']:,.0f} "
            f"random nodes, with a standard error of {values['local_efficiency_error']:.2g}."
        )


def _describe_nulls(g: Graph, settings: Settings, nulls: Mapping[str, np.ndarray]) -> Iterator[str]:
    count = len(nulls["clustering"])
    if count == get_default_null_count(g) < DEFAULT_NULLS:
        errors = [
            np.std(nulls[name], ddof=1) / math.sqrt(count) / (nulls[name].mean() or 1)
            for name in ("clustering", "path_length")
        ]
        yield (
            f"Drew {count} nulls, not {DEFAULT_NULLS}, as the network is large. So p cannot fall "
            f"below {1 / (count + 1):.2g}, and their mean clustering and path length have standard "
            f"errors of {100 * errors[0]:.2g}% and {100 * errors[1]:.2g}%."
        )
    if count < MIN_TEST_NULLS:
        yield Message(
            f"With {format_count(count, 'null')}, p cannot reach {SIGNIFICANCE}, so clustering was "
            f"tested against {MIN_TEST_NULLS}. The indices use {count}.",
            methods=f"We tested clustering against {MIN_TEST_NULLS} random networks.",
        )
    for key, noun in (("sources", "path sources"), ("neighbourhoods", "neighbourhoods")):
        if key in nulls:
            yield f"Sampled {nulls[key].max():,.0f} {noun} in each null, which widens their spread."
    if disconnected_count := int((nulls["connected"] == 0).sum()):
        yield (
            f"{disconnected_count} of the nulls are disconnected; "
            "their path length is over reachable pairs."
        )
    # In a dense graph, mixing is limited by the number of non-edges.
    movable_count = min(g.n_edges, count_possible_edges(g) - g.n_edges)
    swap_count, is_tree_or_cycle = nulls["swaps"].mean(), g.n_edges <= g.n_nodes
    if 0 < swap_count < movable_count and not is_tree_or_cycle:
        attempts = Option("attempts_per_edge", round(settings.attempts_per_edge * 10))
        yield Message(
            t"Warning: only {swap_count / g.n_edges:.2g} swaps per edge were accepted, so the "
            t"nulls may still resemble the network; try {attempts}."
        )
    if (strength_error := nulls["strength_error"].mean()) > _MAX_STRENGTH_ERROR:
        yield (
            f"The nulls' node strengths differ from the network's by {strength_error:.0%} of the "
            "mean strength (root mean square), so unequal strengths may explain part of the result."
        )


def list_caveats(
    g: Graph,
    settings: Settings,
    measurements: Measurements,
    indices: Mapping[str, float],
    borderline_indices: list[str],
) -> Iterator[str]:
    """Yield the notes on the results for the component `g`."""
    network, whole = measurements.network, measurements.whole
    if g.weights is None and g.n_nodes > 10 and g.n_edges > count_possible_edges(g) / 2:
        yield Message(
            t"{g.n_edges / count_possible_edges(g):.0%} of all pairs are linked, which leaves "
            t"little structure to find. If the links have weights, use them, or keep the strongest "
            t"with, say, {Option('density', 0.1)}."
        )
    if test := measurements.surrogate_test:
        yield (
            "A dense matrix could hold correlations, which are clustered even for noise. Against "
            f"{SURROGATE_COUNT} surrogate matrices with the same entries and a similar spectrum, "
            f"its strongest edges have an excess clustering of {test.excess:z.2f} "
            f"(p = {test.p_value:.2g}); a small world needs {MIN_SURROGATE_EXCESS}."
        )
    yield from _describe_sampling(network, "network" if whole is network else "component")
    if whole is not network:
        yield from _describe_sampling(whole, "whole network")
    yield from _describe_nulls(g, settings, measurements.nulls)
    yield from (
        note for name, note in _UNDEFINED_INDEX_NOTES.items() if not math.isfinite(indices[name])
    )
    lattice_clustering = measurements.lattices["omega_clustering"].mean()
    if network["clustering"] > lattice_clustering * (1 + RELATIVE_TOLERANCE) > 0:
        yield (
            f"C exceeds the lattice's ({lattice_clustering:.3g}), which omega takes for the "
            "maximum. Omega is therefore biased downwards, and can fall below -1."
        )
    if borderline_indices:
        names = " and ".join(name.replace("swp", "SWP") for name in borderline_indices)
        yield f"Borderline: another seed could move {names} across a threshold. Draw more nulls."
