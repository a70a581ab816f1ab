"""Sphinx directives that draw on the executed chapters."""

import json
import platform
from collections import Counter
from collections.abc import Iterator
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import yaml
from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri

from swlib.book.claims import VERDICTS, Claim, badge, claims_in

_PACKAGES = (
    "swlib",
    "numba",
    "numpy",
    "scipy",
    "pandas",
    "matplotlib",
    "papermill",
    "jupyter-book",
)


def iter_notebooks(source: Path) -> Iterator[tuple[str, str, Any]]:
    """Yield the part, page and contents of each executed chapter, in reading order."""
    toc = yaml.safe_load((source / "_toc.yml").read_text("utf-8"))
    parts: list[Any] = [{"chapters": [{"file": toc["root"]}]}, *toc.get("parts", ())]
    for part in parts:
        for page in (chapter["file"] for chapter in part["chapters"]):
            if (notebook := source / f"{page}.ipynb").exists():
                yield part.get("caption", ""), f"{page}.html", json.loads(notebook.read_bytes())


class _HtmlDirective(SphinxDirective):
    def iter_notebooks(self) -> Iterator[tuple[str, str, Any]]:
        return iter_notebooks(Path(self.env.srcdir))

    def get_link(self, page: str, anchor: str = "") -> str:
        return escape(relative_uri(self.env.docname, page) + (anchor and f"#{anchor}"))

    def render_html(self) -> str:
        raise NotImplementedError

    def run(self) -> list[nodes.Node]:
        return [nodes.raw("", self.render_html(), format="html")]


class Scorecard(_HtmlDirective):
    """A tile for each claim, then, unless `brief`, a table for each part."""

    option_spec: ClassVar = {"brief": directives.flag}

    def render_html(self) -> str:
        parts: dict[str, list[tuple[str, Claim]]] = {}
        for part, page, notebook in self.iter_notebooks():
            for _, claim in claims_in(notebook):
                parts.setdefault(escape(part), []).append(
                    (self.get_link(page, claim.anchor), claim)
                )
        counts = Counter(claim.verdict for claims in parts.values() for _, claim in claims)
        tally = "".join(f"<span>{counts[v]} {badge(v)}</span>" for v in VERDICTS if counts[v])
        tiles = "".join(
            f"<dt>{part}</dt><dd>{''.join(claim.tile(link) for link, claim in claims)}</dd>"
            for part, claims in parts.items()
        )
        tables = "".join(
            f'<table class="scorecard"><caption>{part}</caption>'
            "<thead><tr><th>Verdict</th><th>Claim</th><th>Basis</th></tr></thead>"
            f"<tbody>{''.join(claim.row(link) for link, claim in claims)}</tbody></table>"
            for part, claims in parts.items()
        )
        return (
            f'<p class="tally"><b>{counts.total()} claims:</b>{tally}</p>'
            f'<dl class="tiles">{tiles}</dl>{"" if "brief" in self.options else tables}'
        )


class Reprint(_HtmlDirective):
    """The figure of this name, from whichever chapter drew it, under a new caption."""

    required_arguments = 1
    has_content = True
    option_spec: ClassVar = {"name": directives.unchanged}

    def render_html(self) -> str:
        for _, _, notebook in self.iter_notebooks():
            for cell in notebook["cells"]:
                figure = cell["metadata"].get("mystnb", {}).get("figure", {})
                if figure.get("name") == self.arguments[0]:
                    outputs = (output.get("data", {}) for output in cell["outputs"])
                    return "".join("".join(data.get("text/html", "")) for data in outputs)
        raise self.error(f"no chapter draws {self.arguments[0]}")

    def run(self) -> list[nodes.Node]:
        caption, _ = self.state.inline_text(" ".join(self.content), self.lineno)
        figure = nodes.figure("", *super().run(), nodes.caption("", "", *caption))
        self.add_name(figure)
        return [figure]


class BuildRecord(_HtmlDirective):
    """The versions that built the site, and how long each chapter took."""

    def render_html(self) -> str:
        versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
        runs = {page: notebook["metadata"]["swlib"] for _, page, notebook in self.iter_notebooks()}
        rows = "".join(
            f'<tr><td><a href="{self.get_link(page)}">{Path(page).stem}</a></td>'
            f"<td>{run['seconds']:,.0f}</td><td>{run['threads']}</td></tr>"
            for page, run in runs.items()
        )
        return (
            f"<p>Python {platform.python_version()} on {platform.system()} "
            f"({platform.machine()}), with {versions}.</p>"
            '<table class="table"><thead><tr><th>Chapter</th><th>Seconds</th><th>Threads</th></tr>'
            f"</thead><tbody>{rows}</tbody></table>"
        )
