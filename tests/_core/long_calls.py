"""Run as a script: send SIGINT during long calls, and print what happened."""

import contextlib
import faulthandler
import os
import signal
import sys
import threading
from functools import partial

import numba
import numpy as np

import swlib as sw
from swlib import dense, hexagonal, layered, neurons, processes
from swlib._core.jit import Kernel


def iter_long_calls(n):
    """At n = 300,000 each takes minutes or hours. A small n compiles the same kernels."""
    g, x = sw.watts_strogatz(n, 6, 0.1, seed=0), np.random.default_rng(0).random((n, 8))
    weighted = sw.Graph(n, g.edges, weights=1 + np.arange(g.n_edges) % 7)
    yield partial(sw.path_length, g)
    yield partial(sw.path_length, sw.ring_lattice(n, 4))
    yield partial(sw.path_length, weighted, weights="length")
    yield partial(sw.rewire, g, n)
    yield partial(processes.outbreaks, g, 0.5, n)
    yield partial(processes.sis, g, 0.5, n)
    yield partial(processes.grid_search, n, 0, n)
    yield partial(neurons.hodgkin_huxley_network, g, n, onset=0)
    yield partial(neurons.stochastic_network, g, n, single_input=0, spontaneous_hz=1e-6)
    yield partial(neurons.link_probability, g, x[:, :3], np.linspace(0, 1, 50))
    yield partial(hexagonal.LevyNetwork(g).train, [0], n, 20)
    yield partial(layered.train, layered.layered_net([8, 8, 8]), x[:9], x[:9], 10_000 * n)
    yield partial(dense.train, dense.random_mlp([8, 8]), x, x, epochs=n, loss="squared")


def repeat_until_interrupted(call, delay):
    """Send SIGINT after `delay` seconds. Any other exception ends the script."""
    with contextlib.suppress(KeyboardInterrupt):
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
        while True:
            call()


def interrupt_each_call():
    """Python raises KeyboardInterrupt only between kernel calls.

    A call that is not split into chunks therefore runs into the script's timeout, and one that
    swallows the signal, or is too short to receive it, prints "returned".
    """
    for small, large in zip(iter_long_calls(20), iter_long_calls(300_000), strict=True):
        small()
        timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
        try:
            timer.start()
            large()
        except KeyboardInterrupt:
            print(large.func.__name__, "interrupted", flush=True)
        else:
            timer.cancel()
            print(large.func.__name__, "returned", flush=True)


def interrupt_tuple_kernels():
    g, series = sw.gnm_random(20_000, 9000, 0), np.random.default_rng(0).random((40, 20_000))
    for call in (
        partial(sw.Graph, g.n_nodes, g.edges),
        partial(sw.transitivity, g),
        partial(neurons.correlation_graph, series, 0.5),
    ):
        call()
        for delay in np.linspace(0.002, 0.02, 10):
            repeat_until_interrupted(call, delay)
    print("survived")


def interrupt_compilation():
    """The signal comes just as LLVM hands the finished code to Python."""
    first, second = (numba.njit(lambda: 1) for _ in range(2))
    first()
    second.__class__ = Kernel
    engine = second.targetctx.codegen()._engine
    engine.set_object_cache(lambda module, code: os.kill(os.getpid(), signal.SIGINT))
    try:
        second()
    except KeyboardInterrupt:
        print("stopped")


def interrupt_sweep():
    g, running = sw.watts_strogatz(100_000, 6, 0.1, seed=0), []
    processes.sis(g, 0.5, 1)

    def experiment(seed):
        running.append(ended := threading.Event())
        try:
            if len(running) == 2:
                os.kill(os.getpid(), signal.SIGINT)
            processes.sis(g, 0.5, 10_000_000, seed=seed)
        finally:
            ended.set()

    try:
        sw.sweep(experiment, {}, 100, threads=2, progress=False)
    except KeyboardInterrupt:
        print(all(ended.wait() for ended in running), len(running) < 100)


if __name__ == "__main__":
    faulthandler.dump_traceback_later(300, exit=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    globals()[sys.argv[1]]()
