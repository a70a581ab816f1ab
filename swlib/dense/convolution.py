"""Convolution and pooling layers as sparse weight matrices, ready for `neuron_graph`."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import sparse

from swlib._core.validation import check_integer, check_list
from swlib.dense.matrices import check_float_array

MAX_LINKS = 100_000_000


def _check_image_shape(shape: tuple[int, int]) -> tuple[int, int]:
    if not np.iterable(shape) or len(dimensions := check_list("shape", shape, 100)) != 2:
        raise ValueError(f"shape must be the image's (height, width), got {shape!r}")
    height = check_integer("shape[0]", dimensions[0], 1)
    width = check_integer("shape[1]", dimensions[1], 1)
    check_integer("the number of pixels", height * width, 1, MAX_LINKS)
    return height, width


def convolution_matrix(
    shape: tuple[int, int], kernel: ArrayLike, stride: int = 1
) -> sparse.csr_array:
    """Build the weight matrix of a single-channel convolution without padding.

    Output (r, c) is the sum of `kernel[i, j] * image[stride * r + i, stride * c + j]`, at every
    position where the kernel fits. As is usual in neural nets, the kernel is not flipped. Pixels
    and outputs are in row-major order, so `image.ravel() @ matrix` applies the layer.

    Parameters
    ----------
    shape
        The image's (height, width) in pixels.
    kernel
        The 2-D filter, no larger than the image.
    stride
        The distance in pixels between kernel positions, at least 1.

    Returns
    -------
    scipy.sparse.csr_array
        The weights, with shape (pixels, outputs) and no explicit zeros.

    Raises
    ------
    ValueError
        If an argument is out of range, or the layer would exceed 100 million links.

    References
    ----------
    LeCun, Bottou, Bengio and Haffner (1998). Gradient-based learning applied to document
    recognition. Proceedings of the IEEE.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.dense import convolution_matrix
    >>> convolution_matrix((28, 28), np.ones((3, 3))).shape
    (784, 676)
    """
    (height, width) = _check_image_shape(shape)
    stride = check_integer("stride", stride, 1, MAX_LINKS)
    values = check_float_array("kernel", kernel, 2, float)
    if values.shape[0] > height or values.shape[1] > width:
        raise ValueError(f"kernel must fit in the image's shape {shape}, got shape {values.shape}")
    pixel_indices = np.arange(height * width).reshape(height, width)
    windows = np.lib.stride_tricks.sliding_window_view(pixel_indices, values.shape)[
        ::stride, ::stride
    ]
    output_count = check_integer("the number of links", windows.size, 1, MAX_LINKS) // values.size
    csc_parts = (
        np.tile(values.ravel(), output_count),
        windows.ravel(),
        np.arange(output_count + 1) * values.size,
    )
    matrix = sparse.csc_array(csc_parts, shape=(pixel_indices.size, output_count)).tocsr()
    matrix.eliminate_zeros()
    return matrix


def pooling_matrix(shape: tuple[int, int], size: int = 2) -> sparse.csr_array:
    """Build the weight matrix of average pooling over non-overlapping blocks.

    Pixels outside the last complete block are dropped. Max pooling has the same links, but is not
    a weighted sum.

    Parameters
    ----------
    shape
        The image's (height, width) in pixels.
    size
        The side of each square block, from 1 to `min(shape)`.

    Returns
    -------
    scipy.sparse.csr_array
        The weights, with shape (pixels, blocks), both in row-major order.

    Raises
    ------
    ValueError
        If `shape` or `size` is out of range.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.dense import pooling_matrix
    >>> (np.arange(8) @ pooling_matrix((2, 4))).tolist()
    [2.5, 4.5]
    """
    size = check_integer("size", size, 1, min(_check_image_shape(shape)))
    return convolution_matrix(shape, np.full((size, size), 1 / size**2), size)
