"""Reference float64 implementations of the layered net, one neuron at a time."""

import networkx as nx
import numpy as np


class Net:
    def __init__(self, layers, links, weights, units="logistic", residual=False):
        self.layers, self.units, self.residual = layers, units, residual
        self.layer = np.repeat(range(len(layers)), layers)
        self.senders, self.receivers = np.transpose(links)
        self.weights, self.biases = np.array(weights, float), np.zeros(sum(layers))

    def get_residual_source(self, neuron):
        """Return the neuron whose activation a residual net adds to that of `neuron`, or None."""
        layer = self.layer[neuron]
        is_hidden = 0 < layer < len(self.layers) - 1
        if self.residual and is_hidden and self.layers[layer] == self.layers[layer - 1]:
            return neuron - self.layers[layer]
        return None

    def forward(self, inputs):
        activation, derivative = np.zeros((2, len(self.layer)))
        activation[: len(inputs)] = inputs
        for neuron in range(len(inputs), len(activation)):
            is_incoming = self.receivers == neuron
            preactivation = (
                self.biases[neuron]
                + self.weights[is_incoming] @ activation[self.senders[is_incoming]]
            )
            if self.units == "tanh" and self.layer[neuron] < len(self.layers) - 1:
                activation[neuron] = np.tanh(preactivation)
                derivative[neuron] = np.cosh(preactivation) ** -2
            else:
                activation[neuron] = 1 / (1 + np.exp(-preactivation))
                derivative[neuron] = activation[neuron] * (1 - activation[neuron])
            if self.get_residual_source(neuron) is not None:
                activation[neuron] += activation[self.get_residual_source(neuron)]
        return activation, derivative

    def compute_outputs(self, inputs):
        return self.forward(inputs)[0][-self.layers[-1] :]

    def compute_loss(self, inputs, targets):
        return ((self.compute_outputs(inputs) - targets) ** 2).sum() / 2

    def compute_numerical_gradient(self, parameters, inputs, targets, step_size=1e-6):
        """Return central differences of the loss in `self.weights` or `self.biases`."""
        gradient = np.zeros(len(parameters))
        for index, value in enumerate(parameters.copy()):
            for sign in (1, -1):
                parameters[index] = value + sign * step_size
                gradient[index] += sign * self.compute_loss(inputs, targets) / (2 * step_size)
            parameters[index] = value
        return gradient

    def train_step(self, inputs, targets, rate):
        activation, derivative = self.forward(inputs)
        activation_gradient, preactivation_gradient = np.zeros((2, len(activation)))
        activation_gradient[-len(targets) :] = activation[-len(targets) :] - targets
        for neuron in reversed(range(len(inputs), len(activation))):
            preactivation_gradient[neuron] = activation_gradient[neuron] * derivative[neuron]
            is_incoming = self.receivers == neuron
            activation_gradient[self.senders[is_incoming]] += (
                self.weights[is_incoming] * preactivation_gradient[neuron]
            )
            if self.get_residual_source(neuron) is not None:
                activation_gradient[self.get_residual_source(neuron)] += activation_gradient[neuron]
        self.weights -= rate * activation[self.senders] * preactivation_gradient[self.receivers]
        self.biases -= rate * preactivation_gradient


def compute_efficiency(graph):
    n = len(graph)
    lengths = (d for _, row in nx.shortest_path_length(graph) for d in row.values())
    return sum(1 / d for d in lengths if d) / max(n * (n - 1), 1)


def compute_efficiencies(layers, links, with_layer, directed):
    layer = np.repeat(range(len(layers)), layers)
    graph = nx.empty_graph(len(layer), nx.DiGraph if directed else nx.Graph)
    graph.add_edges_from(links)
    local_efficiencies = []
    for neuron in graph:
        neighbours = set(nx.all_neighbors(graph, neuron))
        if with_layer:
            neighbours |= {other for other in graph if layer[other] == layer[neuron]} - {neuron}
        local_efficiencies.append(compute_efficiency(graph.subgraph(neighbours)))
    return compute_efficiency(graph), np.mean(local_efficiencies)
