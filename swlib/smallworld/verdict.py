"""The rule that turns the measurements into a verdict and its reason."""

import math
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from swlib._core.messages import Message, Option
from swlib.graphs.components import components
from swlib.graphs.graph import Graph
from swlib.smallworld.settings import NullModel
from swlib.smallworld.shortcuts import ShortcutEffect
from swlib.smallworld.surrogates import SurrogateTest

type Verdict = Literal[
    "small-world", "weakly small-world", "lattice-like", "not clustered", "undefined"
]

# These two thresholds are customary.
SIGNIFICANCE = 0.05
MIN_SWP = 0.6
# The rest are this project's own, and `calibration.FAMILIES` measures their error rates.
MIN_COMPONENT_FRACTION = 0.5
MIN_Z_SCORE = 3
MIN_GAMMA = 1.2
# With few triangles, chance or imperfectly matched strengths can give a gamma well above 1.
LOW_CLUSTERING_MIN_DELTA_C = 0.9
LOW_CLUSTERING_MIN_GAMMA = 2
# In a dense weighted network even the lattice has a gamma near 1, so these three also suffice.
SMALL_EFFECT_MIN_Z_SCORE = 5
SMALL_EFFECT_MIN_GAMMA = 1.005
SMALL_EFFECT_MAX_DELTA_C = 0.8
MIN_SURROGATE_EXCESS = 0.08
MAX_DELTA_L = 1 / 3
MIN_SHORTCUT_LOSS = 0.1
# Weak edges back up a strong shortcut, so that its removal costs less.
MIN_WEIGHTED_SHORTCUT_LOSS = 0.05
MIN_SHORTCUT_RELATIVE_GAIN = 0.9
# An unclustered network with a higher unweighted transitivity is dense, not a grid.
_MAX_GRID_TRANSITIVITY = 0.2

_PRESERVED_BY_NULLS = frozendict(
    strengths="each node's degree and approximate strength, the set of weights and connectedness",
    degrees="each node's degree and connectedness",
    gnm="the numbers of nodes and edges",
    weights="the edges",
)


class Evidence(NamedTuple):
    """The inputs of the rule."""

    whole: Graph
    component: Graph
    null_model: NullModel
    clustering: float
    transitivity: float
    indices: Mapping[str, float]
    p_value: float
    z_score: float  # of C against the nulls
    test_null_count: int  # the number of nulls behind `p_value` and `z_score`
    surrogate_test: SurrogateTest | None
    is_rigid: bool  # every null is the network itself
    has_higher_lattice_clustering: bool  # than the nulls
    has_longer_lattice_paths: bool  # than the nulls
    get_shortcut_effect: Callable[[], ShortcutEffect]  # computed on demand


def get_max_lambda(node_count: int) -> float:
    """Return the largest short lambda. That of a small three-dimensional lattice is below 1.5."""
    return float(np.interp(node_count, (100, 300), (1.3, 1.5)))


def _is_bipartite(g: Graph) -> bool:
    """A connected graph is bipartite if and only if its double cover is disconnected."""
    n, edges = g.n_nodes, g.edges
    cover_edges = np.concatenate([edges + np.array([0, n]), edges + np.array([n, 0])])
    return bool(components(Graph(2 * n, cover_edges)).any())


def _get_min_gamma(evidence: Evidence) -> float:
    if evidence.indices["delta_c"] > LOW_CLUSTERING_MIN_DELTA_C:
        return LOW_CLUSTERING_MIN_GAMMA
    is_small_significant_effect = (
        evidence.component.weights is not None
        and evidence.has_higher_lattice_clustering
        and evidence.indices["delta_c"] <= SMALL_EFFECT_MAX_DELTA_C
        and evidence.z_score >= SMALL_EFFECT_MIN_Z_SCORE
    )
    return SMALL_EFFECT_MIN_GAMMA if is_small_significant_effect else MIN_GAMMA


def _explain_no_clustering(evidence: Evidence) -> str | None:
    gamma, min_gamma = evidence.indices["gamma"], _get_min_gamma(evidence)
    if evidence.clustering == 0:
        if _is_bipartite(evidence.component):
            return (
                "It is bipartite, like a tree, a square grid or a layered neural net, so it can "
                "have no triangle"
            )
        return "It has no triangle"
    if evidence.p_value > SIGNIFICANCE or evidence.z_score < MIN_Z_SCORE:
        return (
            f"Its clustering is like that of the nulls (gamma = {gamma:.2f}, "
            f"p = {evidence.p_value:.2g}, z = {evidence.z_score:.1f})"
        )
    if gamma < min_gamma:
        return (
            f"Its clustering is only {gamma:.3f} times that of the nulls, "
            f"short of the {min_gamma} required"
        )
    return None


def _has_short_paths(evidence: Evidence) -> bool:
    max_lambda = get_max_lambda(evidence.component.n_nodes)
    return evidence.indices["lambda"] <= max_lambda and evidence.indices["delta_l"] <= MAX_DELTA_L


def _explain_no_shortcuts(evidence: Evidence) -> str | None:
    loss, relative_gain = evidence.get_shortcut_effect()
    is_weighted = evidence.component.weights is not None
    if loss < (MIN_WEIGHTED_SHORTCUT_LOSS if is_weighted else MIN_SHORTCUT_LOSS):
        return f"long-range edges provide only {loss:z.0%} of its efficiency"
    if relative_gain < MIN_SHORTCUT_RELATIVE_GAIN:
        return (
            f"its long-range edges add only {relative_gain:.0%} of the efficiency that as many "
            "random shortcuts would"
        )
    return None


def _explain_surrogate_match(test: SurrogateTest | None) -> str | None:
    if test is None or (test.p_value <= SIGNIFICANCE and test.excess >= MIN_SURROGATE_EXCESS):
        return None
    return (
        "correlations of independent series would be too: its strongest edges are not clearly more "
        "clustered than in surrogate matrices that preserve its entries and its spectrum (excess "
        f"{test.excess:z.2f}, {MIN_SURROGATE_EXCESS} required; p = {test.p_value:.2g}). The matrix "
        "alone cannot settle this. If it holds correlations, comparing it with those of "
        "phase-randomised copies of the time series would; if not, test its thresholded edge list"
    )


def _decide_component_verdict(evidence: Evidence) -> tuple[Verdict, str]:
    if evidence.is_rigid:
        return "undefined", (
            "No null differs from it, as for a star or a complete graph, "
            "so there is nothing to compare it with"
        )
    gamma, length_ratio, swp, delta_c, delta_l = (
        evidence.indices[name] for name in ("gamma", "lambda", "swp", "delta_c", "delta_l")
    )
    paths = f"its paths are {length_ratio:.2f} times as long"
    if reason := _explain_no_clustering(evidence):
        if (
            evidence.transitivity <= _MAX_GRID_TRANSITIVITY
            and length_ratio > get_max_lambda(evidence.component.n_nodes)
            and (no_shortcuts := _explain_no_shortcuts(evidence))
        ):
            return "lattice-like", f"{reason}, but {paths} as the nulls', and {no_shortcuts}"
        return "not clustered", reason
    clustered = "It has triangles where the nulls have none"
    if math.isfinite(gamma):
        clustered = f"It is {gamma:,.{2 if gamma < 100 else 0}f} times as clustered as the nulls"
    if not evidence.has_longer_lattice_paths:
        return "undefined", (
            f"{clustered}, but at this density even a lattice has paths as short as theirs, "
            "so short paths show nothing; a lower density would settle it"
        )
    if swp < MIN_SWP and delta_l > delta_c:
        return "lattice-like", (
            f"{clustered}, but {paths}, {delta_l:.0%} of the way to a lattice's (SWP = {swp:.2f})"
        )
    if surrogate_match := _explain_surrogate_match(evidence.surrogate_test):
        return "undefined", f"{clustered}, but {surrogate_match}"
    if _has_short_paths(evidence):
        description = f"{clustered}, and {paths}"
    elif no_shortcuts := _explain_no_shortcuts(evidence):
        return "lattice-like", f"{clustered}, but {paths}, and {no_shortcuts}"
    else:
        description = (
            f"{clustered}, and although {paths}, shortcuts provide "
            f"{evidence.get_shortcut_effect().loss:.0%} of its efficiency"
        )
    if math.isnan(swp):
        return "undefined", (
            f"{description}, but a lattice is no more clustered than the nulls, so SWP has no "
            "value; a higher density would settle it"
        )
    if swp < MIN_SWP:
        return "weakly small-world", (
            f"{description}, but its clustering is only {1 - delta_c:.0%} of the way from theirs "
            f"to a lattice's (SWP = {swp:.2f}, below {MIN_SWP})"
        )
    return "small-world", f"{description} (SWP = {swp:.2f})"


def _decide_whole_verdict(evidence: Evidence) -> tuple[Verdict, str]:
    fraction, directed = (
        evidence.component.n_nodes / evidence.whole.n_nodes,
        evidence.whole.directed,
    )
    advice = Message(t"; pass {Option('directed', False)} to ignore directions" if directed else "")
    if not evidence.whole.n_edges:
        return "undefined", "It has no edges"
    if evidence.component.n_nodes == 1:
        return "undefined", Message(
            t"It has no cycle, like a feed-forward net, so no two nodes reach each other and "
            t"the question does not apply{advice}"
        )
    verdict, reason = _decide_component_verdict(evidence)
    if fraction < MIN_COMPONENT_FRACTION:
        return "undefined", Message(
            t"Its largest {'strongly ' * directed}connected component, whose own verdict is "
            t'"{verdict}", holds only {fraction:.0%} of the nodes{advice}'
        )
    return verdict, reason


def decide_verdict(evidence: Evidence) -> tuple[Verdict, str]:
    """Return the verdict, and a reason that ends with what the nulls preserve."""
    verdict, reason = _decide_whole_verdict(evidence)
    preserved = _PRESERVED_BY_NULLS[evidence.null_model]
    if evidence.component.weights is not None and evidence.null_model != "strengths":
        preserved += ", with shuffled weights"
    return verdict, Message(t"{reason}. The nulls preserve {preserved}.")


def find_borderline_indices(
    evidence: Evidence, intervals: Mapping[str, tuple[float, float]], verdict: Verdict
) -> list[str]:
    """Return the statistics that Monte Carlo error could move across a threshold of the rule."""
    if verdict == "undefined":
        return []
    thresholds = {"gamma": _get_min_gamma(evidence)}
    if verdict != "not clustered":
        max_lambda = get_max_lambda(evidence.component.n_nodes)
        thresholds |= {"swp": MIN_SWP, "lambda": max_lambda, "delta_l": MAX_DELTA_L}
    names = [
        name
        for name, value in thresholds.items()
        if intervals[name][0] < value <= intervals[name][1]
    ]
    z_error = math.sqrt((1 + MIN_Z_SCORE**2 / 2) / evidence.test_null_count)
    is_z_borderline = abs(evidence.z_score - MIN_Z_SCORE) < 2 * z_error
    return names + ["z"] * (is_z_borderline and evidence.indices["gamma"] >= thresholds["gamma"])
