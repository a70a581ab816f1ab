"""Runs graph-tool for `processes.py`, in an interpreter that has it installed.

The first line of stdin describes a job in JSON. Each further line runs the job once, and writes
a JSON line with the result and the elapsed seconds to stdout.
"""

import json
import sys
import time

import graph_tool
import numpy as np
from graph_tool import dynamics, topology


def run_removal(g: graph_tool.Graph, order: np.ndarray, points: np.ndarray) -> list[int]:
    sizes, _ = topology.vertex_percolation(g, order[::-1])
    return sizes[::-1][points].tolist()


def run_outbreaks(g: graph_tool.Graph, r: float, source: int, runs: int) -> float:
    total = 0
    for _ in range(runs):
        state = dynamics.SIRState(g, beta=r, gamma=1, v0=source)
        while state.iterate_sync():
            pass
        total += int(np.count_nonzero(state.get_state().a))
    return total / runs


def run_percolated_outbreaks(g: graph_tool.Graph, r: float, source: int, runs: int) -> float:
    total, rng = 0, np.random.default_rng(0)
    for _ in range(runs):
        view = graph_tool.GraphView(g, efilt=rng.random(g.num_edges()) < r)
        total += int(np.count_nonzero(topology.label_out_component(view, source).a))
    return total / runs


def run_sis(g: graph_tool.Graph, r: float, steps: int) -> float:
    infected = np.random.default_rng(0).permutation(g.num_vertices()) < g.num_vertices() / 2
    state = dynamics.SISState(g, beta=r, gamma=1, s=g.new_vp("int32_t", vals=infected))
    total = 0
    for _ in range(steps):
        state.iterate_sync()
        total += int(np.count_nonzero(state.get_state().a))
    return total / steps


def main() -> None:
    name, n, edges, arguments = json.loads(sys.stdin.readline())
    job = globals()[name]
    arguments = [np.array(value) if isinstance(value, list) else value for value in arguments]
    graph_tool.seed_rng(1)
    g = graph_tool.Graph(n, directed=False)
    g.add_edge_list(np.array(edges))
    for _ in sys.stdin:
        start_time = time.perf_counter()
        result = job(g, *arguments)
        print(json.dumps([result, time.perf_counter() - start_time]), flush=True)


if __name__ == "__main__":
    main()
