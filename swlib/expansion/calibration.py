"""Thresholds that give a coding level on a sample of currents, also if the currents have ties."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

# The relative error in the coding level above which calibration warns.
_LEVEL_TOLERANCE = 0.05


class _Candidates(NamedTuple):
    """Per cell, the thresholds that exclude and include the patterns tied at its quantile."""

    excluding: np.ndarray
    including: np.ndarray  # -inf if the cell would respond to every pattern
    response_counts: np.ndarray  # with the tie excluded
    tie_sizes: np.ndarray  # 0 if no tie keeps the cell from its target


def _compute_midpoints(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return values in [low, high): `low` if `high` is infinite or the adjacent float32."""
    midpoints = low / 2 + high / 2
    return np.where(midpoints < high, midpoints, low)


def _find_candidates(currents: np.ndarray, coding_level: float) -> _Candidates:
    # Hazen's rule interpolates between the highest inactive and the lowest active current.
    excluding = np.quantile(currents, 1 - coding_level, axis=1, method="hazen").astype(np.float32)
    response_counts = np.count_nonzero(currents > excluding[:, None], axis=1)
    including, tie_sizes = np.full_like(excluding, -np.inf), np.zeros_like(response_counts)
    cells = np.flatnonzero(response_counts < coding_level * currents.shape[1] - 0.5)
    rows, quantiles = currents[cells], excluding[cells]
    sizes = np.count_nonzero(rows == quantiles[:, None], axis=1)
    below = rows.max(axis=1, where=rows < quantiles[:, None], initial=-np.inf)
    above = rows.min(axis=1, where=rows > quantiles[:, None], initial=np.inf)
    tie_sizes[cells] = np.where(sizes > 1, sizes, 0)
    # A threshold between two currents is insensitive to rounding, which in BLAS depends on the
    # batch. A tie of two also occurs in continuous data, by rounding, and keeps its quantile.
    including[cells] = _compute_midpoints(below, quantiles)
    excluding[cells] = np.where(sizes > 2, _compute_midpoints(quantiles, above), quantiles)
    return _Candidates(excluding, including, response_counts, tie_sizes)


def calibrate_thresholds(
    current_blocks: Iterable[np.ndarray], pattern_count: int, coding_level: float
) -> np.ndarray:
    """Return a threshold per cell, from blocks of currents of shape (cells, `pattern_count`).

    A cell responds to all of the patterns tied at its quantile or to none. The largest-remainder
    method selects the cells that respond, so that the mean over cells meets `coding_level`.
    """
    blocks = [_find_candidates(currents, coding_level) for currents in current_blocks]
    thresholds, including, response_counts, tie_sizes = map(
        np.concatenate, zip(*blocks, strict=True)
    )
    deficits = np.where(tie_sizes > 0, coding_level * pattern_count - response_counts, 0)
    # A constant response carries no information: silent cells go first, and none is saturated.
    cells = np.flatnonzero((tie_sizes > 0) & np.isfinite(including))
    cells = cells[np.lexsort((-deficits[cells] / tie_sizes[cells], response_counts[cells] > 0))]
    added_counts = np.append(0, tie_sizes[cells].cumsum())
    errors = np.abs(added_counts - deficits.sum())
    cell_count = errors.argmin()
    thresholds[cells[:cell_count]] = including[cells[:cell_count]]
    total_count = pattern_count * len(thresholds)
    if errors[cell_count] > _LEVEL_TOLERANCE * coding_level * total_count:
        level = (response_counts.sum() + added_counts[cell_count]) / total_count
        warnings.warn(
            f"coding_level={coding_level:g} is unattainable on these patterns: the mean response "
            f"is {level:.3g}, because {np.count_nonzero(tie_sizes):,} of {len(thresholds):,} cells "
            "have tied currents; drop constant columns, increase k or use normal weights",
            skip_file_prefixes=(str(Path(__file__).parent),),
        )
    return thresholds
