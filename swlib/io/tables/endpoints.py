"""Finds the endpoint columns of an edge list: the two that draw on one set of nodes."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np

from swlib._core.formatting import format_values
from swlib._core.messages import Message, Option
from swlib.graphs.cleaning import DataError
from swlib.io.edges import WEIGHT_NAMES, normalize_name
from swlib.io.options import ReadOptions
from swlib.io.parsing import factorize_strings
from swlib.io.tables.cells import is_counter, is_text
from swlib.io.tables.header import find_column, find_named_endpoints, find_numbered_endpoints

_MAX_CANDIDATES = 12
_NOT_ENDPOINT = re.compile(
    "|".join([*WEIGHT_NAMES, "(edge)?id|index|unnamed0|edge|t|time(stamp)?|date|year|"])
)
_FRACTION = re.compile(r"[-+]?\d*[.,]0*[1-9]\d*([eE]-\d+|[eE]\+00)?")
ADJACENCY_ADVICE = Message(
    t", or pass {Option('format', 'adjlist')} if each line has a node and all its neighbours"
)


class _Pair(NamedTuple):
    """Two columns, and the evidence that they are the endpoints."""

    columns: tuple[int, int]
    codes: np.ndarray  # of shape (row count, 2)
    shared_count: int  # of distinct values
    jaccard: float
    has_collisions: bool  # whether rows repeat a value, as independent columns do and edges rarely

    @property
    def score(self) -> float:
        return self.shared_count * self.jaccard

    @property
    def is_convincing(self) -> bool:
        return self.jaccard >= 0.4 and self.shared_count >= 4 and not self.has_collisions

    def describes(self, other: _Pair) -> bool:
        """Return whether these columns are an attribute, such as a class, of `other`'s nodes."""
        keys = other.codes.ravel() * (self.codes.max() + 1) + self.codes.ravel()
        return (
            len(np.unique_values(keys))
            == len(np.unique_values(other.codes.ravel()))
            < 0.8 * len(keys)
        )


def _compare_columns(codes: np.ndarray, columns: tuple[int, int]) -> _Pair:
    pair = codes[:, columns].astype(np.int64)
    first, second = (np.bincount(side, minlength=pair.max() + 1) for side in pair.T)
    shared_count = np.count_nonzero(first * second)
    has_collisions = np.count_nonzero(pair[:, 0] == pair[:, 1]) > first @ second / len(pair) / 3
    jaccard = shared_count / np.count_nonzero(first + second)
    return _Pair(columns, pair, int(shared_count), float(jaccard), bool(has_collisions))


def _has_fractions(cells: np.ndarray) -> bool:
    return any(map(_FRACTION.fullmatch, cells[:200].flat))


def _is_interval(cells: np.ndarray) -> bool:
    """Return whether two columns could be the start and end times of each row."""
    keys = [[(len(cell), cell) for cell in row] for row in cells[:1000]]
    return all(start <= end and end[1][:1].isdigit() for start, end in keys)


def _is_rival(pair: _Pair, default: _Pair, cells: np.ndarray) -> bool:
    """Return whether the evidence for `pair` puts `default` in doubt."""
    default_cells, has_names = cells[:, default.columns], is_text(cells[:50, pair.columns[1]])
    if default.shared_count and pair.describes(default):
        return False
    is_separate = set(pair.columns).isdisjoint(default.columns)
    if is_separate and default.shared_count and default.describes(pair):
        return True
    # Numbers must share more than the few levels that two ratings do.
    overlaps = pair.shared_count >= (8 if pair.has_collisions else 2) and pair.jaccard >= 0.1
    if not default.shared_count or _has_fractions(default_cells):
        return has_names or overlaps
    if default.has_collisions and overlaps and not pair.has_collisions:
        return pair.jaccard > default.jaccard / 2 or pair.shared_count > default.shared_count
    if pair.has_collisions or (is_text(default_cells[:50, 0]) and not has_names):
        return False
    if is_separate and _is_interval(default_cells):
        return has_names or pair.is_convincing
    if pair.is_convincing and is_counter(default_cells[:, 0]):
        return True
    return pair.score > 2 * default.score + 2


def _is_measurement_table(cells: np.ndarray, best: _Pair, pairs: list[_Pair]) -> bool:
    """Return whether `cells` are numbers with a row per node or per time, and not per edge."""
    row_count, column_count = cells.shape
    is_distinctive = sum(pair.jaccard > best.jaccard / 2 for pair in pairs) < 6
    is_plausible = best.shared_count >= 4 and not best.has_collisions and is_distinctive
    if is_plausible or is_text(cells[:50, 1:].ravel()):
        return False
    has_row_names = len(set(cells[:, 0])) == row_count > 4 and is_text(cells[:, 0])
    is_binary = row_count > 2 and set(cells[:, 1:].flat) <= {"0", "1", ""}
    is_wide = column_count > (2 if has_row_names or is_binary else 4)
    return is_wide or _has_fractions(cells[:, best.columns])


def find_endpoint_columns(
    cells: np.ndarray, names: list[str], options: ReadOptions
) -> tuple[int, int]:
    """Return the source and target columns.

    The default is the pair that the header names, or else the first two columns. Another pair
    replaces it if the data is clearly in favour of that pair; doubt is an error.
    """
    if options.ends:
        source, target = (find_column(end, names) for end in options.ends)
        if source == target:
            raise DataError(f"ends must name two different columns, got {options.ends!r}")
        return source, target
    keys, named = list(map(normalize_name, names)), find_named_endpoints(names)
    # "from" and "start" also name times, which start with a digit.
    if named and not (keys[named[0]] in ("from", "start") and cells[0, named[0]][:1].isdigit()):
        return named
    if not (hinted := named or find_numbered_endpoints(names)) and {"id", "label"} <= set(keys):
        raise DataError("it looks like a table of nodes (Id, Label); pass the table of edges")
    usable = [c for c, key in enumerate(keys) if not _NOT_ENDPOINT.fullmatch(key)][:_MAX_CANDIDATES]
    columns = hinted or ((usable[0], usable[1]) if len(usable) > 1 else (0, 1))
    usable = [c for c in usable if all(cells[:200, c]) and not _has_fractions(cells[:, c])]
    if set(usable) <= set(columns) and (named or (len(keys) == 2 and len(usable) == 2)):
        return columns
    usable = sorted({*columns, *usable})
    codes = np.zeros(cells.shape, np.int32)
    codes[:, usable] = factorize_strings(cells[:, usable].ravel())[0].reshape(len(cells), -1)
    default = _compare_columns(codes, columns)
    pairs = [_compare_columns(codes, p) for p in combinations(usable, 2) if set(p) != set(columns)]
    rivals = [pair for pair in pairs if _is_rival(pair, default, cells)]
    best = max(rivals, key=lambda pair: (pair.is_convincing, pair.score), default=default)
    if not named and options.layout is None and _is_measurement_table(cells, best, pairs):
        raise DataError(
            f"it has {len(cells):,} rows and {len(keys):,} columns, so it is not a square "
            "adjacency matrix, and no two columns stand out as endpoints. Project a two-mode "
            "(incidence) table onto one set of nodes, or correlate time series, and save the "
            "resulting square matrix"
        )
    if best is default:
        return columns
    is_unique = all(p is best or not p.is_convincing or p.describes(best) for p in rivals)
    # A row number shares its low values with the node numbers.
    ratio = 0.75 if is_counter(cells[:, columns[0]]) else 0.2
    is_refuted = default.jaccard < ratio * best.jaccard or default.describes(best)
    is_star = np.ptp(default.codes, axis=0).min() == 0 and set(columns) & set(best.columns)
    if best.is_convincing and best.shared_count > 5 and is_unique and is_refuted and not is_star:
        return best.columns
    advice = [
        Message(t"{Option('ends', (a + 1, b + 1))} for {format_values([names[a], names[b]])}")
        for a, b in (best.columns, columns)
    ]
    could_be_adjacency_list = names[0] == "1" and len(set(cells[:, 0])) == len(cells)
    raise DataError(
        t"the endpoint columns are ambiguous; pass {advice[0]}, or {advice[1]}"
        t"{ADJACENCY_ADVICE if could_be_adjacency_list else ''}"
    )
