"""The recall experiment, and the separation at which its success rate is 50%."""

import bisect
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from swlib._core.validation import Seed, check_finite_array, check_integer, check_list, make_rng
from swlib.graphs.convert import GraphLike
from swlib.hexagonal.network import LevyNetwork
from swlib.hexagonal.patterns import get_valid_separations, two_part_pattern
from swlib.hexagonal.torus import HexTorus
from swlib.hexagonal.wiring import check_graph_on_torus

MAX_PATTERNS = 100_000
# The search stops when the success rate is this close to 1 at one end and to 0 at the other.
_TAIL_PROBABILITY = 0.25


def recall_experiment(
    torus: HexTorus,
    graph: GraphLike,
    separation: float,
    external: float,
    *,
    trials: int = 20,
    steps: int = 50,
    activity: float = 0.1,
    seed: Seed = None,
    **learning: float,
) -> dict[str, float | bool]:
    """Train a new `LevyNetwork` on a random two-part pattern, then cue it with one part.

    Parameters
    ----------
    torus
        The grid.
    graph
        The synapses, with one node per neuron of `torus`.
    separation, external
        As for `two_part_pattern`.
    trials
        Number of training trials; 0 tests the untrained network.
    steps
        Number of steps per trial, in training and in recall.
    activity
        Fraction of the neurons that fire per step, from 0 to 1.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.
    **learning
        `rate` and `initial_weight`, passed to `LevyNetwork`.

    Returns
    -------
    dict
        `distance` (the exact distance between the centres), `recalled` (the fraction of the
        target that fires at the last step) and `success` (whether `recalled` >= 0.5).

    Raises
    ------
    ValueError
        If the sizes of `graph` and `torus` differ, or a parameter is out of range.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus, gaussian_wiring, recall_experiment
    >>> torus = HexTorus(20)
    >>> graph = gaussian_wiring(torus, radius=7, seed=0)
    >>> [recall_experiment(torus, graph, s, 0.1, seed=0)["success"] for s in (10, 20)]
    [True, False]
    """
    rng = make_rng(seed)
    network = LevyNetwork(check_graph_on_torus(torus, graph), activity=activity, **learning)
    pattern = two_part_pattern(torus, separation, external, activity=activity, seed=rng)
    network.train(pattern.neurons, trials, steps, seed=rng)
    recalled = float(network.recall(pattern.cue, steps, seed=rng)[pattern.target].mean())
    distance = float(torus.distance(*pattern.centres))
    return {"distance": distance, "recalled": recalled, "success": recalled >= 0.5}


def search_separations(
    torus: HexTorus,
    graphs: Iterable[GraphLike],
    external: float,
    *,
    patterns: int = 4,
    activity: float = 0.1,
    seed: Seed = None,
    **options: Any,
) -> pd.DataFrame:
    """Run `recall_experiment` at the integer separations around the 50% success point.

    A bisection over single experiments, which are not reported, finds the starting separation.
    The interval then expands until the success rate is >= 75% at its lower end and <= 25% at its
    upper end, or it reaches the limits of the valid separations. The search assumes that the
    success rate decreases with separation.

    Parameters
    ----------
    torus
        The grid.
    graphs
        One or more graphs, each with one node per neuron of `torus`.
    external
        As for `two_part_pattern`.
    patterns
        Number of experiments per graph and separation, from 1 to 100,000.
    activity
        Fraction of the neurons that fire per step, from 0 to 1.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.
    **options
        `trials`, `steps`, `rate` and `initial_weight`, passed to `recall_experiment`.

    Returns
    -------
    pandas.DataFrame
        One row per experiment, sorted by separation, with columns `separation`, `topology`
        (index into `graphs`), `pattern` (repeat index), `distance`, `recalled` and `success`.

    Raises
    ------
    TypeError
        If `graphs` is a single graph or not iterable.
    ValueError
        If `graphs` is empty, a graph's size differs from that of `torus`, or a parameter is out
        of range.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus, gaussian_wiring, half_point, search_separations
    >>> torus = HexTorus(20)
    >>> runs = search_separations(torus, [gaussian_wiring(torus, 7, seed=0)], 0.1, seed=0)
    >>> 10 < half_point(runs.separation, runs.success) < 20
    True
    """

    if not isinstance(graphs, Iterable) or hasattr(graphs, "shape") or hasattr(graphs, "edges"):
        raise TypeError(
            f"graphs must be a list of graphs, got {type(graphs).__name__}; "
            "for one graph, pass [graph]"
        )
    topologies = [
        check_graph_on_torus(torus, graph) for graph in check_list("graphs", graphs, MAX_PATTERNS)
    ]
    check_integer("the number of graphs", len(topologies), 1)
    patterns, rng = check_integer("patterns", patterns, 1, MAX_PATTERNS), make_rng(seed)
    valid_separations = get_valid_separations(torus, external, activity)
    rows: list[dict[str, float | bool]] = []

    def run_experiment(separation: int, topology: int = 0) -> dict[str, float | bool]:
        graph = topologies[topology]
        return recall_experiment(
            torus, graph, separation, external, activity=activity, seed=rng, **options
        )

    def measure_success_rate(separation: int) -> float:
        batch = [
            {"separation": separation, "topology": topology, "pattern": pattern}
            | run_experiment(separation, topology)
            for topology, pattern in np.ndindex(len(topologies), patterns)
        ]
        rows.extend(batch)
        return sum(row["success"] for row in batch) / len(batch)

    first_failure = bisect.bisect(
        valid_separations, False, key=lambda s: not run_experiment(s)["success"]
    )
    low = high = min(valid_separations.start + first_failure, valid_separations.stop - 1)
    low_success_rate = high_success_rate = measure_success_rate(low)
    while low_success_rate < 1 - _TAIL_PROBABILITY and low - 1 in valid_separations:
        low -= 1
        low_success_rate = measure_success_rate(low)
    while high_success_rate > _TAIL_PROBABILITY and high + 1 in valid_separations:
        high += 1
        high_success_rate = measure_success_rate(high)
    return pd.DataFrame(rows).sort_values("separation", kind="stable", ignore_index=True)


def half_point(separation: ArrayLike, success: ArrayLike) -> float:
    """Return the separation at which the success rate is 50%.

    `success` is averaged at each distinct separation. The result is where that mean equals 1/2,
    or otherwise where its linear interpolation crosses 1/2. Multiple solutions are averaged.

    Parameters
    ----------
    separation
        1-D array of separations, in any order, possibly repeated.
    success
        Boolean outcomes or success rates from 0 to 1, with the shape of `separation`.

    Returns
    -------
    float
        The separation; NaN if the success rate never crosses 1/2.

    Raises
    ------
    ValueError
        If the arrays are empty, not finite or of different lengths, or `success` is out of
        range.

    Examples
    --------
    >>> from swlib.hexagonal import half_point
    >>> half_point([30, 31, 32], [1.0, 0.75, 0.25])
    31.5
    """
    separations = check_finite_array("separation", separation, 1).astype(float)
    outcomes = check_finite_array("success", success, 1).astype(float)
    if len(separations) != len(outcomes):
        raise ValueError(
            "separation and success must have equal lengths, "
            f"got {len(separations)} and {len(outcomes)}"
        )
    if (invalid := outcomes[(outcomes < 0) | (outcomes > 1)]).size:
        raise ValueError(f"success must be from 0 to 1, not percentages, got {invalid[0]:g}")
    distinct_separations, inverse = np.unique(separations, return_inverse=True)
    excess = np.bincount(inverse, outcomes) / np.bincount(inverse) - 0.5
    crossings = distinct_separations[np.abs(excess) < 1e-12]
    if not crossings.size:
        left = np.flatnonzero(excess[:-1] * excess[1:] < 0)
        crossings = (
            distinct_separations[left]
            - excess[left] * np.diff(distinct_separations)[left] / np.diff(excess)[left]
        )
    return float(crossings.mean()) if crossings.size else math.nan
