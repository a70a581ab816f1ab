"""Graph measures and connected rewiring. Each library starts from its own graph type."""

from collections.abc import Callable, Iterator
from functools import partial

import bct
import igraph
import networkit
import networkx as nx
import numpy as np
from scipy import sparse

import swlib as sw
from benchmarks.harness import Workload

ATTEMPTS_PER_EDGE = 20


def to_igraph(g: sw.Graph) -> igraph.Graph:
    return igraph.Graph(g.n_nodes, g.edges.tolist(), directed=g.directed)


def to_networkit(g: sw.Graph) -> networkit.Graph:
    graph = networkit.Graph(g.n_nodes, directed=g.directed)
    graph.addEdges(tuple(np.ascontiguousarray(g.edges.T)))
    return graph


def rewire_with_networkit(graph: networkit.Graph) -> networkit.Graph:
    switching = networkit.randomization.EdgeSwitching(graph, ATTEMPTS_PER_EDGE, False)
    switching.run()
    return switching.getGraph()


def _add_chords(graph: sw.Graph | nx.Graph) -> sw.Graph:
    """Add one random edge per 100 nodes."""
    g = sw.as_graph(graph)
    chords = np.random.default_rng(1).integers(g.n_nodes, size=(g.n_nodes // 100, 2))
    return sw.Graph(g.n_nodes, np.concatenate([g.edges, chords]))


def _load_undirected_network(name: str) -> sw.Graph:
    return sw.datasets.network(name).to_undirected()


TREELIKE_GRAPHS: dict[str, Callable[[], sw.Graph]] = {
    "tree of 1,800 plus 1%": lambda: _add_chords(nx.random_labeled_tree(1800, seed=0)),
    "tree of 10,000 plus 1%": lambda: _add_chords(nx.random_labeled_tree(10_000, seed=0)),
    "scale-free tree of 10,000 plus 1%": lambda: _add_chords(sw.barabasi_albert(10_000, 1, seed=0)),
    "ring of 10,000 plus 1%": lambda: _add_chords(sw.ring_lattice(10_000, 2)),
}
GRAPHS: dict[str, Callable[[], sw.Graph]] = {
    "small world of 1,000": lambda: sw.watts_strogatz(1000, 10, 0.1, seed=0),
    "small world of 1,000, p = 0.01": lambda: sw.watts_strogatz(1000, 10, 0.01, seed=0),
    "small world of 10,000": lambda: sw.watts_strogatz(10_000, 10, 0.1, seed=0),
    "scale-free of 30,000": lambda: sw.barabasi_albert(30_000, 3, seed=0),
    "ring of 5,000, k = 2": lambda: sw.ring_lattice(5000, 2),
    "ring of 5,000, k = 10": lambda: sw.ring_lattice(5000, 10),
    "70 × 70 grid": lambda: sw.as_graph(nx.grid_2d_graph(70, 70)),
    "20,000 components of 5": lambda: sw.as_graph(sparse.kron(sparse.eye(20_000), np.ones((5, 5)))),
    "sparse directed of 30,000": lambda: sw.gnm_random(30_000, 27_000, seed=0, directed=True),
    "star of 3,000": lambda: sw.as_graph(nx.star_graph(2999)),
    "half-dense of 400": lambda: sw.gnp_random(400, 0.5, seed=0),
    **{
        name: partial(_load_undirected_network, name)
        for name in ("celegans", "blogs", "roads", "power-grid", "email")
    },
    **TREELIKE_GRAPHS,
}


def _make_path_length_workload(name: str, target: float) -> Workload:
    g = GRAPHS[name]()
    run_swlib = partial(sw.path_length, g, unreachable="skip")
    return Workload(
        f"Path length, {name}", run_swlib, {"igraph": to_igraph(g).average_path_length}, target
    )


def _make_clustering_workload(name: str) -> Workload:
    g = GRAPHS[name]()
    peer_graph = to_networkit(g)

    def run_networkit(turbo: bool) -> float:
        scores = networkit.centrality.LocalClusteringCoefficient(peer_graph, turbo).run().scores()
        return sum(scores) / len(scores)

    peers = {
        "igraph": partial(to_igraph(g).transitivity_avglocal_undirected, mode="zero"),
        "NetworKit": partial(run_networkit, False),
        "NetworKit turbo": partial(run_networkit, True),
    }
    return Workload(f"Clustering, {name}", partial(sw.clustering, g), dict(peers), 3)


def _make_local_efficiency_workload(name: str) -> Workload:
    g = GRAPHS[name]()
    peer_graph = to_igraph(g)

    def run_igraph() -> float:
        neighbourhoods = (nodes for nodes in peer_graph.get_adjlist() if len(nodes) > 1)
        centralities = (
            peer_graph.induced_subgraph(nodes).harmonic_centrality() for nodes in neighbourhoods
        )
        return sum(sum(values) / len(values) for values in centralities) / g.n_nodes

    peers: dict[str, Callable[[], float]] = {"igraph": run_igraph}
    if g.n_nodes <= 2000:  # bctpy needs a dense matrix
        matrix = (g.to_scipy().toarray() != 0).astype(float)
        peers["bctpy"] = lambda: bct.efficiency_bin(matrix, local=True).mean()
    return Workload(f"Local efficiency, {name}", partial(sw.local_efficiency, g), peers, 40)


def _degrees_agree(ours: sw.Graph, theirs: igraph.Graph | networkit.Graph) -> bool:
    return ours.degrees.tolist() == [theirs.degree(node) for node in range(ours.n_nodes)]


def _make_connected_rewiring_workload(name: str) -> Workload:
    """NetworKit cannot keep a graph connected, so it does less work than the others."""
    g = GRAPHS[name]()
    peers = {
        "igraph": partial(igraph.Graph.Degree_Sequence, g.degrees.tolist(), method="vl"),
        "NetworKit (disconnected)": partial(rewire_with_networkit, to_networkit(g)),
    }
    run_swlib = partial(sw.rewire, g, ATTEMPTS_PER_EDGE, seed=np.random.default_rng(0))
    return Workload(f"Connected rewiring, {name}", run_swlib, dict(peers), 10, _degrees_agree)


def workloads() -> Iterator[Workload]:
    for name in list(GRAPHS)[:4]:
        yield _make_path_length_workload(name, 100)
    yield _make_path_length_workload("blogs", 100)
    for name in [*list(GRAPHS)[4:7], "roads", "power-grid", "celegans"]:
        yield _make_path_length_workload(name, 3)
    for name in [*list(GRAPHS)[7:11], *TREELIKE_GRAPHS]:
        yield _make_path_length_workload(name, 3)
    yield _make_clustering_workload("half-dense of 400")
    for name in ("small world of 1,000", "scale-free of 30,000", "celegans", "power-grid", "email"):
        yield _make_clustering_workload(name)
    for name in ("small world of 1,000", "scale-free of 30,000", "celegans", "blogs", "email"):
        yield _make_local_efficiency_workload(name)
    for name in TREELIKE_GRAPHS:
        yield _make_connected_rewiring_workload(name)
