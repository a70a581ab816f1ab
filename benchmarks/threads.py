"""Sweeps on two threads, compared with the same sweeps on one."""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import swlib as sw
from benchmarks.harness import Workload
from swlib import hexagonal, layered, neurons


def _make_workload(
    name: str, run: Callable[..., Any], agree: Callable[[Any, Any], bool]
) -> Workload:
    two_threads, one_thread = partial(run, threads=2), partial(run, threads=1)
    return Workload(name, two_threads, {"one thread": one_thread}, target=1.7, agree=agree, cores=2)


def _make_sweep_workload(name: str, experiment: Callable[..., Any], repeats: int) -> Workload:
    run = partial(sw.sweep, experiment, {}, repeats, progress=False)
    return _make_workload(f"{repeats:,} {name}", run, pd.DataFrame.equals)


def _make_path_length_workload(n: int, repeats: int) -> Workload:
    g = sw.watts_strogatz(n, 10, 0.1, seed=0)
    return _make_sweep_workload(
        f"path lengths, {n:,} nodes", lambda seed: sw.path_length(g), repeats
    )


def _count_ring_spikes(seed: np.random.Generator) -> int:
    ring = neurons.directed_ring(797, 30, 0.03, seed)
    return len(neurons.hodgkin_huxley_network(ring, seed=seed).spikes)


def _compute_ensemble_error(seed: np.random.Generator) -> float:
    nets = [layered.layered_net([5] * 8, 35, seed=seed) for _ in range(16)]
    inputs, targets = seed.integers(2, size=(2, 40, 5))
    return float(layered.train(nets, inputs, targets, 20_000, seed=seed).scores["error"].mean())


def workloads() -> Iterator[Workload]:
    yield _make_path_length_workload(10_000, 20)
    yield _make_path_length_workload(1000, 1000)
    yield _make_sweep_workload("Hodgkin-Huxley rings", _count_ring_spikes, 20)
    yield _make_sweep_workload("layered ensembles", _compute_ensemble_error, 20)
    torus = hexagonal.HexTorus(50)
    wiring = hexagonal.gaussian_wiring(torus, 17, seed=0)
    recall = partial(hexagonal.recall_experiment, torus, wiring, 33, 0.05)
    yield _make_sweep_workload("hexagonal recalls", recall, 20)
    run_small_world = partial(sw.small_world, sw.watts_strogatz(1000, 10, 0.1, seed=0))
    yield _make_workload("The small-world test, 1,000 nodes", run_small_world, operator.eq)
