"""Neural models on arbitrary graphs, functional networks and neuronal avalanches."""

from swlib.neurons.avalanches import (
    avalanche_size_law,
    branching_avalanches,
    branching_spikes,
    find_avalanches,
)
from swlib.neurons.correlation import correlation_graph
from swlib.neurons.epilepsy import activity_summary, stochastic_network
from swlib.neurons.excitable import ExcitableCell, critical_density, excitable_network
from swlib.neurons.functional import (
    assortativity,
    link_probability,
    neighbour_degree,
    smoothed_noise,
    strongest_links,
)
from swlib.neurons.hebbian import oja_weights
from swlib.neurons.hodgkin_huxley import Response, hodgkin_huxley_network
from swlib.neurons.memory import corrupt, overlap, random_patterns, recall, recall_trials
from swlib.neurons.rhythm import oscillation
from swlib.neurons.spikes import Spikes
from swlib.neurons.storage import capacity
from swlib.neurons.wiring import directed_ring, shortcut_ring, wire_length

__all__ = [
    "ExcitableCell",
    "Response",
    "Spikes",
    "activity_summary",
    "assortativity",
    "avalanche_size_law",
    "branching_avalanches",
    "branching_spikes",
    "capacity",
    "correlation_graph",
    "corrupt",
    "critical_density",
    "directed_ring",
    "excitable_network",
    "find_avalanches",
    "hodgkin_huxley_network",
    "link_probability",
    "neighbour_degree",
    "oja_weights",
    "oscillation",
    "overlap",
    "random_patterns",
    "recall",
    "recall_trials",
    "shortcut_ring",
    "smoothed_noise",
    "stochastic_network",
    "strongest_links",
    "wire_length",
]
