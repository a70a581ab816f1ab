"""The disk cache of finished runs.

Each experiment has a directory, to which each call of `sweep` adds one append-only log. A record
holds a result and the dependencies that are new since the previous record, so it is valid only
if all the records before it are.
"""

import contextlib
import hashlib
import os
import pickle
import struct
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from swlib._core.paths import PACKAGE_DIRECTORY
from swlib._sweep.cache_keys import Hasher, get_versions
from swlib._sweep.dependencies import Recorder
from swlib._sweep.tracing import report

CACHE_DIRECTORY_NAME = "swlib-cache"
_HEADER = struct.Struct("<Q32s")  # a record's length and SHA-256 digest
_JOBLIB_GITIGNORE = ["# Created by joblib automatically.", "*"]


def _ignore_in_git(directory: Path) -> None:
    if not (gitignore := directory / ".gitignore").exists():
        gitignore.write_text("*\n")


def _remove_joblib_gitignore(directory: Path) -> None:
    """Remove the file with which swlib 0.1.0 hid all of `directory`; hide only its entries."""
    gitignore = directory / ".gitignore"
    with contextlib.suppress(OSError, UnicodeError):
        # With a `joblib` subdirectory, the file belongs to the user's own joblib.Memory.
        is_joblib_cache = (directory / "joblib").exists()
        if gitignore.read_text().splitlines() == _JOBLIB_GITIGNORE and not is_joblib_cache:
            for entry in directory.glob("[0-9a-f]" * 64):
                if any(entry.glob("*/output.pkl")):
                    _ignore_in_git(entry)
            gitignore.unlink()


def _iter_records(path: Path) -> Iterator[Any]:
    """Yield a log's records up to the first that is truncated or corrupt."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        while len(header := file.read(_HEADER.size)) == _HEADER.size:
            length, checksum = _HEADER.unpack(header)
            data = file.read(min(length, os.fstat(file.fileno()).st_size))
            if hashlib.sha256(data).digest() != checksum:
                return
            yield pickle.loads(data)


class RunCache:
    """The stored results of `experiment`, by (index in `points`, repeat).

    Attributes
    ----------
    recorder
        The dependencies that are saved with the results.
    references
        The user's objects that a Dask worker imports instead of receiving them.
    """

    def __init__(
        self,
        directory: str | os.PathLike[str],
        experiment: Any,
        points: Sequence[Mapping[str, Any]],
        stream_keys: Sequence[int],
    ) -> None:
        hasher = Hasher()
        key = hasher.hash((experiment, repr(get_versions()))).hex()
        values = {id(value): value for point in points for value in point.values()}
        digests = {identity: hasher.hash(value) for identity, value in values.items()}
        self._point_keys = [
            hasher.hash((stream_key, {name: digests[id(value)] for name, value in point.items()}))
            for point, stream_key in zip(points, stream_keys, strict=True)
        ]
        self.references = tuple(sorted(ref for ref in hasher.references if ref[0] != "__main__"))
        self.recorder = Recorder()
        for path in hasher.paths:
            self.recorder.record_access("path", path)

        root = Path(directory).expanduser().absolute()
        self._log_path = root / CACHE_DIRECTORY_NAME / key / f"{uuid.uuid4().hex}.log"
        self._log_path.parent.mkdir(parents=True, exist_ok=True)
        _ignore_in_git(root / CACHE_DIRECTORY_NAME)
        _remove_joblib_gitignore(root)
        self._saved_count = 0
        self._is_trackable = True

    def load(self, runs: Sequence[tuple[int, int]]) -> dict[tuple[int, int], Any]:
        """Return the stored results of those `runs` whose dependencies are unchanged."""
        pickles = {}
        for path in sorted(self._log_path.parent.glob("*.log")):
            for dependencies, key, data in _iter_records(path):
                if not all(map(self.recorder.is_current, dependencies)):
                    break
                for dependency in dependencies:  # an enclosing sweep depends on them too
                    report(dependency.kind, dependency.target)
                pickles[key] = data
        results = {}
        for point_index, repeat in runs:
            if data := pickles.get((self._point_keys[point_index], repeat)):
                with contextlib.suppress(Exception):  # unpickling can raise any exception
                    results[point_index, repeat] = pickle.loads(data)
        return results

    def save(self, run: tuple[int, int], result: Any) -> None:
        """Append `result` to the log, unless the sweep has used an input that cannot be checked."""
        if not self._is_trackable:
            return
        dependencies, self._saved_count = self.recorder.get_dependencies(self._saved_count)
        if reasons := [entry.target for entry in dependencies if entry.kind == "untracked"]:
            self._is_trackable = False
            warnings.warn(
                f"store cannot check the inputs of an experiment that {reasons[0]}, so the "
                "remaining runs are not stored; load that input before the sweep",
                RuntimeWarning,
                skip_file_prefixes=(str(PACKAGE_DIRECTORY),),
            )
            return
        key = self._point_keys[run[0]], run[1]
        data = pickle.dumps((dependencies, key, pickle.dumps(result)))
        with self._log_path.open("ab") as file:
            file.write(_HEADER.pack(len(data), hashlib.sha256(data).digest()) + data)
