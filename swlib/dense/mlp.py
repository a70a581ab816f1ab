"""The multi-layer perceptron: construction, inference and pruning."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from swlib._core.validation import (
    Seed,
    check_integer,
    check_list,
    check_number,
    check_option,
    check_probability,
    make_read_only,
    make_rng,
)
from swlib.dense.matrices import (
    MAX_LAYERS,
    Layout,
    MatrixLike,
    check_float_array,
    check_weight_matrices,
)

type Activation = Literal["relu", "sigmoid", "tanh", "identity"]
type PruningCriterion = Literal["magnitude", "random"]

MAX_WEIGHTS = 200_000_000
ACTIVATIONS: frozendict[Activation, Callable[[np.ndarray], np.ndarray]] = frozendict(
    {
        "relu": lambda z: np.maximum(z, 0),
        "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,  # unlike exp, tanh cannot overflow
        "tanh": np.tanh,
        "identity": lambda z: z,
    }
)


def _copy_read_only(array: np.ndarray) -> np.ndarray:
    return make_read_only(np.array(array, order="C"))


class MLP:
    """An immutable feed-forward net, in which layer l computes `a[l] = f(a[l-1] @ W[l] + b[l])`.

    The last layer has no activation function.

    Parameters
    ----------
    weights
        A dense or sparse matrix for each layer; at most 200 million weights in total.
    biases
        A vector for each layer. With None the net has no biases, and training adds none.
    activation
        The function f of the hidden layers.
    layout
        "inputs-outputs" if each matrix has a row per input, as in scikit-learn and Keras;
        "outputs-inputs" for the transpose, as in PyTorch.

    Attributes
    ----------
    weights
        The read-only dense matrices, each of shape (inputs, outputs).
    biases
        The read-only bias vectors, or None.
    activation
        The name of the hidden layers' activation function.

    Raises
    ------
    TypeError
        If `weights` is not a list of matrices.
    ValueError
        If the shapes do not chain, a value is not finite, or an option is unknown.

    Examples
    --------
    >>> from swlib.dense import MLP
    >>> xor = MLP([[[1, 1], [1, 1]], [[1], [-2]]], biases=[[0, -1], [0]])
    >>> xor.outputs([[0, 0], [0, 1], [1, 0], [1, 1]]).ravel().tolist()
    [0.0, 1.0, 1.0, 0.0]
    """

    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...] | None
    activation: Activation

    def __init__(
        self,
        weights: Iterable[MatrixLike],
        biases: Iterable[ArrayLike] | None = None,
        activation: Activation = "relu",
        *,
        layout: Layout = "inputs-outputs",
    ) -> None:
        matrices = check_weight_matrices(weights, layout)
        check_integer(
            "the number of weights", sum(math.prod(w.shape) for w in matrices), 1, MAX_WEIGHTS
        )
        bias_vectors = None
        if biases is not None:
            bias_vectors = tuple(
                _copy_read_only(check_float_array(f"biases[{i}]", b, 1))
                for i, b in enumerate(check_list("biases", biases, MAX_LAYERS))
            )
            expected, actual = [w.shape[1] for w in matrices], [len(b) for b in bias_vectors]
            if actual != expected:
                raise ValueError(f"biases must have lengths {expected}, got {actual}")
        vars(self).update(
            weights=tuple(
                _copy_read_only(w.toarray() if hasattr(w, "toarray") else w) for w in matrices
            ),
            biases=bias_vectors,
            activation=check_option("activation", activation, ACTIVATIONS),
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot set {name!r}: an MLP is immutable; build a new one")

    def __repr__(self) -> str:
        biases = "no biases" if self.biases is None else "biases"
        return f"MLP({'-'.join(map(str, self.sizes))}, {self.activation}, {biases})"

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of neurons in each layer, starting with the inputs."""
        return (len(self.weights[0]), *(w.shape[1] for w in self.weights))

    def outputs(self, inputs: ArrayLike) -> np.ndarray:
        """Compute the last layer's values, before any softmax.

        Parameters
        ----------
        inputs
            A row for each example, with shape (examples, `sizes[0]`).

        Returns
        -------
        numpy.ndarray
            The logits or regression outputs, with shape (examples, `sizes[-1]`).

        Raises
        ------
        ValueError
            If `inputs` has the wrong shape or is not finite.

        Examples
        --------
        >>> from swlib.dense import MLP
        >>> MLP([[[1, 0], [2, -1]]]).outputs([[1, 1]]).tolist()
        [[3.0, -1.0]]
        """
        values = check_inputs(self, inputs)
        for layer, weights in enumerate(self.weights):
            values = (ACTIVATIONS[self.activation](values) if layer else values) @ weights
            if self.biases is not None:
                values = values + self.biases[layer]
        return values

    def predict(self, inputs: ArrayLike) -> np.ndarray:
        """Classify each example.

        Parameters
        ----------
        inputs
            A row for each example, with shape (examples, `sizes[0]`).

        Returns
        -------
        numpy.ndarray
            The index of each example's largest output. With a single output, 1 if it is positive
            and otherwise 0.

        Raises
        ------
        ValueError
            If `inputs` has the wrong shape or is not finite.

        Examples
        --------
        >>> from swlib.dense import MLP
        >>> MLP([[[1, 0], [2, -1]]]).predict([[1, 1], [0, -1]]).tolist()
        [0, 1]
        """
        values = self.outputs(inputs)
        return values.argmax(axis=1) if values.shape[1] > 1 else (values[:, 0] > 0).astype(int)


def check_net(net: object) -> MLP:
    """Return `net`, if it is an MLP."""
    if not isinstance(net, MLP):
        raise TypeError(f"net must be an MLP, got {type(net).__name__}; see MLP(weights, biases)")
    return net


def check_inputs(net: MLP, inputs: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """Return `inputs` as floats, if they have a column for each input of `net`."""
    values = check_float_array("inputs", inputs, 2, dtype)
    if values.shape[1] != net.sizes[0]:
        raise ValueError(f"inputs must have {net.sizes[0]} columns, got {values.shape[1]}")
    return values


def random_mlp(
    sizes: Iterable[int],
    activation: Activation = "relu",
    *,
    biases: bool = True,
    limit: float | None = None,
    seed: Seed = None,
) -> MLP:
    """Build an untrained net, with uniform float32 weights and biases of 0.

    Parameters
    ----------
    sizes
        The number of neurons in each layer, from input to output; at least two layers.
    activation
        The activation function of the hidden layers.
    biases
        Whether the net has biases.
    limit
        Weights are uniform from `-limit` to `limit`. By default each layer has Glorot's limit,
        sqrt(6 / (inputs + outputs)).
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    MLP
        The initialised net.

    Raises
    ------
    ValueError
        If an argument is out of range, or the net would exceed 200 million weights.

    References
    ----------
    Glorot and Bengio (2010). Understanding the difficulty of training deep feedforward neural
    networks. International Conference on Artificial Intelligence and Statistics.

    Examples
    --------
    >>> from swlib.dense import random_mlp
    >>> random_mlp([784, 200, 100, 10], seed=0)
    MLP(784-200-100-10, relu, biases)
    """
    items = check_list("sizes", sizes, MAX_LAYERS) if isinstance(sizes, Iterable) else []
    widths = [check_integer("each of sizes", size, 1) for size in items]
    if len(widths) < 2:
        raise ValueError(f"sizes must list at least 2 layers (input and output), got {sizes!r}")
    check_integer("the number of weights", sum(map(math.prod, pairwise(widths))), 1, MAX_WEIGHTS)
    rng, weights = make_rng(seed), []
    for shape in pairwise(widths):
        bound = (
            math.sqrt(6 / sum(shape)) if limit is None else check_number("limit", limit, 0, 1e30)
        )
        weights.append(rng.uniform(-bound, bound, shape).astype(np.float32))
    zero_biases = [np.zeros(width, np.float32) for width in widths[1:]]
    return MLP(weights, zero_biases if biases else None, activation)


def prune(net: MLP, share: float, *, by: PruningCriterion = "magnitude", seed: Seed = None) -> MLP:
    """Set a fraction of each layer's weights to 0. Biases are unchanged.

    To train the result without regrowing links, pass `keep_zeros=True` to `train`.

    Parameters
    ----------
    net
        The net to prune.
    share
        The fraction, from 0 to 1. Weights that are already 0 count towards it.
    by
        "magnitude" removes the weights of smallest absolute value; "random" is the control.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    MLP
        A pruned copy of `net`.

    Raises
    ------
    TypeError
        If `net` is not an `MLP`.
    ValueError
        If `share` or `by` is invalid.

    References
    ----------
    Han, Pool, Tran and Dally (2015). Learning both weights and connections for efficient neural
    networks. arXiv:1506.02626.

    Examples
    --------
    >>> from swlib.dense import MLP, prune
    >>> prune(MLP([[[3, -1], [2, -4]]]), 0.5).weights[0].tolist()
    [[3.0, 0.0], [0.0, -4.0]]
    """
    net, share = check_net(net), check_probability("share", share)
    by, rng = check_option("by", by, get_args(PruningCriterion.__value__)), make_rng(seed)
    pruned = []
    for weights in net.weights:
        flat_weights, prune_count = weights.flatten(), round(share * weights.size)
        if prune_count:
            sort_keys = (
                np.abs(flat_weights)
                if by == "magnitude"
                else (flat_weights != 0) + rng.random(flat_weights.size)
            )
            flat_weights[np.argpartition(sort_keys, prune_count - 1)[:prune_count]] = 0
        pruned.append(flat_weights.reshape(weights.shape))
    return MLP(pruned, net.biases, net.activation)
