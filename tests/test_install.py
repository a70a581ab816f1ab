"""The library, installed from a wheel with its own dependencies only, outside the checkout."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import importlib.metadata, importlib.resources, importlib.util, pkgutil, swlib as sw
assert not any(map(importlib.util.find_spec, ["papermill", "sphinx", "sklearn", "seaborn"]))
assert sw.__version__ == importlib.metadata.version("swlib")
assert (importlib.resources.files(sw) / "py.typed").is_file()
for module in pkgutil.iter_modules(sw.__path__):
    if module.name != "book":
        importlib.import_module(f"swlib.{module.name}")
print(round(sw.clustering(sw.datasets.network("celegans").to_undirected()), 3))
"""


@pytest.fixture(scope="module")
def wheel(python, tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    python("-m", "uv", "build", "--wheel", "--out-dir", directory)
    return next(directory.glob("*.whl"))


@pytest.fixture
def install(python, root, tmp_path):
    """A function that installs a requirement into a new environment, and returns its runner."""

    def run(program, *arguments, **variables):
        command = [tmp_path / "environment" / "bin" / program, *arguments]
        environment = os.environ | {"PYTHONPATH": "", "MPLBACKEND": "Agg"} | variables
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    def install_requirement(requirement):
        python("-m", "uv", "venv", "--python", sys.executable, tmp_path / "environment")
        options = "--python", tmp_path / "environment", "--constraint", root / "requirements.txt"
        python("-m", "uv", "pip", "install", *options, requirement)
        return run

    return install_requirement


def test_the_wheel_works_without_the_books_tools(install, wheel, tmp_path):
    run = install(wheel)
    assert run("python", "-c", SCRIPT) == "0.278\n"
    (tmp_path / "paw.csv").write_text("from,to\na,b\nb,c\nc,a\nc,d\n")
    report = json.loads(run("swlib", "report", "paw.csv", "--json", "--html", "paw.html"))
    assert report["clustering"] == pytest.approx(7 / 12)
    assert "<img" in (tmp_path / "paw.html").read_text("utf-8")


def test_the_examples_need_only_the_wheel_and_scikit_learn(install, wheel, root, tmp_path):
    run = install(f"{wheel}[sklearn]")
    (data_directory,) = tmp_path.glob("environment/lib/*/site-packages/swlib/data")
    script = root / "tests" / "run_examples.py"
    assert "small-world" in run("python", script, data_directory, PYTHONPATH=str(root))
