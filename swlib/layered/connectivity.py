"""Global and local efficiency of a layered net, for two definitions of neighbourhood."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from swlib._core.validation import check_instance, check_option
from swlib.graphs.efficiency import invert_efficiency, local_efficiency
from swlib.graphs.graph import Graph
from swlib.graphs.paths import global_efficiency
from swlib.layered.wiring import Wiring

type Neighbourhood = Literal["linked", "with layer"]


class Efficiencies(NamedTuple):
    """The result of `efficiencies`. Over many nets, average the efficiencies and then invert.

    Attributes
    ----------
    e_global
        The mean of 1/distance over all ordered pairs of neurons.
    e_local
        The same mean within a neuron's neighbourhood, averaged over neurons.

    Examples
    --------
    >>> from swlib.layered import efficiencies, layered_net
    >>> efficiencies(layered_net([1, 1]))
    Efficiencies(e_global=0.5, e_local=0.0)
    """

    e_global: float
    e_local: float

    @property
    def d_global(self) -> float:
        """The connectivity length 1 / e_global."""
        return invert_efficiency(self.e_global)

    @property
    def d_local(self) -> float:
        """The connectivity length 1 / e_local."""
        return invert_efficiency(self.e_local)


def _compute_local_efficiency_with_layer(graph: Graph, layer_indices: np.ndarray) -> float:
    indptr, indices = (undirected := graph.to_undirected()).indptr, undirected.indices
    total = 0.0
    for neuron in range(graph.n_nodes):
        in_neighbourhood = layer_indices == layer_indices[neuron]
        in_neighbourhood[indices[indptr[neuron] : indptr[neuron + 1]]] = True
        in_neighbourhood[neuron] = False
        if in_neighbourhood.any():
            total += global_efficiency(graph.subgraph(np.flatnonzero(in_neighbourhood)))
    return total / graph.n_nodes


def efficiencies(
    net: Wiring, *, neighbourhood: Neighbourhood = "linked", directed: bool = True
) -> Efficiencies:
    """Compute the global and local efficiency of a layered net.

    Efficiency is the mean of 1/distance over ordered pairs; an unreachable pair counts as 0.
    A neighbourhood excludes the neuron itself, and paths stay inside it.

    Parameters
    ----------
    net
        The wiring to measure.
    neighbourhood
        "linked": the neuron's predecessors and successors. "with layer": those and the rest of
        its own layer.
    directed
        Whether paths follow links only in the forward direction.

    Returns
    -------
    Efficiencies
        `e_global` and `e_local`, and their inverses `d_global` and `d_local`.

    Raises
    ------
    TypeError
        If `net` is not a `Wiring`.
    ValueError
        If `neighbourhood` is not one of the options.

    References
    ----------
    Latora and Marchiori (2001). Efficient behavior of small-world networks.
    Physical Review Letters 87, 198701.

    Examples
    --------
    A regular net has no triangle, so its linked neighbourhoods contain no link:

    >>> from swlib.layered import efficiencies, layered_net
    >>> regular = efficiencies(layered_net([5] * 5))
    >>> round(regular.d_global, 4), regular.d_local
    (3.7403, inf)
    """
    check_instance("net", net, Wiring)
    graph = net.graph if directed else net.graph.to_undirected()
    if check_option("neighbourhood", neighbourhood, get_args(Neighbourhood.__value__)) == "linked":
        return Efficiencies(global_efficiency(graph), local_efficiency(graph))
    return Efficiencies(
        global_efficiency(graph), _compute_local_efficiency_with_layer(graph, net.layer_of)
    )
