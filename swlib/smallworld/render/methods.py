"""Renders the methods paragraph for a paper."""

import math
from collections.abc import Iterator, Sequence

from swlib import __version__
from swlib._core.formatting import format_count
from swlib._core.messages import Message
from swlib.smallworld import verdict
from swlib.smallworld.references import LATTICISING_ATTEMPTS
from swlib.smallworld.render.text import format_interval, format_number
from swlib.smallworld.results import ReportData
from swlib.smallworld.shortcuts import MIN_RANGE_FRACTION, MIN_RANGE_RATIO
from swlib.smallworld.surrogates import SURROGATE_COUNT


def _describe_network(reports: Sequence[ReportData]) -> Iterator[str]:
    report, settings = reports[0], reports[0].settings
    kind = "a directed" if report.directed else "an undirected"
    kind += ", weighted" if settings.weights else ", unweighted"
    links = f" and {format_count(report.edges, 'arc' if report.directed else 'edge')}" * (
        len(reports) == 1
    )
    yield f"We analysed {kind} network of {format_count(report.nodes, 'node')}{links}"
    yield f"with swlib {__version__}."
    yield from (note.methods for note in report.notes if isinstance(note, Message) and note.methods)
    if settings.density is not None:
        criterion = "shortest" if settings.weights == "length" else "strongest"
        densities = ", ".join(f"{other.settings.density:g}" for other in reports)
        yield f"We kept the {criterion} links, with any ties, up to a density of {densities}."
    if any(other.component_nodes < other.nodes for other in reports):
        sizes = ", ".join(f"{other.component_nodes:,}" for other in reports)
        strongly = "strongly " * report.directed
        yield f"The analysis used the largest {strongly}connected component ({sizes} nodes)."


def _describe_measures(report: ReportData) -> Iterator[str]:
    source = "Onnela et al. 2005" if report.settings.weights else "Watts and Strogatz 1998"
    source = "Fagiolo 2007" if report.directed else source
    distances = {
        None: "",
        "strength": ", with the largest weight divided by its own as the length of each link",
        "length": ", with the weights as lengths (and their inverses as strengths in C)",
    }
    yield (
        f"Clustering C was the mean local coefficient ({source}), "
        "with 0 for nodes with fewer than two neighbours, and path length L was the mean shortest "
        f"distance{distances[report.settings.weights]}."
    )
    if report.sampled_sources:
        yield f"L was estimated from {report.sampled_sources:,} random source nodes."


def _describe_references(report: ReportData) -> Iterator[str]:
    settings = report.settings
    rewired = (
        "connected random networks with the same degrees (Maslov and Sneppen 2002; "
        f"{settings.attempts_per_edge:g} attempted swaps per edge)"
    )
    nulls = {
        "strengths": f"{rewired}, whose weights were permuted by simulated annealing to match the "
        "node strengths (Milisav et al. 2024)",
        "degrees": rewired,
        "gnm": "random networks with the same numbers of nodes and edges",
        "weights": "networks with the same edges",
    }
    shuffled = " and shuffled weights" * bool(settings.weights and settings.null != "strengths")
    nearest = " and the strongest links nearest" * bool(settings.weights)
    yield (
        f"We compared both with {settings.nulls} {nulls[settings.null]}{shuffled}, and with a ring "
        f"lattice with the same numbers of nodes and edges{nearest} (seed {settings.seed})."
    )
    if settings.lattice == "latticised":
        yield (
            "For ω the lattice was instead the network itself, latticised by "
            f"{LATTICISING_ATTEMPTS:,} attempted degree-preserving swaps per edge."
        )
    yield (
        "We computed σ (Humphries and Gurney 2008), ω (Telesford et al. 2011), the small-world "
        "index SWI (Neal 2017) and the small-world propensity SWP (Muldoon et al. 2016), with 95% "
        "intervals from resampling the reference networks."
    )


def _describe_rule(reports: Sequence[ReportData]) -> Iterator[str]:
    report, is_single = reports[0], len(reports) == 1
    exception, min_loss = "", verdict.MIN_SHORTCUT_LOSS
    if report.settings.weights:
        min_loss = verdict.MIN_WEIGHTED_SHORTCUT_LOSS
        exception = (
            f"; {verdict.SMALL_EFFECT_MIN_GAMMA} times if z ≥ {verdict.SMALL_EFFECT_MIN_Z_SCORE} "
            f"and C was {1 - verdict.SMALL_EFFECT_MAX_DELTA_C:.0%} of the way"
        )
    max_lambdas = (f"{verdict.get_max_lambda(other.component_nodes):.3g}" for other in reports)
    yield (
        "A small world had to have C above that of the random networks (one-sided p ≤ "
        f"{verdict.SIGNIFICANCE} and z ≥ {verdict.MIN_Z_SCORE}) and at least {verdict.MIN_GAMMA} "
        f"times their mean ({verdict.LOW_CLUSTERING_MIN_GAMMA} times if C was under "
        f"{1 - verdict.LOW_CLUSTERING_MIN_DELTA_C:.0%} of the way to the lattice's{exception}), "
        f"SWP ≥ {verdict.MIN_SWP}, and short paths."
    )
    yield (
        f"Paths were short if L was at most {', '.join(max_lambdas)} times the random networks'"
        f"{' (by density)' * (not is_single)} and a third of the way to the lattice's, or if "
        f"long-range links (whose shortest detour exceeds {MIN_RANGE_RATIO} times their length and "
        f"{MIN_RANGE_FRACTION} L) provided {min_loss:.0%} of the global efficiency, and "
        f"{verdict.MIN_SHORTCUT_RELATIVE_GAIN:.0%} as much as the same number of random links."
    )
    if report.noise_excess is not None:
        yield (
            "To exclude correlations of independent series, the clustering of the strongest links "
            f"had to exceed by {verdict.MIN_SURROGATE_EXCESS} that in {SURROGATE_COUNT} surrogate "
            "matrices with the same entries and similar eigenvalues and, if no entry was negative, "
            "that in absolute correlations of white noise with a matched third spectral moment; "
            f"the excess was {report.noise_excess:z.2f} (p = {report.noise_p_value:.2g})."
        )
    yield "The thresholds other than those on p and SWP are swlib's own."


def _describe_result(report: ReportData, is_single: bool) -> str:
    if not is_single:
        return (
            f"At density {report.settings.density:g}, "
            f'SWP was {format_number(report.swp)} ("{report.verdict}").'
        )
    measures = (
        f"{symbol} = {format_number(row.network)} (random {format_number(row.null_mean)}, "
        f"lattice {format_number(row.lattice)})"
        for symbol, row in (
            ("C", report.measures["clustering"]),
            ("L", report.measures["path_length"]),
        )
    )
    indices = (
        f"{symbol} = {format_number(report.indices[name])} "
        f"({format_interval(*report.intervals[name])})"
        for name, symbol in (("sigma", "σ"), ("omega", "ω"), ("swi", "SWI"), ("swp", "SWP"))
    )
    return (
        f"We found {' and '.join(measures)}, with p = {report.p_value:.2g} for C, "
        f"{', '.join(indices)}. Against G(n, m) random networks, as in the code of Muldoon et al., "
        f"SWP was {format_number(report.indices.get('swp_gnm', math.nan))}. "
        f'The verdict was "{report.verdict}".'
    )


def render_methods(reports: Sequence[ReportData]) -> str:
    """Render one paragraph for a report, or for one network at several densities."""
    first = reports[0]
    sentences = [
        *_describe_network(reports),
        *_describe_measures(first),
        *_describe_references(first),
        *_describe_rule(reports),
    ]
    return " ".join(sentences + [_describe_result(report, len(reports) == 1) for report in reports])
