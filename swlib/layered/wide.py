"""Back-propagation in one wide net, with 16 neurons of a layer to each vector register.

Links to the next layer are stored as a dense matrix and shortcuts as a list, so the cost is
proportional to the number of links. An input of 0, such as a background pixel, is skipped.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from swlib._core.chunking import iter_chunks
from swlib._core.jit import inner, kernel
from swlib._core.simd import (
    FLOAT_LANES,
    allocate_rows,
    broadcast,
    keep_negative_zeros,
    load,
    store,
    sum_lanes,
)
from swlib.graphs.graph import compute_row_offsets
from swlib.layered.patterns import Patterns
from swlib.layered.units import (
    ABSENT_WEIGHT,
    OPERATION_NANOSECONDS,
    Model,
    NeuronState,
    activate_row,
    add_residual,
    allocate_neurons,
    backpropagate_residual,
    update_bias,
)


class WideLinks(NamedTuple):
    """Links grouped by the slot of their sender."""

    widths: np.ndarray
    adjacent_weights: np.ndarray  # rows of weights, which cover the sender's next layer
    adjacent_offsets: np.ndarray
    shortcut_weights: np.ndarray
    shortcut_offsets: np.ndarray
    shortcut_receivers: np.ndarray
    preactivation: np.ndarray  # the backward pass overwrites these rows with deltas


@kernel
def _forward_pass(neurons: NeuronState, links: WideLinks, inputs: np.ndarray) -> None:
    activation = neurons.activation.ravel()
    preactivation = links.preactivation.ravel()
    layer_offsets = neurons.layer_offsets
    for slot in range(len(inputs)):
        activation[slot] = inputs[slot, 0]
    for row in range(layer_offsets[1], layer_offsets[-1]):
        store(links.preactivation, row, load(neurons.bias, row))
    for layer in range(1, len(links.widths)):
        start_row = layer_offsets[layer]
        stop_row = layer_offsets[layer + 1]
        first_slot = layer_offsets[layer - 1] * FLOAT_LANES
        for sender in range(np.uint64(first_slot), np.uint64(first_slot + links.widths[layer - 1])):
            sender_activation = activation[sender]
            if sender_activation == 0:
                continue
            row_offset = links.adjacent_offsets[sender] - start_row
            for row in range(start_row, stop_row):
                store(
                    links.preactivation,
                    row,
                    load(links.preactivation, row)
                    + sender_activation * load(links.adjacent_weights, row + row_offset),
                )
            for link in range(
                links.shortcut_offsets[sender], links.shortcut_offsets[sender + np.uint64(1)]
            ):
                preactivation[links.shortcut_receivers[link]] += (
                    sender_activation * links.shortcut_weights[link]
                )
        for row in range(start_row, stop_row):
            activate_row(
                neurons, row, load(links.preactivation, row), neurons.activation_minima[layer]
            )
        add_residual(neurons, layer)


@inner
def _update_weights(
    links: WideLinks, deltas: np.ndarray, sender: int, sender_activation: float, rows: range
) -> Any:
    """Update the weights of `sender`, and return the gradient that propagates through them."""
    row_offset = links.adjacent_offsets[sender] - rows.start
    adjacent_sum = broadcast(0)
    shortcut_sum = np.float32(0)
    for row in range(rows.start, rows.stop):
        weight = load(links.adjacent_weights, row + row_offset)
        delta = load(links.preactivation, row)
        store(
            links.adjacent_weights,
            row + row_offset,
            keep_negative_zeros(weight, weight + sender_activation * delta),
        )
        adjacent_sum += weight * delta
    for link in range(links.shortcut_offsets[sender], links.shortcut_offsets[sender + 1]):
        shortcut_delta = deltas[links.shortcut_receivers[link]]
        shortcut_sum += links.shortcut_weights[link] * shortcut_delta
        links.shortcut_weights[link] += sender_activation * shortcut_delta
    return sum_lanes(adjacent_sum) + shortcut_sum


@kernel
def present_to_wide(
    neurons: NeuronState,
    links: WideLinks,
    data: Patterns,
    order: np.ndarray,
    rates: np.ndarray,
    out: np.ndarray,
) -> None:
    """Train on the patterns in `order`; or, if `out` is not empty, write their outputs to it."""
    activation = neurons.activation.ravel()
    activation_gradient = neurons.activation_gradient.ravel()
    layer_offsets = neurons.layer_offsets
    deltas, output_offset = links.preactivation.ravel(), layer_offsets[-2] * FLOAT_LANES
    for index, pattern in enumerate(order):
        _forward_pass(neurons, links, data.inputs[pattern])
        if len(out):
            for output in range(out.shape[1]):
                out[index, output, 0] = activation[output_offset + output]
            continue
        for row in range(layer_offsets[-1]):
            store(neurons.activation_gradient, row, broadcast(0))
        for output in range(data.targets.shape[1]):
            activation_gradient[output_offset + output] = rates[0, 0] * (
                data.targets[pattern, output, 0] - activation[output_offset + output]
            )
        for layer in range(len(links.widths) - 1, 0, -1):
            rows = range(layer_offsets[layer], layer_offsets[layer + 1])
            first_slot = layer_offsets[layer - 1] * FLOAT_LANES
            backpropagate_residual(neurons, layer)
            for row in rows:
                store(links.preactivation, row, update_bias(neurons, row))
            for sender in range(first_slot, first_slot + links.widths[layer - 1]):
                if layer > 1 or activation[sender] != 0:
                    activation_gradient[sender] += _update_weights(
                        links, deltas, sender, activation[sender], rows
                    )


class WideBatch:
    """One net, with the attributes of `LaneBatch`. Patterns are float32, (patterns, neurons, 1)."""

    capacity = 1

    def __init__(self, models: Sequence[Model]) -> None:
        (self._model,) = models
        wiring, weights = self._model.wiring, self._model.weights
        self._slots, self.neurons = slots, neurons = allocate_neurons(
            self._model, FLOAT_LANES, FLOAT_LANES
        )
        neurons.bias.ravel()[slots] = self._model.biases
        senders, receivers = slots[wiring.graph.tails], slots[wiring.graph.indices]
        row_counts = np.zeros(neurons.bias.size, np.int64)
        row_counts[slots] = np.append(np.diff(neurons.layer_offsets), 0)[wiring.layer_of + 1]
        adjacent_offsets = np.cumsum(row_counts) - row_counts
        self._is_adjacent = is_adjacent = wiring.spans == 1
        receiver_layer_offsets = neurons.layer_offsets[wiring.layer_of[wiring.graph.indices]]
        self._weight_indices = (
            (adjacent_offsets[senders] - receiver_layer_offsets) * FLOAT_LANES + receivers
        )[is_adjacent]
        adjacent_weights = allocate_rows(int(row_counts.sum()), np.float32)
        adjacent_weights[:] = ABSENT_WEIGHT
        # Adding 0 converts -0.0 to +0.0.
        adjacent_weights.ravel()[self._weight_indices] = weights[is_adjacent] + 0
        shortcut_senders = senders[~is_adjacent].astype(np.int32)
        self.links = WideLinks(
            np.array(wiring.layers),
            adjacent_weights,
            adjacent_offsets,
            weights[~is_adjacent],
            compute_row_offsets(len(row_counts), shortcut_senders).view(np.uint32),
            receivers[~is_adjacent].astype(np.uint32),
            allocate_rows(len(neurons.bias), np.float32),
        )
        self.operation_count = adjacent_weights.size + FLOAT_LANES * (
            len(self.links.shortcut_weights) + len(row_counts)
        )

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Return the outputs for `inputs`, with shape (patterns, outputs)."""
        out = np.empty((len(inputs), self._model.wiring.layers[-1], 1), np.float32)
        data, order = Patterns(inputs, out), np.arange(len(inputs))
        rates = np.zeros((1, 1), np.float32)
        for chunk in iter_chunks(len(inputs), self.operation_count * OPERATION_NANOSECONDS):
            present_to_wide(self.neurons, self.links, data, order[chunk], rates, out[chunk])
        return out[..., 0]

    def train_step(self, data: Patterns, pattern: int, rate: float) -> np.ndarray:
        """Train on one pattern, and return each neuron's -rate * d(loss)/d(preactivation)."""
        rates, no_outputs = np.full((1, 1), rate, np.float32), data.targets[:0]
        present_to_wide(self.neurons, self.links, data, np.array([pattern]), rates, no_outputs)
        return self.links.preactivation.ravel()[self._slots]

    def get_models(self) -> list[Model]:
        """Return the net's current parameters, as a list of one model."""
        weights = np.empty(len(self._is_adjacent), np.float32)
        weights[self._is_adjacent] = self.links.adjacent_weights.ravel()[self._weight_indices]
        weights[~self._is_adjacent] = self.links.shortcut_weights
        biases = self.neurons.bias.ravel()[self._slots]
        return [self._model._replace(weights=weights, biases=biases)]
