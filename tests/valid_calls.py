"""A valid call of every public function, which `test_public_api.py` varies.

The type of each argument says which variants it gets: an int array holds node indices, and a
float array holds values, here multiples of 1/4 so that narrow types can hold them too.
"""

import functools
import inspect

import numpy as np

import swlib as sw
from swlib import dense, expansion, hexagonal, layered, neurons, processes, tails

# Records that only the library fills, and names whose input is files, which have their own tests.
NOT_CALLED = {
    "datasets",
    "read_graph",
    "Pattern",
    "Report",
    "ConnectivityLengths",
    "Efficiencies",
    "Model",
    "Patterns",
    "RidgeFit",
    "Response",
    "Spikes",
    "Training",
    "TailFit",
    "Comparison",
    "Settings",
}


class Call:
    """A function and all its arguments by name. `allows_nan` allows NaN in the result."""

    def __init__(self, function, /, *values, allows_nan=False, **named):
        bound = inspect.signature(function).bind(*values, **named)
        bound.apply_defaults()
        self.function, self.allows_nan, self.arguments = function, allows_nan, {}
        for name, value in bound.arguments.items():
            is_variadic = bound.signature.parameters[name].kind == inspect.Parameter.VAR_KEYWORD
            self.arguments |= value if is_variadic else {name: value}
        if "seed" in self.arguments:
            self.arguments["seed"] = 5

    def __call__(self, **changes):
        return self.function(**self.arguments | changes)


def _draw_quarters(rng, *shape, low=-8):
    return rng.integers(low, 9, shape) / 4


def _make_graphs(n, rng):
    g = sw.newman_watts_strogatz(n, 4, 0.3, rng)
    arcs = neurons.shortcut_ring(n, 1, rng)
    weights = _draw_quarters(rng, g.n_edges, low=1)
    return g, arcs, sw.Graph(n, g.edges, weights=weights)


def _iter_core_calls(n, rng):
    g, arcs, weighted = _make_graphs(n, rng)
    yield Call(sw.Graph, n, g.edges, weights=weighted.edge_weights, labels=range(n))
    yield Call(weighted.subgraph, rng.permutation(n)[:4])
    yield Call(sw.as_graph, weighted, directed=True)
    yield Call(sw.ring_lattice, n, 4)
    yield Call(sw.watts_strogatz, n, 4, 0.5)
    yield Call(sw.newman_watts_strogatz, n, 4, 0.5)
    yield Call(sw.gnm_random, n, 12)
    yield Call(sw.gnp_random, n, 0.25)
    yield Call(sw.barabasi_albert, n, 2)
    paths = sw.path_length, sw.global_efficiency, sw.local_efficiency, sw.node_efficiency
    for function in (*paths, sw.clustering, sw.node_clustering):
        yield Call(function, g)
        yield Call(function, arcs)
        yield Call(function, weighted, weights="strength")
    component_functions = sw.components, sw.largest_component, sw.distance_distribution
    for function in (*component_functions, sw.connectivity_lengths, sw.transitivity):
        yield Call(function, g)
        yield Call(function, arcs)
    yield Call(sw.rewire, g, 2.0)
    yield Call(sw.rewire, arcs, 2.0)
    yield Call(sw.small_world, g, 3, attempts_per_edge=2.0, threads=1, allows_nan=True)
    yield Call(sw.sweep, lambda x, seed: x * seed.random(), {"x": [1, 2]}, 2, threads=1)


def _iter_tails_calls(n, rng):
    counts = np.minimum(rng.zipf(2, 100 + n), 100).astype(float)
    fit = tails.fit_tail(counts, xmin=1, against=())
    yield Call(tails.fit_tail, counts, xmin=1, xmax=64, against=["exponential"])
    yield Call(tails.survival, counts)
    yield Call(fit.survival, counts[:5])


def _iter_processes_calls(n, rng):
    g, arcs, _ = _make_graphs(n, rng)
    yield Call(processes.star_of_stars, n, 2)
    yield Call(processes.mesh, 3)
    yield Call(processes.shortcut_ring, n, 2)
    yield Call(processes.ring_path_length, processes.shortcut_ring(n, 2))
    yield Call(processes.removal_order, g, "adaptive")
    yield Call(processes.removal_curve, g, rng.permutation(n))
    yield Call(processes.bond_percolation, g, np.array([0.25, 0.5, 1]))
    yield Call(processes.outbreak, arcs, 0.5, 1)
    yield Call(processes.outbreaks, g, 0.125, 4, 1)
    yield Call(processes.sis, g, 0.5, 6)
    yield Call(processes.grid_search, n, 2.0, 4)
    yield Call(
        processes.social_search, 4, people=64, group=4, branching=2, friends=8, homophily=1.0
    )


def _iter_neurons_calls(n, rng):
    g, arcs, _ = _make_graphs(n, rng)
    series, positions = _draw_quarters(rng, n, n + 5), _draw_quarters(rng, n, 2)
    signs, cells = rng.choice([-1.0, 1.0], (4, n)), np.array([0, 3])
    cell = neurons.ExcitableCell(0.875, 0.25, 8.0)
    yield Call(neurons.ExcitableCell, 0.875, 0.25, 8.0)
    yield Call(cell.recovery_time)
    yield Call(neurons.critical_density, 1000, cell=cell)
    yield Call(neurons.excitable_network, arcs, 20.0, kicked=cells, cell=cell)
    yield Call(neurons.stochastic_network, arcs, 100.0, spontaneous_hz=16.0)
    spikes = neurons.stochastic_network(arcs, 100, spontaneous_hz=16, seed=rng)
    yield Call(neurons.activity_summary, spikes, skip=8.0)
    yield Call(neurons.hodgkin_huxley_network, g, 8.0, stimulated=cells, onset=1.0, dt=0.0625)
    yield Call(neurons.oscillation, _draw_quarters(rng, 8 * n), 1.0)
    yield Call(neurons.directed_ring, n, 4, 0.5)
    yield Call(neurons.shortcut_ring, n, 0.5)
    yield Call(neurons.random_patterns, 3, n)
    yield Call(neurons.corrupt, signs, 0.25)
    yield Call(neurons.overlap, signs, signs[::-1].copy())
    yield Call(neurons.recall, g, signs[:2], signs)
    yield Call(neurons.recall_trials, arcs, 2, 0.25, cues=2)
    yield Call(neurons.capacity, g, 0.25, cues=2)
    yield Call(neurons.oja_weights, (signs + 1) / 2, _draw_quarters(rng, 6, n), rate=0.125)
    yield Call(neurons.avalanche_size_law, np.array([1.0, 2, 100]), 1.0, 4)
    yield Call(neurons.branching_avalanches, arcs, 1.0, 5, max_size=50)
    yield Call(neurons.branching_spikes, arcs, 1.0, 5, max_size=50)
    yield Call(neurons.find_avalanches, 4 * _draw_quarters(rng, n), rng.integers(3, size=n), 1.0)
    yield Call(neurons.correlation_graph, series, 0.25)
    yield Call(neurons.correlation_graph, series.astype(np.float32), 0.25)
    yield Call(neurons.smoothed_noise, series, positions, 0.5)
    yield Call(neurons.strongest_links, np.abs(series[:, :n] + series[:, :n].T), 0.25)
    yield Call(neurons.link_probability, g, positions, np.array([0.0, 1, 2, 8]))
    for function in (neurons.wire_length, neurons.neighbour_degree, neurons.assortativity):
        yield Call(function, g)


def _bind_to_new_network(method):
    """`method` of a network that has learnt nothing from earlier calls."""

    @functools.wraps(method)
    def call(**arguments):
        fresh = hexagonal.LevyNetwork(method.__self__._graph, activity=0.5)
        return method.__func__(fresh, **arguments), fresh.weights

    return call


def _iter_hexagonal_calls(n, rng):
    torus, cells = hexagonal.HexTorus(2 + n // 30), np.array([0, 3])
    g, (_, arcs, _) = hexagonal.gaussian_wiring(torus, 2, 4, seed=rng), _make_graphs(n, rng)
    pattern = hexagonal.two_part_pattern(torus, 2, 2 / torus.n_nodes, activity=1, seed=rng)
    patch_fraction = 2.0 ** -round(np.log2(torus.n_nodes) - 0.5)  # patches of one neuron
    network, short_run = hexagonal.LevyNetwork(arcs, activity=0.5), {"trials": 2, "steps": 4}
    yield Call(hexagonal.HexTorus, 2)
    yield Call(torus.distance, cells, cells + 5)
    yield Call(torus.within, 1.5)
    yield Call(hexagonal.gaussian_wiring, torus, 2.0, 4, 1.0, shortcuts=0.25)
    yield Call(hexagonal.wire_lengths, torus, g)
    yield Call(hexagonal.connection_profile, torus, g)
    yield Call(hexagonal.symmetry, g, allows_nan=True)
    yield Call(hexagonal.two_part_pattern, torus, 2.0, patch_fraction, activity=1.0, centre=1)
    yield Call(hexagonal.bridge_neurons, torus, pattern, np.arange(0, torus.n_nodes, 2))
    yield Call(hexagonal.LevyNetwork, arcs, activity=0.5)
    yield Call(_bind_to_new_network(network.train), cells, **short_run)
    yield Call(_bind_to_new_network(network.recall), cells, 4, silenced=cells + 1)
    options = short_run | {"activity": 1.0, "rate": 0.25}
    yield Call(hexagonal.recall_experiment, torus, g, 2.0, patch_fraction, **options)
    yield Call(hexagonal.search_separations, torus, [g], patch_fraction, patterns=1, **options)
    yield Call(hexagonal.half_point, np.arange(3.0), np.array([1.0, 1, 0]), allows_nan=True)


def _iter_layered_calls(n, rng):
    layers = [3, n, n, n, 2]
    net = layered.layered_net(layers, 4, seed=rng)
    x, y = _draw_quarters(rng, n, 3), rng.integers(2, size=(n, 2)).astype(float)
    trained = layered.train(net, x, y, 20, seed=rng)
    yield Call(layered.Wiring, layers, net.links)
    yield Call(layered.layered_net, layers, 4)
    yield Call(layered.most_changes, layers)
    yield Call(layered.efficiencies, net, neighbourhood="with layer")
    yield Call(layered.random_patterns, n, 3)
    yield Call(layered.noisy_classes, n, 3, 0.25)
    per_net = {"rate": [0.25, 0.5], "init": [0.5, 1.0]}
    yield Call(layered.train, [net, net], x, y, 20, test=[x, y], checkpoints=[4, 8], **per_net)
    yield Call(layered.train, [net] * 3, x, y, 20)
    yield Call(layered.train_ensemble, layers, x, y, 20, k=[1], rate=[0.5], runs=2)
    yield Call(layered.learning_times, trained.curves(), 0.25)
    yield Call(trained.predict, x)
    yield Call(trained.gradients, x, y)


def _iter_dense_calls(n, rng):
    weights, biases = (
        [_draw_quarters(rng, n, 5), _draw_quarters(rng, 5, 3)],
        [np.ones(5), np.ones(3)],
    )
    net, x = dense.MLP(weights, biases, "tanh"), _draw_quarters(rng, n + 1, n)
    yield Call(dense.MLP, weights, biases)
    yield Call(net.outputs, x)
    yield Call(net.predict, x)
    yield Call(dense.random_mlp, [n, 5, 3], limit=0.5)
    yield Call(dense.prune, net, 0.5)
    yield Call(dense.train, net, x, rng.integers(3, size=n + 1).astype(float), epochs=2, batch=4)
    yield Call(dense.train, net, x, _draw_quarters(rng, n + 1, 3), epochs=2, loss="squared")
    yield Call(dense.convolution_matrix, [n, 5], _draw_quarters(rng, 2, 3))
    yield Call(dense.pooling_matrix, [n, 5])
    for function in (dense.neuron_graph, dense.neuron_strengths, dense.layer_strengths):
        yield Call(function, weights)


def _iter_expansion_calls(n, rng):
    layer = expansion.random_expansion(5, n, 2, 0.25, weights="normal", seed=rng)
    x, labels = _draw_quarters(rng, n, 5), rng.integers(2, size=n).astype(float)
    arrays = layer.inputs.astype(int), _draw_quarters(rng, n, 2), _draw_quarters(rng, n)
    yield Call(expansion.Expansion, 5, *arrays, 0.25)
    for method in (
        layer.currents,
        layer.respond,
        layer.calibrated,
        layer.overlaps,
        layer.dimension,
    ):
        yield Call(method, x)
    yield Call(expansion.random_expansion, 5, n, 2, 0.25, weights="lognormal", inhibition=True)
    yield Call(expansion.learned_expansion, x, n, 2, 0.25)
    yield Call(expansion.expected_dimension, 5, n, 2, 0.25, weights="lognormal", samples=20)
    yield Call(expansion.response_correlation, _draw_quarters(rng, n) / 2, 0.25)
    yield Call(expansion.hebbian_error, 40.0, n, 0.5)
    yield Call(expansion.hebbian_weights, x, labels, 0.25)
    yield Call(expansion.hebbian_trial, layer, x, 0.5)
    yield Call(expansion.participation_ratio, x)
    yield Call(expansion.limit_kernel, x, 2)
    yield Call(expansion.separable, x, labels)
    yield Call(expansion.ridge_readout, x, _draw_quarters(rng, n), x[:3])


CALL_FACTORIES = {
    sw: _iter_core_calls,
    tails: _iter_tails_calls,
    processes: _iter_processes_calls,
    neurons: _iter_neurons_calls,
    hexagonal: _iter_hexagonal_calls,
    layered: _iter_layered_calls,
    dense: _iter_dense_calls,
    expansion: _iter_expansion_calls,
}


def get_calls(package, n=9):
    """The package's calls on about `n` nodes, rows or cells."""
    return list(CALL_FACTORIES[package](n, np.random.default_rng(n)))
