import numpy as np
import pytest
from scipy import signal

from swlib.dense import (
    convolution_matrix,
    neuron_graph,
    pooling_matrix,
)


@pytest.mark.parametrize("stride", [1, 2, 5])
@pytest.mark.parametrize("kernel_shape", [(1, 1), (3, 3), (2, 5), (9, 12)])
def test_convolution_matches_scipy(kernel_shape, stride):
    rng = np.random.default_rng(0)
    image, kernel = rng.normal(size=(9, 12)), rng.normal(size=kernel_shape)
    expected = signal.correlate2d(image, kernel, "valid")[::stride, ::stride]
    matrix = convolution_matrix(image.shape, kernel, stride)
    np.testing.assert_allclose(image.ravel() @ matrix, expected.ravel())
    assert matrix.nnz == expected.size * kernel.size


def test_pooling_averages_blocks_and_drops_the_remainder():
    image = np.random.default_rng(0).normal(size=(7, 10))
    expected = image[:6, :9].reshape(2, 3, 3, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(image.ravel() @ pooling_matrix((7, 10), 3), expected.ravel())


def test_convolution_and_pooling_stack_into_one_graph():
    graph = neuron_graph([convolution_matrix((28, 28), np.ones((3, 3))), pooling_matrix((26, 26))])
    assert (graph.n_nodes, graph.n_edges) == (784 + 676 + 169, 6084 + 676)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: convolution_matrix((2, 9), np.ones((3, 3))), "kernel must fit"),
        (lambda: convolution_matrix(28, np.ones((3, 3))), "height, width"),
        (lambda: convolution_matrix((9, 9), np.ones((3, 3)), 0), "stride must be"),
        (lambda: convolution_matrix((10**6, 10**6), [[1]]), "number of pixels"),
        (lambda: convolution_matrix((1000, 1000), np.ones((50, 50))), "number of links"),
        (lambda: pooling_matrix((4, 4), 5), "size must be"),
    ],
)
def test_invalid_layer_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
