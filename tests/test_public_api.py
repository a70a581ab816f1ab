"""Every public function, with each argument in turn varied. Run it with bounds checks too."""

import copy
import dis
import faulthandler
import functools
import importlib
import pkgutil
import sys
import traceback
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numba.extending import is_jitted
from scipy import sparse

import swlib
from tests import input_variants
from tests.valid_calls import CALL_FACTORIES, NOT_CALLED, get_calls

pytestmark = pytest.mark.slow

LIBRARY = Path(swlib.__file__).parent
each_package = pytest.mark.parametrize(
    "package", CALL_FACTORIES, ids=lambda package: package.__name__
)


@pytest.fixture(autouse=True)
def _watchdog():
    """A kernel that hangs cannot be interrupted, so exit with a traceback after a timeout."""
    faulthandler.dump_traceback_later(600, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


def flatten_result(value):
    """The arrays, numbers and texts that make up a result."""
    if isinstance(value, pd.DataFrame):
        value = {name: column.to_numpy() for name, column in value.items()}
    elif sparse.issparse(value):
        value = value.toarray()
    elif isinstance(value, nx.Graph):
        value = list(value.edges(data=True))
    elif isinstance(value, swlib.Graph):
        value = value.__getstate__() | {"notes": ()}  # these describe the form of the input
    elif hasattr(value, "__dict__") and not hasattr(value, "__array__"):
        value = vars(value)
    if isinstance(value, dict | tuple | list):
        parts = value.values() if isinstance(value, dict) else value
        return [leaf for part in parts for leaf in flatten_result(part)]
    return [np.asarray(value)]


def is_same(first, second):
    """Exactly, but for float32 rounding: some functions compute in the type that they get."""
    return len(first) == len(second) and all(
        a.shape == b.shape
        and (
            np.allclose(a, b, rtol=1e-4, atol=1e-5, equal_nan=True)
            if a.dtype.kind == b.dtype.kind == "f"
            else a.dtype == b.dtype and np.array_equal(a, b)
        )
        for a, b in zip(first, second, strict=True)
    )


def has_nan(result):
    return any(leaf.dtype.kind == "f" and np.isnan(leaf).any() for leaf in flatten_result(result))


def is_validation_error(error):
    """Whether the library raised `error` with a raise statement of its own."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    instruction = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    return (
        isinstance(error, ValueError | TypeError | FloatingPointError)
        and Path(frame.f_code.co_filename).is_relative_to(LIBRARY)
        and instruction in ("RAISE_VARARGS", "RERAISE")
    )


def iter_varied_calls(package, iter_variants):
    """Each call with one argument replaced: a label, the call, and the change."""
    for call in get_calls(package):
        for name, value in call.arguments.items():
            for label, variant in iter_variants(value) if value is not None else ():
                yield f"{call.function.__name__}({name}: {label})", call, {name: variant}


def try_call(call, change):
    try:
        return call(**change)
    except Exception as error:
        return error


def assert_no_failures(failures):
    assert not failures, "\n".join(
        f"{label}: {failure!r}"[:200] for label, failure in failures.items()
    )


def test_every_public_name_has_a_call():
    names = [module.name for module in pkgutil.iter_modules(swlib.__path__)]
    public = (importlib.import_module(f"swlib.{name}") for name in names if name[0] != "_")
    modules = [swlib, *public]
    called = {inspected.function for package in CALL_FACTORIES for inspected in get_calls(package)}
    missing = [
        f"{module.__name__}.{name}"
        for module in modules
        for name in getattr(module, "__all__", ())
        if module.__name__ not in ("swlib.book", "swlib.cli", "swlib.datasets", "swlib.io")
        and name not in NOT_CALLED
        and getattr(module, name) not in called
    ]
    assert not missing, f"add {missing} to tests/valid_calls.py"


@each_package
def test_equivalent_inputs_give_the_same_result_from_the_same_kernels(package):
    swlib.as_graph(np.eye(2))
    for call in get_calls(package):
        call()
    modules = [module for name, module in sys.modules.items() if name.startswith("swlib.")]
    kernels = [value for module in modules for value in vars(module).values() if is_jitted(value)]
    expected, failures = functools.cache(lambda call: flatten_result(call())), {}
    for label, call, change in iter_varied_calls(package, input_variants.iter_equivalent):
        original, compiled = copy.deepcopy(change), sum(len(kernel.overloads) for kernel in kernels)
        result = try_call(call, change)
        if isinstance(result, Exception):
            failures[label] = result
        elif not is_same(flatten_result(result), expected(call)):
            failures[label] = "another result"
        elif sum(len(kernel.overloads) for kernel in kernels) > compiled:
            failures[label] = "another compilation"
        elif not is_same(flatten_result(original), flatten_result(change)):
            failures[label] = "changed its input"
    assert_no_failures(failures)


@each_package
def test_invalid_input_is_rejected(package):
    results = {
        label: try_call(*rest)
        for label, *rest in iter_varied_calls(package, input_variants.iter_invalid)
    }
    assert_no_failures(
        {
            label: result if isinstance(result, Exception) else "accepted"
            for label, result in results.items()
            if not (isinstance(result, Exception) and is_validation_error(result))
        }
    )


@each_package
@pytest.mark.filterwarnings("ignore:coding_level=.* is unattainable")
def test_extreme_input_is_accepted_or_rejected(package):
    failures = {}
    for label, call, change in iter_varied_calls(package, input_variants.iter_extreme):
        result = try_call(call, change)
        if isinstance(result, Exception):
            if not is_validation_error(result):
                failures[label] = result
        elif has_nan(result) and not call.allows_nan:
            failures[label] = "NaN"
    assert_no_failures(failures)


@each_package
@pytest.mark.parametrize("n", [7, 15, 16, 17, 63, 64, 65])
def test_sizes_near_vector_and_word_boundaries(package, n):
    for call in get_calls(package, n):
        result = call()
        assert call.allows_nan or not has_nan(result), call.function


@each_package
def test_results_are_independent_of_chunk_size(package, monkeypatch):
    expected = {call: flatten_result(call()) for call in get_calls(package)}
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 1)
    for call, result in expected.items():
        assert is_same(flatten_result(call()), result), call.function
