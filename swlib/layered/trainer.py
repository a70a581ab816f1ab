"""The validated options that `train` and `train_ensemble` apply to every batch of nets."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import check_integer, check_list, check_number, check_option
from swlib.layered.batches import (
    Batch,
    PatternOrder,
    Schedule,
    select_batch_class,
    train_batch,
    transpose_to_lanes,
)
from swlib.layered.patterns import Patterns, check_patterns
from swlib.layered.units import ACTIVATION_MINIMA, Model, Units
from swlib.layered.wiring import Wiring

MAX_STEPS = 10**10
MAX_CHECKPOINTS = 1_000_000
MAX_SCORES = 50_000_000
MAX_RATE = MAX_INIT = 1000
ANNEALING_STAGES = 100
SCORE_NAMES = ("error", "misclassified", "test_error", "test_misclassified")

type Init = float | Literal["xavier"]


def check_rate(rate: float) -> float:
    """Return `rate` as a float, if it is a valid learning rate."""
    return check_number("rate", rate, 0, MAX_RATE)


def check_init(init: Init) -> Init:
    """Return `init`, if it is "xavier" or a valid limit for the initial weights."""
    if isinstance(init, str):
        check_option("init (unless a number)", init, ["xavier"])
        return init
    return check_number("init", init, 0, MAX_INIT)


def _get_checkpoint_steps(
    steps: int, pattern_count: int, checkpoints: Iterable[int] | None
) -> np.ndarray:
    """Return the sorted steps at which nets are scored, including 0 and `steps`."""
    steps = check_integer("steps", steps, 0, MAX_STEPS)
    if checkpoints is None:
        epochs = 1.03 ** np.arange(np.log(steps / pattern_count + 1) / np.log(1.03))
        return np.unique([0, steps, *np.minimum(epochs.astype(np.int64) * pattern_count, steps)])
    items = check_list("checkpoints", checkpoints, MAX_CHECKPOINTS)
    return np.unique(
        [0, steps, *(check_integer("each of checkpoints", step, 0, steps) for step in items)]
    )


class Trainer(NamedTuple):
    """The training patterns, then any test patterns, and the options of `train`."""

    pattern_sets: list[Patterns]
    schedule: Schedule
    units: Units
    residual: bool
    shuffle: bool

    def make_order_seed(self, rng: np.random.Generator) -> int | None:
        """Draw the seed of a `PatternOrder`. `rng` advances whether or not it is shuffled."""
        seed = int(rng.integers(2**63))
        return seed if self.shuffle else None

    def make_model(self, net: Wiring, init: Init, rng: np.random.Generator) -> Model:
        """Draw the initial weights of `net`."""
        if isinstance(init, str):
            graph = net.graph
            degrees = np.diff(graph.indptr)
            fan_sums = np.bincount(graph.indices)[graph.indices] + np.repeat(degrees, degrees)
            limit = np.sqrt(6 / fan_sums)
        else:
            limit = init
        weights = (limit * rng.uniform(-1, 1, net.n_links)).astype(np.float32)
        return Model(net, weights, np.zeros(sum(net.layers), np.float32), self.units, self.residual)

    def train_models(
        self, models: Sequence[Model], runs: ArrayLike, rates: ArrayLike, order_seed: int | None
    ) -> tuple[Batch, np.ndarray]:
        """Train one batch, with `models[i]` on the patterns of `runs[i]` at `rates[i]`.

        Return the batch, and its scores with shape (score names, models, checkpoints).
        """
        batch = select_batch_class(models[0].wiring.layers)(models)
        pattern_sets = [
            Patterns(*(transpose_to_lanes(values, runs, batch.capacity) for values in data))
            for data in self.pattern_sets
        ]
        order = PatternOrder(len(pattern_sets[0].inputs), order_seed)
        scores = train_batch(batch, pattern_sets, order, rates, self.schedule)
        if not (is_finite := np.isfinite(scores).all(axis=(0, 2))).all():
            raise FloatingPointError(
                f"the weights overflowed with rate={np.asarray(rates)[is_finite.argmin()]:g}; "
                "lower rate or init, or rescale the inputs"
            )
        return batch, scores


def make_trainer(
    layers: tuple[int, ...],
    run_count: int,
    data: tuple[ArrayLike, ArrayLike],
    test: tuple[ArrayLike, ArrayLike] | None,
    steps: int,
    checkpoints: Iterable[int] | None,
    *,
    anneal: bool = False,
    units: Units = "logistic",
    residual: bool = False,
    score_first: int | None = None,
    shuffle: bool = True,
    stop_below: float = 0,
) -> Trainer:
    """Validate the arguments, which have the meanings that `train` gives them."""
    check_option("units", units, ACTIVATION_MINIMA)
    pattern_sets = [check_patterns(data, run_count, layers)]
    if test is not None:
        pattern_sets.append(check_patterns(test, run_count, layers, "test "))
    scored_count = pattern_count = pattern_sets[0].inputs.shape[1]
    if score_first is not None:
        scored_count = min(check_integer("score_first", score_first, 1), pattern_count)
    checkpoint_steps = _get_checkpoint_steps(steps, pattern_count, checkpoints)
    end_step = int(checkpoint_steps[-1])
    schedule = Schedule(
        checkpoint_steps,
        -(-end_step // ANNEALING_STAGES) if anneal else end_step,
        scored_count,
        float(check_number("stop_below", stop_below, 0, 1)),
    )
    return Trainer(pattern_sets, schedule, units, bool(residual), bool(shuffle))
