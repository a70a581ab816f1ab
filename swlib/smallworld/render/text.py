"""Renders a report as text, and builds the table rows that the HTML page shares."""

import math
import textwrap
from collections.abc import Sequence

from swlib._core.formatting import format_count
from swlib.smallworld.results import ReportData

type Rows = list[list[str]]

MEASURE_TITLES = frozendict(
    {
        "clustering": "Clustering C",
        "path_length": "Path length L",
        "global_efficiency": "Global efficiency",
        "local_efficiency": "Local efficiency",
    }
)
_INDEX_LABELS = frozendict(
    {
        "gamma": ("gamma", "C over the nulls' C"),
        "lambda": ("lambda", "L over the nulls' L"),
        "sigma": ("sigma", "gamma / lambda; grows with size"),
        "omega": ("omega", "-1 lattice, 0 small world, 1 random"),
        "swi": ("SWI", "0 lattice or random, 1 small world"),
        "swp": ("SWP", "0.29 lattice or random, 1 small world"),
        "swp_gnm": ("SWP gnm", "against G(n, m), as in Muldoon's code"),
    }
)
_NULL_DESCRIPTIONS = frozendict(
    {
        "strengths": "connected, with the same degrees and similar strengths",
        "degrees": "connected, with the same degrees",
        "gnm": "with the same numbers of nodes and edges",
        "weights": "with the same edges",
    }
)
_LINE_WIDTH = 76


def format_number(value: float) -> str:
    """Format `value` with three significant digits, including trailing zeros."""
    if not math.isfinite(value):
        return "n/a" if math.isnan(value) else "inf"
    if 100 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return "0" if value == 0 else f"{value:#.3g}"


def format_interval(low: float, high: float) -> str:
    return "n/a" if math.isnan(low) else f"{format_number(low)} to {format_number(high)}"


def format_summary(report: ReportData) -> list[str]:
    """Return the lines that describe the network and the nulls."""
    settings = report.settings
    edge_noun = "arc" if report.directed else "edge"
    weighted = f"weights as {settings.weights}s" if settings.weights else "unweighted"
    lines = [
        f"Network: {format_count(report.nodes, 'node')}, {format_count(report.edges, edge_noun)}; "
        f"{'directed' if report.directed else 'undirected'}, {weighted}."
    ]
    if report.component_nodes < report.nodes:
        lines[0] += (
            f" Global efficiency {format_number(report.global_efficiency)}, "
            f"local efficiency {format_number(report.local_efficiency)}."
        )
        lines.append(
            f"Analysed below: its largest component, "
            f"{format_count(report.component_nodes, 'node')} "
            f"and {format_count(report.component_edges, edge_noun)}."
        )
    shuffled = " and shuffled weights" * bool(settings.weights and settings.null != "strengths")
    swaps = f"; {report.swaps_per_edge:.1f} swaps per edge" * (report.swaps_per_edge > 0)
    lines.append(
        f"Nulls: {settings.nulls}, {_NULL_DESCRIPTIONS[settings.null]}{shuffled}{swaps}; "
        f"seed {settings.seed}."
    )
    return lines


def format_footer(report: ReportData) -> str:
    """Return the paragraph that defines C, the lattice and the intervals."""
    kind = "Fagiolo's" if report.directed else "Onnela's" if report.settings.weights else "the"
    return (
        f"C is {kind} local clustering, averaged over nodes (transitivity: "
        f"{format_number(report.transitivity)}); against the nulls, "
        f"p = {report.p_value:.2g}. The lattice "
        "is a ring"
        + (", but omega uses a latticised network" * (report.settings.lattice != "ring"))
        + ". Intervals show the error of the simulation only."
    )


def build_measure_rows(report: ReportData) -> Rows:
    rows = [["Measure", "Network", "Nulls", "95% of nulls", "Lattice"]]
    for name, row in report.measures.items():
        values = (
            format_number(row.network),
            format_number(row.null_mean),
            format_interval(*row.null_range),
        )
        rows.append([MEASURE_TITLES[name], *values, format_number(row.lattice)])
    return rows


def build_index_rows(report: ReportData) -> Rows:
    return [["Index", "Value", "95% interval", "Reading"]] + [
        [
            title,
            format_number(report.indices[name]),
            format_interval(*report.intervals[name]),
            reading,
        ]
        for name, (title, reading) in _INDEX_LABELS.items()
        if name in report.indices  # A report unpickled from format version 1 lacks swp_gnm.
    ]


def build_sweep_rows(reports: Sequence[ReportData]) -> Rows:
    rows = [["Density", "Nodes", "C", "L", "sigma", "omega", "SWP", "Verdict"]]
    for report in reports:
        values = map(
            format_number,
            (report.clustering, report.path_length, report.sigma, report.omega, report.swp),
        )
        rows.append(
            [f"{report.settings.density:g}", f"{report.component_nodes:,}", *values, report.verdict]
        )
    return rows


def is_left_aligned(heading: str) -> bool:
    """Return whether the column with this `heading` holds text rather than numbers."""
    return heading in ("Measure", "Index", "Reading", "Verdict")


def _format_table(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [
        f"{'><'[is_left_aligned(name)]}{width}" for name, width in zip(rows[0], widths, strict=True)
    ]
    return "\n".join("  ".join(map(format, row, formats, strict=False)).rstrip() for row in rows)


def _wrap_text(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        text.replace(" = ", "\xa0=\xa0"),  # no-break spaces
        _LINE_WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    ).replace("\xa0", " ")


def render_text(report: ReportData) -> str:
    """Render `report` for a terminal."""
    blocks = [
        f"Verdict: {report.verdict}\n{_wrap_text(report.reason)}",
        "\n".join(map(_wrap_text, format_summary(report))),
        _format_table(build_measure_rows(report)),
        _format_table(build_index_rows(report)),
        _wrap_text(format_footer(report)),
    ]
    if report.notes:
        blocks.append("\n".join(["Notes", *(_wrap_text(note, "- ") for note in report.notes)]))
    return "\n\n".join(blocks)


def render_sweep_text(reports: Sequence[ReportData]) -> str:
    """Render a table of the densities, then the reasons and notes, without repetition."""
    shared_notes = [
        note for note in reports[0].notes if all(note in report.notes for report in reports)
    ]
    blocks = [_format_table(build_sweep_rows(reports))]
    for report in reports:
        specific_notes = (
            _wrap_text(note, "- ") for note in report.notes if note not in shared_notes
        )
        blocks.append(
            "\n".join(
                [
                    _wrap_text(f"Density {report.settings.density:g}: {report.reason}"),
                    *specific_notes,
                ]
            )
        )
    if shared_notes:
        blocks.append(
            "\n".join(["At every density", *(_wrap_text(note, "- ") for note in shared_notes)])
        )
    return "\n\n".join(blocks)
