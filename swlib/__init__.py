"""Fast kernels for small-world networks and the neural models that run on them."""

lazy from swlib import datasets
lazy from swlib._sweep.runner import sweep
lazy from swlib.graphs.components import components, largest_component
lazy from swlib.graphs.convert import as_graph
lazy from swlib.graphs.efficiency import (
    ConnectivityLengths,
    connectivity_lengths,
    local_efficiency,
    node_efficiency,
)
lazy from swlib.graphs.generators import (
    barabasi_albert,
    gnm_random,
    gnp_random,
    newman_watts_strogatz,
    ring_lattice,
    watts_strogatz,
)
lazy from swlib.graphs.graph import Graph
lazy from swlib.graphs.paths import distance_distribution, global_efficiency, path_length
lazy from swlib.graphs.rewiring import rewire
lazy from swlib.graphs.triangles import clustering, node_clustering, transitivity
lazy from swlib.io.reading import read_graph
lazy from swlib.smallworld.analysis import small_world

__version__ = "0.1.0"

__all__ = [
    "ConnectivityLengths",
    "Graph",
    "as_graph",
    "barabasi_albert",
    "clustering",
    "components",
    "connectivity_lengths",
    "datasets",
    "distance_distribution",
    "global_efficiency",
    "gnm_random",
    "gnp_random",
    "largest_component",
    "local_efficiency",
    "newman_watts_strogatz",
    "node_clustering",
    "node_efficiency",
    "path_length",
    "read_graph",
    "rewire",
    "ring_lattice",
    "small_world",
    "sweep",
    "transitivity",
    "watts_strogatz",
]
