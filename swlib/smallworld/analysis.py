"""`small_world`: the whole test."""

import functools
import math
from dataclasses import replace

import numpy as np

from swlib._core.messages import Message, Option
from swlib._core.validation import Seed, check_integer, make_rng
from swlib.graphs.convert import GraphLike
from swlib.graphs.graph import Graph
from swlib.graphs.triangles import transitivity
from swlib.graphs.weights import WeightKind
from swlib.smallworld import references
from swlib.smallworld.caveats import list_caveats
from swlib.smallworld.indices import (
    RELATIVE_TOLERANCE,
    bootstrap_indices,
    compute_p_value,
    compute_z_score,
)
from swlib.smallworld.measures import MEASURE_NAMES
from swlib.smallworld.prepare import PreparedGraph, prepare_graph
from swlib.smallworld.report import Comparison, Report
from swlib.smallworld.settings import LatticeKind, NegativePolicy, NullModel, Settings
from swlib.smallworld.shortcuts import measure_shortcuts
from swlib.smallworld.simulation import Measurements, measure_all
from swlib.smallworld.verdict import Evidence, decide_verdict, find_borderline_indices


def _resolve_settings(settings: Settings, prepared: PreparedGraph) -> Settings:
    """Check `settings` against the graph, and fill in the values that depend on it."""
    g = prepared.component
    if settings.lattice == "latticised":
        for noun, count, limit in (
            ("node", g.n_nodes, references.MAX_LATTICISED_NODES),
            ("edge", g.n_edges, references.MAX_LATTICISED_EDGES),
        ):
            check_integer(f"the {noun} count for a latticised reference", count, 0, limit)
    if prepared.whole.weights is None:
        if settings.null == "weights":
            raise ValueError(
                Message(t"{Option('null', 'weights')} requires weights, got an unweighted graph")
            )
        null: NullModel = "degrees" if settings.null == "strengths" else settings.null
        settings = replace(settings, weights=None, null=null)
    return replace(settings, nulls=settings.nulls or references.get_default_null_count(g))


def _is_rigid(g: Graph, settings: Settings, swap_counts: np.ndarray) -> bool:
    """Return whether every null equals `g`."""
    has_fixed_edges = not swap_counts.any()
    if settings.null == "gnm":
        has_fixed_edges = g.n_edges == references.count_possible_edges(g)
    return has_fixed_edges and (g.weights is None or not len(g.weights) or np.ptp(g.weights) == 0)


def _build_report(
    prepared: PreparedGraph, settings: Settings, measurements: Measurements
) -> Report:
    g = prepared.component
    network, whole, nulls, gnm_nulls, lattices, test_nulls, surrogate_test = measurements
    indices, intervals = bootstrap_indices(
        network, nulls, lattices, gnm_nulls, make_rng(settings.seed)
    )
    measures = {
        name: Comparison(
            network[name],
            network.get(f"{name}_error", 0.0),
            float(lattices[name].mean()),
            tuple(nulls[name].tolist()),
        )
        for name in MEASURE_NAMES
    }

    def is_higher_in_lattice(name: str) -> bool:
        return measures[name].lattice > measures[name].null_mean * (1 + RELATIVE_TOLERANCE)

    get_shortcut_effect = functools.cache(functools.partial(measure_shortcuts, g, settings))
    evidence = Evidence(
        whole=prepared.whole,
        component=g,
        null_model=settings.null,
        clustering=network["clustering"],
        transitivity=transitivity(g),
        indices=indices,
        p_value=compute_p_value(network["clustering"], test_nulls["clustering"]),
        z_score=compute_z_score(network["clustering"], test_nulls["clustering"]),
        test_null_count=len(test_nulls["clustering"]),
        surrogate_test=surrogate_test,
        is_rigid=_is_rigid(g, settings, test_nulls["swaps"]),
        has_higher_lattice_clustering=is_higher_in_lattice("clustering"),
        has_longer_lattice_paths=is_higher_in_lattice("path_length"),
        get_shortcut_effect=get_shortcut_effect,
    )
    verdict, reason = decide_verdict(evidence)
    borderline_indices = find_borderline_indices(evidence, intervals, verdict)
    caveats = list_caveats(g, settings, measurements, indices, borderline_indices)
    shortcuts = get_shortcut_effect() if get_shortcut_effect.cache_info().currsize else None
    preserves_strengths = settings.null == "strengths"
    return Report(
        verdict=verdict,
        reason=reason,
        notes=(*prepared.notes, *caveats),
        nodes=prepared.whole.n_nodes,
        edges=prepared.whole.n_edges,
        directed=g.directed,
        component_nodes=g.n_nodes,
        component_edges=g.n_edges,
        clustering=network["clustering"],
        path_length=network["path_length"],
        transitivity=evidence.transitivity,
        global_efficiency=whole["global_efficiency"],
        local_efficiency=whole["local_efficiency"],
        indices=indices,
        intervals=intervals,
        p_value=evidence.p_value,
        noise_p_value=None if surrogate_test is None else surrogate_test.p_value,
        shortcut_loss=None if shortcuts is None else shortcuts.loss,
        swaps_per_edge=float(nulls["swaps"].mean()) / g.n_edges if g.n_edges else math.nan,
        sampled_sources=int(network.get("sources", 0)) or None,
        measures=measures,
        settings=settings,
        noise_excess=None if surrogate_test is None else surrogate_test.excess,
        shortcut_relative_gain=None if shortcuts is None else shortcuts.relative_gain,
        strength_error=float(nulls["strength_error"].mean()) if preserves_strengths else None,
    )


def small_world(
    graph: GraphLike,
    nulls: int | None = None,
    seed: Seed = 0,
    *,
    weights: WeightKind | None = None,
    directed: bool | None = None,
    density: float | None = None,
    negative: NegativePolicy = "refuse",
    null: NullModel = "strengths",
    lattice: LatticeKind = "ring",
    attempts_per_edge: float = 20,
    exact: bool = False,
    threads: int | None = None,
    progress: bool = False,
) -> Report:
    """Test whether a network is a small world: clustered like a lattice, yet with short paths.

    The largest (strongly) connected component is compared with random nulls and a ring lattice.
    A dense weight matrix is also compared with surrogates for correlations of noise.
    The report depends on the graph and `seed` only, not on the edge order or `threads`.

    Parameters
    ----------
    graph
        Anything that `as_graph` accepts, with at most 10,000,000 edges.
    nulls
        The number of null networks, from 1 to 10,000. The default is 99, falling to 19 between
        100,000 and 520,000 edges. The p-value of the clustering always uses at least 19.
    seed
        For a generator or None, an integer seed is drawn and recorded in the report's settings.
    weights
        Whether a large weight means near ("strength") or far ("length"). None ignores weights.
    directed
        Overrides the graph: False ignores directions.
    density
        Keeps the strongest edges, with any ties, up to this fraction of all pairs, in (0, 1].
    negative
        "refuse" negative weights, "drop" them, or take their "absolute" value.
    null
        What the nulls preserve: node "strengths", degrees and connectedness; only "degrees" and
        connectedness, which is the same without weights; only the node and edge counts ("gnm"); or
        the edges, with shuffled "weights".
    lattice
        "latticised" gives omega a lattice with the network's degrees. It requires an unweighted
        graph of at most 8,000 nodes and 200,000 edges.
    attempts_per_edge
        Attempted edge swaps per edge in each null, from 1 to 10,000.
    exact
        Disables the sampling of path sources and neighbourhoods in large graphs.
    threads
        The number of threads; by default `SWLIB_THREADS`, or else one per core.
    progress
        Shows a progress bar.

    Returns
    -------
    Report
        The verdict, its reason, the indices and the notes.

    Raises
    ------
    ValueError
        If an argument is out of range, the graph has no nodes, a negative weight would be used,
        or an option requires weights that the graph lacks.

    References
    ----------
    Humphries and Gurney (2008), PLoS ONE 3, e0002051.

    Milisav et al. (2024), A simulated annealing algorithm for randomizing weighted networks.

    Muldoon, Bridgeford and Bassett (2016), Scientific Reports 6, 22057.

    Neal (2017), Network Science 5, 30-44.

    Examples
    --------
    >>> import swlib as sw
    >>> sw.small_world(sw.watts_strogatz(200, 8, 0.1, seed=0)).verdict
    'small-world'
    """
    if seed is None or isinstance(seed, np.random.Generator):
        seed = int(make_rng(seed).integers(2**32))
    settings = Settings(
        nulls, seed, weights, density, negative, null, lattice, attempts_per_edge, exact
    )
    prepared = prepare_graph(graph, settings, directed)
    settings = _resolve_settings(settings, prepared)
    return _build_report(prepared, settings, measure_all(prepared, settings, threads, progress))
