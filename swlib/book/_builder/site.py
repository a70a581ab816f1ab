"""Renders executed chapters with Jupyter Book, and replaces the site only on success."""

import shutil
import subprocess
import sys
from collections.abc import Collection
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from swlib._sweep.runner import get_thread_budget
from swlib.book._builder.execute import BuildError
from swlib.book._builder.runner import (
    Build,
    find_chapters,
    find_stale_chapters,
    load_notebooks,
    run_chapters,
)
from swlib.book.claims import claims_in

_REFERENCES_PAGE = "chapters/references"


def _format_banner(build: Build) -> str:
    settings = escape(", ".join(f"{name}={value}" for name, value in build.parameters.items()))
    if build.scale == "quick":
        return f"Quick build ({settings}): sizes are cut, so do not trust the numbers or the text."
    return settings and f"Built with {settings}. The text was written for the default settings."


def _run_sphinx(
    build: Build,
    notebooks: dict[Path, NotebookNode],
    toc: dict[str, Any],
    *options: str,
    **sphinx_config: Any,
) -> Path:
    """Build a staged copy of the sources, with warnings as errors, and return its directory."""
    stage = build.output_directory / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    for directory in ("chapters", "docs"):
        shutil.copytree(build.root / directory, stage / directory)
    for source, notebook in notebooks.items():
        page = stage / source.relative_to(build.root)
        page.unlink()
        nbformat.write(notebook, page.with_suffix(".ipynb"))
    config = yaml.safe_load((build.root / "_config.yml").read_text("utf-8"))
    config["html"]["announcement"] = _format_banner(build)
    config["bibtex_bibfiles"] = sorted(str(f.relative_to(stage)) for f in stage.rglob("*.bib"))
    config["sphinx"]["config"] |= sphinx_config
    for name, content in (("_config.yml", config), ("_toc.yml", toc)):
        (stage / name).write_text(yaml.safe_dump(content), "utf-8")
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options += ("--warningiserror", "--nitpick", "--keep-going", "--all", "--quiet")
    result = subprocess.run([*command, stage, *options], capture_output=True, text=True)
    if result.returncode:
        raise BuildError(
            f"the site has errors or warnings:\n{result.stderr.replace(f'{stage}/', '')}"
        )
    return stage


def _render_site(
    build: Build, notebooks: dict[Path, NotebookNode], toc: dict[str, Any], **sphinx_config: Any
) -> Path:
    print("Rendering the site")
    stage = _run_sphinx(build, notebooks, toc, **sphinx_config)
    site = build.output_directory / "html"
    shutil.rmtree(site, ignore_errors=True)
    (stage / "_build" / "html").rename(site)
    shutil.rmtree(stage)
    return site / "index.html"


def _run_preflight(build: Build, stale: Collection[Path], toc: dict[str, Any]) -> None:
    """Execute the `stale` chapters at quick scale and parse the site, to raise any warning."""
    print("Checking for errors and warnings before the long run")
    quick = replace(build, scale="quick", force=False)
    run_chapters(quick, find_stale_chapters(quick, stale))
    current = [source for source in find_chapters(build.root) if source not in stale]
    notebooks = load_notebooks(build, current) | load_notebooks(quick, stale)
    shutil.rmtree(_run_sphinx(quick, notebooks, toc, "--builder=custom", "--custom-builder=dummy"))


def build_book(build: Build) -> Path:
    """Build the whole site, and return its front page."""
    toc = yaml.safe_load((build.root / "_toc.yml").read_text("utf-8"))
    sources = find_chapters(build.root)
    stale = find_stale_chapters(build, sources)
    # A queued chapter would otherwise raise its warning only after those ahead of it.
    is_queued = len(stale) > get_thread_budget()
    if stale and (build.scale == "full" or (build.scale == "default" and is_queued)):
        _run_preflight(build, stale, toc)
    run_chapters(build, stale)
    return _render_site(build, load_notebooks(build, sources), toc)


def build_chapter(build: Build, name: str) -> Path:
    """Build one chapter into a site of its own, and return its page."""
    known = {source.stem: source for source in find_chapters(build.root)}
    source = known.get(Path(name).stem)
    if source is None:
        raise BuildError(f"there is no chapter {name!r}; give C= one of {', '.join(known)}")
    build = replace(
        build,
        output_directory=build.output_directory / "chapter" / source.stem,
        # A parameter may name a file, whose contents are not in the fingerprint.
        force=build.force or bool(build.overrides),
        strict=False,
    )
    run_chapters(build, find_stale_chapters(build, [source]))
    notebooks = load_notebooks(build, [source])
    for _, claim in claims_in(notebooks[source]):
        print(f"  {claim.id}: {claim.verdict}")
    page = source.relative_to(build.root).with_suffix("").as_posix()
    toc = {"format": "jb-book", "root": page, "chapters": [{"file": _REFERENCES_PAGE}]}
    cross_references = ["myst.xref_missing", "ref.doc", "ref.numref", "ref.ref", "ref.eq"]
    return _render_site(build, notebooks, toc, suppress_warnings=cross_references)
