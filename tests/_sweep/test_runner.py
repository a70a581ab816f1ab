import inspect
import threading

import pandas as pd
import pytest

import swlib as sw
from swlib._sweep.cache import RunCache
from swlib._sweep.cache_keys import Hasher


def draw_uniform(a, b, seed):
    return {"x": seed.random()}


GRID = {"a": [1, 2.5, "three"], "b": [0, 1]}


def test_results_are_independent_of_thread_count():
    serial, parallel = (
        sw.sweep(draw_uniform, GRID, 5, seed=3, threads=threads) for threads in (1, 4)
    )
    pd.testing.assert_frame_equal(serial, parallel)
    assert serial.x.nunique() == 30
    assert not set(serial.x) & set(sw.sweep(draw_uniform, GRID, 5, seed=4).x)


def test_a_larger_grid_keeps_existing_rows():
    small = sw.sweep(draw_uniform, {"b": [1.0], "a": [2.5]}, 2)
    large = sw.sweep(draw_uniform, GRID, 4).query("a == 2.5 and b == 1 and repeat < 2")
    assert small.x.tolist() == large.x.tolist()


def test_conditions_outside_stream_by_are_paired():
    runs = sw.sweep(draw_uniform, GRID, 3, stream_by=["a"])
    assert runs[runs.b == 0].x.tolist() == runs[runs.b == 1].x.tolist()
    assert runs.x.nunique() == 9


def test_dataframes_and_scalars_become_rows():
    runs = sw.sweep(lambda n, seed: pd.DataFrame({"step": range(n)}), {"n": [1, 2]})
    assert runs.to_numpy().tolist() == [[1, 0, 0], [2, 0, 0], [2, 0, 1]]
    assert sw.sweep(lambda n, seed: n * n, {"n": [3]}).value.tolist() == [9]


@pytest.mark.parametrize("threads", [1, 2])
def test_an_error_names_its_task(threads):
    with pytest.raises(IndexError, match="'n': 1, 'repeat': 0"):
        sw.sweep(lambda n, seed: [5][n], {"n": [0, 1]}, threads=threads)


def test_two_threads_run_concurrently():
    barrier = threading.Barrier(2, timeout=60)
    assert sorted(sw.sweep(lambda seed: barrier.wait(), {}, 2, threads=2).value) == [0, 1]


@pytest.mark.parametrize("failure_source", ["experiment", "store"])
def test_no_run_starts_after_a_sweep_has_failed(failure_source, tmp_path, monkeypatch):
    started, has_failed = {}, threading.Event()

    def raise_disk_full(*args):
        raise OSError("the disk is full")

    def experiment(n, seed):
        started[n] = threading.current_thread()
        if n > 0:
            has_failed.wait(60)
        elif failure_source == "experiment":
            raise_disk_full()

    monkeypatch.setattr(Hasher, "hash", lambda self, value: b"key")  # an Event is not hashable
    monkeypatch.setattr(RunCache, "save", raise_disk_full)
    with pytest.raises(OSError, match="full") as exception_info:
        sw.sweep(experiment, {"n": range(50)}, threads=2, store=tmp_path, progress=False)
    # The traceback keeps the generator alive, as in a notebook, so only close() can end it.
    (generator,) = [
        entry.locals["outcomes"] for entry in exception_info.traceback if "outcomes" in entry.locals
    ]
    state = inspect.getgeneratorstate(generator)
    has_failed.set()
    for thread in set(started.copy().values()):
        thread.join()
    assert state == inspect.GEN_CLOSED
    assert len(started) <= 3


def test_result_must_not_shadow_a_parameter():
    with pytest.raises(ValueError, match="must not return a grid parameter or 'repeat', got 'n'"):
        sw.sweep(lambda n, seed: {"n": 0}, {"n": [1]})


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        (GRID, {"repeats": 0}, "repeats"),
        (GRID, {"repeats": 10**9}, "number of runs"),
        (GRID, {"stream_by": ["c"]}, "stream_by must name grid parameters .*, got 'c'"),
        ({"a": [], "b": [1]}, {}, r"grid\['a'\] must not be empty"),
        ({"a": 1, "b": [1]}, {}, "must be a list, got 1"),
        ({"a": [object()], "b": [1]}, {}, "to key a random stream, got object"),
        ({"seed": [1]}, {}, "reserved name 'seed'"),
    ],
)
def test_invalid_arguments_raise(grid, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sw.sweep(draw_uniform, grid, **options)
