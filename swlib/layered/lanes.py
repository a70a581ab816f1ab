"""Back-propagation in 16 small nets at once, one to each lane of a vector register.

The nets differ in wiring, so the kernel visits every link that any of them has. Receivers are
processed in tiles of five: their sums stay in registers, and one load of a sender serves all five.
Nets that share a wiring, such as one net at several rates, have fewer links to visit.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from swlib._core.jit import inner
from swlib._core.simd import FLOAT_LANES, allocate_rows, broadcast, keep_negative_zeros, load, store
from swlib.layered.patterns import Patterns
from swlib.layered.units import (
    ABSENT_WEIGHT,
    Model,
    NeuronState,
    activate_row,
    add_residual,
    allocate_neurons,
    backpropagate_residual,
    update_bias,
)

TILE = 5

# Numba compiles these functions only as part of their single caller, and not also on their own.
_inline = functools.partial(inner, inline="always")


class LaneLinks(NamedTuple):
    """The links, grouped by tile of receivers.

    Tile t has the entries `senders[tile_offsets[t] : tile_offsets[t + 1]]`, in ascending order,
    and each entry has `TILE` rows of `weights`.
    """

    tile_offsets: np.ndarray
    hidden_offsets: np.ndarray  # each tile's first entry whose sender is not an input
    senders: np.ndarray
    weights: np.ndarray
    has_absent_links: bool


@inner
def _load_pattern_row(pattern: np.ndarray, index: int) -> Any:
    """Load row `index` of `pattern`, which has a column per lane or one to broadcast."""
    return broadcast(pattern[index, 0]) if pattern.shape[1] == 1 else load(pattern, index)


@_inline
def _forward_pass(neurons: NeuronState, links: LaneLinks, inputs: np.ndarray) -> None:
    bias, activation, weights = neurons.bias, neurons.activation, links.weights
    for row in range(len(inputs)):
        store(activation, row, _load_pattern_row(inputs, row))
    for layer in range(1, len(neurons.activation_minima)):
        minimum = neurons.activation_minima[layer]
        start_tile = neurons.layer_offsets[layer] // TILE
        stop_tile = neurons.layer_offsets[layer + 1] // TILE
        for tile in range(start_tile, stop_tile):
            row = tile * TILE
            z0, z1, z2 = load(bias, row), load(bias, row + 1), load(bias, row + 2)
            z3, z4 = load(bias, row + 3), load(bias, row + 4)
            for entry in range(links.tile_offsets[tile], links.tile_offsets[tile + 1]):
                sender_activation, weight_row = load(activation, links.senders[entry]), entry * TILE
                z0 += sender_activation * load(weights, weight_row)
                z1 += sender_activation * load(weights, weight_row + 1)
                z2 += sender_activation * load(weights, weight_row + 2)
                z3 += sender_activation * load(weights, weight_row + 3)
                z4 += sender_activation * load(weights, weight_row + 4)
            activate_row(neurons, row, z0, minimum)
            activate_row(neurons, row + 1, z1, minimum)
            activate_row(neurons, row + 2, z2, minimum)
            activate_row(neurons, row + 3, z3, minimum)
            activate_row(neurons, row + 4, z4, minimum)
        add_residual(neurons, layer)


@inner
def _update_tile(neurons: NeuronState, links: LaneLinks, tile: int, is_masked: bool) -> None:
    """Update the biases and incoming weights of `tile`, and add to its senders' gradients."""
    weights, row = links.weights, tile * TILE
    d0, d1 = update_bias(neurons, row), update_bias(neurons, row + 1)
    d2, d3 = update_bias(neurons, row + 2), update_bias(neurons, row + 3)
    d4 = update_bias(neurons, row + 4)

    def update_weight(weight_row: int, sender_activation: Any, delta: Any, gradient: Any) -> Any:
        weight = load(weights, weight_row)
        gradient += weight * delta
        updated = weight + sender_activation * delta
        store(weights, weight_row, keep_negative_zeros(weight, updated) if is_masked else updated)
        return gradient

    def update_entry(entry: int, sender: int) -> Any:
        sender_activation, weight_row = load(neurons.activation, sender), entry * TILE
        gradient = load(neurons.activation_gradient, sender)
        gradient = update_weight(weight_row, sender_activation, d0, gradient)
        gradient = update_weight(weight_row + 1, sender_activation, d1, gradient)
        gradient = update_weight(weight_row + 2, sender_activation, d2, gradient)
        gradient = update_weight(weight_row + 3, sender_activation, d3, gradient)
        return update_weight(weight_row + 4, sender_activation, d4, gradient)

    first_entry, first_hidden = np.int64(links.tile_offsets[tile]), links.hidden_offsets[tile]
    for entry in range(np.int64(links.tile_offsets[tile + 1]) - 1, first_hidden - 1, -1):
        sender = links.senders[np.uint64(entry)]
        store(neurons.activation_gradient, sender, update_entry(entry, sender))
    # An input needs no gradient, and the compiler removes the unused sum.
    for entry in range(first_hidden - 1, first_entry - 1, -1):
        update_entry(entry, links.senders[np.uint64(entry)])


@_inline
def _backward_pass(neurons: NeuronState, links: LaneLinks) -> None:
    for layer in range(len(neurons.activation_minima) - 1, 0, -1):
        backpropagate_residual(neurons, layer)
        start_tile = neurons.layer_offsets[layer] // TILE
        stop_tile = neurons.layer_offsets[layer + 1] // TILE
        # Reverse the forward pass's order, so that the weights still in cache come first.
        for tile in range(stop_tile - 1, start_tile - 1, -1):
            # A constant `is_masked` moves this branch out of the inlined loops.
            if links.has_absent_links:
                _update_tile(neurons, links, tile, True)
            else:
                _update_tile(neurons, links, tile, False)


@_inline
def present_to_lanes(
    neurons: NeuronState,
    links: LaneLinks,
    data: Patterns,
    order: np.ndarray,
    rates: np.ndarray,
    out: np.ndarray,
) -> None:
    """Train on the patterns in `order`; or, if `out` is not empty, write their outputs to it."""
    output_offset = neurons.layer_offsets[-2]
    for index, pattern in enumerate(order):
        _forward_pass(neurons, links, data.inputs[pattern])
        if len(out):
            for output in range(out.shape[1]):
                store(out[index], output, load(neurons.activation, output_offset + output))
            continue
        for row in range(output_offset):
            store(neurons.activation_gradient, row, broadcast(0))
        for output in range(data.targets.shape[1]):
            target = _load_pattern_row(data.targets[pattern], output)
            error = target - load(neurons.activation, output_offset + output)
            store(neurons.activation_gradient, output_offset + output, load(rates, 0) * error)
        _backward_pass(neurons, links)


class LaneBatch:
    """Up to 16 nets with the same layers. Patterns are float32, (patterns, neurons, 16 or 1)."""

    capacity = FLOAT_LANES

    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models
        self._slots, self.neurons = allocate_neurons(models[0], TILE, 1)
        slot_count = len(self.neurons.bias)
        graphs = [model.wiring.graph for model in models]
        self._link_counts = [graph.n_edges for graph in graphs]
        degrees = np.diff([graph.indptr for graph in graphs]).ravel()
        senders = np.repeat(np.tile(self._slots, len(models)), degrees)
        receivers = np.concatenate([graph.indices for graph in graphs])
        tile_sender_indices = (self._slots // TILE * slot_count).take(receivers) + senders
        is_used = np.zeros((slot_count // TILE, slot_count), bool)
        is_used.ravel()[tile_sender_indices] = True
        entries = (np.cumsum(is_used) - 1).take(tile_sender_indices)
        rows = entries * TILE + (self._slots % TILE).take(receivers)
        lanes = np.repeat(np.arange(len(models)), self._link_counts)
        self._weight_indices = rows * FLOAT_LANES + lanes
        weights = allocate_rows(int(is_used.sum()) * TILE, np.float32)
        weights[:] = ABSENT_WEIGHT
        link_weights = np.concatenate([model.weights for model in models])
        weights.ravel()[self._weight_indices] = link_weights + 0  # converts -0.0 to +0.0
        self.neurons.bias.T[: len(models), self._slots] = [model.biases for model in models]
        tile_offsets = np.cumsum([0, *is_used.sum(axis=1)]).astype(np.uint32)
        self.links = LaneLinks(
            tile_offsets,
            tile_offsets[:-1] + is_used[:, : self.neurons.layer_offsets[1]].sum(axis=1),
            np.nonzero(is_used)[1].astype(np.uint32),
            weights,
            len(link_weights) < len(weights) * len(models),
        )
        self.operation_count = FLOAT_LANES * (len(weights) + slot_count)

    def get_models(self) -> list[Model]:
        """Return the current parameters of each net."""
        weights = self.links.weights.take(self._weight_indices)
        biases = self.neurons.bias[self._slots].T
        bounds = itertools.pairwise(itertools.accumulate(self._link_counts, initial=0))
        return [
            model._replace(weights=weights[start:stop], biases=model_biases)
            for model, model_biases, (start, stop) in zip(
                self._models, biases, bounds, strict=False
            )
        ]
