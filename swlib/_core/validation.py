"""Argument validation, so that no kernel receives a value that it cannot handle."""

import itertools
import math
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

type Seed = int | np.random.Generator | None

# Products of a few numbers of this magnitude, and their sums, still fit in float64.
MAX_MAGNITUDE = 1e50


def _format_range(low: float, high: float) -> str:
    return f">= {low:,}" if high == math.inf else f"from {low:,} to {high:,}"


def _check_magnitude(name: str, value: float) -> None:
    if abs(value) > MAX_MAGNITUDE:
        raise ValueError(
            f"{name} must have magnitude <= {MAX_MAGNITUDE:g}, got {reprlib.repr(value)}"
        )


def check_integer(name: str, value: Any, low: int = 0, high: float = math.inf) -> int:
    """Return `value` as an int, if it is integral and in [`low`, `high`]."""
    is_integral = isinstance(value, int | Integral) or (
        isinstance(value, Real) and float(value).is_integer()
    )
    if isinstance(value, bool) or not is_integral or not low <= int(value) <= high:
        raise ValueError(f"{name} must be an integer {_format_range(low, high)}, got {value!r}")
    _check_magnitude(name, int(value))
    return int(value)


def check_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """Return `value` as a float, if it is finite and in [`low`, `high`]."""
    if isinstance(value, int):
        _check_magnitude(name, value)
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        raise ValueError(
            f"{name} must be a finite number {_format_range(low, high)}, got {value!r}"
        )
    _check_magnitude(name, float(value))
    return float(value) + 0.0  # converts -0.0 to 0.0


def check_probability(name: str, value: Any) -> float:
    """Return `value` as a float, if it is in [0, 1]."""
    return check_number(name, value, 0, 1)


def check_option[T: str](name: str, value: Any, options: Collection[T]) -> T:
    """Return `value`, if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return cast("T", str(value))


def check_instance[T](name: str, value: Any, expected_type: type[T]) -> T:
    """Return `value`, if it is an instance of `expected_type`."""
    if not isinstance(value, expected_type):
        raise TypeError(
            f"{name} must be of type {expected_type.__name__}, got {type(value).__name__}"
        )
    return value


def check_list(name: str, values: Any, max_length: int) -> list[Any]:
    """Return `values` as a list, if it is an iterable of at most `max_length` items."""
    if isinstance(values, str) or not np.iterable(values):
        raise TypeError(f"{name} must be a list, got {reprlib.repr(values)}")
    items = list(itertools.islice(values, max_length + 1))
    if len(items) > max_length:
        raise ValueError(
            f"{name} must have at most {max_length:,} items, got more: {reprlib.repr(items)}"
        )
    return items


def make_rng(seed: Seed) -> np.random.Generator:
    """Return the generator for `seed`; None takes entropy from the operating system."""
    if seed is None or isinstance(seed, np.random.Generator) or (type(seed) is int and seed >= 0):
        return np.random.default_rng(seed)
    return np.random.default_rng(check_integer("seed (unless a NumPy Generator)", seed))


def convert_to_array(name: str, values: Any) -> np.ndarray:
    """Return `values` as an ndarray, rejecting what NumPy would convert incorrectly."""
    if type(values) is np.ndarray and values.dtype != object:
        return values
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} must be dense, got {type(values).__name__}; call its toarray()")
    if np.ma.is_masked(values):
        raise ValueError(
            f"{name} must have no masked entries, got {np.ma.count_masked(values):,}; "
            "drop or fill them"
        )
    try:
        array = np.asarray(values)
        if array.dtype == object and all(isinstance(entry, Real) for entry in array.flat):
            array = np.array(array.tolist())  # a DataFrame with boolean and numeric columns
    except (ValueError, TypeError, RuntimeError) as error:
        raise ValueError(f"{name} cannot be converted to an array: {error}") from None
    return array


def check_numeric_array(name: str, values: Any, ndim: int | None = None) -> np.ndarray:
    """Return `values` as a boolean, integer, float32 or float64 array with `ndim` axes."""
    array = convert_to_array(name, values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must contain real numbers, got dtype {array.dtype}")
    if ndim not in (None, array.ndim):
        raise ValueError(f"{name} must be a {ndim}-D array, got shape {array.shape}")
    if array.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return array.astype(np.float32 if array.itemsize <= 4 else np.float64, copy=False)
    return array


def check_finite_array(
    name: str, values: Any, ndim: int | None = None, max_magnitude: float = MAX_MAGNITUDE
) -> np.ndarray:
    """Return `values` as a non-empty numeric array with finite entries up to `max_magnitude`."""
    array = check_numeric_array(name, values, ndim)
    if array.size == 0:
        raise ValueError(f"{name} must not be empty, got shape {array.shape}")
    if array.dtype.kind == "f" and array.flags.forc:
        # Fast path: the Euclidean norm bounds every entry, and propagates NaN.
        flat = array.ravel("K")
        with np.errstate(all="ignore"):
            if math.sqrt(flat @ flat) < max_magnitude:
                return array
    magnitude = max(-float(array.min()), float(array.max()))
    if not math.isfinite(magnitude):
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"{name} must be finite, got NaN or infinity at {index}")
    if magnitude > max_magnitude:
        raise ValueError(
            f"{name} must have magnitude <= {max_magnitude:g}, got {magnitude:.3g}; rescale it"
        )
    return array


def make_read_only(array: np.ndarray) -> np.ndarray:
    """Clear the writeable flag of `array`, and return it."""
    array.flags.writeable = False
    return array


def as_kernel_array(array: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """Return `array` as `dtype`, contiguous and read-only, so that one signature serves all."""
    return make_read_only(np.require(array, dtype, ("C", "A")).view())
