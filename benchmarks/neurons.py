"""The Hodgkin-Huxley ring against Brian2, and Hopfield recall against SciPy sparse products."""

import atexit
import functools
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

import swlib as sw
from benchmarks.harness import Timed, Workload
from swlib.neurons import corrupt, directed_ring, hodgkin_huxley_network, random_patterns, recall

ROOT = Path(__file__).parent.parent
BRIAN2_PYTHON = ROOT / ".venv-brian2" / "bin" / "python"


@functools.cache
def _start_brian2(g: sw.Graph) -> subprocess.Popen:
    """Start Brian2 on the cells that `hodgkin_huxley_network(g, seed=0)` simulates."""
    if not BRIAN2_PYTHON.exists():
        raise SystemExit("Brian2 needs the environment .venv-brian2, which `make bench` sets up")
    n = g.n_nodes
    output_directory = ROOT / "_build" / "brian2" / str(n)
    output_directory.mkdir(parents=True, exist_ok=True)
    np.savez(
        output_directory / "network.npz",
        senders=g.tails,
        receivers=g.indices,
        current=1.5 * (np.arange(n) < n / 10),
        scales=1 + 0.1 * np.random.default_rng(0).uniform(-1, 1, (2, n)),
    )
    command = [BRIAN2_PYTHON, Path(__file__).with_name("brian2_ring.py"), output_directory]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    atexit.register(process.communicate)
    return process


def _run_brian2(g: sw.Graph) -> Timed:
    process = _start_brian2(g)
    assert process.stdin
    assert process.stdout
    process.stdin.write(b"\n")
    if not (line := process.stdout.readline()):
        raise SystemExit("Brian2 stopped with the error above. It needs a C++ compiler and make")
    return Timed(*json.loads(line))


def _make_ring_workload(n: int) -> Workload:
    g = sw.watts_strogatz(n, 30, 0.1, seed=0)
    return Workload(
        f"Hodgkin-Huxley ring, {n:,} cells, 200 ms",
        lambda: len(hodgkin_huxley_network(g, seed=0).spikes),
        {"Brian2": lambda: _run_brian2(g)},
        target=20,
        # The network is chaotic, so rounding error shifts individual spikes.
        agree=lambda actual, expected: abs(actual - expected) < 0.01 * expected,
    )


def _recall_with_scipy(
    inputs: sparse.csr_array, patterns: np.ndarray, cues: np.ndarray
) -> np.ndarray:
    """Compute weights from packed bits, then one float32 product per sweep over active cues."""
    count, n = patterns.shape
    is_positive = np.zeros((n, -(-count // 64) * 64), bool)
    is_positive[:, :count] = patterns.T > 0
    weights = np.full(inputs.nnz, count, np.float32)
    for bits in np.packbits(is_positive, axis=1).view(np.uint64).T:
        weights -= 2 * np.bitwise_count(bits.repeat(np.diff(inputs.indptr)) ^ bits[inputs.indices])
    matrix = sparse.csr_array((weights, inputs.indices, inputs.indptr), shape=inputs.shape)
    result, unconverged = cues.copy(), np.arange(len(cues))
    states = np.ascontiguousarray(cues.T, np.float32)
    for _ in range(30):
        new = np.clip(2 * (matrix @ states) + states, -1, 1)
        changed, states = (new != states).any(axis=0), new
        if not changed.all():
            result[unconverged[~changed]] = states.T[~changed]
            unconverged, states = unconverged[changed], states.compress(changed, axis=1)
        if len(unconverged) == 0:
            break
    result[unconverged] = states.T
    return result


def _make_memory_workload(
    name: str, g: sw.Graph, pattern_count: int, cues: int, noise: float
) -> Workload:
    patterns = random_patterns(pattern_count, g.n_nodes, seed=0)
    initial_states = corrupt(patterns[np.arange(cues) % pattern_count], noise, seed=1)
    inputs = g.reverse().to_scipy()
    return Workload(
        f"Hopfield recall, {name} of {g.n_nodes:,} units, {cues} cue{'s' * (cues > 1)}",
        lambda: recall(g, patterns, initial_states),
        {"SciPy": lambda: _recall_with_scipy(inputs, patterns, initial_states)},
        target=2,
        agree=np.array_equal,
    )


def workloads() -> Iterator[Workload]:
    for n in (797, 100, 5000):
        yield _make_ring_workload(n)
    ring = directed_ring(1000, 150, 0.3, seed=0, keep="inputs")
    for cues in (25, 1, 500):
        yield _make_memory_workload("ring", ring, 25, cues, 0.25)
    yield _make_memory_workload(
        "ring", directed_ring(100, 20, 0.3, seed=0, keep="inputs"), 4, 4, 0.25
    )
    scale_free = sw.barabasi_albert(10_000, 20, seed=0)
    for cues in (20, 1):
        yield _make_memory_workload("scale-free graph", scale_free, 20, cues, 0.1)
    scale_free = sw.barabasi_albert(200_000, 5, seed=0)
    for cues in (5, 1):
        yield _make_memory_workload("scale-free graph", scale_free, 5, cues, 0.1)
