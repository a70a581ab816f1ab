"""What the two training kernels share: the neuron model and its memory layout."""

from typing import Any, Literal, NamedTuple

import numpy as np

from swlib._core.jit import inner
from swlib._core.simd import allocate_rows, exp, load, store
from swlib.layered.wiring import Wiring

type Units = Literal["logistic", "tanh"]

# Each activation function ranges from this value to 1.
ACTIVATION_MINIMA: frozendict[Units, float] = frozendict({"logistic": 0.0, "tanh": -1.0})

# The weight of an absent link. It adds nothing to a sum, and `keep_negative_zeros` blocks its
# updates. A real weight that cancels to zero becomes +0.0, and is still updated.
ABSENT_WEIGHT = np.float32(-0.0)

# The estimated time of one training step, per unit of a batch's `operation_count`.
OPERATION_NANOSECONDS = 0.5


class Model(NamedTuple):
    """The parameters of one net, as listed in `Training.models`.

    Attributes
    ----------
    wiring
        The net's layers and links.
    weights
        A float32 weight for each row of `wiring.links`.
    biases
        A float32 bias for each neuron; 0 for the inputs.
    units
        The activation function of the hidden layers.
    residual
        Whether a hidden layer as wide as the previous layer adds that layer's activations.

    Examples
    --------
    >>> from swlib.layered import layered_net, train
    >>> (model,) = train(layered_net([2, 3, 1]), [[0, 1]], [1], steps=10, seed=0).models
    >>> model.weights.shape, model.biases.shape
    ((9,), (6,))
    """

    wiring: Wiring
    weights: np.ndarray
    biases: np.ndarray
    units: Units
    residual: bool


class NeuronState(NamedTuple):
    """The float32 vector rows of each neuron's state, and the parameters of each layer."""

    bias: np.ndarray
    activation: np.ndarray
    derivative: np.ndarray
    activation_gradient: np.ndarray  # -rate * d(loss)/d(activation)
    layer_offsets: np.ndarray  # each layer's first row, then the number of rows
    activation_minima: np.ndarray
    residual_row_counts: np.ndarray  # the number of rows in a residual layer, and 0 in any other


def allocate_neurons(
    model: Model, alignment: int, slots_per_row: int
) -> tuple[np.ndarray, NeuronState]:
    """Return each neuron's slot and a zeroed state, with layers padded to `alignment` slots."""
    widths, layer_indices = np.array(model.wiring.layers), model.wiring.layer_of
    padded_widths = -(-widths // alignment) * alignment
    padding_before = np.cumsum(padded_widths - widths) - (padded_widths - widths)
    slots = np.arange(len(layer_indices)) + padding_before[layer_indices]
    layer_offsets = np.cumsum([0, *padded_widths]) // slots_per_row
    activation_minima = np.zeros(len(widths), np.float32)
    activation_minima[1:-1] = ACTIVATION_MINIMA[model.units]
    residual_row_counts = np.zeros(len(widths), np.int64)
    if model.residual:
        residual_row_counts[1:-1] = (
            (widths[1:-1] == widths[:-2]) * padded_widths[1:-1] // slots_per_row
        )
    bias, activation, derivative, activation_gradient = (
        allocate_rows(int(layer_offsets[-1]), np.float32) for _ in range(4)
    )
    return slots, NeuronState(
        bias,
        activation,
        derivative,
        activation_gradient,
        layer_offsets,
        activation_minima,
        residual_row_counts,
    )


@inner
def activate_row(neurons: NeuronState, row: int, preactivation: Any, minimum: float) -> None:
    """Store a row's activation and derivative, using tanh(z) = 2 logistic(2z) - 1."""
    output_range = np.float32(1) - minimum
    shifted_output = output_range / (1 + exp(preactivation * -output_range))
    store(neurons.derivative, row, shifted_output * (output_range - shifted_output))
    store(neurons.activation, row, shifted_output + minimum)


@inner
def update_bias(neurons: NeuronState, row: int) -> Any:
    """Add delta = -rate * d(loss)/d(preactivation) to the row's bias, and return delta."""
    delta = load(neurons.activation_gradient, row) * load(neurons.derivative, row)
    store(neurons.bias, row, load(neurons.bias, row) + delta)
    return delta


@inner
def add_residual(neurons: NeuronState, layer: int) -> None:
    """Add the previous layer's activations, if `layer` is residual."""
    row_count, first_row = neurons.residual_row_counts[layer], neurons.layer_offsets[layer]
    for row in range(first_row, first_row + row_count):
        total = load(neurons.activation, row) + load(neurons.activation, row - row_count)
        store(neurons.activation, row, total)


@inner
def backpropagate_residual(neurons: NeuronState, layer: int) -> None:
    """Add the activation gradient of `layer` to the previous layer's, if it is residual."""
    row_count, first_row = neurons.residual_row_counts[layer], neurons.layer_offsets[layer]
    for row in range(first_row, first_row + row_count):
        store(
            neurons.activation_gradient,
            row - row_count,
            load(neurons.activation_gradient, row - row_count)
            + load(neurons.activation_gradient, row),
        )
