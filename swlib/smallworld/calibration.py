"""Families of networks whose construction determines the correct verdict."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np
from numpy.random import Generator
from scipy import signal
from scipy.spatial import Delaunay, KDTree
from scipy.spatial.distance import pdist, squareform

from swlib.graphs.convert import GraphLike, as_graph
from swlib.graphs.generators import (
    barabasi_albert,
    gnm_random,
    gnp_random,
    newman_watts_strogatz,
    watts_strogatz,
)
from swlib.graphs.graph import Graph
from swlib.smallworld.verdict import Verdict

__all__ = ["FAMILIES", "Family"]

type Category = Literal["small world", "lattice", "random", "noise"]
type Builder = Callable[[int, Generator], GraphLike]
type MatrixBuilder = Callable[[int, Generator], np.ndarray]

_CORRECT_VERDICTS: Mapping[Category, tuple[Verdict, ...]] = frozendict(
    {
        "small world": ("small-world", "weakly small-world"),
        "lattice": ("lattice-like",),
        "random": ("not clustered",),
        "noise": ("not clustered", "undefined"),
    }
)


class Family(NamedTuple):
    """A random network model with a known answer.

    Attributes
    ----------
    category
        "small world" (local structure and long edges), "lattice" (local edges only), "random"
        (no local structure) or "noise" (correlations of independent series).
    build
        Returns a network, given an approximate node count (at least 40) and a NumPy generator.
    options
        The keyword arguments that `small_world` needs for it.
    is_dense
        Whether the number of edges grows with the square of the node count.

    Examples
    --------
    >>> import numpy as np
    >>> import swlib as sw
    >>> from swlib.smallworld.calibration import FAMILIES
    >>> family = FAMILIES["Triangular grid"]
    >>> report = sw.small_world(family.build(200, np.random.default_rng(0)), 19, **family.options)
    >>> report.verdict in family.correct_verdicts
    True
    """

    category: Category
    build: Builder
    options: Mapping[str, Any] = frozendict()
    is_dense: bool = False

    @property
    def correct_verdicts(self) -> tuple[Verdict, ...]:
        """The verdicts that count as correct."""
        return _CORRECT_VERDICTS[self.category]


def _build_ring(n: int, rng: Generator, *, k: int = 10, p: float = 0) -> Graph:
    return watts_strogatz(n, k, p, rng)


def _build_directed_ring(n: int, rng: Generator) -> Graph:
    arcs = as_graph(_build_ring(n, rng), directed=True).edges
    is_rewired = rng.random(len(arcs)) < 0.05
    arcs[is_rewired, 1] = rng.integers(n, size=is_rewired.sum())
    return Graph(n, arcs, directed=True)


def _build_grid(n: int, rng: Generator, *, diagonals: float = 0, removed: float = 0) -> Graph:
    """Return a square grid with a diagonal in a fraction of its cells, less some edges."""
    nodes = np.arange(math.isqrt(n) ** 2).reshape(math.isqrt(n), -1)
    rows, columns, slopes = (
        np.column_stack([tails.ravel(), heads.ravel()])
        for tails, heads in (
            (nodes[:, :-1], nodes[:, 1:]),
            (nodes[:-1], nodes[1:]),
            (nodes[:-1, :-1], nodes[1:, 1:]),
        )
    )
    edges = np.concatenate([rows, columns, slopes[rng.random(len(slopes)) < diagonals]])
    return Graph(nodes.size, edges[rng.random(len(edges)) >= removed])


def _connect_nearest(points: np.ndarray, k: int, directed: bool = False) -> Graph:
    _, neighbours = KDTree(points).query(points, k + 1)
    edges = np.column_stack([np.repeat(np.arange(len(points)), k), neighbours[:, 1:].ravel()])
    return Graph(len(points), edges, directed=directed)


def _build_nearest(
    n: int, rng: Generator, *, k: int, dimension: int = 2, directed: bool = False
) -> Graph:
    return _connect_nearest(rng.random((n, dimension)), k, directed)


def _build_nearest_with_lengths(n: int, rng: Generator) -> Graph:
    points = rng.random((n, 2))
    edges = _connect_nearest(points, 6).edges
    return Graph(n, edges, weights=np.linalg.norm(np.subtract(*points[edges.T]), axis=1))


def _build_geometric(n: int, rng: Generator, *, degree: float) -> Graph:
    radius = math.sqrt(degree / (math.pi * n))
    return Graph(n, KDTree(rng.random((n, 2))).query_pairs(radius, output_type="ndarray"))


def _build_delaunay(n: int, rng: Generator) -> Graph:
    triangles = Delaunay(rng.random((n, 2))).simplices
    return Graph(n, triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))


def _add_random_edges(build: Callable[[int, Generator], Graph]) -> Builder:
    """Return a builder that adds 5% more edges between random nodes."""

    def build_with_shortcuts(n: int, rng: Generator) -> Graph:
        g = build(n, rng)
        shortcuts = rng.integers(g.n_nodes, size=(g.n_edges // 20, 2))
        return Graph(g.n_nodes, np.concatenate([g.edges, shortcuts]))

    return build_with_shortcuts


def _build_modules(n: int, rng: Generator) -> Graph:
    """Return a block model with modules of 20 nodes, and one edge per node between modules."""
    tails, heads = np.triu_indices(n, 1)
    probabilities = np.where(tails // 20 == heads // 20, 0.5, 1 / n)
    return Graph(n, np.column_stack([tails, heads])[rng.random(len(tails)) < probabilities])


def _build_teams(n: int, rng: Generator) -> Graph:
    """Return the union of n / 2 cliques of five random nodes."""
    teams = rng.integers(n, size=(n // 2, 5))
    return Graph(n, teams[:, np.transpose(np.triu_indices(5, 1))].reshape(-1, 2))


def _build_configuration(n: int, rng: Generator) -> Graph:
    stubs = rng.permutation(np.repeat(np.arange(n), np.minimum(rng.zipf(2.5, n) + 2, n // 10)))
    return Graph(n, stubs[: len(stubs) // 2 * 2].reshape(-1, 2))


def _add_weights(build: Callable[[int, Generator], Graph], *, size_sigma: float = 0) -> Builder:
    """Return a builder whose weights are lognormal noise times the endpoints' lognormal sizes."""

    def build_weighted(n: int, rng: Generator) -> Graph:
        edges, sizes = build(n, rng).edges, rng.lognormal(0, size_sigma, n)
        return Graph(
            n, edges, weights=sizes[edges].prod(axis=1) * rng.lognormal(0, 0.5, len(edges))
        )

    return build_weighted


def _build_complete(n: int, rng: Generator) -> Graph:
    return gnp_random(n, 1, rng)


def _build_decaying_ring(n: int, rng: Generator, *, permuted: float = 0) -> np.ndarray:
    """Return weights that decay with ring distance, with a fraction of them permuted."""
    tails, heads = np.triu_indices(n, 1)
    weights = np.exp(-np.minimum(heads - tails, n - heads + tails) / 2)
    indices = rng.choice(len(weights), round(permuted * len(weights)), replace=False)
    weights[indices] = weights[rng.permutation(indices)]
    return squareform(weights)


def _sample_white(n: int, rng: Generator, *, length: int = 30) -> np.ndarray:
    return rng.standard_normal((n, length))


def _sample_autoregressive(n: int, rng: Generator, *, low: float = 0.8) -> np.ndarray:
    """Return AR(1) series of 200 samples, with coefficients from `low` to 0.8."""
    return np.array(
        [
            signal.lfilter([1], [1, -coefficient], rng.standard_normal(250))[50:]
            for coefficient in rng.uniform(low, 0.8, n)
        ]
    )


def _sample_band_passed(n: int, rng: Generator) -> np.ndarray:
    """Return 150 samples at intervals of 0.72 s, filtered to 0.01-0.1 Hz as in resting fMRI."""
    sections = signal.butter(2, (0.01, 0.1), "bandpass", fs=1 / 0.72, output="sos")
    return signal.sosfiltfilt(sections, rng.standard_normal((n, 350)))[:, 100:-100]


def _sample_coupled(n: int, rng: Generator, *, is_recurrent: bool = False) -> np.ndarray:
    """Return 500 samples of noise, mixed along the edges of a small world.

    Its density is 0.1 if n is a multiple of 20. If it is higher, keeping the strongest tenth of the
    correlations removes shortcuts first.
    """
    k = 2 * round(n / 20)
    adjacency, noise = (
        watts_strogatz(n, k, 0.1, rng).to_scipy().toarray(),
        rng.normal(size=(n, 500)),
    )
    if is_recurrent:
        return np.linalg.solve(np.eye(n) - 0.8 / k * adjacency, noise)
    return noise + 2 / k * adjacency @ noise


def _correlate(
    sample: MatrixBuilder, encode: Callable[[np.ndarray, Generator], np.ndarray] | None = None
) -> MatrixBuilder:
    """Return a builder of the correlations of `sample`'s series, with a zero diagonal."""

    def build_correlations(n: int, rng: Generator) -> np.ndarray:
        matrix = np.corrcoef(sample(n, rng)) * (1 - np.eye(n))
        return matrix if encode is None else encode(matrix, rng)

    return build_correlations


def _clear_rows(matrix: np.ndarray, rng: Generator) -> np.ndarray:
    is_kept = rng.permutation(len(matrix)) >= 6
    return matrix * np.outer(is_kept, is_kept)


_ENCODINGS = frozendict(
    {
        "Fisher's z": lambda matrix, _: np.arctanh(matrix),
        "absolute": lambda matrix, _: np.abs(matrix),
        "shrunk": lambda matrix, _: 0.3 * matrix,
        "negatives set to 0": lambda matrix, _: np.maximum(matrix, 0),
        "6 empty rows": _clear_rows,
        "asymmetric by 1e-4": lambda matrix, rng: matrix + rng.uniform(-1e-4, 1e-4, matrix.shape),
    }
)
_STRENGTH = frozendict(weights="strength")
_TOP_TENTH = frozendict(density=0.1)
_POSITIVE = frozendict(weights="strength", negative="drop")
_ABSOLUTE = frozendict(weights="strength", negative="absolute")


def _list_small_worlds() -> dict[str, Family]:
    family = partial(Family, "small world")
    ring = partial(_build_ring, p=0.1)
    recurrent = partial(_sample_coupled, is_recurrent=True)
    return {
        "Ring, 3% rewired": family(partial(_build_ring, p=0.03)),
        "Ring, 10% rewired": family(ring),
        "Ring, 30% rewired": family(partial(_build_ring, p=0.3)),
        "Ring of degree 4, 10% rewired": family(partial(ring, k=4)),
        "Ring, 5% added": family(lambda n, rng: newman_watts_strogatz(n, 6, 0.05, rng)),
        "Directed ring, 5% rewired": family(_build_directed_ring),
        "Triangular grid, 5% added": family(_add_random_edges(partial(_build_grid, diagonals=1))),
        "2-D, 6 nearest, 5% added": family(_add_random_edges(partial(_build_nearest, k=6))),
        "3-D, 6 nearest, 5% added": family(
            _add_random_edges(partial(_build_nearest, k=6, dimension=3))
        ),
        "Relaxed caves": family(lambda n, rng: nx.relaxed_caveman_graph(n // 8, 8, 0.1, rng)),
        "Holme-Kim": family(lambda n, rng: nx.powerlaw_cluster_graph(n, 3, 0.8, rng)),
        "Modules": family(_build_modules),
        "Overlapping teams": family(_build_teams),
        "Ring, 10% rewired, weighted": family(_add_weights(ring), _STRENGTH),
        "Decaying weights, 5% permuted": family(
            partial(_build_decaying_ring, permuted=0.05), _STRENGTH, True
        ),
        "Coupled series": family(_correlate(_sample_coupled), _TOP_TENTH, True),
        **{
            f"Coupled series, {name}": family(_correlate(_sample_coupled, encode), _TOP_TENTH, True)
            for name, encode in _ENCODINGS.items()
        },
        "Coupled series, weighted": family(_correlate(_sample_coupled), _POSITIVE, True),
        "Coupled series, absolute, weighted": family(_correlate(_sample_coupled), _ABSOLUTE, True),
        "Recurrently coupled series": family(_correlate(recurrent), _TOP_TENTH, True),
    }


def _list_lattices() -> dict[str, Family]:
    family = partial(Family, "lattice")
    return {
        "Ring": family(_build_ring),
        "Triangular grid": family(partial(_build_grid, diagonals=1)),
        "Triangular grid, 20% removed": family(partial(_build_grid, diagonals=1, removed=0.2)),
        "Square grid, 15% removed": family(partial(_build_grid, removed=0.15)),
        "Streets, 10% of diagonals": family(partial(_build_grid, diagonals=0.1)),
        "Streets, 50% of diagonals": family(partial(_build_grid, diagonals=0.5)),
        **{
            f"{dimension}-D, {k} nearest": family(partial(_build_nearest, k=k, dimension=dimension))
            for dimension, k in ((2, 4), (2, 8), (3, 3), (3, 6), (3, 10))
        },
        "2-D, 8 nearest, directed": family(partial(_build_nearest, k=8, directed=True)),
        "2-D, 6 nearest, with lengths": family(_build_nearest_with_lengths, {"weights": "length"}),
        "Geometric, degree 10": family(partial(_build_geometric, degree=10)),
        "Geometric, degree 30": family(partial(_build_geometric, degree=30)),
        "Delaunay triangulation": family(_build_delaunay),
        "Decaying weights": family(_build_decaying_ring, _STRENGTH, True),
        "2-D distances, shortest 10%": family(
            lambda n, rng: squareform(pdist(rng.random((n, 2)))),
            {"weights": "length", "density": 0.1},
            True,
        ),
    }


def _list_random_networks() -> dict[str, Family]:
    family = partial(Family, "random")

    def build_gnm(n: int, rng: Generator, directed: bool = False) -> Graph:
        return gnm_random(n, 5 * n, rng, directed)

    return {
        "G(n, m)": family(build_gnm),
        "G(n, m), directed": family(partial(build_gnm, directed=True)),
        "G(n, 0.6)": family(lambda n, rng: gnp_random(n, 0.6, rng), is_dense=True),
        "Preferential attachment": family(lambda n, rng: barabasi_albert(n, 3, rng)),
        "Configuration model": family(_build_configuration),
        "G(n, m), weights from node sizes": family(
            _add_weights(build_gnm, size_sigma=1), _STRENGTH
        ),
        "Complete, independent weights": family(_add_weights(_build_complete), _STRENGTH, True),
        "Complete, weights from node sizes": family(
            _add_weights(_build_complete, size_sigma=1), _STRENGTH, True
        ),
        "Complete, node sizes, top 10%": family(
            _add_weights(_build_complete, size_sigma=0.3), _TOP_TENTH, True
        ),
    }


def _list_noise_correlations() -> dict[str, Family]:
    family = partial(Family, "noise", options=_TOP_TENTH, is_dense=True)
    samplers: dict[str, MatrixBuilder] = {
        "White noise, 10 samples": partial(_sample_white, length=10),
        "AR(1) noise": _sample_autoregressive,
        "AR(1) noise, unequal spectra": partial(_sample_autoregressive, low=0),
        "Band-passed noise": _sample_band_passed,
    }
    families = {"White noise": family(_correlate(_sample_white))}
    for name, encode in _ENCODINGS.items():
        families[f"White noise, {name}"] = family(_correlate(_sample_white, encode))
    for name, sample in samplers.items():
        families[name] = family(_correlate(sample))
        families[f"{name}, absolute"] = family(_correlate(sample, _ENCODINGS["absolute"]))
    return families | {
        "White noise, weighted": family(_correlate(_sample_white), options=_POSITIVE),
        "Band-passed noise, absolute, weighted": family(
            _correlate(_sample_band_passed), options=_ABSOLUTE
        ),
    }


#: A `Family` for each name in the calibration suite.
FAMILIES: Mapping[str, Family] = frozendict(
    _list_small_worlds() | _list_lattices() | _list_random_networks() | _list_noise_correlations()
)
