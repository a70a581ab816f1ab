"""The k-winners-take-all steps of the Levy minimal model."""

from typing import NamedTuple

import numpy as np

from swlib._core.jit import inner, kernel
from swlib.hexagonal.synapses import (
    DRIVEN,
    EARLY,
    LATE,
    Inputs,
    Synapses,
    initialise_phase,
    toggle_neuron,
    update_weights,
)

# A smaller factor changes no weight by more than rounding does, and could underflow.
_MIN_FACTOR = 1e-30
# Sufficient to separate any two keys that differ by more than rounding error.
_MAX_BISECTIONS = 128
_WORD_BYTES = 8
_MAX_INT32 = np.int32(2**31 - 1)


class Trials(NamedTuple):
    """A batch of trials, each with a row of `bias`.

    `bias` is added to the excitation: it breaks ties, and is -inf for a neuron that is not free.
    """

    steps: int
    rate: float
    driven_count: int
    max_winners: int
    bias: np.ndarray


class Workspace(NamedTuple):
    """The state between steps, and scratch arrays.

    `winners` masks the free neurons that fire, `firing` lists the driven neurons and then the
    winners, and `phase_count[0]` counts the phases that are initialised. `flags` is a mask that
    is padded to a multiple of 8 bytes, and `flag_words` is its uint64 view.
    """

    winners: np.ndarray
    firing: np.ndarray
    phase_count: np.ndarray
    keys: np.ndarray
    coarse_keys: np.ndarray
    flagged: np.ndarray
    flags: np.ndarray
    flag_words: np.ndarray


def make_workspace(n: int, driven_indices: np.ndarray) -> Workspace:
    """Return the workspace for `n` neurons, before the first trial."""
    flags = np.zeros(n + _WORD_BYTES - n % _WORD_BYTES, np.bool_)
    firing, flagged = np.empty((2, len(flags)), np.uint32)
    firing[: len(driven_indices)] = driven_indices
    winners, phase_count = np.zeros(n, np.bool_), np.zeros(1, np.int64)
    keys = np.empty(n), np.empty(n, np.int32)
    return Workspace(winners, firing, phase_count, *keys, flagged, flags, flags.view(np.uint64))


@inner
def _list_flagged(workspace: Workspace, out: np.ndarray) -> int:
    """Write the indices of the true `flags` to `out`, which needs one spare entry; count them."""
    count = np.uint64(0)
    for word in range(len(workspace.flag_words)):
        if workspace.flag_words[word]:
            for offset in range(_WORD_BYTES):
                out[count] = index = np.uint64(word * _WORD_BYTES + offset)
                count += np.uint64(workspace.flags[index])
    return int(np.int64(count))


@inner
def _flag_differences(workspace: Workspace, active: np.ndarray) -> bool:
    """Flag the neurons at which `active` and the winners differ, and return whether any does."""
    differs = False
    for j in range(len(active)):
        workspace.flags[j] = flag = active[j] != workspace.winners[j]
        differs |= flag
    return differs


@inner
def _count_above(keys: np.ndarray, threshold: float) -> int:
    count = 0
    for j in range(len(keys)):
        count += keys[j] > threshold
    return count


@inner
def _count_true(mask: np.ndarray) -> int:
    count = np.int32(0)
    for j in range(len(mask)):
        count = np.int32(count + mask[j])
    return int(count)


@inner
def _compute_key(synapses: Synapses, inputs: Inputs, phase: int, bias: np.ndarray, j: int) -> float:
    """Return the excitation of neuron `j` plus its bias, or -inf if it has no active input."""
    count = inputs.active_count[phase, j]
    key = synapses.scale[j] * (inputs.weight_sum[phase, j] + count * synapses.base[j]) + bias[j]
    return key + (0.0 if count > 0 else -np.inf)  # a conditional load would not be vectorised


@inner
def _find_threshold(keys: np.ndarray, max_count: int) -> float:
    """Return a value that only the `max_count` largest `keys` exceed. Overwrites tied keys."""
    low, high, count_above_low = np.inf, -np.inf, len(keys)
    for key in keys:
        low, high = min(low, key - 1), max(high, key)
    for _ in range(_MAX_BISECTIONS):
        if count_above_low <= max_count:
            return low
        middle = (low + high) / 2
        count = _count_above(keys, middle)
        if count >= max_count:
            low, count_above_low = middle, count
        else:
            high = middle
    for index in range(len(keys)):  # some keys are equal even with their bias
        if count_above_low > max_count and low < keys[index] <= high:
            keys[index] = low
            count_above_low -= 1
    return low


@inner
def _select_winners(
    synapses: Synapses, inputs: Inputs, workspace: Workspace, phase: int, bias: np.ndarray,
    expected: np.ndarray, max_winners: int,
) -> None:  # fmt: skip
    """Mark the neurons with the `max_winners` largest finite keys as the winners.

    `expected`, a mask of up to `max_winners` neurons, affects only the speed. A key above all
    keys outside it wins, and if it is full, a key below all keys inside it loses. Only the
    remaining candidates are searched.
    """
    winners, coarse_keys = workspace.winners, workspace.coarse_keys
    for j in range(len(winners)):
        # Positive floats are ordered as their bits, whose minimum and maximum are vectorised.
        bits = np.float32(1 + _compute_key(synapses, inputs, phase, bias, j)).view(np.int32)
        coarse_keys[j] = max(bits, np.int32(0))
    low, high = _MAX_INT32, np.int32(0)
    for j in range(len(winners)):
        outside_bits = np.int32((np.int64(expected[j]) - 1) & _MAX_INT32)
        low = min(low, np.int32(coarse_keys[j] | outside_bits))
        high = max(high, np.int32(coarse_keys[j] & outside_bits))
    low = max(low, np.int32(1)) if _count_true(expected) == max_winners else np.int32(1)
    for j in range(len(winners)):
        winners[j] = coarse_keys[j] > high
        workspace.flags[j] = (low <= coarse_keys[j]) & (coarse_keys[j] <= high)
    candidates = workspace.flagged[: _list_flagged(workspace, workspace.flagged)]
    keys = workspace.keys[: len(candidates)]
    for index, j in enumerate(candidates):
        keys[index] = _compute_key(synapses, inputs, phase, bias, j)
    threshold = _find_threshold(keys, max_winners - _count_true(winners))
    for index, j in enumerate(candidates):
        winners[j] = keys[index] > threshold


@inner
def _set_inputs(
    synapses: Synapses, inputs: Inputs, workspace: Workspace, driven_count: int, phase: int
) -> None:
    """Make the neurons that fired at the previous step the active inputs of `phase`."""
    is_first_use = phase == workspace.phase_count[0]
    workspace.phase_count[0] += is_first_use
    if phase == DRIVEN:
        toggled = workspace.firing[: driven_count * is_first_use]
    else:
        if is_first_use:
            initialise_phase(inputs, phase)
        _flag_differences(workspace, inputs.active[phase])
        toggled = workspace.flagged[: _list_flagged(workspace, workspace.flagged)]
    for neuron in toggled:
        toggle_neuron(synapses, inputs, phase, neuron, not is_first_use)


@kernel
def run_steps(
    synapses: Synapses, inputs: Inputs, workspace: Workspace, trials: Trials, start: int,
    max_count: int,
) -> int:  # fmt: skip
    """Compute up to `max_count` steps from `start`, and return the index of the next.

    Steps are indexed consecutively through `trials`. Once the firing converges, the rest of a
    trial counts as one step.
    """
    winners, driven_count = workspace.winners, trials.driven_count
    for _ in range(max_count):
        trial, step = divmod(start, trials.steps)
        if trial == len(trials.bias):
            break
        phase, step_count = min(step - 1, LATE), 1
        if step == 0:
            winners[:] = False
        else:
            _set_inputs(synapses, inputs, workspace, driven_count, phase)
            # The winners should be close to those of this step in the previous trial.
            expected = inputs.active[max(min(step, LATE, workspace.phase_count[0] - 1), EARLY)]
            bias = trials.bias[trial]
            _select_winners(synapses, inputs, workspace, phase, bias, expected, trials.max_winners)
            # At a fixed point, learning can only raise the winners' excitation, so the winners
            # stay the same and the remaining updates have a closed form.
            if phase != DRIVEN and not _flag_differences(workspace, inputs.active[phase]):
                step_count = trials.steps - step
        if trials.rate > 0:
            for j in range(len(winners)):
                workspace.flags[j] = winners[j]
            firing_count = driven_count + _list_flagged(workspace, workspace.firing[driven_count:])
            factor = max((1 - trials.rate) ** step_count, _MIN_FACTOR)
            update_weights(synapses, inputs, phase, workspace.firing[:firing_count], factor)
        start += step_count
    return start
