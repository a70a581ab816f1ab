"""A feed-forward net as a weighted, directed graph, and the strengths of its neurons."""

from collections.abc import Iterable

import numpy as np
lazy import pandas as pd
lazy from scipy import sparse

from swlib.dense.matrices import Layout, Matrix, MatrixLike, check_weight_matrices
from swlib.dense.mlp import MLP
from swlib.graphs.graph import Graph


def _get_matrices_and_sizes(
    weights: MLP | Iterable[MatrixLike], layout: Layout
) -> tuple[list[Matrix], list[int]]:
    matrices = (
        list(weights.weights)
        if isinstance(weights, MLP)
        else check_weight_matrices(weights, layout)
    )
    return matrices, [matrices[0].shape[0], *(matrix.shape[1] for matrix in matrices)]


def neuron_graph(
    weights: MLP | Iterable[MatrixLike], *, layout: Layout = "inputs-outputs"
) -> Graph:
    """Build the graph with a node for each neuron and an arc for each non-zero weight.

    Parameters
    ----------
    weights
        An `MLP`, or a list of dense or sparse matrices, such as scikit-learn's `coefs_`.
    layout
        "inputs-outputs" if each matrix has a row per input, as in scikit-learn and Keras;
        "outputs-inputs" for the transpose, as in PyTorch. Ignored for an `MLP`.

    Returns
    -------
    Graph
        A directed graph with signed weights, without the biases. Nodes are indexed layer by layer
        and labelled (layer, neuron), with the inputs as layer 0.

    Raises
    ------
    TypeError
        If `weights` is neither an `MLP` nor a list of matrices.
    ValueError
        If the shapes do not chain, or a weight is not finite.

    References
    ----------
    Scabini and Bruno (2023). Structure and performance of fully connected neural networks:
    emerging complex network properties. Physica A.

    Examples
    --------
    >>> from swlib.dense import neuron_graph
    >>> neuron_graph([[[1, -2], [0, 3]], [[4], [5]]])
    Graph(5 nodes, 5 edges, directed, weighted)
    """
    matrices, sizes = _get_matrices_and_sizes(weights, layout)
    layer_offsets = np.cumsum([0, *sizes])
    arcs, arc_weights = [], []
    for layer, matrix in enumerate(matrices):
        tails, heads, layer_weights = sparse.find(matrix)
        arcs.append(
            np.column_stack([tails + layer_offsets[layer], heads + layer_offsets[layer + 1]])
        )
        arc_weights.append(layer_weights)
    return Graph(
        layer_offsets[-1],
        np.concatenate(arcs),
        directed=True,
        weights=np.concatenate(arc_weights),
        labels=[(layer, neuron) for layer, size in enumerate(sizes) for neuron in range(size)],
    )


def neuron_strengths(
    weights: MLP | Iterable[MatrixLike], *, layout: Layout = "inputs-outputs"
) -> pd.DataFrame:
    """Compute the signed sum of each neuron's incoming weights, and of its outgoing weights.

    Inputs have in-strength 0, and outputs have out-strength 0. Biases are excluded.

    Parameters
    ----------
    weights
        An `MLP`, or a list of dense or sparse matrices, such as scikit-learn's `coefs_`.
    layout
        "inputs-outputs" if each matrix has a row per input, as in scikit-learn and Keras;
        "outputs-inputs" for the transpose, as in PyTorch. Ignored for an `MLP`.

    Returns
    -------
    pandas.DataFrame
        A row for each node of `neuron_graph`, in the same order, with the columns `layer`,
        `neuron`, `in_strength` and `out_strength`.

    Raises
    ------
    TypeError
        If `weights` is neither an `MLP` nor a list of matrices.
    ValueError
        If the shapes do not chain, or a weight is not finite.

    References
    ----------
    Scabini and Bruno (2023). Structure and performance of fully connected neural networks:
    emerging complex network properties. Physica A.

    Examples
    --------
    >>> from swlib.dense import neuron_strengths
    >>> neuron_strengths([[[1, -2], [0, 3]], [[4], [5]]])["in_strength"].tolist()
    [0.0, 0.0, 1.0, 1.0, 9.0]
    """
    matrices, sizes = _get_matrices_and_sizes(weights, layout)
    in_strengths, out_strengths = (
        [w.sum(axis=axis, dtype=float) for w in matrices] for axis in (0, 1)
    )
    return pd.DataFrame(
        {
            "layer": np.repeat(np.arange(len(sizes)), sizes),
            "neuron": np.concatenate([np.arange(size) for size in sizes]),
            "in_strength": np.concatenate([np.zeros(sizes[0]), *in_strengths]),
            "out_strength": np.concatenate([*out_strengths, np.zeros(sizes[-1])]),
        }
    )


def layer_strengths(
    weights: MLP | Iterable[MatrixLike], *, layout: Layout = "inputs-outputs"
) -> pd.DataFrame:
    """Average `neuron_strengths` over the neurons of each layer.

    Parameters
    ----------
    weights
        An `MLP`, or a list of dense or sparse matrices, such as scikit-learn's `coefs_`.
    layout
        "inputs-outputs" if each matrix has a row per input, as in scikit-learn and Keras;
        "outputs-inputs" for the transpose, as in PyTorch. Ignored for an `MLP`.

    Returns
    -------
    pandas.DataFrame
        The columns `in_strength` and `out_strength`, indexed by `layer`; the inputs are layer 0.

    Raises
    ------
    TypeError
        If `weights` is neither an `MLP` nor a list of matrices.
    ValueError
        If the shapes do not chain, or a weight is not finite.

    Examples
    --------
    >>> from swlib.dense import layer_strengths
    >>> layer_strengths([[[1, -2], [0, 3]], [[4], [5]]]).loc[1].tolist()
    [1.0, 4.5]
    """
    return neuron_strengths(weights, layout=layout).drop(columns="neuron").groupby("layer").mean()
