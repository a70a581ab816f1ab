"""A stored run is reused while its inputs are unchanged, and recomputed once they change."""

import builtins
import importlib
import os
import sys
import textwrap
from pathlib import Path

import pytest

import swlib as sw

PRELUDE = """
import functools, glob, importlib.util, multiprocessing, os, sqlite3
import subprocess, sys, numpy as np, swlib as sw
from concurrent import futures
from importlib import import_module
from os import stat
from pathlib import Path

def read(k): return int(Path(f"data/in{k}.txt").read_text())
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Work in a directory with a package `lab` and an input file, each holding the value 1."""
    for name in ("data", "lab"):
        (tmp_path / name).mkdir()
    (tmp_path / "data/in0.txt").write_text("1")
    (tmp_path / "lab/__init__.py").touch()
    (tmp_path / "lab/model.py").write_text("RATE = 1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    unload_lab()


def unload_lab():
    for name in [name for name in sys.modules if name.partition(".")[0] == "lab"]:
        del sys.modules[name]
    importlib.invalidate_caches()


def define_experiment(body, setup=""):
    namespace = {"__name__": "__main__"}
    body = textwrap.indent(body, "  ")
    exec(f"{PRELUDE}\n{setup}\ndef experiment(k, seed):\n  print('ran')\n{body}", namespace)
    return namespace["experiment"]


@pytest.fixture
def run(capsys):
    """Run a sweep of three runs; return its distinct values and the number computed."""

    def run_sweep(experiment, threads=2, **options):
        runs = sw.sweep(experiment, {"k": [0]}, 3, store="store", threads=threads, **options)
        return set(runs.value), capsys.readouterr().out.count("ran")

    return run_sweep


FILE_READERS = {
    "computed name": "return read(k)",
    "numpy": "return int(np.loadtxt(Path('data') / f'in{k}.txt'))",
    "home": "return int(Path(f'~/data/in{k}.txt').expanduser().read_text())",
    "descriptor": "with open(os.open(f'data/in{k}.txt', os.O_RDONLY)) as f: return int(f.read())",
    "size": "return 1 if os.path.getsize(f'data/in{k}.txt') == 1 else 22",
    "entry size": "return 1 if [e.stat().st_size for e in os.scandir('data')] == [1] else 22",
    # This alias of stat() raises no event and is not wrapped, like a reader written in C.
    "compiled code": "return 1 if stat(f'data/in{k}.txt').st_size == 1 else 22",
    "compiled code, literal": "return 1 if [*map(stat, ['data/in0.txt'])][0].st_size == 1 else 22",
    "thread": "with futures.ThreadPoolExecutor() as p: return p.submit(read, k).result()",
    "nested sweep": "return sw.sweep(lambda seed: read(k), {}, 2, threads=2).value[0]",
    "nested grid": "return sw.sweep(lambda x, seed: x, {'x': map(read, [k])}).value[0]",
}


@pytest.mark.parametrize("body", FILE_READERS.values(), ids=FILE_READERS)
def test_edited_file_invalidates(run, body):
    experiment = define_experiment(body)
    assert [run(experiment), run(experiment)] == [({1}, 3), ({1}, 0)]
    Path("data/in0.txt").write_text("22")
    assert [run(experiment), run(experiment)] == [({22}, 3), ({22}, 0)]


@pytest.mark.parametrize(
    "body",
    [
        "return len(os.listdir('data'))",
        "return len(glob.glob('data/*.txt'))",
        "return len(list(Path('data').rglob('*.txt')))",
        "return 1 + Path(f'data/in{k + 1}.txt').exists()",
        "return 1 + os.access(f'data/in{k + 1}.txt', os.R_OK)",
        "try: return read(k + 1)\nexcept FileNotFoundError: return 1",
    ],
)
def test_new_file_invalidates(run, body):
    experiment = define_experiment(body)
    assert [run(experiment), run(experiment)] == [({1}, 3), ({1}, 0)]
    Path("data/in1.txt").write_text("2")
    assert run(experiment) == ({2}, 3)


def test_directory_in_the_grid_is_tracked():
    def experiment(directory, seed):
        return sum(int(path.read_text()) for path in Path(directory).iterdir())

    for value in (1, 2):
        Path("data/in0.txt").write_text(str(value))
        assert sw.sweep(experiment, {"directory": ["data"]}, store="store").value[0] == value


def test_working_directory_invalidates_relative_paths(tmp_path, monkeypatch):
    experiment = define_experiment("return read(k)")
    assert sw.sweep(experiment, {"k": [0]}, store=tmp_path / "store").value[0] == 1
    Path("other/data").mkdir(parents=True)
    Path("other/data/in0.txt").write_text("2")
    monkeypatch.chdir("other")
    assert sw.sweep(experiment, {"k": [0]}, store=tmp_path / "store").value[0] == 2


def test_unrelated_changes_and_output_files_do_not_invalidate(run, monkeypatch):
    experiment = define_experiment("with open('calls.txt', 'a') as f: f.write('x')\nreturn read(k)")
    assert run(experiment, threads=1) == ({1}, 3)
    Path("data/other.txt").touch()
    Path("lab/model.py").write_text("RATE = 2")
    monkeypatch.setenv("UNRELATED", "1")
    assert run(experiment) == ({1}, 0)


@pytest.mark.parametrize(
    "body",
    [
        "return int(os.environ.get('RATE', 1))",
        "return int(os.getenv('RATE', 1))",
        "return int(dict(os.environ).get('RATE', 1))",
    ],
)
def test_environment_variable_invalidates(run, monkeypatch, body):
    experiment = define_experiment(body)
    assert [run(experiment), run(experiment)] == [({1}, 3), ({1}, 0)]
    for value in (2, 3):
        monkeypatch.setenv("RATE", str(value))
        assert run(experiment) == ({value}, 3)


def test_command_line_invalidates(run, monkeypatch):
    for value in (1, 2):
        monkeypatch.setattr(sys, "argv", ["script.py", str(value)])
        assert run(define_experiment("return int(sys.argv[1])")) == ({value}, 3)


IMPORTERS = {
    "from package": ("from lab import model\nreturn model.RATE", ""),
    "from module": ("from lab.model import RATE\nreturn RATE", ""),
    "dotted": ("import lab.model\nreturn lab.model.RATE", ""),
    "import_module": ("return import_module('lab.' + 'model').RATE", ""),
    "global": ("return lab.model.RATE", "import lab.model"),
    "lazy from": ("return model.RATE", "lazy from lab import model"),
    "lazy dotted": ("return lab.model.RATE", "lazy import lab.model"),
}


@pytest.mark.parametrize("is_preloaded", [False, True])
@pytest.mark.parametrize(("body", "setup"), IMPORTERS.values(), ids=IMPORTERS)
def test_edited_module_invalidates(run, body, setup, is_preloaded):
    def restart_and_run():
        unload_lab()
        if is_preloaded:
            importlib.import_module("lab.model")
        return run(define_experiment(body, setup))

    assert [restart_and_run(), restart_and_run()] == [({1}, 3), ({1}, 0)]
    Path("lab/model.py").write_text("RATE = 22")
    assert restart_and_run() == ({22}, 3)


def test_results_belong_to_the_loaded_module_and_not_to_its_source(run):
    experiment = define_experiment(*IMPORTERS["from package"])
    model = importlib.import_module("lab.model")
    Path("lab/model.py").write_text("RATE = 22")
    assert run(experiment) == ({1}, 3)
    importlib.reload(model)
    assert run(experiment) == ({22}, 3)
    model.RATE = 3
    assert run(experiment) == ({3}, 3)


def test_new_module_invalidates(run):
    experiment = define_experiment("try: import lab.extra\nexcept ImportError: return 1\nreturn 2")
    assert run(experiment) == ({1}, 3)
    Path("lab/extra.py").touch()
    unload_lab()
    assert run(experiment) == ({2}, 3)


def test_module_loaded_from_a_path_invalidates(run, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    experiment = define_experiment(
        "spec = importlib.util.spec_from_file_location('m', 'lab/model.%s' % ('py' * (k + 1)))\n"
        "spec.loader.exec_module(model := importlib.util.module_from_spec(spec))\nreturn model.RATE"
    )
    importlib.import_module("lab.model")  # writes the bytecode, so that no run opens the source
    assert run(experiment) == ({1}, 3)
    Path("lab/model.py").write_text("RATE = 22")
    assert run(experiment) == ({22}, 3)


@pytest.mark.parametrize("is_cached_before_sweep", [False, True])
@pytest.mark.parametrize(
    "setup",
    [
        "load = functools.cache(read)",
        "cache = {}\ndef load(k): return cache.get(k) or cache.setdefault(k, read(k))",
    ],
)
def test_file_behind_an_in_memory_cache_invalidates(run, setup, is_cached_before_sweep):
    def restart_and_run():
        return run(
            define_experiment("return load(k)", setup + "\nload(0)" * is_cached_before_sweep)
        )

    assert [restart_and_run(), restart_and_run()] == [({1}, 3), ({1}, 0)]
    Path("data/in0.txt").write_text("2")
    assert restart_and_run() == ({2}, 3)


def test_file_that_changes_during_a_sweep_invalidates_later_runs(run):
    experiment = define_experiment("x = read(k)\nPath('data/in0.txt').write_text('22')\nreturn x")
    assert run(experiment, threads=1) == ({1, 22}, 3)
    Path("data/in0.txt").write_text("1")
    assert run(experiment, threads=1) == ({1, 22}, 2)  # only the first run is reused


def test_outer_sweep_inherits_dependencies_of_reused_inner_runs(run):
    experiment = define_experiment(
        "return sw.sweep(lambda k, seed: read(k), {'k': [k]}, store='inner').value[0]"
    )
    assert experiment(0, None) == 1
    assert run(experiment)[0] == {1}
    Path("data/in0.txt").write_text("2")
    assert run(experiment) == ({2}, 3)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("subprocess.run([sys.executable, '-S', '-c', ''])", "subprocess.Popen"),
        ("sqlite3.connect(':memory:').close()", "sqlite3.connect"),
        ("import ctypes; ctypes.CDLL(None)", "ctypes.dlopen"),
        ("a, b = multiprocessing.Pipe(False); b.send(1)", "another process"),
        ("open('/dev/urandom', 'rb').close()", "not a regular file"),
        ("import lab.locks", "lock"),
    ],
)
def test_untrackable_input_is_recomputed_with_a_warning(run, statement, reason):
    Path("lab/locks.py").write_text("import threading\nLOCK = threading.Lock()")
    experiment = define_experiment(f"{statement}\nreturn 1")
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match=f"{reason}.* not stored"):
            assert run(experiment) == ({1}, 3)


def test_hooks_are_removed_after_an_error(run):
    def get_hooked_objects():
        functions = os.stat, builtins.__import__, type(os.environ).__getitem__
        return functions, [sys.monitoring.get_tool(tool_id) for tool_id in range(6)]

    expected = get_hooked_objects()
    with pytest.raises(ZeroDivisionError):
        run(define_experiment("return 1 / k"), threads=1)
    assert get_hooked_objects() == expected
