"""Sweeps on a real scheduler with worker processes, on loopback."""

import concurrent.futures
import importlib
import os
import signal
import socket
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import swlib as sw
from swlib._sweep import dask_backend

pytestmark = pytest.mark.slow


def start_cluster(worker_count, **options):
    return LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
        **options,
    )


@pytest.fixture(scope="module")
def address():
    with start_cluster(2) as cluster:
        yield cluster.scheduler_address


def wait_until(predicate, timeout=120):
    deadline = time.monotonic() + timeout
    while not predicate():
        assert time.monotonic() < deadline, f"condition is false after {timeout} s"
        time.sleep(0.05)


class LoggedInput:
    """An input that logs each process that unpickles it."""

    def __init__(self, log):
        self.log, self.matrix = log, np.random.default_rng(0).random((400, 400))

    def __setstate__(self, state):
        vars(self).update(state)
        with self.log.open("a") as file:
            print(os.getpid(), file=file)


def kill_process_once(marker):
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return
    os.kill(os.getpid(), signal.SIGKILL)


def experiment(p, seed, data, kill_marker=None):
    if kill_marker and p == 0.5:
        kill_process_once(kill_marker)
    g = sw.watts_strogatz(200, 6, p, seed)
    product = data.matrix @ seed.random((400, 400))
    return {"L": sw.path_length(g), "sum": product.sum(), "process": os.getpid()}


@pytest.mark.parametrize("kill", [False, True])
def test_results_equal_local_ones_and_inputs_are_loaded_once(address, tmp_path, kill):
    data, marker, grid = LoggedInput(tmp_path / "log"), tmp_path / "killed", {"p": [0.1, 0.5, 1]}
    local = sw.sweep(partial(experiment, data=data), grid, 10)
    remote = sw.sweep(
        partial(experiment, data=data, kill_marker=kill and marker), grid, 10, scheduler=address
    )
    pd.testing.assert_frame_equal(remote[["L", "sum"]], local[["L", "sum"]], check_exact=True)
    assert os.getpid() not in set(remote.process)
    assert marker.exists() == kill
    process_ids = list(map(int, data.log.read_text().split()))
    assert len(process_ids) == len(set(process_ids))
    assert set(process_ids) >= set(remote.process)


def test_worker_error_names_its_task(address, monkeypatch):
    monkeypatch.setenv("SWLIB_SCHEDULER", address)
    with pytest.raises(ZeroDivisionError, match="'n': 0"):
        sw.sweep(lambda n, seed: 1 / n, {"n": [1, 0]})


def test_large_inputs_and_lazy_imports_reach_workers(address):
    namespace = {"__name__": "__main__", "data": np.ones(2_000_000)}
    exec("lazy from math import isqrt\nf = lambda seed: isqrt(int(data.sum()))", namespace)
    assert sw.sweep(namespace["f"], {}, scheduler=address).value.tolist() == [1414]


def test_store_tracks_files_that_workers_read(address, tmp_path):
    def read_input(k, seed):
        return {"value": (tmp_path / f"in{k}.txt").read_text(), "time": time.time_ns()}

    run = partial(sw.sweep, read_input, {"k": [0]}, 6, store=tmp_path / "store", scheduler=address)
    (tmp_path / "in0.txt").write_text("1")
    pd.testing.assert_frame_equal(run(), run())
    (tmp_path / "in0.txt").write_text("2")
    assert set(run().value) == {"2"}


def test_store_does_not_reuse_runs_of_an_outdated_worker_module(address, tmp_path, monkeypatch):
    source = tmp_path / "worker_model.py"
    source.write_text("def get_rate(seed): return 1")
    monkeypatch.syspath_prepend(tmp_path)
    model = importlib.import_module("worker_model")
    with dask_backend.connect(address) as client:
        client.wait_for_workers(2, 120)
        client.run(lambda: sys.path.append(str(tmp_path)) or bool(__import__("worker_model")))
    source.write_text("def get_rate(seed): return 22")
    run = partial(sw.sweep, importlib.reload(model).get_rate, {}, store=tmp_path / "store")
    assert [run(scheduler=address).value[0], run().value[0]] == [1, 22]


def test_single_worker_runs_the_sweep_and_survives_a_restart(tmp_path):
    def get_process_id(n, seed):
        if n == 3:
            kill_process_once(tmp_path / "killed")
        return os.getpid()

    with start_cluster(1) as cluster:
        runs = sw.sweep(get_process_id, {"n": range(6)}, scheduler=cluster.scheduler_address)
    assert (tmp_path / "killed").exists()
    assert len(runs) == 6
    assert os.getpid() not in set(runs.value)


@pytest.mark.parametrize("is_outdated", [False, True])
def test_late_worker_is_checked_and_used(tmp_path, is_outdated):
    def wait_for_second_worker(seed):
        (tmp_path / f"{os.getpid()}.pid").touch()
        wait_until(lambda: len(list(tmp_path.glob("*.pid"))) > 1)
        return os.getpid()

    with start_cluster(1) as cluster, concurrent.futures.ThreadPoolExecutor() as pool:
        address = cluster.scheduler_address
        future = pool.submit(sw.sweep, wait_for_second_worker, {}, 8, scheduler=address)
        try:
            wait_until(lambda: any(tmp_path.glob("*.pid")))
            if is_outdated:
                preload = "import swlib._core.source_hash as m\nm.hash_library = lambda: 'outdated'"
                cluster.new_spec["options"] = cluster.new_spec["options"] | {"preload": [preload]}
            cluster.scale(2)
            concurrent.futures.wait([future], 120)
        finally:
            (tmp_path / "release.pid").touch()
    if is_outdated:
        with pytest.raises(RuntimeError, match=r"worker tcp:.* source hash outdated, expected"):
            future.result()
    else:
        assert len(set(future.result().value) - {os.getpid()}) == 2


def test_cluster_without_workers_times_out(monkeypatch):
    monkeypatch.setattr(dask_backend, "WORKER_TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(dask_backend, "_POLL_SECONDS", 0.1)
    with start_cluster(0) as cluster, pytest.raises(TimeoutError, match="0/1 workers"):
        sw.sweep(lambda seed: 1, {}, scheduler=cluster.scheduler_address)


def test_scheduler_shutdown_raises_connection_error():
    with concurrent.futures.ThreadPoolExecutor() as pool, start_cluster(0) as cluster:
        future = pool.submit(sw.sweep, lambda seed: 1, {}, scheduler=cluster.scheduler_address)
        wait_until(lambda: len(cluster.scheduler.tasks) == 2)
    with pytest.raises(ConnectionError, match="shut down"):
        future.result()


def test_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(dask_backend, "CONNECT_TIMEOUT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"connect to a Dask scheduler at {address}"):
            sw.sweep(lambda seed: 1, {}, scheduler=address)
