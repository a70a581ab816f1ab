"""Maps a function over tasks on the workers of a Dask cluster."""

import concurrent.futures
import io
import operator
import pickle
import queue
import threading
import types
import uuid
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

lazy import cloudpickle
lazy import dask
lazy import distributed
lazy from threadpoolctl import threadpool_limits

from swlib._core.source_hash import hash_library

CONNECT_TIMEOUT_SECONDS = 5
# A job queue can take this long to start a worker.
WORKER_TIMEOUT_SECONDS = 3600
_POLL_SECONDS = 5
_MAX_LOADED_FUNCTIONS = 4  # several clients can share a worker

# A worker's most recent functions. Dask may drop and refetch their pickles during a sweep.
_loaded_functions: dict[uuid.UUID, Callable[[Any], Any]] = {}
_load_lock = threading.Lock()


def connect(address: str) -> distributed.Client:
    """Return a client of the scheduler at `address`."""
    try:
        client_type = distributed.Client
    except ImportError:
        raise ImportError(
            f'scheduler={address!r} requires Dask: run pip install ".[dask]" in a clone'
        ) from None
    try:
        return client_type(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot connect to a Dask scheduler at {address}: {error}") from None


def _serialize(function: Callable[..., Any]) -> bytes:
    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, types.LazyImportType):  # cloudpickle rejects these globals
                return operator.getitem, ([value.resolve()], 0)
            return super().reducer_override(value)

    buffer = io.BytesIO()
    Pickler(buffer).dump(function)
    return buffer.getvalue()


@dataclass
class _RemoteFunction:
    """A pickled function, and the client's swlib source hash."""

    data: bytes = field(repr=False)
    source_hash: str
    token: uuid.UUID


def _load_function(remote: _RemoteFunction) -> Callable[[Any], Any]:
    """Unpickle `remote` once per worker, after checking the worker's swlib."""
    with _load_lock:
        if remote.token not in _loaded_functions:
            if hash_library() != remote.source_hash:
                raise RuntimeError(
                    f"worker {distributed.get_worker().address} has swlib source hash "
                    f"{hash_library()[:12]}, expected {remote.source_hash[:12]}; "
                    "update swlib and restart the worker"
                )
            if len(_loaded_functions) == _MAX_LOADED_FUNCTIONS:
                del _loaded_functions[next(iter(_loaded_functions))]
            _loaded_functions[remote.token] = pickle.loads(remote.data)
            threadpool_limits(1)  # as in a local sweep, so that results are bitwise equal
        return _loaded_functions[remote.token]


def _execute_task(task: Any, remote: _RemoteFunction) -> Any:
    return _load_function(remote)(task)


def _wait_for_future(client: distributed.Client, completed: queue.SimpleQueue) -> Any:
    """Return the next completed future, or raise if the cluster stays without workers."""
    while True:
        try:
            return completed.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            client.wait_for_workers(1, WORKER_TIMEOUT_SECONDS)


def map_on_cluster[T, R](
    function: Callable[[T], R], tasks: Sequence[T], address: str
) -> Generator[R]:
    """Yield `function(task)` for each task, in order of completion."""
    data = _serialize(function)
    with connect(address) as client:
        # A task, unlike scattered data, is kept by the scheduler and survives every worker.
        # It is sent once, so Dask's advice against large graphs does not apply.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            remote = client.submit(_RemoteFunction, data, hash_library(), uuid.uuid4(), pure=False)
        pending = set(client.map(_execute_task, tasks, remote=remote, pure=False))
        completed: queue.SimpleQueue = queue.SimpleQueue()
        for future in pending:
            future.add_done_callback(completed.put)
        while pending:
            future = _wait_for_future(client, completed)
            try:
                result = future.result()
            except concurrent.futures.CancelledError as error:
                if not future.cancelled():
                    raise  # the experiment's own exception
                raise ConnectionError(
                    f"the Dask scheduler at {address} shut down or cancelled the sweep: {error}"
                ) from None
            pending.remove(future)
            future.release()
            yield result
