"""One recall experiment, training and test, against a step-by-step SciPy version."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from benchmarks.harness import Workload
from swlib import Graph
from swlib.hexagonal import HexTorus, LevyNetwork, Pattern, gaussian_wiring, two_part_pattern

TRIALS, STEPS, RATE, INITIAL_WEIGHT = 20, 50, 0.01, 0.4


def run_with_swlib(graph: Graph, pattern: Pattern) -> np.ndarray:
    rng = np.random.default_rng(0)
    network = LevyNetwork(graph, rate=RATE, initial_weight=INITIAL_WEIGHT)
    trained = network.train(pattern.neurons, TRIALS, STEPS, seed=rng)
    return np.stack([trained, network.recall(pattern.cue, STEPS, seed=rng)])


def run_with_scipy(afferents: sparse.csr_array, pattern: Pattern) -> np.ndarray:
    """Row j of `afferents` holds j's inputs. In-degrees are equal, so the weights form a matrix."""
    rng, n = np.random.default_rng(0), afferents.shape[0]
    matrix = afferents * INITIAL_WEIGHT
    weights, inputs = matrix.data.reshape(n, -1), matrix.indices.reshape(n, -1)

    def run_trial(driven: np.ndarray, rate: float) -> np.ndarray:
        tie_break, max_winners = 1e-6 * rng.random(n), round(0.1 * n) - len(driven)
        previous = np.zeros(n)
        for _ in range(STEPS):
            excitation = matrix @ previous
            excitation[driven] = 0
            winners = np.argpartition(-(excitation + tie_break), max_winners)[:max_winners]
            firing = np.concatenate([driven, winners[excitation[winners] > 0]])
            if rate:
                rows = weights[firing]
                rows *= 1 - rate
                rows += (rate * previous).take(inputs[firing])
                weights[firing] = rows
            previous = np.zeros(n)
            previous[firing] = 1
        return previous > 0

    trained = [run_trial(pattern.neurons, RATE) for _ in range(TRIALS)][-1]
    return np.stack([trained, run_trial(pattern.cue, 0)])


def workloads() -> Iterator[Workload]:
    for torus_radius, radius, separation, external in (
        (50, 17, 33, 0.05),
        (50, 13, 30, 0.6),
        (50, 50, 40, 0.05),
        (20, 7, 12, 0.1),
    ):
        torus = HexTorus(torus_radius)
        graph = gaussian_wiring(torus, radius, seed=0)
        pattern = two_part_pattern(torus, separation, external, seed=0)
        yield Workload(
            f"Recall, {torus.n_nodes:,} neurons, radius {radius}, {external:.0%} external",
            partial(run_with_swlib, graph, pattern),
            {"SciPy": partial(run_with_scipy, graph.reverse().to_scipy(), pattern)},
            target=50,
            agree=np.array_equal,
        )
