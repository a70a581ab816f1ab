"""The whole small-world test, its null models and weighted paths, each beside its peers."""

import contextlib
import io
import random
from collections.abc import Iterator
from functools import partial

import igraph
import networkit
import numpy as np
from scipy.sparse import csgraph, csr_array
lazy from netneurotools.networks import randmio_und, strength_preserving_rand_sa_mse_opt

import swlib as sw
from benchmarks.graphs import ATTEMPTS_PER_EDGE, rewire_with_networkit, to_igraph, to_networkit
from benchmarks.harness import Workload
from swlib.smallworld import Report
from swlib.smallworld.strengths import match_strengths

NULL_COUNT = 99


def _measure_with_igraph(graph: igraph.Graph, local: bool) -> list[float]:
    n = graph.vcount()
    distances, counts = np.array([(d, c) for d, _, c in graph.path_length_hist().bins()]).T
    values = [
        graph.transitivity_avglocal_undirected(mode="zero"),
        counts @ distances / counts.sum(),
        counts @ (1 / distances) / counts.sum(),
    ]
    if local:
        subgraphs = (
            graph.induced_subgraph(neighbours)
            for neighbours in graph.get_adjlist()
            if len(neighbours) > 1
        )
        values.append(sum(np.mean(subgraph.harmonic_centrality()) for subgraph in subgraphs) / n)
    return values


def _measure_weighted_with_igraph(graph: igraph.Graph, strengths: np.ndarray) -> list[float]:
    """igraph lacks Onnela's clustering, so that is a sparse matrix product."""
    n, degrees = graph.vcount(), np.array(graph.degree())
    roots = csr_array((np.cbrt(strengths), tuple(np.transpose(graph.get_edgelist()))), (n, n))
    roots += roots.T
    clustering = (roots @ roots * roots).sum(axis=1) / np.maximum(degrees * (degrees - 1), 1)
    distances = np.array(graph.distances(weights=1 / strengths))[~np.eye(n, dtype=bool)]
    return [clustering.mean(), distances.mean(), (1 / distances).mean()]


def _sample_igraph_nulls(graph: igraph.Graph) -> list[igraph.Graph]:
    random.seed(0)
    nulls = []
    for _ in range(100 * NULL_COUNT):
        null = graph.copy()
        null.rewire(ATTEMPTS_PER_EDGE * graph.ecount())
        if null.is_connected():
            nulls.append(null)
        if len(nulls) == NULL_COUNT:
            break
    return nulls


def _run_weighted_igraph_test(g: sw.Graph) -> np.ndarray:
    """Return one row each for the network and the mean null, whose weights are shuffled."""
    graph, weights, rng = to_igraph(g), np.asarray(g.edge_weights), np.random.default_rng(0)
    strengths = weights / weights.max()
    nulls = [
        _measure_weighted_with_igraph(null, rng.permutation(strengths))
        for null in _sample_igraph_nulls(graph)
    ]
    return np.array([_measure_weighted_with_igraph(graph, strengths), np.mean(nulls, axis=0)])


def _run_igraph_test(g: sw.Graph, local: bool) -> np.ndarray:
    """Return one row each for the network, the mean null and the lattice."""
    graph = to_igraph(g)
    nulls = [_measure_with_igraph(null, local) for null in _sample_igraph_nulls(graph)]
    ring = igraph.Graph.Watts_Strogatz(1, g.n_nodes, g.n_edges // g.n_nodes, 0)
    return np.array(
        [
            _measure_with_igraph(graph, local),
            np.mean(nulls, axis=0),
            _measure_with_igraph(ring, local),
        ]
    )


def _tests_agree(report: Report, theirs: np.ndarray) -> bool:
    """Compare the network and any lattice exactly, and the nulls within five standard errors."""
    return all(
        np.isclose(row.network, network)
        and np.allclose(row.lattice, lattice)
        and abs(row.null_mean - nulls) < 5 * np.std(row.nulls) * np.sqrt(2 / NULL_COUNT)
        for row, (network, nulls, *lattice) in zip(report.measures.values(), theirs.T, strict=False)
    )


def _rewire_with_igraph(graph: igraph.Graph) -> igraph.Graph:
    null = graph.copy()
    null.rewire(ATTEMPTS_PER_EDGE * graph.ecount())
    return null


def _rewirings_agree(g: sw.Graph, ours: sw.Graph, theirs: igraph.Graph | networkit.Graph) -> bool:
    """Compare the degrees, and the fractions of original edges that remain."""
    edges = theirs.get_edgelist() if isinstance(theirs, igraph.Graph) else list(theirs.iterEdges())
    peer = sw.Graph(g.n_nodes, edges, directed=g.directed)
    overlaps = [
        g.to_scipy().multiply(null.to_scipy()).nnz / len(g.indices) for null in (ours, peer)
    ]
    return np.array_equal(ours.degrees, peer.degrees) and abs(overlaps[0] - overlaps[1]) < 0.04


def _sample_strength_null(g: sw.Graph) -> np.ndarray:
    rng = np.random.default_rng(0)
    null, _ = match_strengths(sw.rewire(g, ATTEMPTS_PER_EDGE, False, rng), g, "strength", rng)
    return null.to_scipy().toarray()


def _sample_netneurotools_null(matrix: np.ndarray) -> np.ndarray:
    """Use the peer's fastest route: its Numba rewiring, then its incremental annealing."""
    rewired, _ = randmio_und(matrix, 10)  # its default
    with contextlib.redirect_stderr(io.StringIO()):  # hides a progress bar
        return strength_preserving_rand_sa_mse_opt(matrix, R=rewired, seed=0)[0]


def _strength_nulls_agree(matrix: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Compare the degrees and weights exactly, and require our strengths to be about as close."""
    errors = [np.std(null.sum(axis=0) - matrix.sum(axis=0)) for null in (ours, theirs)]
    return errors[0] <= errors[1] + 0.01 * matrix.sum(axis=0).mean() and all(
        np.array_equal((null > 0).sum(axis=0), (matrix > 0).sum(axis=0))
        and np.array_equal(np.sort(null, axis=None), np.sort(matrix, axis=None))
        for null in (ours, theirs)
    )


def _compute_scipy_path_length(matrix: csr_array, method: str) -> float:
    n = matrix.shape[0]
    return float(csgraph.shortest_path(matrix, method).sum()) / (n * (n - 1))


def workloads() -> Iterator[Workload]:
    # The last leaves local efficiency, which igraph lacks, out of the peer's work but not ours.
    for n, local in ((300, True), (1000, True), (3000, True), (300, False)):
        g = sw.watts_strogatz(n, 10, 0.1, 0)
        yield Workload(
            f"Whole test, 99 nulls, {n:,} nodes" + ", peer spared local efficiency" * (not local),
            partial(sw.small_world, g, NULL_COUNT),
            {"igraph": partial(_run_igraph_test, g, local)},
            40,
            _tests_agree,
        )
    edges = sw.watts_strogatz(300, 10, 0.1, 0).edges
    g = sw.Graph(300, edges, weights=np.random.default_rng(0).uniform(0.1, 1, len(edges)))
    yield Workload(
        "Whole test, 99 nulls, 300 nodes, weighted, peer spared local efficiency",
        partial(sw.small_world, g, NULL_COUNT, weights="strength", null="degrees"),
        {"igraph": partial(_run_weighted_igraph_test, g)},
        40,
        _tests_agree,
    )
    graphs = {
        "small world of 300 nodes": sw.watts_strogatz(300, 10, 0.1, 0),
        "small world of 3,000 nodes": sw.watts_strogatz(3000, 10, 0.1, 0),
        "small world of 30,000 nodes": sw.watts_strogatz(30_000, 10, 0.1, 0),
        "scale-free, 10,000 nodes": sw.barabasi_albert(10_000, 3, 0),
        "directed blogs": sw.datasets.network("blogs"),
    }
    for name, g in graphs.items():
        yield Workload(
            f"Rewiring, {name}",
            partial(sw.rewire, g, ATTEMPTS_PER_EDGE, False, 0),
            {
                "igraph": partial(_rewire_with_igraph, to_igraph(g)),
                "NetworKit": partial(rewire_with_networkit, to_networkit(g)),
            },
            10,
            partial(_rewirings_agree, g),
        )
    edges = sw.watts_strogatz(300, 30, 0.1, 0).edges
    g = sw.Graph(300, edges, weights=np.random.default_rng(0).lognormal(0, 1, len(edges)))
    matrix = g.to_scipy().toarray()
    yield Workload(
        "Strength-preserving null, 300 nodes, 4,500 edges",
        partial(_sample_strength_null, g),
        {"netneurotools": partial(_sample_netneurotools_null, matrix)},
        5,
        partial(_strength_nulls_agree, matrix),
    )
    for n, density, directed in (
        (100, 0.1, False),
        (300, 0.3, False),
        (1000, 0.1, False),
        (1000, 0.3, False),
        (1000, 0.1, True),
        (3000, 0.005, False),
    ):
        edges = sw.gnp_random(n, density, 0, directed).edges
        lengths = np.random.default_rng(0).uniform(0.1, 1, len(edges))
        g = sw.Graph(n, edges, directed=directed, weights=lengths)
        methods = {"SciPy Dijkstra": "D"} | ({"SciPy Floyd-Warshall": "FW"} if n <= 1000 else {})
        yield Workload(
            f"Weighted path length, {n:,} nodes, {density:.1%} dense" + ", directed" * directed,
            partial(sw.path_length, g, weights="length"),
            {
                name: partial(_compute_scipy_path_length, g.to_scipy(), code)
                for name, code in methods.items()
            },
            5,
        )
