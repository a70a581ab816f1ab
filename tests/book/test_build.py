"""The runner and the renderer, on a project with one tiny chapter."""

import json
import multiprocessing
import re
import shutil
from dataclasses import replace

import pytest

from swlib._sweep.cache import _iter_records
from swlib.book._builder import runner
from swlib.book._builder.execute import BuildError
from swlib.book._builder.runner import Build
from swlib.book._builder.site import build_book, build_chapter

pytestmark = pytest.mark.slow

CHAPTER = """\
---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
# Tiny

The value is {glue:text}`value`.

```{code-cell} ipython3
:tags: [parameters]
SCALE = "default"
SEED = 0
x = 2
```

```{code-cell} ipython3
from swlib.book import Chapter, exact, quote
quote(value=f"{x:.1f}")
Chapter(SCALE, SEED).claim(
    "tiny", statement="x <b>exceeds</b> 1", published="2", criterion="x > 1", measured=f"{x}",
    verdict=exact(x).above(1), basis="new", prose_fits="holds",
)
```
"""


def edit_chapter(build, old, new):
    source = build.root / "chapters" / "tiny.md"
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))


def read_page(build):
    return (build.output_directory / "html" / "chapters" / "tiny.html").read_text()


def read_files(directory):
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def built_project(root, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    shutil.copytree(root / "chapters" / "_static", project / "chapters" / "_static")
    for file in ("_config.yml", "chapters/references.md", "chapters/references.bib"):
        shutil.copy(root / file, project / file)
    for directory in ("docs", "swlib", "data"):
        (project / directory).mkdir()
    (project / "_toc.yml").write_text("format: jb-book\nroot: chapters/tiny\n")
    (project / "chapters" / "tiny.md").write_text(CHAPTER)
    build_book(Build(project, project / "_build"))
    return project


@pytest.fixture
def build(built_project, tmp_path):
    project = shutil.copytree(built_project, tmp_path / "project")
    return Build(project, project / "_build", strict=True)


def test_results_reach_the_page_and_claims_json(build):
    assert '"pasted-text">2.0<' in read_page(build)
    assert "x &lt;b&gt;exceeds&lt;/b&gt; 1" in read_page(build)
    assert json.loads((build.output_directory / "html" / "claims.json").read_text()) == [
        {
            "id": "tiny",
            "statement": "x <b>exceeds</b> 1",
            "page": "chapters/tiny.html#claim-tiny",
            "published": "2",
            "measured": "2",
            "criterion": "x > 1",
            "verdict": "holds",
            "basis": "new",
        }
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{x:.1f}", "{x / 0}", r"tiny.md, line 18 .*ZeroDivisionError: division by zero"),
        ("x = 2", "x = 0", r"tiny.md, line 18 .*claim tiny has verdict 'fails'"),
        ("quote(v", "import warnings; warnings.warn('odd')\nquote(v", r"line 18 .*warned.*odd"),
        ("quote(v", "import os; os._exit(1)\nquote(v", r"tiny.md: the kernel died"),
    ],
)
def test_a_broken_chapter_fails_and_leaves_the_last_good_output(build, old, new, message):
    before = read_files(build.output_directory)
    edit_chapter(build, old, new)
    with pytest.raises(BuildError, match=message):
        build_book(build)
    assert read_files(build.output_directory) == before


def test_a_warning_from_sphinx_fails_and_leaves_the_last_good_site(build):
    before = read_files(build.output_directory / "html")
    edit_chapter(build, "`value`", "`missing`")
    with pytest.raises(BuildError, match="missing"):
        build_book(build)
    assert read_files(build.output_directory / "html") == before


def test_other_parameters_go_to_a_separate_page_that_shows_the_changed_verdict(build):
    before = read_page(build)
    build_chapter(replace(build, overrides={"x": -3}), "tiny")
    other = read_page(replace(build, output_directory=build.output_directory / "chapter" / "tiny"))
    for expected in ('"pasted-text">−3.0<', "Built with x=-3", "This run gave “fails”"):
        assert expected in other
    assert read_page(build) == before


def test_unknown_names_are_rejected(build):
    with pytest.raises(BuildError, match="no parameter 'y'; it has SCALE, SEED, x"):
        build_chapter(replace(build, overrides={"y": 1}), "tiny")
    with pytest.raises(BuildError, match="no chapter 'tin'"):
        build_chapter(build, "tin")


CHANGES = {
    "code": lambda build: edit_chapter(build, "x = 2", "x = 3"),
    "library": lambda build: (build.root / "swlib" / "new.py").touch(),
    "data": lambda build: (build.root / "data" / "manifest.toml").touch(),
    "pins": lambda build: (build.root / "requirements.txt").touch(),
    "seed": lambda build: replace(build, seed=7),
    "scale": lambda build: replace(build, scale="quick"),
    "force": lambda build: replace(build, force=True),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_chapter_reruns_when_an_input_changes_but_not_for_prose(build, change):
    sources = runner.find_chapters(build.root)
    edit_chapter(build, "The value", "Our value")
    assert not runner.find_stale_chapters(build, sources)
    (notebook,) = runner.load_notebooks(build, sources).values()
    assert "Our value" in notebook.cells[0].source
    assert notebook.cells[-1].outputs
    build = CHANGES[change](build) or build
    assert list(runner.find_stale_chapters(build, sources)) == sources


def test_a_first_build_starts_the_slowest_chapter_first(build):
    for name, seconds in {"a": 100, "b": 300}.items():
        text = CHAPTER.replace("\n---\n", f"\nexpected_seconds: {seconds}\n---\n")
        (build.root / "chapters" / f"{name}.md").write_text(text)
    stale = runner.find_stale_chapters(
        replace(build, scale="quick"), runner.find_chapters(build.root)
    )
    assert [source.stem for source in stale] == ["b", "a", "tiny"]


def test_a_warning_stops_the_chapter_at_its_cell(build):
    edit_chapter(build, "x = 2", "import warnings; warnings.warn('early')")
    edit_chapter(build, "quote(v", "open('reached', 'w').close()\nquote(v")
    with pytest.raises(BuildError, match=r"warned.*early"):
        build_book(build)
    assert not (build.root / "reached").exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [("quote(v", "import warnings; warnings.warn('late')\nquote(v"), ("`value`", "`late`")],
    ids=["chapter", "sphinx"],
)
def test_a_warning_in_a_queued_chapter_precedes_any_long_run(build, old, new, monkeypatch):
    monkeypatch.setenv("SWLIB_THREADS", "1")
    long_run = "if SCALE == 'default': open('reached', 'w').close()\nquote(v"
    first = CHAPTER.replace("quote(v", long_run).replace('"tiny"', '"first"')
    (build.root / "chapters" / "first.md").write_text(first)
    with (build.root / "_toc.yml").open("a") as toc:
        toc.write("chapters:\n  - file: chapters/first\n")
    edit_chapter(build, old, new)
    with pytest.raises(BuildError, match="late"):
        build_book(replace(build, force=True))
    assert not (build.root / "reached").exists()


def test_a_full_build_passes_the_early_check_and_shows_full_results(build):
    build_book(replace(build, scale="full"))
    assert (build.output_directory / "executed" / "quick" / "tiny.ipynb").exists()
    assert "Built with SCALE=full" in read_page(build)


def test_a_failure_terminates_the_other_chapters(build, monkeypatch):
    monkeypatch.setenv("SWLIB_THREADS", "2")
    long_run = "import time; time.sleep(120); open('reached', 'w').close()\nquote(v"
    (build.root / "chapters" / "other.md").write_text(CHAPTER.replace("quote(v", long_run))
    edit_chapter(build, "x = 2", "x = 1 / 0")
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        build_book(build)
    for child in multiprocessing.active_children():
        child.join(30)
        assert not child.is_alive()
    assert not (build.root / "reached").exists()


def test_a_full_build_caches_its_runs_and_shows_their_progress(build, capfd):
    slow = "import time, swlib\nswlib.sweep(lambda seed: time.sleep(0.5), {}, 4, threads=1)\n"
    edit_chapter(build, "quote(v", slow + "quote(v")
    build, sources = replace(build, scale="full"), runner.find_chapters(build.root)
    runner.run_chapters(build, runner.find_stale_chapters(build, sources))
    (notebook,) = runner.load_notebooks(build, sources).values()
    assert re.search(r"tiny: +\d+%.*\d/4 \[\d\d:\d\d<\d\d:\d\d", capfd.readouterr().err)
    assert "stream" not in {output.output_type for output in notebook.cells[-1].outputs}
    (log,) = (build.output_directory / "sweeps").rglob("*.log")
    assert len(list(_iter_records(log))) == 4
