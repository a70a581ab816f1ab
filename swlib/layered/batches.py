"""Trains one batch of nets: pattern order, learning-rate schedule, scoring and early stopping."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.chunking import get_chunk_size
from swlib._core.jit import inner, kernel
from swlib.layered.lanes import LaneBatch, LaneLinks, present_to_lanes
from swlib.layered.patterns import Patterns
from swlib.layered.units import OPERATION_NANOSECONDS, NeuronState
from swlib.layered.wide import WideBatch, WideLinks, present_to_wide

# Up to this size, 16 nets and all their possible links fit in the CPU cache.
MAX_LANE_NEURONS = 160
_ORDER_BLOCK_SIZE = 2**15
_SCORING_BLOCK_SIZE = 64

type Batch = LaneBatch | WideBatch


def select_batch_class(layers: tuple[int, ...]) -> type[LaneBatch] | type[WideBatch]:
    """Return the batch class whose kernel is faster for nets with these `layers`."""
    return LaneBatch if sum(layers) <= MAX_LANE_NEURONS else WideBatch


def transpose_to_lanes(values: np.ndarray, runs: ArrayLike, capacity: int) -> np.ndarray:
    """Select the pattern sets of `runs`, or the shared set, as (patterns, neurons, lanes or 1)."""
    runs = np.asarray(runs if len(values) > 1 else [0])
    if len(runs) == 1:
        return values[runs[0]].reshape(*values.shape[1:], 1)
    transposed = np.zeros((*values.shape[1:], capacity), np.float32)
    transposed[:, :, : len(runs)] = values[runs].transpose(1, 2, 0)
    return transposed


class PatternOrder:
    """An infinite stream of pattern indices, each once per epoch; shuffled if `seed` is set."""

    def __init__(self, pattern_count: int, seed: int | None) -> None:
        self._rng = None if seed is None else np.random.default_rng(seed)
        self._epoch = np.arange(pattern_count)

    def take_indices(self, max_count: int) -> np.ndarray:
        """Return the next whole epochs, up to the one in which `max_count` indices are reached."""
        epoch_count = -(-min(max_count, _ORDER_BLOCK_SIZE) // len(self._epoch))
        block = np.tile(self._epoch, (epoch_count, 1))
        if self._rng is not None:
            self._rng.permuted(block, axis=1, out=block)
        return block.ravel()


class Schedule(NamedTuple):
    """When a batch changes its rates, is scored and stops."""

    checkpoint_steps: np.ndarray
    stage_length: int  # the rates decay linearly to 0, in stages of this many steps
    scored_count: int  # the number of training patterns that are scored
    stop_below: float


@inner
def _add_scores(
    outputs: np.ndarray, targets: np.ndarray, order: np.ndarray, sums: np.ndarray
) -> None:
    """Add each lane's squared errors and misclassifications to its row of `sums`."""
    width = outputs.shape[1]
    for lane in range(len(sums)):
        target_lane = min(lane, targets.shape[2] - 1)
        squared_error, error_count = sums[lane, 0], 0
        for index, pattern in enumerate(order):
            # A single output is a binary class, with threshold 0.5.
            max_output = max_target = np.float32(0.5 if width == 1 else -1)
            predicted_class = target_class = -1
            for neuron in range(width):
                output = outputs[index, neuron, lane]
                target = targets[pattern, neuron, target_lane]
                squared_error += (output - target) * (output - target)
                predicted_class = neuron if output > max_output else predicted_class
                target_class = neuron if target > max_target else target_class
                max_output, max_target = max(max_output, output), max(max_target, target)
            error_count += predicted_class != target_class
        sums[lane, 0] = squared_error
        sums[lane, 1] += error_count


@inner
def _finish_checkpoint(
    scores: np.ndarray, counts: tuple[int, int], width: int, stop_below: float, rates: np.ndarray
) -> bool:
    """Convert sums to means, zero the rates of nets below `stop_below`, and tell if all are."""
    all_stopped = True
    for lane in range(len(rates)):
        for set_index in range(len(scores)):
            scores[set_index, lane, 0] /= counts[set_index] * width
            scores[set_index, lane, 1] /= counts[set_index]
        if scores[0, lane, 0] < stop_below:
            rates[lane] = 0
        else:
            all_stopped = False
    return all_stopped


class _Progress(NamedTuple):
    """The state that `_advance` keeps between calls, and its scratch arrays."""

    cursor: np.ndarray  # the step, the checkpoint, and the number of its patterns already scored
    rates: np.ndarray  # each net's initial rate, or 0 once it has stopped
    scores: np.ndarray  # shape (checkpoints, pattern sets, nets, 2)
    stage_rates: np.ndarray
    scored_indices: np.ndarray
    outputs: np.ndarray


@kernel
def _advance(
    neurons: NeuronState,
    lane_links: LaneLinks | None,
    wide_links: WideLinks | None,
    pattern_sets: tuple[Patterns, Patterns],
    order: np.ndarray,
    schedule: Schedule,
    progress: _Progress,
    max_count: int,
) -> bool:
    """Present up to `max_count` patterns, and return whether training is complete.

    `order` starts at the current step. Numba compiles only the branch whose links are not None.
    """
    cursor, rates, scores, stage_rates, scored_indices, outputs = progress
    step, checkpoint, scored = cursor[0], cursor[1], cursor[2]
    first_step, end_step = step, schedule.checkpoint_steps[-1]
    counts = schedule.scored_count, len(pattern_sets[1].inputs)
    is_complete = False
    while max_count and not is_complete:
        set_index = int(scored >= counts[0])
        if step < schedule.checkpoint_steps[checkpoint]:
            stage_start = step - step % schedule.stage_length
            stop = min(schedule.checkpoint_steps[checkpoint], stage_start + schedule.stage_length)
            indices, out = order[step - first_step : stop - first_step][:max_count], outputs[:0]
            for lane in range(len(rates)):
                stage_rates[0, lane] = rates[lane] * (1 - stage_start / end_step)
        else:
            indices = scored_indices[scored - set_index * counts[0] : counts[set_index]]
            indices, out = indices[: min(max_count, len(outputs))], outputs
        if not len(indices):
            break
        data = pattern_sets[set_index]
        if lane_links is not None:
            present_to_lanes(neurons, lane_links, data, indices, stage_rates, out)
        if wide_links is not None:
            present_to_wide(neurons, wide_links, data, indices, stage_rates, out)
        max_count -= len(indices)
        if not len(out):
            step += len(indices)
            continue
        _add_scores(out, data.targets, indices, scores[checkpoint, set_index])
        scored += len(indices)
        if scored == counts[0] + counts[1]:
            all_stopped = _finish_checkpoint(
                scores[checkpoint], counts, out.shape[1], schedule.stop_below, rates
            )
            checkpoint, scored = checkpoint + 1, 0
            is_complete = all_stopped or checkpoint == len(scores)
    cursor[0], cursor[1], cursor[2] = step, checkpoint, scored
    return is_complete


def train_batch(
    batch: Batch,
    pattern_sets: list[Patterns],
    order: PatternOrder,
    rates: ArrayLike,
    schedule: Schedule,
) -> np.ndarray:
    """Train on `pattern_sets[0]`, and return scores of shape (2 * sets, nets, checkpoints).

    A kernel call spans many checkpoints, so that threads seldom wait for the GIL.
    """
    data, rates = pattern_sets[0], np.array(rates, float)
    test = pattern_sets[1] if len(pattern_sets) > 1 else Patterns(*(values[:0] for values in data))
    cursor = np.zeros(3, np.int64)
    scores = np.zeros((len(schedule.checkpoint_steps), len(pattern_sets), len(rates), 2))
    progress = _Progress(
        cursor,
        rates,
        scores,
        np.zeros((1, batch.capacity), np.float32),
        np.arange(max(schedule.scored_count, len(test.inputs))),
        np.empty((_SCORING_BLOCK_SIZE, data.targets.shape[1], batch.capacity), np.float32),
    )
    links = (batch.links, None) if isinstance(batch, LaneBatch) else (None, batch.links)
    max_count = get_chunk_size(batch.operation_count * OPERATION_NANOSECONDS)
    indices, is_complete = np.empty(0, np.int64), False
    while not is_complete:
        step = cursor[0]
        if not len(indices):
            indices = order.take_indices(schedule.checkpoint_steps[-1] - step)
        is_complete = _advance(
            batch.neurons, *links, (data, test), indices, schedule, progress, max_count
        )
        indices = indices[cursor[0] - step :]
    scores[cursor[1] :] = scores[cursor[1] - 1]
    return scores.transpose(1, 3, 2, 0).reshape(-1, len(rates), len(scores))
