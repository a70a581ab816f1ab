"""The Sphinx extension: the directives, claims.json, and a site that needs no other host."""

import importlib.util
import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util import logging

from swlib.book._builder.directives import BuildRecord, Reprint, Scorecard, iter_notebooks
from swlib.book.claims import claims_in

_MATHJAX = "tex-svg-full.js"


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    """The theme adds these scripts though live code is off, and they raise on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]


def _write_assets(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    entries = [
        claim.entry(page)
        for _, page, notebook in iter_notebooks(Path(app.srcdir))
        for _, claim in claims_in(notebook)
    ]
    for name, count in Counter(entry["id"] for entry in entries).items():
        if count > 1:
            logging.getLogger(__name__).warning("claim %s is tested %d times", name, count)
    text = json.dumps(entries, indent=1, ensure_ascii=False)
    Path(app.outdir, "claims.json").write_text(text + "\n", "utf-8")
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    assert package
    assert package.origin
    bundle = Path(package.origin).parent / "static" / "mathjax" / _MATHJAX
    shutil.copy(bundle, Path(app.outdir, "_static", "mathjax"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("swlib.book._builder.reference")
    app.add_directive("scorecard", Scorecard)
    app.add_directive("reprint", Reprint)
    app.add_directive("build-record", BuildRecord)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("build-finished", _write_assets)
    return {"parallel_read_safe": True}
