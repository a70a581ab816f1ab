"""Executes one chapter through papermill in a fresh kernel."""

import functools
import logging
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jupytext
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

_INJECTED_TAG = "injected-parameters"
_PROGRESS_BAR = re.compile(r"\r[^\r\n]*\|[^\r\n]*\]")
# These can select another Python's kernel, or silently drop figures.
_CLEARED_VARIABLES = ("JUPYTER_PATH", "MPLBACKEND")
_THREAD_VARIABLES = ("SWLIB_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


class BuildError(Exception):
    """An error whose message is complete, so that no traceback is needed."""


def read_chapter(source: Path) -> NotebookNode:
    """Read a chapter's source as a notebook."""
    notebook = jupytext.read(source)
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    return notebook


def describe_cell(source: Path, cell: NotebookNode) -> str:
    """Return the file name, line number and first line of a code cell."""
    code = cell.source.strip()
    preceding_text, match, _ = source.read_text("utf-8").partition(code)
    line = f", line {preceding_text.count('\n') + 1}" if match else ""
    return f"{source.name}{line} ({code.partition('\n')[0]})"


def check_parameters(source: Path, parameters: Mapping[str, Any]) -> None:
    """Reject a parameter that the chapter does not define; papermill would only warn."""
    notebook = read_chapter(source)
    notebook.metadata.setdefault("papermill", {})
    known = papermill.inspect_notebook(notebook)
    if unknown := parameters.keys() - known.keys():
        raise BuildError(
            f"{source.name} has no parameter {min(unknown)!r}; it has {', '.join(known) or 'none'}"
        )


def _check_stderr(source: Path, cell: NotebookNode, **_: Any) -> None:
    """Remove the cell's progress bars, and raise if it wrote anything else to stderr."""
    streams = [output for output in cell.outputs if output.get("name") == "stderr"]
    if text := _PROGRESS_BAR.sub("", "".join(stream.text for stream in streams)).strip():
        raise BuildError(f"{describe_cell(source, cell)} warned: {text}")
    for stream in streams:
        cell.outputs.remove(stream)


def execute_chapter(
    source: Path, parameters: Mapping[str, Any], threads: int, cwd: Path, store: Path | None
) -> NotebookNode:
    """Return the executed notebook. This modifies `os.environ`, so call it in a worker process.

    With a `store`, sweeps are cached there and show their progress in the terminal.
    """
    for name in _CLEARED_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    os.environ.update(JUPYTER_PREFER_ENV_PATH="1", SWLIB_STORE=str(store or ""))
    if store:
        os.environ.update(TQDM_DESC=source.stem, TQDM_MININTERVAL="1", TQDM_NCOLS="79")
    else:
        os.environ["TQDM_DISABLE"] = "1"
    logging.disable(logging.ERROR)
    with tempfile.TemporaryDirectory() as directory:
        # A private IPython directory excludes the user's start-up files and history.
        os.environ["IPYTHONDIR"] = directory
        sockets = {"transport": "ipc", "ip": f"{directory}/kernel"} if os.name == "posix" else {}
        try:
            return papermill.execute_notebook(
                read_chapter(source),
                None,
                parameters=dict(parameters),
                cwd=cwd,
                progress_bar=False,
                start_timeout=300,
                stderr_file=sys.stderr if store else None,
                on_cell_executed=functools.partial(_check_stderr, source),
                extra_arguments=["--log-level=CRITICAL"],  # the kernel logs its own shutdown
                config=Config(KernelManager=sockets),
            )
        except papermill.PapermillExecutionError as error:
            location = describe_cell(source, NotebookNode(source=error.source))
            traceback = "\n".join(error.traceback)
            raise BuildError(f"{traceback}\n\n{location}: {error.ename}: {error.evalue}") from None
        except DeadKernelError:
            raise BuildError(f"{source.name}: the kernel died, perhaps out of memory") from None


def merge_outputs(source: Path, executed: NotebookNode) -> NotebookNode:
    """Return the current source with the outputs of `executed`, less machine-specific metadata."""
    notebook = read_chapter(source)
    executed_cells = [cell for cell in executed.cells if cell.cell_type == "code"]
    cells = []
    for cell in notebook.cells:
        cells.append(cell)
        if cell.cell_type == "code":
            executed_cell = executed_cells.pop(0)
            cell.update({key: executed_cell[key] for key in ("outputs", "execution_count")})
            # Kept visible: otherwise the page would show the defaults above other results.
            if executed_cells and _INJECTED_TAG in executed_cells[0].metadata.tags:
                cells.append(executed_cells.pop(0))
                cells[-1].metadata = NotebookNode(tags=[_INJECTED_TAG])
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    notebook.cells = cells
    notebook.metadata = NotebookNode(
        kernelspec=notebook.metadata.kernelspec,
        language_info={"name": "python"},
        swlib=executed.metadata.swlib,
    )
    return notebook
