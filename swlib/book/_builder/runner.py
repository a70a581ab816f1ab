"""Executes, in parallel, the chapters whose results could have changed."""

import hashlib
import json
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from swlib import datasets
from swlib._core.source_hash import hash_files
from swlib._sweep.runner import get_thread_budget
from swlib.book._builder.execute import (
    BuildError,
    check_parameters,
    describe_cell,
    execute_chapter,
    merge_outputs,
    read_chapter,
)
from swlib.book.claims import claims_in
lazy from swlib._sweep.dask_backend import connect

_DEFAULTS = frozendict(SCALE="default", SEED=0)
# What a chapter's results depend on, besides its own code and parameters.
_INPUTS = ("swlib/**/*.py", "data/manifest.toml", "data/*/*.gz", "data/*/*.npz", "requirements.txt")


@dataclass(frozen=True)
class Build:
    """One build of the project at `root`, which writes only below `output_directory`."""

    root: Path
    output_directory: Path
    scale: str = "default"
    seed: int = 0
    overrides: dict[str, Any] = field(default_factory=dict)
    force: bool = False
    strict: bool = False  # whether a verdict that contradicts its prose is an error

    @property
    def parameters(self) -> dict[str, Any]:
        """The values that differ from those on the published page."""
        settings = {"SCALE": self.scale, "SEED": self.seed}
        changed = {name: value for name, value in settings.items() if value != _DEFAULTS[name]}
        return changed | self.overrides

    def get_notebook_path(self, source: Path) -> Path:
        return self.output_directory / "executed" / self.scale / f"{source.stem}.ipynb"


def find_chapters(root: Path) -> list[Path]:
    """Return the pages that have code cells."""
    pages = sorted(root.glob("chapters/**/*.md"))
    return [page for page in pages if "```{code-cell}" in page.read_text("utf-8")]


def _hash_chapter(source: Path, inputs: list[Any]) -> str:
    """Prose is excluded, so that editing it reruns nothing."""
    cells = (cell for cell in read_chapter(source).cells if cell.cell_type == "code")
    code = [(cell.source, "parameters" in cell.metadata.tags) for cell in cells]
    return hashlib.sha256(json.dumps([inputs, code]).encode()).hexdigest()


def _read_run_metadata(build: Build, source: Path) -> dict[str, Any]:
    path = build.get_notebook_path(source)
    return json.loads(path.read_bytes())["metadata"]["swlib"] if path.exists() else {}


def find_stale_chapters(build: Build, sources: Iterable[Path]) -> dict[Path, str]:
    """Return the fingerprint of each chapter that must run, slowest first."""
    files = (file for pattern in _INPUTS for file in build.root.glob(pattern))
    inputs = [build.parameters, datasets.fetched(), hash_files(files)]
    last_runs = {source: _read_run_metadata(build, source) for source in sources}
    stale = {}
    durations = {
        source: run.get("seconds") or read_chapter(source).metadata.get("expected_seconds", 0)
        for source, run in last_runs.items()
    }
    for source in sorted(durations, key=lambda source: -durations[source]):
        check_parameters(source, _DEFAULTS | build.overrides)
        fingerprint = _hash_chapter(source, inputs)
        if build.force or last_runs[source].get("fingerprint") != fingerprint:
            stale[source] = fingerprint
    return stale


def _find_contradictions(build: Build, source: Path, notebook: NotebookNode) -> list[str]:
    return [
        f"{describe_cell(source, notebook.cells[index])}: claim {claim.id} has verdict "
        f"{claim.verdict!r}, but the prose is written for "
        f"{' or '.join(map(repr, claim.prose_fits))}. Measured: {claim.entry('')['measured']}"
        for index, claim in claims_in(notebook)
        # Another seed may make a borderline verdict inconclusive.
        if claim.contradicts_prose and not (build.seed and claim.verdict == "inconclusive")
    ]


def _run_chapter(build: Build, source: Path, fingerprint: str, threads: int) -> float:
    start_time = time.perf_counter()
    store = build.output_directory / "sweeps" if build.scale == "full" else None
    notebook = execute_chapter(source, build.parameters, threads, build.root, store)
    if build.strict and (contradictions := _find_contradictions(build, source, notebook)):
        raise BuildError("\n".join(contradictions))
    seconds = time.perf_counter() - start_time
    notebook.metadata.swlib = {"fingerprint": fingerprint, "seconds": seconds, "threads": threads}
    path = build.get_notebook_path(source)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)
    return seconds


def _set_temporary_directory(directory: str) -> None:
    tempfile.tempdir = directory


def run_chapters(build: Build, stale: dict[Path, str]) -> None:
    """Execute and store the `stale` chapters. The first failure terminates the others."""
    if not stale:
        return
    # Matplotlib logs to stderr while it builds its font cache, which would fail a chapter.
    import matplotlib.font_manager  # noqa: F401

    if address := os.environ.get("SWLIB_SCHEDULER"):
        connect(address).close()  # fails before any chapter starts
    # At full scale each sweep uses every core, and the terminal for its progress bar.
    workers = 1 if build.scale == "full" else min(len(stale), get_thread_budget())
    threads = get_thread_budget() // workers
    print(f"Running {len(stale)} chapter(s), {workers} at a time, at scale {build.scale}")
    # A terminated worker cannot delete its temporary files, so this process owns their parent.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers, context, _set_temporary_directory, (directory,))
        try:
            jobs = {
                pool.submit(_run_chapter, build, source, fingerprint, threads): source
                for source, fingerprint in stale.items()
            }
            for job in tqdm(as_completed(jobs), total=len(jobs), unit="chapter", disable=None):
                tqdm.write(f"  {jobs[job].stem}: {job.result():.0f} s")
                sys.stdout.flush()
        except BaseException:
            pool.terminate_workers()  # each Jupyter kernel exits when its parent does
            raise
        pool.shutdown()


def load_notebooks(build: Build, sources: Iterable[Path]) -> dict[Path, NotebookNode]:
    """Return each chapter with its stored outputs, and report contradicted prose."""
    notebooks = {
        source: merge_outputs(source, nbformat.read(build.get_notebook_path(source), 4))
        for source in sources
    }
    contradictions = [
        message for item in notebooks.items() for message in _find_contradictions(build, *item)
    ]
    if contradictions and build.strict:
        raise BuildError("\n".join(contradictions))
    for message in contradictions:
        print(f"Note: {message}")
    return notebooks
