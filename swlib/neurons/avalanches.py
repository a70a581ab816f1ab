"""Neuronal avalanches: a branching process, its exact size distribution, and detection."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd
lazy from scipy.stats import binom

from swlib._core.jit import kernel
from swlib._core.validation import (
    Seed,
    as_kernel_array,
    check_finite_array,
    check_integer,
    check_number,
    convert_to_array,
    make_rng,
)
from swlib.graphs.adjacency import Adjacency, get_adjacency
from swlib.graphs.convert import GraphLike, check_nonempty_graph

MAX_AVALANCHES = 10_000_000
MAX_SIZE = 10_000_000
MAX_SPIKES = 50_000_000
GAP_STEPS = 100  # steps without spikes between avalanches, after the refractory period
_SPIKES_PER_CALL = 2**18


class _Network(NamedTuple):
    arcs: Adjacency
    hazard: np.ndarray  # per unit, -log of the probability that an outgoing arc does not transmit
    ready_step: np.ndarray  # the first step at which each unit can fire again
    refractory: int
    max_size: int


class _Batch(NamedTuple):
    times: np.ndarray
    units: np.ndarray
    ends: np.ndarray  # the exclusive end index of each avalanche's spikes


@kernel
def _simulate_avalanches(
    network: _Network, out: _Batch, max_count: int, start_step: int, rng: np.random.Generator
) -> int:
    """Write up to `max_count` avalanches from `start_step` to `out`, and return their count."""
    (indptr, indices), (times, units, ends) = network.arcs, out
    n, spike_count = len(network.ready_step), 0
    # One exponential variate gives the number of arcs to skip before the next transmission.
    residual_hazard = rng.standard_exponential()
    for avalanche in range(max_count):
        first_spike = spike_count
        times[spike_count] = start_step
        units[spike_count] = min(int(rng.random() * n), n - 1)
        network.ready_step[units[spike_count]] = start_step + network.refractory + 1
        spike_count += 1
        spike = first_spike
        while spike < spike_count and spike_count - first_spike < network.max_size:
            unit, step = np.uint32(units[spike]), times[spike] + 1
            arc, stop, hazard = np.int64(indptr[unit]), indptr[unit + 1], network.hazard[unit]
            while arc < stop and spike_count - first_spike < network.max_size:
                if residual_hazard >= (stop - arc) * hazard:
                    residual_hazard -= (stop - arc) * hazard
                    break
                arc = min(arc + int(residual_hazard / hazard) + 1, stop)
                residual_hazard = rng.standard_exponential()
                target = indices[arc - 1]
                if network.ready_step[target] <= step:
                    network.ready_step[target] = step + network.refractory + 1
                    times[spike_count], units[spike_count] = step, target
                    spike_count += 1
            spike += 1
        ends[avalanche] = spike_count
        start_step = times[spike_count - 1] + network.refractory + GAP_STEPS + 1
        if spike_count >= _SPIKES_PER_CALL:
            return avalanche + 1
    return max_count


def _iter_batches(
    graph: GraphLike, ratio: float, count: int, refractory: int, max_size: int, seed: Seed
) -> Iterator[_Batch]:
    g = check_nonempty_graph(graph)
    ratio = check_number("ratio", ratio, 0, int(g.degrees.max()))
    count = check_integer("count", count, 1, MAX_AVALANCHES)
    with np.errstate(divide="ignore"):
        hazard = -np.log1p(-np.minimum(ratio / np.maximum(g.degrees, 1), 1))
    network = _Network(
        get_adjacency(g),
        hazard,
        np.zeros(g.n_nodes, np.int64),
        check_integer("refractory", refractory, 0, MAX_SIZE),
        check_integer("max_size", max_size, 1, MAX_SIZE),
    )
    rng, start_step, buffer_size = make_rng(seed), 0, _SPIKES_PER_CALL + network.max_size
    while count:
        out = _Batch(
            np.empty(buffer_size, np.int64),
            np.empty(buffer_size, np.int32),
            np.empty(buffer_size, np.int64),
        )
        avalanche_count = _simulate_avalanches(network, out, count, start_step, rng)
        spike_count = out.ends[avalanche_count - 1]
        yield _Batch(out.times[:spike_count], out.units[:spike_count], out.ends[:avalanche_count])
        count -= avalanche_count
        start_step = int(out.times[spike_count - 1]) + network.refractory + GAP_STEPS + 1


def branching_avalanches(
    graph: GraphLike,
    ratio: float,
    count: int,
    *,
    refractory: int = 1,
    max_size: int = 10_000,
    seed: Seed = None,
) -> pd.DataFrame:
    """Simulate avalanches of a branching process, and return their sizes and durations.

    Each avalanche starts at one random unit of a network at rest. A spike in a unit of out-degree
    k fires each target at the next step with probability min(1, ratio / k), unless the target
    is refractory.

    Parameters
    ----------
    graph
        The network. An undirected edge transmits in both directions; weights are ignored.
    ratio
        Branching ratio, from 0 to the maximum out-degree.
    count
        Number of avalanches, from 1 to 10,000,000.
    refractory
        Number of steps after a spike during which a unit cannot fire.
    max_size
        Number of spikes at which an avalanche is truncated, from 1 to 10,000,000.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    pandas.DataFrame
        One row per avalanche, with columns `size` (spikes), `duration` (steps) and `capped`
        (whether the size reached `max_size`).

    Raises
    ------
    ValueError
        If `graph` has no nodes or a parameter is out of range.

    References
    ----------
    Beggs, J. M. and Plenz, D. (2003). Neuronal avalanches in neocortical circuits. Journal of
    Neuroscience 23, 11167-11177.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import branching_avalanches
    >>> cycle = sw.Graph(3, [(0, 1), (1, 2), (2, 0)], directed=True)
    >>> branching_avalanches(cycle, 1.0, 1, refractory=3, seed=0)
       size  duration  capped
    0     3         3   False
    """

    sizes, durations = [], []
    for times, _, ends in _iter_batches(graph, ratio, count, refractory, max_size, seed):
        sizes.append(np.diff(ends, prepend=0))
        durations.append(times[ends - 1] - times[ends - sizes[-1]] + 1)
    size = np.concatenate(sizes)
    return pd.DataFrame(
        {"size": size, "duration": np.concatenate(durations), "capped": size == max_size}
    )


def branching_spikes(
    graph: GraphLike,
    ratio: float,
    count: int,
    *,
    refractory: int = 1,
    max_size: int = 10_000,
    seed: Seed = None,
) -> pd.DataFrame:
    """Simulate avalanches of a branching process, and return every spike.

    Equal arguments give the same run as `branching_avalanches`. At least 100 steps without
    spikes separate consecutive avalanches.

    Parameters
    ----------
    graph, ratio, count, refractory, max_size, seed
        As for `branching_avalanches`.

    Returns
    -------
    pandas.DataFrame
        One row per spike, in time order, with columns `time` (step) and `unit` (node index).

    Raises
    ------
    ValueError
        If `graph` has no nodes, a parameter is out of range, or the run exceeds 50,000,000
        spikes.

    Examples
    --------
    >>> import swlib as sw
    >>> from swlib.neurons import branching_spikes
    >>> cycle = sw.Graph(3, [(0, 1), (1, 2), (2, 0)], directed=True)
    >>> branching_spikes(cycle, 1.0, 1, refractory=3, seed=0).time.tolist()
    [0, 1, 2]
    """

    batches, spike_count = [], 0
    for batch in _iter_batches(graph, ratio, count, refractory, max_size, seed):
        spike_count += len(batch.times)
        if spike_count > MAX_SPIKES:
            raise ValueError(
                f"count={count} and max_size={max_size} give more than {MAX_SPIKES:,} spikes; "
                "lower count or max_size"
            )
        batches.append(batch[:2])
    time, unit = map(np.concatenate, zip(*batches, strict=True))
    return pd.DataFrame({"time": time, "unit": unit}, copy=False)


def avalanche_size_law(sizes: ArrayLike, ratio: float, degree: int) -> np.ndarray:
    """Return the exact avalanche size distribution on an infinite regular tree.

    P(s) = Binomial(s - 1; degree s, ratio / degree) / s. At ratio 1 it decays as s^(-3/2).
    Above 1 it sums to less than 1; the remainder is the probability of an infinite avalanche.

    Parameters
    ----------
    sizes
        1-D array of integer sizes >= 1.
    ratio
        Branching ratio, from 0 to `degree`.
    degree
        Number of children of each node, >= 1.

    Returns
    -------
    numpy.ndarray
        The probability of each entry of `sizes`.

    Raises
    ------
    ValueError
        If a size is not a positive integer, or a parameter is out of range.

    Examples
    --------
    >>> from swlib.neurons import avalanche_size_law
    >>> avalanche_size_law([1, 2, 3], 1.0, 2).round(6).tolist()
    [0.25, 0.125, 0.078125]
    """

    degree = check_integer("degree", degree, 1, MAX_SIZE)
    ratio = check_number("ratio", ratio, 0, degree)
    s = check_finite_array("sizes", sizes, 1, 2**53).astype(float)
    if (invalid := s[(s < 1) | (s != np.floor(s))]).size:
        raise ValueError(f"sizes must be integers >= 1, got {invalid[0]}")
    return binom.pmf(s - 1, degree * s, ratio / degree) / s


@kernel
def _find_occupied_runs(times: np.ndarray, channels: np.ndarray, width: float) -> tuple:
    """Return the start, duration, size and channel count of each run of occupied bins."""
    # A boundary precedes each run and follows the last. Its row holds the cumulative event and
    # channel counts, and the indices of the occupied bins before and after it.
    boundaries = np.empty((len(times) + 1, 4))
    last_run = np.zeros(channels.max() + 1, np.int64)
    run_count = channel_total = 0
    previous_bin = -np.inf
    for event in range(len(times)):
        current_bin, channel = np.floor(times[event] / width), np.uint64(channels[event])
        # An unconditional store is faster than an unpredictable branch.
        index = np.uint64(run_count)
        boundaries[index, 0], boundaries[index, 1] = event, channel_total
        boundaries[index, 2], boundaries[index, 3] = previous_bin, current_bin
        run_count += current_bin > previous_bin + 1
        channel_total += last_run[channel] != run_count
        last_run[channel], previous_bin = run_count, current_bin
    boundaries[run_count, 0], boundaries[run_count, 1] = len(times), channel_total
    boundaries[run_count, 2] = previous_bin
    start, counts = np.empty(run_count), np.empty((3, run_count), np.int64)
    for run in range(run_count):
        start[run] = boundaries[run, 3] * width
        counts[0, run] = boundaries[run + 1, 2] - boundaries[run, 3] + 1
        counts[1, run] = boundaries[run + 1, 0] - boundaries[run, 0]
        counts[2, run] = boundaries[run + 1, 1] - boundaries[run, 1]
    return start, counts[0], counts[1], counts[2]


def find_avalanches(times: ArrayLike, channels: ArrayLike, width: float) -> pd.DataFrame:
    """Segment a recording into avalanches: maximal runs of non-empty time bins.

    Bin b covers the interval [b width, (b + 1) width).

    Parameters
    ----------
    times
        1-D array of event times, in any order.
    channels
        The electrode or unit of each event, as a number or a string; same shape as `times`.
    width
        Bin width, > 0, in the unit of `times`.

    Returns
    -------
    pandas.DataFrame
        One row per avalanche, with columns `start` (in the unit of `times`), `duration` (bins),
        `size` (events) and `channels` (number of distinct channels).

    Raises
    ------
    ValueError
        If `times` is empty or not finite, the shapes differ, a channel is missing, or `width`
        is not positive or gives 2**53 bins or more.

    References
    ----------
    Beggs, J. M. and Plenz, D. (2003). Neuronal avalanches in neocortical circuits. Journal of
    Neuroscience 23, 11167-11177.

    Examples
    --------
    >>> from swlib.neurons import find_avalanches
    >>> find_avalanches([0.5, 1.2, 1.7, 5.0], [0, 1, 0, 2], 1.0)
       start  duration  size  channels
    0    0.0         2     3         2
    1    5.0         1     1         1
    """

    event_times = as_kernel_array(check_finite_array("times", times, 1), np.float64)
    channel_codes = convert_to_array("channels", channels)
    if channel_codes.shape != event_times.shape:
        raise ValueError(
            f"channels must have the shape of times, {event_times.shape}, got {channel_codes.shape}"
        )
    if channel_codes.dtype.kind == "c":
        raise ValueError(
            f"channels must be real numbers or strings, got dtype {channel_codes.dtype}"
        )
    if (
        channel_codes.dtype.kind not in "iu"
        or not 0 <= channel_codes.min() <= channel_codes.max() < len(channel_codes)
    ):
        channel_codes = pd.factorize(channel_codes)[0]
        if channel_codes.min() < 0:
            raise ValueError(f"channels[{channel_codes.argmin()}] is missing")
    if (event_times[1:] < event_times[:-1]).any():
        order = np.argsort(event_times)
        event_times = as_kernel_array(event_times[order], np.float64)
        channel_codes = channel_codes[order]
    width = check_number("width", width)
    if not max(-float(event_times[0]), float(event_times[-1])) < width * 2**53:
        raise ValueError(f"width must be > 0 and give fewer than 2**53 bins, got {width}")
    columns = _find_occupied_runs(event_times, as_kernel_array(channel_codes, np.int64), width)
    names = ("start", "duration", "size", "channels")
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
