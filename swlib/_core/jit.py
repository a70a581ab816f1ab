"""The decorators that compile every kernel, with a disk cache that cannot go stale."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numba.cpython.hashing  # defines the symbols that cached code needs to hash strings
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from swlib._core.interrupts import call_uninterrupted, raise_if_cancelled
from swlib._core.source_hash import hash_imports


class _OptionalCache(FunctionCache):
    """A cache whose failures cost a compilation instead of raising."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # The base method first imports all of Numba's compiler, which takes longer than
        # `import numba`. Cached code needs only the runtime's symbols.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(signature, target_context)
        except Exception:  # unpickling a corrupt file can raise any exception
            with contextlib.suppress(OSError):
                self.flush()  # resets the index, so that the next save succeeds
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(Exception):  # saving also reads the index
            super().save_overload(signature, data)


class Kernel(CPUDispatcher):
    """A compiled function that does not start in a cancelled thread."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise_if_cancelled()
        return CPUDispatcher.__call__(self, *args, **kwargs)

    def compile(self, signature: Any) -> Any:
        # LLVM calls back into Python, where an exception is dropped and Ctrl-C would be lost.
        return call_uninterrupted(super().compile, signature)


class TupleKernel(Kernel):
    """A kernel that returns a tuple, and defers SIGINT until it has.

    Numba boxes a tuple's arrays by calling Python, and ignores an exception raised there.
    The result is a SystemError or, for a named tuple, a segmentation fault.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return call_uninterrupted(Kernel.__call__, self, *args, **kwargs)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile `function` on first use, release the GIL in it, and cache it on disk."""
    # Numba checks only a kernel's own file. It names cache files after __qualname__,
    # so this suffix invalidates them when a callee or constant in another module changes.
    function.__qualname__ += "_" + hash_imports(Path(function.__code__.co_filename))[:12]
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if compiled is not function:  # NUMBA_DISABLE_JIT returns the function itself
        return_type = function.__annotations__.get("return")
        is_single_value = return_type in (None, bool, int, float, np.ndarray)
        compiled.__class__ = Kernel if is_single_value else TupleKernel
        with contextlib.suppress(RuntimeError):  # no cache directory is writable
            compiled._cache = _OptionalCache(function)
    return compiled


def inner(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a kernel that allocates nothing and returns no array, inlined into its callers.

    It is compiled without reference counting, which costs more than a short body does.
    """
    return kernel(function, _nrt=False, forceinline=True, **options)
