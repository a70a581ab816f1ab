"""Minibatch training of a multi-layer perceptron."""

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.chunking import get_chunk_size
from swlib._core.validation import (
    Seed,
    as_kernel_array,
    check_integer,
    check_number,
    check_option,
    make_rng,
)
from swlib.dense.backprop import (
    BIASES,
    LOSSES,
    WEIGHTS,
    Loss,
    Workspace,
    allocate_workspace,
    get_matrix,
    train_batches,
)
from swlib.dense.matrices import check_float_array
from swlib.dense.mlp import MLP, check_inputs, check_net

MAX_EPOCHS = 10_000_000
MAX_BATCH_VALUES = 200_000_000  # examples in a batch, times neurons
_EXAMPLES_PER_CALL = 10_000


def _encode_targets(
    targets: ArrayLike, example_count: int, output_count: int, loss: Loss
) -> np.ndarray:
    """Return the expected outputs for each example; class labels are one-hot encoded."""
    if loss == "squared":
        values = check_float_array("targets", targets, None, np.float32)
        if values.shape not in (
            (example_count, output_count),
            (example_count,) if output_count == 1 else None,
        ):
            raise ValueError(
                f"targets must have shape {(example_count, output_count)}, got {values.shape}"
            )
        return values.reshape(example_count, output_count)
    if output_count < 2:
        raise ValueError(f"net must have at least 2 outputs for loss={loss!r}, got {output_count}")
    labels = check_float_array("targets", targets, 1)
    if len(labels) != example_count:
        raise ValueError(
            f"targets must have length {example_count:,}, as inputs has, got {len(labels):,}"
        )
    one_hot = labels[:, None] == np.arange(output_count)
    if not (is_valid := one_hot.any(axis=1)).all():
        raise ValueError(
            f"targets must be classes 0 to {output_count - 1}, got {labels[~is_valid][0]:g}"
        )
    return one_hot.astype(np.float32)


def _get_parameter_views(workspace: Workspace) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return views of the weights and the biases, without their padding."""
    layers = list(enumerate(workspace.sizes.tolist()))[1:]
    return (
        [get_matrix(workspace, layer, WEIGHTS)[:, :size] for layer, size in layers],
        [get_matrix(workspace, layer, BIASES)[0, :size] for layer, size in layers],
    )


def train(
    net: MLP,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    epochs: int = 10,
    rate: float = 0.1,
    batch: int = 100,
    loss: Loss = "cross-entropy",
    keep_zeros: bool = False,
    seed: Seed = None,
) -> MLP:
    """Train a copy of `net` by plain stochastic gradient descent, in float32 on one core.

    Each epoch takes the examples in the order `rng.permutation(len(inputs))`. Each batch adds
    `-rate` times the gradient of its mean loss to the weights and biases.

    Parameters
    ----------
    net
        The initial net.
    inputs
        A row for each example, with shape (examples, `net.sizes[0]`).
    targets
        A class index from 0 for each example. For the squared loss, the expected outputs, with
        shape (examples, `net.sizes[-1]`), or 1-D if there is one output.
    epochs
        The number of passes over the examples, from 0 to 10 million.
    rate
        The learning rate, at least 0.
    batch
        The number of examples per step, at least 1. An epoch's last batch may be smaller.
    loss
        - "cross-entropy": -ln p, where p is the softmax probability of the target class.
        - "clipped": the same with p clipped to [1e-7, 1 - 1e-7], as in Keras 2.2.4. An example
          outside that range has zero gradient, so use it only to study that defect.
        - "squared": half the sum of squared errors.
    keep_zeros
        Whether weights of 0 stay 0, as a pruned net needs.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    MLP
        The trained net, with float32 parameters.

    Raises
    ------
    TypeError
        If `net` is not an `MLP`.
    ValueError
        If an array has the wrong shape, or a value is out of range.
    FloatingPointError
        If training diverges.

    References
    ----------
    Rumelhart, Hinton and Williams (1986). Learning representations by back-propagating errors.
    Nature.

    Examples
    --------
    >>> from swlib.dense import random_mlp, train
    >>> inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> net = train(random_mlp([2, 8, 2], seed=0), inputs, [0, 1, 1, 0], epochs=500, seed=0)
    >>> net.predict(inputs).tolist()
    [0, 1, 1, 0]
    """
    examples = as_kernel_array(check_inputs(check_net(net), inputs, np.float32), np.float32)
    loss = check_option("loss", loss, LOSSES)
    target_rows = as_kernel_array(
        _encode_targets(targets, len(examples), net.sizes[-1], loss), np.float32
    )
    epochs = check_integer("epochs", epochs, 0, MAX_EPOCHS)
    rate = check_number("rate", rate, 0, 1e30)
    rng = make_rng(seed)
    batch = min(check_integer("batch", batch, 1), len(examples))
    check_integer("batch times the number of neurons", batch * sum(net.sizes), 1, MAX_BATCH_VALUES)

    workspace = allocate_workspace(
        net.sizes, batch, net.activation, net.biases is not None, bool(keep_zeros)
    )
    weights, biases = _get_parameter_views(workspace)
    for view, initial in zip(weights + biases, net.weights + (net.biases or ()), strict=False):
        # A masked kernel never changes -0.0, and adding 0 converts an initial -0.0 to +0.0.
        view[...] = check_float_array("net", initial, initial.ndim, np.float32) + 0
        if keep_zeros and view.ndim == 2:
            view[view == 0] = -0.0
    chunk_size = batch * get_chunk_size(batch * sum(w.size + 1000 for w in weights) / 4)
    # The epochs of a small data set share a kernel call, whose overhead would exceed their work.
    epochs_per_call = max(1, min(chunk_size, _EXAMPLES_PER_CALL) // len(examples))
    is_stationary = False
    for first_epoch in range(0, epochs, epochs_per_call):
        epoch_count = min(epochs_per_call, epochs - first_epoch)
        orders = np.tile(np.arange(len(examples), dtype=np.uint64), (epoch_count, 1))
        rng.permuted(orders, axis=1, out=orders)
        if is_stationary:  # the orders are still drawn, so that a shared `rng` advances equally
            continue
        is_stationary = True  # after an epoch without a gradient, no later epoch has one
        for start in range(0, len(examples), chunk_size):
            chunk = orders[:, start : start + chunk_size]
            if train_batches(workspace, examples, target_rows, chunk, rate, LOSSES.index(loss)):
                is_stationary = False
        if not all(np.isfinite(values).all() for values in weights + biases):
            raise FloatingPointError(
                f"training diverged by epoch {first_epoch + epoch_count} with rate={rate:g}; "
                "lower the rate, or rescale the inputs"
            )
    return MLP([w + 0 for w in weights], None if net.biases is None else biases, net.activation)
