"""The inputs of runs that their cache key lacks: files, imports and environment variables."""

import contextlib
import hashlib
import importlib
import os
import stat
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from swlib._sweep.cache_keys import Hasher

# "path" is a file whose name occurs as a value, and which compiled code may therefore read.
type Kind = Literal["file", "path", "stat", "listing", "cwd", "variable", "import", "untracked"]


class Dependency(NamedTuple):
    """An input and its state when a run used it. The `target` of "untracked" is the reason."""

    kind: Kind
    target: Any
    state: Any


def _get_metadata(path: Path) -> list[Any]:
    metadata: list[Any] = []
    for follow_symlinks in (True, False):
        try:
            status = path.stat(follow_symlinks=follow_symlinks)
        except OSError as error:
            metadata.append(error.errno)
        else:
            # A directory's size and mtime change with entries that the run never used.
            is_directory = stat.S_ISDIR(status.st_mode)
            metadata.append((status.st_mode, is_directory or (status.st_size, status.st_mtime_ns)))
    return metadata


def _import_object(module_name: str, qualified_name: str) -> Any:
    """Return a module or its attribute, or ImportError if it does not exist."""
    try:
        value = importlib.import_module(module_name)
        if qualified_name:
            attributes = qualified_name.split(".")
            __import__(module_name, fromlist=attributes[:1])  # the attribute may be a submodule
            for attribute in attributes:
                value = getattr(value, attribute)
    except ImportError, AttributeError:
        return ImportError
    return value


def _hash_text(value: Any) -> bytes:
    return hashlib.sha256(ascii(value).encode()).digest()


class Recorder:
    """The dependencies of all the runs of a sweep so far, in order of first use.

    They are not attributed to single runs, since one run can cache what a later one uses.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._log: list[Dependency] = []
        self._logged: set[Dependency] = set()
        self._output_paths: set[str] = set()
        self._digests: dict[Any, bytes] = {}

    def record(self, kind: Kind, target: Any) -> None:
        """Log the current state of an input. One that changes is logged with each state."""
        if kind == "path" and target in self._output_paths:
            return
        try:
            dependency = Dependency(kind, target, self._read_state(kind, target))
        except Exception as error:  # hashing runs user code, and must not fail the run
            if (kind, target) in self._digests:
                return self.record(kind, target)  # another thread hashed it before using it
            dependency = Dependency("untracked", f"uses {target!r} ({error})", None)
        self.extend([dependency])

    def record_access(self, kind: Kind, path: Any) -> None:
        """Log an access to `path`, and the working directory if `path` is relative."""
        if isinstance(path, int):
            return  # a file descriptor, whose path was recorded when it was opened
        try:
            name = os.fsdecode(path)
        except TypeError:
            return  # the traced call raises its own error
        if "\0" in name or name == os.devnull:
            return
        if kind == "path" and not os.path.isfile(name := os.path.expanduser(name)):  # noqa: PTH111, PTH113
            return
        if not Path(name).is_absolute():
            self.record("cwd", None)
        self.record(kind, str(Path(name).absolute()))

    def record_output(self, path: Any) -> None:
        """Note that a run writes to `path`, so that its name alone does not make it an input."""
        if not isinstance(path, int):
            self._output_paths.add(str(Path(os.fsdecode(path)).absolute()))

    def extend(self, dependencies: Iterable[Dependency]) -> None:
        """Log those of `dependencies` that are new."""
        with self._lock:
            for dependency in dependencies:
                if dependency not in self._logged:
                    self._logged.add(dependency)
                    self._log.append(dependency)

    def get_dependencies(self, start: int = 0) -> tuple[list[Dependency], int]:
        """Return the dependencies from log index `start`, and the index after the last."""
        entries = self._log[start:]
        inputs = [
            entry
            for entry in entries
            if entry.kind != "path" or entry.target not in self._output_paths
        ]
        return inputs, start + len(entries)

    def is_current(self, dependency: Dependency) -> bool:
        """Return whether an input still has its recorded state."""
        with contextlib.suppress(Exception):  # importing user code can raise any exception
            return self._read_state(dependency.kind, dependency.target) == dependency.state
        return False

    def _read_state(self, kind: Kind, target: Any) -> Any:
        match kind:
            case "file" | "path":
                return self._hash_file(Path(target))
            case "stat":
                return _hash_text(_get_metadata(Path(target)))
            case "listing":
                # Includes metadata, because DirEntry.stat() cannot be traced.
                paths = sorted(Path(target).iterdir()) if Path(target).is_dir() else [Path(target)]
                entries = [(path, _get_metadata(path)) for path in paths]
                return _hash_text([entry for entry in entries if entry[0].name != "__pycache__"])
            case "cwd":
                return str(Path.cwd())
            case "variable":  # hashed, since a value may be a secret
                return _hash_text(sorted(os.environ) if target is None else os.environ.get(target))
            case "import":
                # The loaded objects, since the source may have changed after the import.
                # Hashed once, before a run can fill their caches.
                if (kind, target) not in self._digests:
                    digest = Hasher().hash([_import_object(*reference) for reference in target])
                    self._digests.setdefault((kind, target), digest)
                return self._digests[kind, target]
        return None

    def _hash_file(self, path: Path) -> bytes | int | None:
        """Return the digest of a file's contents, or the errno of the failure to read it."""
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ValueError("not a regular file")
            version = path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if version not in self._digests:
                with path.open("rb") as file:
                    self._digests[version] = hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            return error.errno
        return self._digests[version]
