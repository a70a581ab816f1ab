import numpy as np
import pytest
from scipy import sparse

from swlib.dense import (
    layer_strengths,
    neuron_graph,
    neuron_strengths,
    prune,
    random_mlp,
)


@pytest.mark.parametrize("seed", range(5))
def test_arcs_are_the_weights_and_strengths_match_networkx(seed):
    sizes = np.random.default_rng(seed).integers(1, 9, size=2 + seed)
    net = prune(random_mlp(sizes, seed=seed), 0.4)
    peer, strengths = neuron_graph(net).to_networkx(), neuron_strengths(net)
    assert {(a, b): w for a, b, w in peer.edges(data="weight")} == {
        ((layer, i), (layer + 1, j)): w
        for layer, weights in enumerate(net.weights)
        for (i, j), w in np.ndenumerate(weights)
        if w
    }
    assert list(peer) == list(zip(strengths.layer, strengths.neuron, strict=True))
    for column, view in [("in_strength", peer.in_degree), ("out_strength", peer.out_degree)]:
        np.testing.assert_allclose(strengths[column], [s for _, s in view(weight="weight")])


def test_the_full_net_is_a_chain_of_complete_bipartite_graphs():
    net = random_mlp([784, 200, 100, 10], seed=0)
    graph, means = neuron_graph(net), layer_strengths(net)
    assert (graph.n_nodes, graph.n_edges) == (1094, 177_800)
    assert graph.degrees.tolist() == [200] * 784 + [100] * 200 + [10] * 100 + [0] * 10
    assert means.in_strength[1] == pytest.approx(net.weights[0].sum(dtype=float) / 200)
    assert means.in_strength[2] == pytest.approx(2 * means.out_strength[1])


def test_graph_is_independent_of_matrix_type_and_layout():
    net = random_mlp([4, 3, 2], seed=0)
    variants = [
        ((w.tolist() for w in net.weights), "inputs-outputs"),
        ([w.T for w in net.weights], "outputs-inputs"),
        ([sparse.csr_matrix(net.weights[0]), net.weights[1]], "inputs-outputs"),
        ([sparse.coo_array(w.T) for w in net.weights], "outputs-inputs"),
    ]
    for weights, layout in variants:
        assert neuron_graph(weights, layout=layout) == neuron_graph(net)
    for weights, layout in variants[1:]:
        np.testing.assert_allclose(layer_strengths(weights, layout=layout), layer_strengths(net))


@pytest.mark.parametrize("function", [neuron_graph, neuron_strengths, layer_strengths])
@pytest.mark.parametrize(
    ("weights", "error", "message"),
    [
        ([np.ones((4, 3)), np.ones((5, 2))], ValueError, r"\(4, 3\) has 3 outputs.*5 inputs$"),
        ([np.ones((3, 4)), np.ones((2, 3))], ValueError, "fit with layout='outputs-inputs'"),
        ([np.ones((4, 3)), np.ones(3)], ValueError, r"weights\[1\] must be a 2-D"),
        ([[[np.inf]]], ValueError, r"weights\[0\] .* NaN"),
        ([sparse.csr_array([[np.nan]])], ValueError, r"weights\[0\] .* NaN"),
        ([np.ones((2, 2), complex)], ValueError, "real numbers"),
        ([], ValueError, "at least one"),
        (np.ones((2, 2)), TypeError, "list of matrices"),
        (None, TypeError, "list of matrices"),
    ],
)
def test_invalid_weights_raise(function, weights, error, message):
    with pytest.raises(error, match=message):
        function(weights)
