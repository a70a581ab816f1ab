"""Removal curves and epidemics.

graph-tool is the fastest peer but is not on PyPI. To include it, install graph-tool-base from
conda-forge and name that environment's interpreter in SWLIB_GRAPH_TOOL_PYTHON.
"""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import EoN
import networkit
import numpy as np

import swlib as sw
from benchmarks.graphs import to_igraph, to_networkit
from benchmarks.harness import Timed, Workload
from swlib.processes import mesh, outbreaks, removal_curve, removal_order, sis

type Peers = dict[str, Callable[[], Any]]


def _start_graph_tool_peer(
    stack: ExitStack, name: str, job: str, g: sw.Graph, *arguments: Any
) -> Peers:
    """Return the peer `name`, if graph-tool is configured. Its process exits with `stack`."""
    python = os.environ.get("SWLIB_GRAPH_TOOL_PYTHON")
    if not python:
        return {}
    command = [python, "-I", str(Path(__file__).with_name("graph_tool_worker.py"))]
    pipe = subprocess.PIPE
    worker: Any = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
    request = json.dumps([job, g.n_nodes, g.edges.tolist(), arguments])
    is_request_sent = False

    def run_job() -> Timed:
        nonlocal is_request_sent
        print("" if is_request_sent else request + "\n", file=worker.stdin, flush=True)
        is_request_sent = True
        if not (response := worker.stdout.readline()):
            raise SystemExit(f"{python} could not run graph-tool")
        return Timed(*json.loads(response))

    return {name: run_job}


def _are_means_close(actual: float, expected: float) -> bool:
    """Compare within 10%, since the libraries draw different random numbers."""
    return abs(actual / expected - 1) < 0.1


def _make_removal_workload(stack: ExitStack, name: str, g: sw.Graph) -> Workload:
    """igraph and NetworKit recompute the components at each point, so they get only 20 points."""
    order = removal_order(g, "random", seed=0)
    points = np.arange(20) * g.n_nodes // 20
    igraph_graph, networkit_graph = to_igraph(g), to_networkit(g)
    remaining_nodes = [np.sort(order[point:]).tolist() for point in points]

    def run_igraph() -> list[int]:
        return [
            max(igraph_graph.subgraph(retained).components().sizes())
            for retained in remaining_nodes
        ]

    def run_networkit() -> list[int]:
        subgraph, sizes = networkit.Graph(networkit_graph), []
        for removed in np.split(order, points)[:-1]:
            for node in removed.tolist():
                subgraph.removeNode(node)
            components = networkit.components.ConnectedComponents(subgraph).run()
            sizes.append(max(components.getComponentSizes().values()))
        return sizes

    peers: Peers = {"igraph (20 points)": run_igraph, "NetworKit (20 points)": run_networkit}
    peers |= _start_graph_tool_peer(
        stack, "graph-tool", "run_removal", g, order.tolist(), points.tolist()
    )
    return Workload(f"Removal curve, {name}", lambda: removal_curve(g, order)[points], peers, 2)


def _make_outbreak_workload(
    stack: ExitStack, name: str, g: sw.Graph, r: float, runs: int
) -> Workload:
    source = int(g.degrees.argmax())
    networkx_graph, igraph_graph = g.to_networkx(), to_igraph(g)
    rng = np.random.default_rng(0)

    def run_eon() -> float:
        histories = (
            EoN.basic_discrete_SIR(networkx_graph, r, initial_infecteds=[source])
            for _ in range(runs)
        )
        return float(np.mean([recovered[-1] for _, _, _, recovered in histories]))

    def run_igraph() -> float:
        total = 0
        for _ in range(runs):
            retained = np.flatnonzero(rng.random(g.n_edges) < r).tolist()
            total += len(
                igraph_graph.subgraph_edges(retained, delete_vertices=False).subcomponent(source)
            )
        return total / runs

    peers: Peers = {"EoN": run_eon, "igraph (percolation)": run_igraph}
    peers |= _start_graph_tool_peer(stack, "graph-tool", "run_outbreaks", g, r, source, runs)
    peers |= _start_graph_tool_peer(
        stack, "graph-tool (percolation)", "run_percolated_outbreaks", g, r, source, runs
    )
    return Workload(
        f"{runs} SIR outbreaks, {name}, r = {r}",
        lambda: outbreaks(g, r, runs, source, seed=0)["size"].mean(),
        peers,
        2,
        _are_means_close,
    )


def _make_sis_workload(stack: ExitStack, name: str, g: sw.Graph, r: float, steps: int) -> Workload:
    networkx_graph = g.to_networkx()

    def run_eon() -> float:
        _, _, infected = EoN.basic_discrete_SIS(networkx_graph, r, rho=0.5, tmax=steps)
        return infected[1:].mean()

    return Workload(
        f"{steps} SIS steps, {name}, r = {r}",
        lambda: sis(g, r, steps, seed=0)[1:].mean(),
        {"EoN": run_eon} | _start_graph_tool_peer(stack, "graph-tool", "run_sis", g, r, steps),
        2,
        _are_means_close,
    )


def workloads() -> Iterator[Workload]:
    small_world = "small world of 1,000", sw.watts_strogatz(1000, 10, 0.1, seed=0)
    internet = "Internet", sw.datasets.network("internet")
    scale_free = "scale-free of 100,000", sw.barabasi_albert(100_000, 3, seed=0)
    grid = "100 × 100 grid", mesh(100)
    jobs: list[tuple[Any, ...]] = [
        (_make_removal_workload, *small_world),
        (_make_removal_workload, *internet),
        (_make_removal_workload, *scale_free),
        (_make_removal_workload, *grid),
        (_make_outbreak_workload, *small_world, 0.3, 200),
        (_make_outbreak_workload, *internet, 0.3, 20),
        (_make_outbreak_workload, *grid, 0.9, 20),
        (_make_sis_workload, *small_world, 0.25, 200),
        (_make_sis_workload, *scale_free, 0.1, 50),
        (_make_sis_workload, *grid, 0.9, 50),
    ]
    for make_workload, *arguments in jobs:
        with ExitStack() as stack:
            yield make_workload(stack, *arguments)
