"""Hashes of live Python objects that are equal in every process.

A pickle is no such key: its bytes depend on object identity, set order, notebook file names and
random class identifiers, and it stores importable functions by name only.
"""

import annotationlib
import copyreg
import dis
import functools
import gc
import hashlib
import importlib.machinery
import importlib.metadata
import os
import re
import site
import sys
import sysconfig
import types
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numba.extending import is_jitted

from swlib._core.paths import PACKAGE_DIRECTORY
from swlib._core.source_hash import hash_library

_INSTALLED_PREFIXES = tuple(
    f"{directory}{os.sep}"
    for directory in (
        *map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        PACKAGE_DIRECTORY,
    )
)
# Attributes that Python adds to modules and classes, which vary between equal definitions.
_IGNORED_ATTRIBUTES = frozenset(
    {"__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__", "__doc__"}
    | {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__warningregistry__"}
    | {"__annotate__", "__annotate_func__", "__annotations__", "__annotations_cache__"}
    | {"__classdictcell__", "_abc_impl"}
)
_SCALAR_TYPES = frozenset({bool, float, complex, str, types.NoneType, types.EllipsisType})
_LRU_CACHE_TYPE = type(functools.cache(len))


def is_user_namespace(namespace: Mapping[str, Any]) -> bool:
    """Return whether the module with these globals is outside Python, swlib and site-packages."""
    name = str(namespace.get("__name__"))
    if name == "__main__":
        return True
    # An extension's submodules have no file, so their top-level package decides.
    for candidate in (namespace, getattr(sys.modules.get(name.partition(".")[0]), "__dict__", {})):
        if location := candidate.get("__file__") or next(iter(candidate.get("__path__", ())), None):
            return not str(location).startswith(_INSTALLED_PREFIXES)
    return name.partition(".")[0] not in sys.stdlib_module_names


@functools.cache
def get_versions() -> tuple[str, ...]:
    """Return the versions of swlib's source, Python and every installed distribution."""
    distributions = importlib.metadata.distributions()
    versions = sorted({f"{package.name} {package.version}" for package in distributions})
    return hash_library(), sys.version, *versions


def _iter_global_names(code: types.CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _iter_global_names(constant)
        elif isinstance(constant, str):
            yield from re.findall(r"@(\w+)", constant)  # variables in DataFrame.query


def _filter_attributes(namespace: Mapping[str, Any]) -> dict[str, Any]:
    return {name: namespace[name] for name in sorted(namespace.keys() - _IGNORED_ATTRIBUTES)}


def _get_function_state(function: types.FunctionType) -> tuple:
    namespace, code = function.__globals__, function.__code__
    names = set(_iter_global_names(code)) if is_user_namespace(namespace) else set()
    if names & {"globals", "eval", "exec"}:
        names |= namespace.keys() - _IGNORED_ATTRIBUTES
    return (
        code,
        (function.__name__, function.__defaults__, function.__kwdefaults__, function.__closure__),
        _filter_attributes(vars(function)),
        {name: namespace[name] for name in sorted(names & namespace.keys())},
    )


def _get_module_state(module: types.ModuleType) -> Any:
    if not is_user_namespace(vars(module)):
        return module.__name__
    file = vars(module).get("__file__") or ""
    is_extension = file.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))
    return _filter_attributes(vars(module)), is_extension and Path(file).read_bytes()


def _get_reduced_state(value: Any) -> Any:
    """Return what pickle would store for `value`."""
    reducer = copyreg.dispatch_table.get(type(value))
    reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return getattr(value, "__module__", None), reduced, getattr(value, "__dict__", None)
    return reduced[:3], [list(items or ()) for items in reduced[3:5]]


class Hasher:
    """Hashes user code and data by value, and installed code by name.

    Attributes
    ----------
    paths
        Every string and path in the hashed values.
    references
        The (module, qualified name) of the user's importable objects in the hashed values.
    """

    def __init__(self) -> None:
        self.paths: set[str | PurePath] = set()
        self.references: set[tuple[str, str]] = set()

    def hash(self, value: Any) -> bytes:
        """Return the SHA-256 digest of `value`, or raise TypeError if its state is opaque."""
        try:
            return self._hash(value, {}, 0)
        except Exception as error:  # a __reduce__ method can raise any exception
            raise TypeError(
                f"store requires an experiment and a grid that can be hashed, but hashing "
                f"raised {type(error).__name__}: {error}"
            ) from error

    def _hash(self, value: Any, memo: dict[int, tuple[bytes, Any]], depth: int) -> bytes:
        if isinstance(value, types.LazyImportType):
            try:
                value = value.resolve()
            except ImportError:
                value = ImportError
        value_type = type(value)
        if value_type is str or isinstance(value, PurePath):
            self.paths.add(value)
        if value_type is int or value_type in _SCALAR_TYPES:
            return hashlib.sha256((hex if value_type is int else ascii)(value).encode()).digest()
        if id(value) in memo:
            return memo[id(value)][0]
        # The placeholder ends cycles. Holding `value` prevents the reuse of its id.
        memo[id(value)] = hashlib.sha256(b"cycle %d" % depth).digest(), value
        digest = hashlib.sha256(value_type.__name__.encode() + b"\0")
        if value_type in (bytes, bytearray):
            digest.update(value)
        elif value_type is np.ndarray and not value.dtype.hasobject:
            digest.update(self._hash((value.dtype, value.shape, value.flags.fnc), memo, depth + 1))
            digest.update(value.tobytes())
        else:
            is_set = isinstance(value, set | frozenset)
            children = value if is_set or value_type in (list, tuple) else [self._get_state(value)]
            digests = [self._hash(child, memo, depth + 1) for child in children]
            digest.update(b"".join(sorted(digests) if is_set else digests))
        memo[id(value)] = digest.digest(), value
        return digest.digest()

    def _is_installed_object(self, value: Any) -> bool:
        """Return whether `value` is importable from installed code; add others to `references`."""
        module = sys.modules.get(getattr(value, "__module__", None) or "")
        name = getattr(value, "__qualname__", None)
        if module is None or not isinstance(name, str):
            return False
        target: Any = module
        for attribute in name.split("."):
            target = getattr(target, attribute, None)
        if is_user_namespace(vars(module)):
            if target is value:
                self.references.add((module.__name__, name))
            return False
        # C types such as types.CodeType are not importable under their own names.
        return target is value or (isinstance(value, type) and "<locals>" not in name)

    def _get_state(self, value: Any) -> Any:
        """Return simpler objects that determine the behaviour of `value`."""
        if type(value) in (dict, frozendict, types.MappingProxyType):
            return list(value.items())
        if callable(value) and self._is_installed_object(value):
            return value.__module__, value.__qualname__
        match value:
            case types.FunctionType():
                return _get_function_state(value)
            case types.CodeType():
                # Omits the file name and line numbers, which vary between runs of a notebook.
                return (
                    (value.co_code, value.co_exceptiontable, value.co_consts, value.co_flags),
                    (value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount),
                    repr((value.co_names, value.co_varnames, value.co_freevars)),
                    repr(sys.argv) if "argv" in value.co_names else None,
                )
            case types.CellType():
                return None if value == types.CellType() else [value.cell_contents]
            case types.ModuleType():
                if is_user_namespace(vars(value)):
                    self.references.add((value.__name__, ""))
                return _get_module_state(value)
            case type():
                fields = annotationlib.get_annotations(value, format=annotationlib.Format.STRING)
                attributes = _filter_attributes(vars(value))
                return value.__qualname__, type(value), value.__bases__, attributes, fields
            case types.MethodType():
                return value.__func__, value.__self__
            case classmethod() | staticmethod():
                return value.__func__
            case property():
                return value.fget, value.fset, value.fdel
            case annotationlib.ForwardRef():
                return value.__forward_arg__
            case weakref.ref():
                return value()
        if is_jitted(value):
            return value.py_func, value.targetoptions, value.locals
        if type(value) is _LRU_CACHE_TYPE:
            # A cached result may come from a file that no run opens. Only gc exposes the results.
            return gc.get_referents(value)
        if value is os.environ or type(value).__name__ == "_lru_list_elem":
            return None  # traced when read; listed among the cache's referents
        return _get_reduced_state(value)
