"""Runs an experiment over a parameter grid, on all cores, with reproducible random streams."""

import contextlib
import hashlib
import itertools
import math
import os
import threading
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
lazy import joblib
lazy import pandas as pd
lazy from threadpoolctl import threadpool_limits
lazy from tqdm import tqdm

from swlib._core.validation import Seed, check_integer, check_list, make_rng
from swlib._sweep.threads import map_on_threads
lazy from swlib._sweep.cache import RunCache
lazy from swlib._sweep.dask_backend import map_on_cluster
lazy from swlib._sweep.dependencies import Dependency, Recorder
lazy from swlib._sweep.tracing import report, trace_dependencies

MAX_TASKS = 10_000_000
MAX_THREADS = 4096

type Run = tuple[int, int]  # the index of a grid point, and the repeat

_thread_state = threading.local()


def _is_inside_run() -> bool:
    return getattr(_thread_state, "is_running", False)


def get_thread_budget() -> int:
    """Return SWLIB_THREADS or else the core count, but 1 inside a sweep's run."""
    if _is_inside_run():
        return 1
    setting = os.environ.get("SWLIB_THREADS") or str(joblib.cpu_count())
    return check_integer(
        "SWLIB_THREADS", int(setting) if setting.isdecimal() else setting, 1, MAX_THREADS
    )


def _format_canonical(name: str, value: Any) -> str:
    """Return text that is equal for equal values of parameter `name`, in every process."""
    if isinstance(value, Integral | np.bool_):
        return str(int(value))
    if isinstance(value, Real):
        return str(int(float(value))) if float(value).is_integer() else repr(float(value))
    if isinstance(value, str):
        return repr(str(value))
    if isinstance(value, tuple | list):
        return f"({','.join(_format_canonical(name, item) for item in value)})"
    if value is None:
        return "None"
    raise TypeError(
        f"grid[{name!r}] must hold numbers, strings, None or tuples of them to key a random "
        f"stream, got {type(value).__name__}; put a name in the grid and look it up in the "
        f"experiment, or omit {name!r} from stream_by"
    )


def _get_stream_key(parameters: Mapping[str, Any], names: Iterable[str]) -> int:
    text = ";".join(f"{name}={_format_canonical(name, parameters[name])}" for name in sorted(names))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])


def _convert_to_rows(result: Any, task: dict[str, Any]) -> list[dict[str, Any]]:
    if hasattr(result, "columns"):
        rows = result.to_dict("records")
    else:
        rows = [dict(result) if isinstance(result, Mapping) else {"value": result}]
    if rows and (duplicates := rows[0].keys() & task.keys()):
        raise ValueError(
            f"experiment must not return a grid parameter or 'repeat', got {min(duplicates)!r}"
        )
    return [task | row for row in rows]


@dataclass
class _Job:
    """The state that all the runs of a sweep share."""

    experiment: Callable[..., Any]
    points: list[dict[str, Any]]
    stream_keys: list[int]
    root_seed: int

    def execute(self, run: Run) -> tuple[Run, Any]:
        point_index, repeat = run
        rng = np.random.default_rng([self.root_seed, self.stream_keys[point_index], repeat])
        was_running, _thread_state.is_running = _is_inside_run(), True
        try:
            return run, self.experiment(**self.points[point_index], seed=rng)
        except Exception as error:
            error.add_note(f"in the sweep at {self.points[point_index] | {'repeat': repeat}}")
            raise
        finally:
            _thread_state.is_running = was_running


class _TracedJob:
    """A job that returns a Dask worker's dependencies with each result."""

    def __init__(self, job: _Job, references: tuple[tuple[str, str], ...]) -> None:
        self._job, self._references = job, references

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._recorder = Recorder()
        # The worker's copies of the user's modules can differ from the client's.
        self._recorder.record("import", self._references)

    def execute(self, run: Run) -> tuple[tuple[Run, Any], list[Dependency]]:
        with trace_dependencies(self._recorder):
            outcome = self._job.execute(run)
        return outcome, self._recorder.get_dependencies()[0]


def _execute_locally(
    job: _Job, runs: list[Run], threads: int, cache: RunCache | None
) -> Generator[tuple[Run, Any]]:
    # One BLAS thread respects the budget, and sums in the same order for any `threads`.
    is_limited = _is_inside_run() and threads == 1
    with (
        contextlib.nullcontext() if is_limited else threadpool_limits(1),
        trace_dependencies(cache.recorder) if cache else contextlib.nullcontext(),
    ):
        yield from map_on_threads(job.execute, runs, threads)


def _execute_remotely(
    job: _Job, runs: list[Run], scheduler: str, cache: RunCache | None
) -> Generator[tuple[Run, Any]]:
    report("untracked", "runs a nested sweep on a Dask cluster")  # to enclosing stored sweeps
    if cache is None:
        yield from map_on_cluster(job.execute, runs, scheduler)
        return
    outcomes = map_on_cluster(_TracedJob(job, cache.references).execute, runs, scheduler)
    with contextlib.closing(outcomes):
        for outcome, dependencies in outcomes:
            cache.recorder.extend(dependencies)
            yield outcome


def _collect_results(
    job: _Job,
    runs: list[Run],
    threads: int,
    progress: bool,
    store: str | os.PathLike[str] | None,
    scheduler: str | None,
) -> dict[Run, Any]:
    cache, results = None, {}
    if store:
        cache = RunCache(store, (job.experiment, job.root_seed), job.points, job.stream_keys)
        results = cache.load(runs)
    pending = [run for run in runs if run not in results]
    if scheduler and pending and not (_is_inside_run() and threads == 1):
        outcomes = _execute_remotely(job, pending, scheduler, cache)
    else:
        outcomes = _execute_locally(job, pending, threads, cache)
    bar_options = {"total": len(runs), "initial": len(results), "delay": 1, "leave": False}
    show_progress = progress and not _is_inside_run()
    # A notebook keeps an exception's frames alive, so the generator must be closed explicitly.
    with contextlib.closing(outcomes):
        for run, result in tqdm(outcomes, unit="run", **bar_options) if show_progress else outcomes:
            if cache:
                cache.save(run, result)
            results[run] = result
    return results


def _check_grid(grid: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    if not isinstance(grid, Mapping):
        raise TypeError(f"grid must map parameter names to values, got {type(grid).__name__}")
    axes = {}
    for name, values in grid.items():
        if name in ("seed", "repeat"):
            raise ValueError(f"grid must not use the reserved name {name!r}")
        axes[name] = check_list(f"grid[{name!r}]", values, MAX_TASKS)
        if not axes[name]:
            raise ValueError(f"grid[{name!r}] must not be empty, got {values!r}")
    return axes


def run_grid(
    experiment: Callable[..., Any],
    grid: Mapping[str, Iterable[Any]],
    repeats: int = 1,
    seed: Seed = 0,
    stream_by: Iterable[str] | None = None,
    threads: int | None = None,
    progress: bool = True,
    store: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
) -> list[tuple[dict[str, Any], Any]]:
    """Return the parameters and result of each run of `sweep`, without importing pandas."""
    repeats = check_integer("repeats", repeats, 1)
    threads = (
        get_thread_budget()
        if threads is None
        else check_integer("threads", threads, 1, MAX_THREADS)
    )
    axes = _check_grid(grid)
    run_count = repeats * math.prod(map(len, axes.values()))
    check_integer("the number of runs (repeats * grid points)", run_count, 1, MAX_TASKS)
    stream_names = list(
        axes if stream_by is None else [stream_by] if isinstance(stream_by, str) else stream_by
    )
    if unknown := set(stream_names) - set(axes):
        raise ValueError(f"stream_by must name grid parameters {list(axes)}, got {min(unknown)!r}")
    root_seed = int(make_rng(seed).integers(2**63))
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    stream_keys = [_get_stream_key(point, stream_names) for point in points]
    job = _Job(experiment, points, stream_keys, root_seed)
    if not _is_inside_run():
        store = os.environ.get("SWLIB_STORE") if store is None else store
        scheduler = os.environ.get("SWLIB_SCHEDULER") if scheduler is None else scheduler
    runs = list(itertools.product(range(len(points)), range(repeats)))
    results = _collect_results(job, runs, threads, progress, store, scheduler)
    return [(points[index] | {"repeat": repeat}, results[index, repeat]) for index, repeat in runs]


def sweep(
    experiment: Callable[..., Any],
    grid: Mapping[str, Iterable[Any]],
    repeats: int = 1,
    *,
    seed: Seed = 0,
    stream_by: Iterable[str] | None = None,
    threads: int | None = None,
    progress: bool = True,
    store: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Call `experiment(**parameters, seed=generator)` `repeats` times at each point of `grid`.

    Each run's random stream depends only on `seed`, the repeat and the values of the
    parameters in `stream_by`. The result is therefore the same for any number of `threads`,
    a larger grid keeps the existing rows, and runs that differ only in other parameters get
    the same random numbers and can be compared in pairs.

    Parameters
    ----------
    experiment
        Takes the grid's parameters and `seed`, a NumPy Generator, as keywords. Returns a dict,
        a DataFrame or a single value. With `store` or `scheduler` it must have no side effects.
    grid
        The values of each parameter; every combination is a point. `{}` is a single point.
        The names "seed" and "repeat" are reserved.
    repeats
        Runs per point, at least 1. A sweep has at most 10,000,000 runs.
    seed
        The seed from which every run's stream is derived.
    stream_by
        The parameters that key the random stream; by default, all. Their values must be
        numbers, strings, None, or tuples or lists of these.
    threads
        From 1 to 4,096. By default SWLIB_THREADS or else the core count, and 1 in a nested sweep.
    progress
        Whether to show a progress bar once the sweep has run for a second.
    store
        A directory in which finished runs are cached; by default SWLIB_STORE. A later call
        computes only the runs that are missing or whose code or inputs have changed.
    scheduler
        The address of a Dask scheduler whose workers execute the runs; by default
        SWLIB_SCHEDULER. A nested sweep ignores this variable and SWLIB_STORE.

    Returns
    -------
    pandas.DataFrame
        One row per run, or per row of a DataFrame that a run returns, in grid order. The columns
        are the parameters, `repeat`, and the result's keys or columns, or else `value`.

    Raises
    ------
    ValueError
        If an argument is out of range, or a result has the name of a parameter.
    TypeError
        If a grid value cannot key a stream, or `store` is set and the experiment refers to an
        object that cannot be hashed, such as a lock or an open file.
    ConnectionError
        If `scheduler` is unreachable or shuts down.
    RuntimeError
        If a Dask worker's swlib source differs from the client's.

    Warns
    -----
    RuntimeWarning
        If runs are not stored because they use an input that `store` cannot check.

    Examples
    --------
    >>> import swlib as sw
    >>> def roll_die(sides, seed):
    ...     return {"face": seed.integers(sides) + 1}
    >>> runs = sw.sweep(roll_die, {"sides": [6, 20]}, repeats=3, seed=0)
    >>> runs.columns.tolist(), len(runs)
    (['sides', 'repeat', 'face'], 6)
    """
    outcomes = run_grid(
        experiment, grid, repeats, seed, stream_by, threads, progress, store, scheduler
    )
    return pd.DataFrame(
        [row for task, result in outcomes for row in _convert_to_rows(result, task)]
    )
