"""Experiments over wirings and rates, and learning times with censoring."""

import itertools
import math
import reprlib
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from swlib._core.validation import Seed, check_integer, check_list, check_number
from swlib._sweep.runner import sweep
from swlib.layered.batches import select_batch_class
from swlib.layered.trainer import (
    MAX_SCORES,
    SCORE_NAMES,
    Init,
    check_init,
    check_rate,
    make_trainer,
)
from swlib.layered.wiring import WiringKind, check_layers, layered_net, most_changes

DEFAULT_RUNS = 16
MAX_VALUES = 10_000


def _check_unique_values(name: str, values: object) -> list[Any]:
    is_scalar = isinstance(values, str) or not isinstance(values, Iterable)
    items = [values] if is_scalar else check_list(name, values, MAX_VALUES)
    if not items:
        raise ValueError(f"{name} must have at least one value, got {values!r}")
    if not all(isinstance(value, Hashable) for value in items):
        raise TypeError(f"{name} must be a scalar or a flat list, got {reprlib.repr(items)}")
    return list(dict.fromkeys(items))


def _check_runs(runs: int | range | None, arrays: Iterable[ArrayLike]) -> tuple[range, int]:
    """Return the indices of the runs to train, and the required number of pattern sets."""
    if runs is not None and not isinstance(runs, range):
        run_count = check_integer("runs", runs, 1)
        return range(run_count), run_count
    set_counts = [np.shape(values)[0] for values in arrays if np.ndim(values) == 3]
    if runs is None:
        return _check_runs(max(set_counts, default=DEFAULT_RUNS), ())
    if runs.step != 1 or not 0 <= runs.start < runs.stop <= MAX_SCORES:
        raise ValueError(
            f"runs must be a non-empty range with step 1, within 0 to {MAX_SCORES:,}, got {runs}"
        )
    return runs, max([runs.stop, *set_counts])


def train_ensemble(
    layers: Iterable[int],
    inputs: ArrayLike,
    targets: ArrayLike,
    steps: int,
    *,
    k: int | Iterable[int] = 0,
    kind: WiringKind | Iterable[WiringKind] = "rewired",
    rate: float | Iterable[float] = 0.1,
    init: Init = 1.0,
    runs: int | range | None = None,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    checkpoints: Iterable[int] | None = None,
    seed: Seed = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Build and train `runs` nets for each combination of `kind`, `k` and `rate`, on all cores.

    Each run has its own wiring and initial weights, which are the same at every rate.

    Parameters
    ----------
    layers
        The width of each layer, from input to output; at least two.
    inputs
        Shape (patterns, inputs), or (runs, patterns, inputs) for a separate set per net.
    targets
        Values from 0 to 1, with shape (patterns, outputs) or (runs, patterns, outputs).
    steps
        The number of steps, each of one pattern.
    k
        One or more numbers of changed links, as in `layered_net`.
    kind
        One or more types of change, as in `layered_net`. "uniform" ignores `k`, and is listed
        once, with k = 0.
    rate
        One or more learning rates, from 0 to 1,000.
    init
        The range of the initial weights, as in `train`.
    runs
        The number of nets per combination. By default it is the number of pattern sets if an
        array is 3-D, and otherwise 16. A range of run indices, such as `range(16, 64)`, gives
        those runs of a larger ensemble with the same `seed`; 3-D arrays still hold all its sets.
    test
        Held-out `(inputs, targets)`, scored at every checkpoint.
    checkpoints
        The steps at which to score the nets, as in `train`.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.
    progress
        Whether to show a progress bar.
    **options
        Passed to `train`: `anneal`, `units`, `residual`, `score_first`, `shuffle` and `stop_below`.

    Returns
    -------
    pandas.DataFrame
        The columns `kind`, `k` and `rate`, then those of `Training.curves`: `run`, `step`,
        `error`, `misclassified` and, with `test`, `test_error` and `test_misclassified`.

    Raises
    ------
    ValueError
        If an array has the wrong shape, a value is out of range, or the result would exceed
        50 million rows.
    FloatingPointError
        If the weights overflow.

    References
    ----------
    Simard, Nadeau and Kröger (2005). Fastest learning in small-world neural networks.
    Physics Letters A.

    Examples
    --------
    >>> from swlib.layered import random_patterns, train_ensemble
    >>> inputs, targets = random_patterns(10, 5, runs=16, seed=0)
    >>> curves = train_ensemble([5] * 8, inputs, targets, 10_000, k=[0, 40], seed=0)
    >>> curves.query("step == 10_000").groupby("k").error.mean().round(1).to_dict()
    {0: 0.2, 40: 0.1}
    """
    layers = check_layers(layers)
    run_indices, set_count = _check_runs(runs, (inputs, targets))
    trainer = make_trainer(
        layers, set_count, (inputs, targets), test, steps, checkpoints, **options
    )
    checkpoint_steps, init = trainer.schedule.checkpoint_steps, check_init(init)
    rates = np.array([check_rate(value) for value in _check_unique_values("rate", rate)])
    wirings: dict[tuple[WiringKind, int], None] = {}
    for name, change_count in itertools.product(
        _check_unique_values("kind", kind), _check_unique_values("k", k)
    ):
        max_k, label = most_changes(layers, name), f"k, for these layers and kind {name!r},"
        checked_k = 0 if name == "uniform" else check_integer(label, change_count, 0, max_k)
        wirings[name, checked_k] = None
    first_run, stop_run = run_indices.start, run_indices.stop
    shape = (len(wirings), len(rates), stop_run - first_run, len(checkpoint_steps))
    check_integer("the number of rows", math.prod(shape), 1, MAX_SCORES)
    block_size = select_batch_class(layers).capacity

    def run_batch(
        wiring: tuple[WiringKind, int], first: int, batch: int, seed: np.random.Generator
    ) -> dict[str, Any]:
        # A block has one batch per rate, but fills them run by run: lanes that share a wiring
        # have fewer links between them.
        pairs = range(
            max(first, first_run) * len(rates), min(first + block_size, stop_run) * len(rates)
        )[batch * block_size : (batch + 1) * block_size]
        if not pairs:
            return {"result": None}
        (kind, k), (batch_runs, rate_indices) = wiring, np.divmod(pairs, len(rates))
        # Separate streams, so that increasing `runs` does not change the earlier runs.
        wiring_rng, training_rng = seed.spawn(2)
        order_seed, net_count = trainer.make_order_seed(training_rng), batch_runs[-1] - first + 1
        if k == 0 and kind != "uniform":
            nets = [layered_net(layers)] * net_count
        else:
            nets = [layered_net(layers, k, kind, wiring_rng) for _ in range(net_count)]
        models = [trainer.make_model(net, init, training_rng) for net in nets]
        _, scores = trainer.train_models(
            [models[run - first] for run in batch_runs], batch_runs, rates[rate_indices], order_seed
        )
        return {"result": (rate_indices, batch_runs - first_run, scores)}

    # "first" is the index of a block's first run. Renaming a key in stream_by changes the streams.
    grid: dict[str, Any] = {
        "wiring": list(wirings),
        "first": range(first_run - first_run % block_size, stop_run, block_size),
        "batch": range(len(rates)),
    }
    batches = sweep(run_batch, grid, seed=seed, stream_by=["wiring", "first"], progress=progress)
    scores = np.empty((2 * len(trainer.pattern_sets), *shape))
    for index, result in enumerate(batches["result"]):
        if result is not None:
            rate_indices, run_offsets, batch_scores = result
            wiring_index = index * len(wirings) // len(batches)
            scores[:, wiring_index, rate_indices, run_offsets] = batch_scores
    wiring_indices, rate_indices, run_offsets, checkpoint_indices = np.indices(shape).reshape(4, -1)
    curves = pd.DataFrame(list(wirings), columns=["kind", "k"]).take(wiring_indices)
    return curves.reset_index(drop=True).assign(
        rate=rates[rate_indices],
        run=first_run + run_offsets,
        step=checkpoint_steps[checkpoint_indices],
        **dict(zip(SCORE_NAMES, scores.reshape(len(scores), -1), strict=False)),
    )


def learning_times(curves: pd.DataFrame, limit: float, score: str = "error") -> pd.DataFrame:
    """Find the first step at which each run's `score` is below `limit`.

    A run that never reaches `limit` is right-censored: its time is known only to exceed its last
    step, and is reported as infinite. A median of the times is therefore exact when it is finite.

    Parameters
    ----------
    curves
        Learning curves, as from `train_ensemble` or `Training.curves`. All columns other than
        `step` and the scores identify a run.
    limit
        The threshold, at least 0.
    score
        The column to compare with `limit`.

    Returns
    -------
    pandas.DataFrame
        A row for each run: its identifying columns, `time`, `last_step` and `censored`.

    Raises
    ------
    ValueError
        If `curves` lacks the column `run`, `step` or `score`, or `limit` is negative.

    Examples
    --------
    >>> import pandas as pd
    >>> from swlib.layered import learning_times
    >>> curves = pd.DataFrame({"run": [0, 0, 1, 1], "step": [0, 9] * 2, "error": [4, 1, 4, 3]})
    >>> learning_times(curves, limit=2)
       run  time  last_step  censored
    0    0   9.0          9     False
    1    1   inf          9      True
    """
    if missing := {"run", "step", score} - set(getattr(curves, "columns", ())):
        raise ValueError(
            f"curves must be a DataFrame with columns 'run', 'step' and {score!r}, "
            f"got a {type(curves).__name__} without {min(missing)!r}"
        )
    keys = [name for name in curves.columns if name not in ("step", score, *SCORE_NAMES)]
    crossing_steps = (
        curves["step"].where(curves[score] < check_number("limit", limit), np.inf).astype(float)
    )
    runs = curves.assign(time=crossing_steps).groupby(keys, sort=False, dropna=False, observed=True)
    times = runs.agg(time=("time", "min"), last_step=("step", "max")).reset_index()
    return times.assign(censored=np.isinf(times["time"]))
