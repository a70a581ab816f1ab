"""Renders a report as self-contained HTML without scripts."""

import base64
import io
from collections.abc import Callable, Sequence
from html import escape

import matplotlib

from swlib.smallworld import plots
from swlib.smallworld.render import text
from swlib.smallworld.render.methods import render_methods
from swlib.smallworld.results import ReportData

# `is_report_page` recognises the pages of every release by these, so they must not change.
_DOCTYPE = "<!DOCTYPE html>"
_BODY_TAG = '<body class="swlib-report">'
_STYLE = """
.swlib-report .verdict { font-size: 1.4em; margin: 0.6em 0 0.2em; }
.swlib-report .rows { overflow-x: auto; margin: 1em 0; }
.swlib-report table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
.swlib-report th, .swlib-report td {
  padding: 0.2em 0.7em; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884; }
.swlib-report .text { text-align: left; }
.swlib-report img { max-width: 100%; background: white; }
"""
_PAGE_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em;
  color: #222; background: white; overflow-wrap: break-word; }
h1 { font-size: 1.6em; line-height: 1.25; }
h2 { font-size: 1.15em; margin-top: 2em; }
"""


def _render_image(alt: str, draw: Callable[..., None], *arguments: object) -> str:
    figure, svg = plots.create_figure(3.7, 3.4), io.BytesIO()
    draw(figure.add_subplot(), *arguments)
    with matplotlib.rc_context({"svg.hashsalt": "swlib"}):  # deterministic element ids
        figure.savefig(svg, format="svg", metadata={"Date": None})
    source = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(alt)}" src="data:image/svg+xml;base64,{source}">'


def _render_table(rows: text.Rows) -> str:
    attributes = [' class="text"' * text.is_left_aligned(heading) for heading in rows[0]]
    lines = (
        "".join(
            f"<{tag}{attribute}>{escape(cell)}</{tag}>"
            for cell, attribute in zip(row, attributes, strict=True)
        )
        for row, tag in zip(rows, ["th"] + ["td"] * (len(rows) - 1), strict=True)
    )
    return f'<div class="rows"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def _render_section(report: ReportData) -> str:
    notes = "".join(f"<li>{escape(note)}</li>" for note in report.notes)
    return "\n".join(
        [
            f'<p class="verdict">Verdict: <strong>{report.verdict}</strong></p>',
            f"<p>{escape(report.reason)}</p>",
            f"<p>{'<br>'.join(map(escape, text.format_summary(report)))}</p>",
            _render_image(
                "Four measures, beside the nulls and the lattice", plots.draw_measures, report
            ),
            _render_image(
                "The network's position between lattice and nulls", plots.draw_plane, report
            ),
            _render_table(text.build_measure_rows(report)),
            _render_table(text.build_index_rows(report)),
            f"<p>{escape(text.format_footer(report))}</p>",
            f"<p><strong>Notes</strong></p><ul>{notes}</ul>" * bool(notes),
        ]
    )


def render_fragment(report: ReportData) -> str:
    """Render `report` for a notebook cell."""
    return f'<div class="swlib-report"><style>{_STYLE}</style>{_render_section(report)}</div>'


def render_page(reports: Sequence[ReportData], title: str) -> str:
    """Render the page for one report, or for one network at several densities."""
    body = _render_section(reports[0]) if len(reports) == 1 else _render_sweep(reports)
    heading = f"Is {escape(title)} a small world?"
    return f"""{_DOCTYPE}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading}</title>
<style>{_PAGE_STYLE}{_STYLE}</style>
</head>
{_BODY_TAG}
<h1>{heading}</h1>
{body}
<h2>Methods</h2>
<p>{escape(render_methods(reports))}</p>
</body>
</html>
"""


def is_report_page(prefix: str) -> bool:
    """Return whether a file that starts with `prefix` is a page from `render_page`."""
    return prefix.startswith(_DOCTYPE) and f"</head>\n{_BODY_TAG}\n" in prefix


def _render_sweep(reports: Sequence[ReportData]) -> str:
    parts = [_render_table(text.build_sweep_rows(reports))]
    for names in (("swp", "swi", "omega"), ("gamma", "lambda", "sigma")):
        alt = f"{', '.join(names)} against the density"
        parts.append(_render_image(alt, plots.draw_sweep, reports, names))
    parts += [
        f"<h2>Density {report.settings.density:g}</h2>\n{_render_section(report)}"
        for report in reports
    ]
    return "\n".join(parts)
