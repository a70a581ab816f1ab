"""Steps of stochastic gradient descent, on a net laid out in one block of float32 memory."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from swlib._core.jit import inner, kernel
from swlib._core.simd import (
    FLOAT_LANES,
    allocate_rows,
    exp,
    load,
    maximum,
    store,
    where_less,
)
from swlib.dense.mlp import Activation
from swlib.dense.products import TILE, add_product, add_transposed_product, prefetch_tile

type Loss = Literal["cross-entropy", "clipped", "squared"]

_ACTIVATION_NAMES = get_args(Activation.__value__)
RELU, SIGMOID, TANH = map(_ACTIVATION_NAMES.index, ("relu", "sigmoid", "tanh"))
LOSSES = get_args(Loss.__value__)
CROSS_ENTROPY, CLIPPED, SQUARED = range(3)
# NumPy integers, because Numba compiles a callee again for each Python integer constant.
WEIGHTS, BIASES, OUTPUTS, DELTAS, TRANSPOSE = np.arange(5)

PROBABILITY_EPSILON = 1e-7  # the bound on probabilities in Keras 2.2.4
# Smaller odds are flushed to 0, because they lead to subnormal numbers, which are slow.
_MIN_LOG_ODDS = -50
_TRANSPOSE_ROWS = 8  # their addresses fit the general registers


class Workspace(NamedTuple):
    """The parameters of a net and the activations and deltas of one batch. Layer 0 is the input."""

    memory: np.ndarray
    shapes: np.ndarray  # [layer, kind]: the matrix's offset, row count and padded column count
    sizes: np.ndarray
    bitmasks: np.ndarray  # [tile, example]: the non-zero outputs of each layer, then scratch space
    first_tiles: np.ndarray  # [layer]: its first row in `bitmasks`
    activation: int
    has_biases: bool
    is_masked: bool  # whether weights of -0.0 never change


def allocate_workspace(
    sizes: tuple[int, ...],
    batch_size: int,
    activation: Activation,
    has_biases: bool,
    is_masked: bool,
) -> Workspace:
    """Return a zeroed workspace for a net with these layer `sizes`."""
    # An odd number of vectors in a row spreads a column over all the sets of the cache.
    padded_sizes = [(-(-size // FLOAT_LANES) | 1) * FLOAT_LANES for size in sizes]
    shapes = np.zeros((len(sizes), 5, 3), np.int64)
    for layer in range(1, len(sizes)):
        shapes[layer, :TRANSPOSE, 1] = sizes[layer - 1], 1, batch_size, batch_size
        shapes[layer, :TRANSPOSE, 2] = padded_sizes[layer]
        if layer > 1:
            shapes[layer, TRANSPOSE, 1:] = sizes[layer], padded_sizes[layer - 1]
    lengths = shapes[..., 1] * shapes[..., 2]
    shapes[..., 0] = lengths.cumsum().reshape(lengths.shape) - lengths
    memory = allocate_rows(int(lengths.sum()) // FLOAT_LANES, np.float32).reshape(-1)
    tile_counts = [-(-size // TILE) for size in (*sizes[:-1], max(sizes[1:]))]
    return Workspace(
        memory,
        shapes,
        np.array(sizes),
        np.zeros((sum(tile_counts), batch_size), np.uint64),
        np.cumsum([0, *tile_counts[:-1]]),
        _ACTIVATION_NAMES.index(activation),
        has_biases,
        is_masked,
    )


@kernel
def get_matrix(workspace: Workspace, layer: int, kind: int) -> np.ndarray:
    """Return a view of the matrix `kind` of `layer`, including its padding columns."""
    shape = workspace.shapes[layer, kind]
    return workspace.memory[shape[0] : shape[0] + shape[1] * shape[2]].reshape(shape[1], shape[2])


@inner
def _transpose(target: np.ndarray, source: np.ndarray) -> None:
    """Write source[i, j] to target[j, i], for every row of `source` and every row of `target`."""
    block_stop = len(source) - len(source) % _TRANSPOSE_ROWS
    for start in range(0, block_stop, _TRANSPOSE_ROWS):
        for j in range(len(target)):
            for offset in range(_TRANSPOSE_ROWS):  # a constant count, which the compiler unrolls
                i = np.uint64(start + offset)
                target[j, i] = source[i, j]
    for row in range(block_stop, len(source)):
        for j in range(len(target)):
            target[j, row] = source[row, j]


@kernel
def _activate(values: np.ndarray, activation: int) -> None:
    vectors = values.reshape(-1, FLOAT_LANES)
    for i in range(len(vectors)):
        z = load(vectors, i)
        if activation == RELU:
            store(vectors, i, maximum(z, 0))
        elif activation == SIGMOID:
            store(vectors, i, 1 / (1 + exp(-maximum(z, _MIN_LOG_ODDS))))
        elif activation == TANH:
            store(vectors, i, 1 - 2 / (1 + exp(2 * z)))


@kernel
def _multiply_by_derivative(
    deltas: np.ndarray, values: np.ndarray, has_gradient: np.ndarray, activation: int
) -> None:
    vectors, outputs = deltas.reshape(-1, FLOAT_LANES), values.reshape(-1, FLOAT_LANES)
    stride = deltas.shape[1] // FLOAT_LANES
    for example in range(len(has_gradient)):
        if not has_gradient[example]:
            continue
        for i in range(example * stride, (example + 1) * stride):
            delta, y = load(vectors, i), load(outputs, i)
            if activation == RELU:
                store(vectors, i, where_less(0, y, delta, 0))
            elif activation == SIGMOID:
                store(vectors, i, delta * y * (1 - y))
            elif activation == TANH:
                store(vectors, i, delta * (1 - y * y))


@kernel
def _forward_layer(
    workspace: Workspace,
    layer: int,
    previous: np.ndarray,
    indices: np.ndarray,
    is_included: np.ndarray,
) -> None:
    """Compute the outputs of `layer` from its inputs, `previous[indices]`."""
    values = get_matrix(workspace, layer, OUTPUTS)[: len(indices)]
    vectors = values.reshape(-1, FLOAT_LANES)
    biases = get_matrix(workspace, layer, BIASES).reshape(-1, FLOAT_LANES)
    for example in range(len(indices)):
        for i in range(len(biases)):
            store(vectors, example * len(biases) + i, load(biases, i))
    weights = get_matrix(workspace, layer, WEIGHTS)
    bitmasks = workspace.bitmasks[workspace.first_tiles[layer - 1] :]
    add_product(values, previous, indices, is_included, weights, workspace.sizes[layer], bitmasks)
    if layer < len(workspace.sizes) - 1:
        _activate(values, workspace.activation)


@inner
def _compute_output_delta(target: np.ndarray, output: np.ndarray, loss: int, scale: float) -> bool:
    """Replace one example's `target` by -scale times its gradient; return whether that is not 0."""
    if loss != SQUARED:
        max_output, total, target_probability = output[0], 0.0, 0.0
        for k in range(len(target)):
            max_output = max(max_output, output[k])
        for k in range(len(target)):
            log_odds = output[k] - max_output
            output[k] = 0 if log_odds < _MIN_LOG_ODDS else exp(log_odds)
            total += output[k]
        for k in range(len(target)):
            output[k] *= 1 / total
            target_probability += output[k] * target[k]
        if loss == CLIPPED and (
            target_probability < PROBABILITY_EPSILON or target_probability > 1 - PROBABILITY_EPSILON
        ):
            scale = 0.0
    is_nonzero = False
    for k in range(len(target)):
        target[k] = scale * (target[k] - output[k])
        is_nonzero |= target[k] != 0
    return is_nonzero


@kernel
def _backpropagate_layer(
    workspace: Workspace, layer: int, indices: np.ndarray, has_gradient: np.ndarray
) -> None:
    """Compute the previous layer's deltas from those of `layer`, where `has_gradient`."""
    transpose = get_matrix(workspace, layer, TRANSPOSE)
    _transpose(transpose, get_matrix(workspace, layer, WEIGHTS))
    previous = get_matrix(workspace, layer - 1, DELTAS)
    for example in range(len(indices)):
        if has_gradient[example]:
            previous[example] = 0
    deltas, width = get_matrix(workspace, layer, DELTAS), workspace.sizes[layer - 1]
    bitmasks = workspace.bitmasks[workspace.first_tiles[-1] :]
    add_product(previous, deltas, indices, has_gradient, transpose, width, bitmasks)
    values = get_matrix(workspace, layer - 1, OUTPUTS)
    _multiply_by_derivative(previous, values, has_gradient, workspace.activation)


@kernel
def _update_layer(
    workspace: Workspace,
    layer: int,
    previous: np.ndarray,
    indices: np.ndarray,
    has_gradient: np.ndarray,
) -> None:
    """Add the step to the parameters of `layer`, whose inputs were `previous[indices]`."""
    width = workspace.sizes[layer]
    weights, deltas = get_matrix(workspace, layer, WEIGHTS), get_matrix(workspace, layer, DELTAS)
    bitmasks = workspace.bitmasks[workspace.first_tiles[layer - 1] :]
    add_transposed_product(
        weights, previous, indices, has_gradient, deltas, width, bitmasks, workspace.is_masked
    )
    if workspace.has_biases:
        biases = get_matrix(workspace, layer, BIASES)[0]
        for example in range(len(indices)):
            if has_gradient[example]:
                for unit in range(width):
                    biases[unit] += deltas[example, unit]


@kernel
def train_batches(
    workspace: Workspace,
    inputs: np.ndarray,
    targets: np.ndarray,
    orders: np.ndarray,
    rate: float,
    loss: int,
) -> bool:
    """Take a step for each batch in each row of `orders`, which holds uint64 example indices.

    Return whether any example had a non-zero gradient.
    """
    output_layer = len(workspace.sizes) - 1
    outputs = get_matrix(workspace, output_layer, OUTPUTS)
    deltas = get_matrix(workspace, output_layer, DELTAS)
    batch_size = len(outputs)
    row_indices, flags = np.empty(batch_size, np.uint64), np.empty(batch_size, np.bool_)
    for i in range(batch_size):
        row_indices[i] = i
    batch_count, is_updated = -(-orders.shape[1] // batch_size), False
    for step in range(len(orders) * batch_count):
        start = step % batch_count * batch_size
        batch = orders[step // batch_count][start : start + batch_size]
        rows, has_gradient = row_indices[: len(batch)], flags[: len(batch)]
        for i in range(len(batch)):
            has_gradient[i] = True
            prefetch_tile(inputs, batch[i], 0)
            for k in range(targets.shape[1]):  # a short loop, so that the cache misses overlap
                deltas[i, k] = targets[batch[i], k]
        for layer in range(1, output_layer + 1):
            previous = inputs if layer == 1 else get_matrix(workspace, layer - 1, OUTPUTS)
            _forward_layer(workspace, layer, previous, batch if layer == 1 else rows, has_gradient)
        gradient_count = 0
        for i in range(len(batch)):
            has_gradient[i] = _compute_output_delta(
                deltas[i, : targets.shape[1]], outputs[i], loss, rate / len(batch)
            )
            gradient_count += has_gradient[i]
        if gradient_count == 0:
            continue
        is_updated = True
        for layer in range(output_layer, 0, -1):
            if layer > 1:
                _backpropagate_layer(workspace, layer, rows, has_gradient)
            previous = inputs if layer == 1 else get_matrix(workspace, layer - 1, OUTPUTS)
            _update_layer(workspace, layer, previous, batch if layer == 1 else rows, has_gradient)
    return is_updated
