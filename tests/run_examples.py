"""Run as a script in a plain install: every example of the reference and the manual."""

import contextlib
import doctest
import importlib
import inspect
import re
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def iter_public_objects(exclude=None):
    """Yield the name and value of each function and class that the API reference shows."""
    for page in sorted(page for page in DOCS.glob("api/*.md") if page.stem != exclude):
        text = page.read_text("utf-8")
        module_name = re.search(r"automodule:: (\S+)", text)[1]
        module = importlib.import_module(module_name)
        for name in [*module.__all__, *re.findall(r"autoclass:: (\S+)", text)]:
            if inspect.isclass(value := getattr(module, name)) or inspect.isfunction(value):
                yield f"{module_name}.{name}", value


def run_reference_examples():
    runner = doctest.DocTestRunner()
    for name, value in iter_public_objects(exclude="book"):
        for test in doctest.DocTestFinder().find(value, name, globs={}):
            runner.run(test)
    if runner.failures or not runner.tries:
        sys.exit(f"{runner.failures} of {runner.tries} examples failed")


def run_manual_examples():
    for page in [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]:
        blocks = re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            exec(compile("\n".join(blocks), page.name, "exec"), {"__name__": "__main__"})


if __name__ == "__main__":
    # The clone's source shares its compiled kernels, and the data are the wheel's.
    importlib.import_module("swlib._core.paths").DATA_DIRECTORY = Path(sys.argv[1])
    run_reference_examples()
    run_manual_examples()
