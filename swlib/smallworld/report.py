"""The result of `small_world`."""

import math
from dataclasses import asdict, dataclass
from typing import Any

lazy from matplotlib.figure import Figure

from swlib.smallworld.render.methods import render_methods
from swlib.smallworld.render.text import render_text
from swlib.smallworld.results import Comparison, ReportData
lazy from swlib.smallworld.plots import create_overview
lazy from swlib.smallworld.render.html import render_fragment, render_page

# Pickled reports look `Comparison` up in this module.
__all__ = ["FORMAT_VERSION", "Comparison", "Report"]

# Incremented when a key of `to_dict` is removed or changes its meaning.
FORMAT_VERSION = 2


def _convert_to_json(value: Any) -> Any:
    """Return `value` in JSON's types, with None for NaN and infinity."""
    if isinstance(value, dict):
        return {key: _convert_to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_convert_to_json, value))
    if isinstance(value, str):
        return str(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True, repr=False, eq=False)
class Report(ReportData):
    """A verdict and its evidence. `print` shows it as text, and a notebook as HTML.

    Attributes
    ----------
    verdict
        "small-world", "weakly small-world", "lattice-like", "not clustered" or "undefined".
    reason
        The grounds for the verdict, and what the nulls preserve.
    notes
        Each change made to the input, followed by caveats on the results.
    nodes
        The node count of the whole graph after cleaning and thresholding.
    edges
        Its edge count.
    directed
        Whether it is directed.
    component_nodes
        The node count of its largest (strongly) connected component, which the test analyses.
    component_edges
        The component's edge count.
    clustering
        The component's mean local clustering C.
    path_length
        Its mean distance L.
    transitivity
        Its transitivity.
    global_efficiency
        The global efficiency of the whole graph.
    local_efficiency
        Its local efficiency.
    indices
        The values of "gamma", "lambda", "sigma", "omega", "delta_c", "delta_l", "swi" and "swp",
        and "swp_gnm", the SWP against G(n, m) that the code of Muldoon et al. gives. They are NaN
        or infinite where a denominator is 0.
    intervals
        A 95% bootstrap interval for each index. It covers Monte Carlo error, not measurement error.
    p_value
        The one-sided p-value of C against the nulls.
    noise_excess
        For a dense weight matrix, the excess clustering of its strongest edges over those of
        surrogates for correlations of noise. Otherwise None.
    noise_p_value
        The p-value of that excess.
    shortcut_loss
        The fraction of global efficiency that long-range edges provide. None unless the verdict
        required it.
    shortcut_relative_gain
        Their gain in efficiency over that of as many random edges; NaN if there are none.
    swaps_per_edge
        The mean number of accepted swaps per edge in a null.
    strength_error
        The root-mean-square error of the nulls' node strengths over the mean strength, or None if
        they do not preserve strengths.
    sampled_sources
        The number of source nodes from which L was estimated, or None if L is exact.
    measures
        A `Comparison` for the component's "clustering", "path_length", "global_efficiency" and
        "local_efficiency".
    settings
        The arguments that reproduce the report.

    Examples
    --------
    >>> import swlib as sw
    >>> report = sw.small_world(sw.ring_lattice(100, 6), nulls=19)
    >>> report.verdict, round(report.swp, 2)
    ('lattice-like', 0.29)
    """

    def to_dict(self) -> dict[str, Any]:
        """Return the report as `swlib report --json` prints it.

        Returns
        -------
        dict
            "format_version" and the attributes, with the items of `indices` at the top level.
            A number that is not finite becomes None.

        Examples
        --------
        >>> import swlib as sw
        >>> sw.small_world(sw.ring_lattice(30, 4), nulls=19).to_dict()["edges"]
        60
        """
        fields: dict[str, Any] = {"format_version": FORMAT_VERSION}
        for name, value in vars(self).items():
            fields |= value if name == "indices" else {name: value}
        fields["settings"] = asdict(self.settings)
        fields["measures"] = {
            name: {"null_mean": row.null_mean, "null_range": row.null_range} | row._asdict()
            for name, row in self.measures.items()
        }
        return _convert_to_json(fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and self.to_dict() == other.to_dict()

    def methods(self) -> str:
        """Return a methods paragraph for a paper.

        Returns
        -------
        str
            The changes to the input, the definitions, the null model, the rule and the results.

        Examples
        --------
        >>> import swlib as sw
        >>> sw.small_world(sw.ring_lattice(30, 4), nulls=19).methods()[:57]
        'We analysed an undirected, unweighted network of 30 nodes'
        """
        return render_methods([self])

    def plot(self) -> Figure:
        """Plot the four measures beside their references, and the deviations ΔC and ΔL.

        Returns
        -------
        matplotlib.figure.Figure
            A figure with two axes, independent of pyplot.

        Examples
        --------
        >>> import swlib as sw
        >>> len(sw.small_world(sw.ring_lattice(30, 4), nulls=19).plot().axes)
        2
        """
        return create_overview(self)

    def to_html(self, title: str = "Network") -> str:
        """Return a self-contained HTML page with the plots and the methods paragraph.

        Parameters
        ----------
        title
            The network's name in the heading.

        Returns
        -------
        str
            The page, which has no scripts and loads no other file.

        Examples
        --------
        >>> import swlib as sw
        >>> page = sw.small_world(sw.ring_lattice(30, 4), nulls=19).to_html("a ring")
        >>> "<h1>Is a ring a small world?</h1>" in page
        True
        """
        return render_page([self], title)

    def _repr_html_(self) -> str:
        return render_fragment(self)

    def __repr__(self) -> str:
        return render_text(self)
