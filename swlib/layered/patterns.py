"""Training patterns: two synthetic tasks, and validation of the caller's arrays."""

import reprlib
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import Seed, check_integer, check_number, check_numeric_array, make_rng

MAX_INPUT = 1e6
MAX_VALUES = 500_000_000


class Patterns(NamedTuple):
    """The result of `random_patterns` and `noisy_classes`.

    Attributes
    ----------
    inputs
        The input layer's activations, with shape (runs, patterns, neurons).
    targets
        The expected outputs, from 0 to 1, with shape (runs, patterns, neurons).

    Examples
    --------
    >>> from swlib.layered import random_patterns
    >>> inputs, targets = random_patterns(40, 5, seed=0)
    >>> targets.shape
    (1, 40, 5)
    """

    inputs: np.ndarray
    targets: np.ndarray


def _check_shape(runs: int, count: int, width: int) -> tuple[int, int, int]:
    shape = (
        check_integer("runs", runs, 1),
        check_integer("count", count, 1),
        check_integer("width", width, 1),
    )
    check_integer("runs * count * width", shape[0] * shape[1] * shape[2], 1, MAX_VALUES)
    return shape


def random_patterns(count: int, width: int, runs: int = 1, seed: Seed = None) -> Patterns:
    """Draw inputs uniform on [0, 1), each with a random binary target vector.

    Targets are independent of inputs, so the task measures memorisation.

    Parameters
    ----------
    count
        The number of patterns per run, at least 1.
    width
        The number of inputs, and of outputs, at least 1.
    runs
        The number of independent pattern sets, at least 1.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    Patterns
        `inputs` and `targets`, each of shape (runs, count, width).

    Raises
    ------
    ValueError
        If an argument is out of range, or an array would exceed 500 million values.

    References
    ----------
    Simard, Nadeau and Kröger (2005). Fastest learning in small-world neural networks.
    Physics Letters A.

    Examples
    --------
    >>> from swlib.layered import random_patterns
    >>> random_patterns(40, 5, runs=3, seed=0).inputs.shape
    (3, 40, 5)
    """
    shape, rng = _check_shape(runs, count, width), make_rng(seed)
    return Patterns(rng.random(shape), rng.integers(2, size=shape).astype(float))


def noisy_classes(
    count: int, width: int, noise: float, runs: int = 1, seed: Seed = None
) -> Patterns:
    """Draw a classification task in which pattern i has class `i % width`.

    Each class has a prototype, uniform in the unit cube. An input is its prototype plus Gaussian
    noise, and its target is one-hot. Every call draws new prototypes, so split the patterns of one
    call into the training and test sets.

    Parameters
    ----------
    count
        The number of patterns per run, at least 1.
    width
        The number of classes, and of inputs, at least 1.
    noise
        The standard deviation of the noise, at least 0.
    runs
        The number of independent pattern sets, at least 1.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    Patterns
        `inputs` and `targets`, each of shape (runs, count, width).

    Raises
    ------
    ValueError
        If an argument is out of range, or an array would exceed 500 million values.

    Examples
    --------
    >>> from swlib.layered import noisy_classes
    >>> noisy_classes(4, 3, noise=0.1, seed=0).targets[0].argmax(axis=1).tolist()
    [0, 1, 2, 0]
    """
    (runs, count, width), rng = _check_shape(runs, count, width), make_rng(seed)
    check_integer("runs * width * width", runs * width * width, 1, MAX_VALUES)
    classes = np.arange(count) % width
    prototypes = rng.random((runs, width, width))
    inputs = rng.normal(prototypes[:, classes], check_number("noise", noise))
    return Patterns(inputs, np.tile(np.eye(width)[classes], (runs, 1, 1)))


def check_pattern_array(
    name: str, values: ArrayLike, runs: int, width: int, low: float, high: float
) -> np.ndarray:
    """Return `values` as a float32 array of shape (runs or 1, patterns, width)."""
    array = check_numeric_array(name, values)
    original_shape = array.shape
    if array.ndim == 1 and width == 1:
        array = array[:, None]
    if array.ndim == 2:
        array = array[None]
    if array.ndim != 3 or array.shape[2] != width or len(array) not in (1, runs):
        raise ValueError(
            f"{name} must have a column for each of the layer's {width} neurons: shape "
            f"(patterns, {width}) or ({runs}, patterns, {width}) for {runs} runs, "
            f"got {original_shape}"
        )
    if array.size == 0:
        raise ValueError(f"{name} must have at least one pattern, got shape {original_shape}")
    if not low <= float(array.min()) <= float(array.max()) <= high:
        as_float64 = array.astype(float)
        run, pattern, column = np.argwhere(~((as_float64 >= low) & (as_float64 <= high)))[0]
        raise ValueError(
            f"{name} must be from {low:g} to {high:g}, got {array[run, pattern, column]} "
            f"in pattern {pattern}, column {column}"
        )
    return np.require(array, np.float32, ["C", "W", "A"])


def check_patterns(pair: object, runs: int, layers: tuple[int, ...], prefix: str = "") -> Patterns:
    """Return `pair` as 3-D float32 arrays that match `layers`, with targets in [0, 1]."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(
            f"{prefix}patterns must be a pair (inputs, targets), got {reprlib.repr(pair)}"
        )
    inputs = check_pattern_array(prefix + "inputs", pair[0], runs, layers[0], -MAX_INPUT, MAX_INPUT)
    targets = check_pattern_array(prefix + "targets", pair[1], runs, layers[-1], 0, 1)
    if inputs.shape[1] != targets.shape[1]:
        raise ValueError(
            f"{prefix}inputs and {prefix}targets must have the same number of patterns, "
            f"got {inputs.shape[1]} and {targets.shape[1]}"
        )
    return Patterns(inputs, targets)
