"""Stored sweeps. Each run prints a line, so the output shows which were computed."""

import signal
import subprocess
import sys
from functools import partial

import joblib
import pandas as pd
import pytest

import swlib as sw

SCRIPT = """
import builtins, os, signal, sys, swlib as sw
from helper import scale

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
NAMES = {"some", "set", "of", "words"}

def print_or_kill(text, original=print):
    if text == "ran 4" and len(sys.argv) > 1:
        os.kill(os.getpid(), int(sys.argv[1]))
    original(text)

builtins.print = print_or_kill  # builtins are not part of the cache key

def experiment(x, seed):
    print(f"ran {x}")
    from lab import model
    return scale(seed.random()) + len(NAMES) + model.OFFSET

print(sw.sweep(experiment, {"x": range(6)}, threads=1, store="results").value.tolist())
"""

NOTEBOOK = """
from IPython.core.interactiveshell import InteractiveShell

for cell in [
    "import numba, swlib as sw",
    "@numba.njit\\ndef double(x): return 2 * x",
    '''def experiment(p, seed):
        print("ran")
        nested = sw.sweep(lambda seed: seed.random(), {}, 2, seed=seed, threads=2).value.sum()
        return double(sw.clustering(sw.datasets.network("power-grid"))) + nested''',
    "print(sw.sweep(experiment, {'p': [0, 1]}, threads=2).value.tolist())",
]:
    InteractiveShell.instance().run_cell(cell, store_history=True).raise_error()
"""


@pytest.mark.slow
def test_rerun_computes_only_missing_or_changed_runs(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (helper := tmp_path / "helper.py").write_text("FACTOR = 2\ndef scale(x): return FACTOR * x\n")
    (tmp_path / "lab").mkdir()
    (model := tmp_path / "lab/model.py").write_text("OFFSET = 0\n")

    def run_script(*arguments):
        command = [sys.executable, "-B", "-u", "script.py", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert run_script(signal.SIGKILL.value) == "ran 0\nran 1\nran 2\nran 3\n"
    assert run_script(signal.SIGINT.value) == ""
    *computed, values = run_script().splitlines()
    assert computed == ["ran 4", "ran 5"]
    expected = sw.sweep(lambda x, seed: 2 * seed.random() + 4, {"x": range(6)})
    assert values == str(expected.value.tolist())
    for module in (helper, model):
        module.write_text(module.read_text().replace("= ", "= 1 + "))
        assert run_script().count("ran") == 6


@pytest.mark.slow
def test_ipython_experiment_with_kernels_and_datasets_is_reused(python, tmp_path):
    environment = {"SWLIB_STORE": tmp_path / "store", "IPYTHONDIR": tmp_path}
    first, second = (python("-c", NOTEBOOK, SWLIB_THREADS=n, **environment) for n in (1, 2))
    assert first.count("ran") == 2
    assert second == first.splitlines()[-1]


def add_noise(x, seed, offset=0):
    print("ran")
    return x + offset + seed.random()


def test_seeds_parameters_and_streams_have_separate_entries(tmp_path, capsys):
    def count_runs(experiment=add_noise, values=(1, 2), **options):
        stored = sw.sweep(experiment, {"x": values}, store=tmp_path, **options)
        run_count = capsys.readouterr().out.count("ran")
        pd.testing.assert_frame_equal(stored, sw.sweep(experiment, {"x": values}, **options))
        capsys.readouterr()
        return run_count

    assert [count_runs(), count_runs()] == [2, 0]
    assert [count_runs(values=(1, 2, 3)), count_runs(repeats=2)] == [1, 2]
    assert count_runs(seed=1) == count_runs(stream_by=[]) == 2
    assert count_runs(partial(add_noise, offset=1)) == 2


@pytest.mark.parametrize(
    ("corrupt", "lost_count"),
    [
        (lambda data: b"", 2),
        (lambda data: b"\xff" * 8 + data[8:-1], 2),
        (lambda data: data[:-9], 1),
        (lambda data: data[:-8] + bytes([data[-8] ^ 1]) + data[-7:], 1),
    ],
)
def test_corrupt_records_are_recomputed(tmp_path, capsys, corrupt, lost_count):
    run = partial(sw.sweep, add_noise, {"x": [1, 2]}, store=tmp_path)
    expected = run()
    (log,) = tmp_path.rglob("*.log")
    log.write_bytes(corrupt(log.read_bytes()))
    pd.testing.assert_frame_equal(run(), expected)
    run()
    assert capsys.readouterr().out.count("ran") == 2 + lost_count


def test_environment_variable_stores_only_the_outer_sweep(tmp_path, monkeypatch):
    monkeypatch.setenv("SWLIB_STORE", str(tmp_path))
    sw.sweep(lambda seed: sw.sweep(add_noise, {"x": [1, 2]}, seed=seed).value.sum(), {}, 3)
    assert len(list(tmp_path.rglob("*.log"))) == 1


@pytest.mark.parametrize("has_joblib_entries", [False, True])
def test_git_sees_the_users_files_and_no_entries(tmp_path, has_joblib_entries):
    store = tmp_path / "results"
    if has_joblib_entries:  # as swlib 0.1.0 wrote them
        joblib.Memory(store, verbose=0).store_backend.dump_item(["a" * 64, "run"], 1, verbose=0)
        assert (store / ".gitignore").exists()
    sw.sweep(add_noise, {"x": [1]}, store=store)
    (store / "table.csv").touch()
    git = partial(subprocess.check_output, cwd=tmp_path, text=True)
    git(["git", "init", "--quiet"])
    assert git(["git", "ls-files", "--others", "--exclude-standard"]) == "results/table.csv\n"


@pytest.mark.parametrize("owner", ["user", "joblib.Memory"])
def test_other_gitignore_files_are_preserved(tmp_path, owner):
    if owner == "user":
        (tmp_path / ".gitignore").write_text("*\n")
    else:
        joblib.Memory(str(tmp_path))
    expected = (tmp_path / ".gitignore").read_text()
    sw.sweep(add_noise, {"x": [1]}, store=tmp_path)
    assert (tmp_path / ".gitignore").read_text() == expected
