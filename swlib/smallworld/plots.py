"""A report's plots. They avoid pyplot, so they need no display and have no global state."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swlib import style
from swlib.smallworld.indices import RELATIVE_TOLERANCE
from swlib.smallworld.render.text import MEASURE_TITLES, format_number
from swlib.smallworld.results import ReportData
from swlib.smallworld.verdict import MIN_SWP

__all__ = ["draw_measures", "draw_plane"]


class _NotebookFigure(Figure):
    """A figure that a notebook can display without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def create_figure(width: float, height: float) -> Figure:
    """Return an empty figure of `width` by `height` inches."""
    return _NotebookFigure(figsize=(width, height), layout="constrained")


def draw_measures(ax: Axes, report: ReportData) -> None:
    """Draw the network, the lattice and each null on a min-max scale for each measure.

    Parameters
    ----------
    ax
        The axes to draw on.
    report
        A result of `small_world`.

    Examples
    --------
    >>> import swlib as sw
    >>> from matplotlib.figure import Figure
    >>> from swlib.smallworld.plots import draw_measures
    >>> draw_measures(Figure().add_subplot(), sw.small_world(sw.ring_lattice(30, 4), nulls=19))
    """
    for line, (name, row) in enumerate(report.measures.items()):
        values = np.array([row.network, row.lattice, *row.nulls])
        is_constant = np.ptp(values) <= RELATIVE_TOLERANCE * values.max()
        positions = (
            np.full(len(values), 0.5) if is_constant else (values - values.min()) / np.ptp(values)
        )
        network, lattice, nulls = positions[0], positions[1], positions[2:]
        ax.plot([0, 1], [line, line], color=style.MUTED, lw=0.6)
        ax.text(-0.06, line - 0.44, MEASURE_TITLES[name], fontsize=9, va="center")
        markers = (
            ax.plot(nulls, np.full(len(nulls), line), "|", color=style.RANDOM, ms=9, alpha=0.6)
            + ax.plot(lattice, line, "s", color=style.REGULAR, ms=7)
            + ax.plot(network, line, "o", color=style.SMALL_WORLD, ms=7)
        )
        # The reference labels go below the line, shifted apart if they would overlap.
        gap = lattice - nulls.mean()
        shift = np.copysign(max(0.1 - abs(gap) / 2, 0), gap)
        for x, y, value, colour in (
            (network, -0.2, row.network, style.SMALL_WORLD),
            (nulls.mean() - shift, 0.23, row.null_mean, style.RANDOM),
            (lattice + shift, 0.23, row.lattice, style.REGULAR),
        ):
            ax.text(
                x,
                line + y,
                format_number(value),
                color=colour,
                fontsize=8,
                ha="center",
                va="center",
            )
    ax.set(xlim=(-0.08, 1.08), ylim=(3.35, -0.6))
    ax.set_axis_off()
    spacing = {"handletextpad": 0, "columnspacing": 1, "borderaxespad": 0, "frameon": False}
    ax.legend(
        markers, ["nulls", "lattice", "network"], loc=(0.15, 1), ncols=3, fontsize=8.5, **spacing
    )


def draw_plane(ax: Axes, report: ReportData) -> None:
    """Draw the network in the (ΔC, ΔL) plane, where 1 − SWP is its distance from 0 over √2.

    Parameters
    ----------
    ax
        The axes to draw on.
    report
        A result of `small_world`.

    Examples
    --------
    >>> import swlib as sw
    >>> from matplotlib.figure import Figure
    >>> from swlib.smallworld.plots import draw_plane
    >>> draw_plane(Figure().add_subplot(), sw.small_world(sw.ring_lattice(30, 4), nulls=19))
    """
    angles = np.linspace(0, np.pi / 2, 50)
    radius = (1 - MIN_SWP) * np.sqrt(2)
    arc = radius * np.array([np.cos(angles), np.sin(angles)])
    ax.fill_between(*arc, color=style.SMALL_WORLD, alpha=0.12, lw=0)
    ax.annotate(f"SWP = {MIN_SWP}", arc[:, 25], (3, 3), textcoords="offset points", fontsize=8.5)
    markers = [("nulls", 1.0, 0.0, "D", style.RANDOM), ("lattice", 0.0, 1.0, "s", style.REGULAR)]
    if np.isfinite(report.swp):
        x, y = report.indices["delta_c"], report.indices["delta_l"]
        markers.append(("network", x, y, "o", style.SMALL_WORLD))
    for label, x, y, marker, colour in markers:
        ax.plot(x, y, marker, color=colour, ms=7)
        # Near the lattice, the network's label goes below its marker to avoid overlap.
        offset = -13 if label == "nulls" or (label == "network" and y > 0.85) else 7
        alignment = "right" if x > 0.9 else "left" if x < 0.1 else "center"
        ax.annotate(
            label,
            (x, y),
            (0, offset),
            textcoords="offset points",
            color=colour,
            ha=alignment,
            size=8.5,
        )
    ax.set(xlim=(-0.05, 1.05), ylim=(-0.11, 1.11), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.set_xlabel("clustering lost, ΔC", fontsize=9.5)
    ax.set_ylabel("path length gained, ΔL", fontsize=9.5)
    ax.spines[["top", "right"]].set_visible(False)


def draw_sweep(ax: Axes, reports: Sequence[ReportData], names: Sequence[str]) -> None:
    """Draw the indices in `names` against the density, with their intervals."""
    densities = np.array([report.settings.density for report in reports])
    for name, colour in zip(names, style.SERIES, strict=False):
        values = np.array([(r.indices[name], *r.intervals[name]) for r in reports])
        values[np.isinf(values)] = np.nan
        label = name.upper() if name.startswith("sw") else name
        ax.plot(densities, values[:, 0], "o-", color=colour, ms=4, label=label)
        ax.fill_between(densities, *values[:, 1:].T, color=colour, alpha=0.22, lw=0)
    ax.set(xlabel="density", ylabel="index")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)


def create_overview(report: ReportData) -> Figure:
    """Return a figure with both plots of `report`."""
    figure = create_figure(7.6, 3.6)
    left, right = figure.subplots(1, 2)
    draw_measures(left, report)
    draw_plane(right, report)
    figure.suptitle(f"Verdict: {report.verdict}")
    return figure
