"""HTML output for chapters: responsive rows of panels, slider figures and tables."""

import io
import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swlib import style
from swlib._core.validation import check_integer
from swlib.book.chapter import format_minus_signs
from swlib.book.evidence import mean, stack_estimates

_PIXELS_PER_INCH = 96
# An inline handler also works in a notebook, which does not load the site's script.
_SLIDER_HANDLER = (
    "const figure = this.closest('.movable');"
    "figure.querySelectorAll('.frame').forEach((frame, i) => {"
    "frame.hidden = i != this.value;"
    "if (!frame.hidden) figure.querySelector('output').value ="
    " this.ariaValueText = frame.dataset.label; })"
)


class _Panel(Figure):
    alt: str
    picture: bool


def panel(
    alt: str, size: tuple[float, float] = style.PANEL, *, picture: bool = False, **axes: Any
) -> Axes:
    """Create axes on a figure of their own, for `show` or `movable`.

    Parameters
    ----------
    alt
        The alt text of the image.
    size
        The width and height, in inches.
    picture
        Whether lightness encodes data, as in a heat map. Dark mode inverts all other panels.
    **axes
        Properties of the axes, such as `xlabel` or `xscale`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> from swlib.book import panel
    >>> panel("Path length falls with p", xlabel="p", xscale="log").get_xscale()
    'log'
    """
    figure = _Panel(figsize=size)
    figure.alt, figure.picture = alt, picture
    return figure.add_subplot(**axes)


def band(ax: Axes, runs: pd.DataFrame, x: str, y: str, **line: Any) -> None:
    """Plot the `mean` of column `y` against column `x`, and shade its 95% interval.

    Parameters
    ----------
    ax
        The axes to draw on.
    runs
        One row per run, with two or more rows for each value of `x`.
    x, y
        The column names.
    **line
        Keyword arguments for `ax.plot`.

    Raises
    ------
    ValueError
        If a value of `x` has only one run, or `y` is not finite.

    Examples
    --------
    >>> import pandas as pd
    >>> from swlib.book import band, panel
    >>> ax = panel("L falls with p")
    >>> band(ax, pd.DataFrame({"p": [0, 0, 1, 1], "L": [9, 11, 2, 4]}), "p", "L")
    >>> ax.lines[0].get_ydata()
    array([10.,  3.])
    """
    estimates = {value: mean(group) for value, group in runs.groupby(x)[y]}
    means, low, high = stack_estimates(estimates.values())
    line.setdefault("marker", "o")
    (curve,) = ax.plot(list(estimates), means, **line)
    ax.fill_between(list(estimates), low, high, color=curve.get_color(), alpha=0.22, linewidth=0)


def links(ax: Axes, places: np.ndarray, edges: np.ndarray, **line: Any) -> None:
    """Draw the edges of a graph as straight segments, and hide the axes.

    Parameters
    ----------
    ax
        The axes to draw on.
    places
        The node coordinates, shape (n, 2).
    edges
        The node indices of each edge, shape (m, 2).
    **line
        Keyword arguments for `ax.plot`.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.book import links, panel
    >>> ax = panel("A path of three nodes")
    >>> links(ax, np.array([(0, 0), (1, 1), (2, 0)]), np.array([(0, 1), (1, 2)]))
    >>> ax.lines[0].get_xdata()
    array([ 0.,  1., nan,  1.,  2., nan])
    """
    # One NaN-separated line gives a much smaller SVG than one line per edge.
    separators = np.full((len(edges), 1, 2), np.nan)
    ax.plot(*np.hstack([places[edges], separators]).reshape(-1, 2).T, **line)
    ax.set_axis_off()


def _render_image(ax: Axes) -> str:
    figure = ax.figure
    if not isinstance(figure, _Panel):
        raise TypeError(f"axes must come from panel(), which sets the alt text, got {ax!r}")
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    text = svg.getvalue()
    text = re.sub(r"\s+", " ", text[text.index("<svg") :])
    source = "data:image/svg+xml," + quote(text, safe=' /:=;,()<>"')
    width, height = (figure.get_size_inches() * _PIXELS_PER_INCH).round().astype(int)
    css_class = "picture" if figure.picture else "plot"
    return (
        f'<img class="{css_class} dark-light" style="--width: {width}px" '
        f'alt="{escape(figure.alt)}" width="{width}" height="{height}" src=\'{source}\'>'
    )


def _render_row(panels: Axes | Sequence[Axes]) -> str:
    images = map(_render_image, [panels] if isinstance(panels, Axes) else panels)
    return f'<div class="panels">{"".join(images)}</div>'


def show(*panels: Axes) -> None:
    """Display panels in a row, which wraps on a narrow page.

    Parameters
    ----------
    *panels
        Axes from `panel`.

    Raises
    ------
    TypeError
        If the axes do not come from `panel`.

    Examples
    --------
    >>> from swlib.book import panel, show
    >>> show(panel("Empty axes"))  # doctest: +ELLIPSIS
    {...alt="Empty axes"...}
    """
    display({"text/html": _render_row(panels)}, raw=True)


def movable[Value](
    draw: Callable[[Value], Axes | Sequence[Axes]],
    values: Sequence[Value],
    *,
    name: str,
    label: Callable[[Value], str] = str,
    start: int = 0,
) -> None:
    """Display a figure with a slider. All frames are rendered in advance, for a static site.

    Parameters
    ----------
    draw
        A function from a value to the axes of its frame, made with `panel`.
    values
        The value at each slider position.
    name
        The caption of the slider.
    label
        A function from a value to the text beside the slider.
    start
        The index in `values` of the initial frame.

    Raises
    ------
    ValueError
        If `start` is not an index into `values`.
    TypeError
        If the axes do not come from `panel`.

    Examples
    --------
    >>> from swlib.book import movable, panel
    >>> movable(lambda k: panel(f"Degree {k}"), [2, 4], name="k")  # doctest: +ELLIPSIS
    {...alt="Degree 2"...alt="Degree 4"...}
    """
    start = check_integer("start", start, 0, len(values) - 1)
    labels = [escape(format_minus_signs(label(value))) for value in values]
    frames = "".join(
        f'<div class="frame" data-label="{labels[index]}"{" hidden" * (index != start)}>'
        f"{_render_row(draw(value))}</div>"
        for index, value in enumerate(values)
    )
    slider = (
        f'<input type="range" min="0" max="{len(values) - 1}" value="{start}" autocomplete="off" '
        f'aria-valuetext="{labels[start]}" oninput="{escape(_SLIDER_HANDLER)}">'
    )
    # Reserve the longest label's width, so that the track does not resize during a drag.
    label_width = max(len(label(value)) for value in values) + 1
    output = f'<output style="min-width: {label_width}ch">{labels[start]}</output>'
    controls = f"<label><span>{escape(name)}</span>{slider}</label>{output}"
    html = f'<div class="movable"><div class="controls">{controls}</div>{frames}</div>'
    display({"text/html": html}, raw=True)


def table(frame: pd.DataFrame, formats: str | dict[str, str] = ".3g") -> None:
    """Display a DataFrame as an HTML table.

    Parameters
    ----------
    frame
        The data. Its index is shown only if it has a name, and a missing value as a dash.
    formats
        One format spec for all floats, or a spec for each named column. By default, floats
        have three significant digits and integers have thousands separators.

    Examples
    --------
    >>> import pandas as pd
    >>> from swlib.book import table
    >>> table(pd.DataFrame({"n": [1000], "C": [2 / 3]}), {"C": ".1%"})  # doctest: +ELLIPSIS
    {...<td>1,000</td>...<td>66.7%</td>...}
    """

    def format_cell(value: Any, column: str) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, str):
            return value
        spec = formats.get(column) if isinstance(formats, dict) else None
        float_spec = formats if isinstance(formats, str) else ".3g"
        default_spec = "," if isinstance(value, int) else float_spec
        return format_minus_signs(format(value, spec or default_spec))

    columns = frame.reset_index() if any(frame.index.names) else frame
    texts = {
        name: [format_cell(value, name) for value in columns[name].tolist()] for name in columns
    }
    html = pd.DataFrame(texts).to_html(index=False, border=0, classes="results", justify="unset")
    display({"text/html": f'<div class="scrolling" tabindex="0">{html}</div>'}, raw=True)
