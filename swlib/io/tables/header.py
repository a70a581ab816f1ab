"""Finds the header of an edge list, and columns by name."""

import re
from collections.abc import Sequence

import numpy as np

from swlib._core.formatting import format_value, format_values
from swlib._core.messages import Option
from swlib.graphs.cleaning import DataError
from swlib.io.edges import WEIGHT_NAMES, normalize_name
from swlib.io.options import ReadOptions
from swlib.io.parsing import NUMBER
from swlib.io.tables.cells import Table, is_value

type Names = Sequence[str] | np.ndarray

_ENDPOINT_NAMES = (
    "source/target from/to src/dst src/dest src/tgt src/trg source/destination origin/destination "
    "origin/dest sender/receiver sender/recipient pre/post presynaptic/postsynaptic tail/head "
    "parent/child ego/alter row/col row/column start/end"
)


def find_named_endpoints(names: Names) -> tuple[int, int] | None:
    """Return the columns whose `names` are a conventional pair, such as source and target."""
    exact = [normalize_name(name) for name in names[:100]]
    stems = [re.sub(r"(node|neuron|vertex)?(id|name|label)?$", "", key) for key in exact]
    for keys in (exact, stems):
        for tail, head in (pair.split("/") for pair in _ENDPOINT_NAMES.split()):
            if tail in keys and head in keys:
                return keys.index(tail), keys.index(head)
    return None


def find_numbered_endpoints(names: Names) -> tuple[int, int] | None:
    """Return the columns with names such as node1 and node2, or u and v, which nodes have too."""
    keys = [normalize_name(name) for name in names[:100]]
    for column, key in enumerate(keys):
        last = {"1": "2", "a": "b"} if len(key) > 1 else {"u": "v", "i": "j"}
        if key[-1:] in last and (other := key[:-1] + last[key[-1]]) in keys:
            return column, keys.index(other)
    return None


def find_column(column: str | int, names: list[str]) -> int:
    """Return the index of `column`, which is a name or a number from 1."""
    keys = list(map(normalize_name, names))
    if isinstance(column, str) and normalize_name(column) in keys:
        return names.index(column) if column in names else keys.index(normalize_name(column))
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    raise DataError(f"it has no column {format_value(column)}, only {format_values(names)}")


def find_commented_header(table: Table) -> list[str] | None:
    """Return the column names in the last comment, where SNAP and NumPy write them."""
    names = re.split(r"\s*[,;|]\s*|\s+", table.comments.rpartition("\n")[2].lstrip('#%" '))
    has_endpoints = find_named_endpoints(names) or find_numbered_endpoints(names)
    return names if len(names) == table.cells.shape[1] and has_endpoints else None


def has_header(table: Table, options: ReadOptions) -> bool:
    """Return whether the first row is a header: whether it is unlike the rows below it."""
    first, rest = table.cells[0], table.cells[1:]
    if options.header is not None:
        return options.header
    names_ends = any(end in first for end in options.ends or () if not str(end).isdigit())
    if (
        names_ends
        or find_named_endpoints(first)
        or (not first[0] and all(first[1:]) and len(first) > 2)
    ):
        return True
    if not len(rest):
        return bool(find_numbered_endpoints(first))
    is_numeric = [any(column) and all(map(is_value, column)) for column in rest[:1000].T]
    values = set(rest[:, : 1 + max(1, *np.flatnonzero(np.logical_not(is_numeric)), 0)].flat)
    is_edge = all(name in values or NUMBER.fullmatch(name) for name in first[:2])
    above_numbers = [name for name, numeric in zip(first, is_numeric, strict=True) if numeric]
    if any(
        name.lower() in WEIGHT_NAMES or not (is_edge or is_value(name)) for name in above_numbers
    ):
        return True
    reason = "occurs in no other line"
    if (
        first[1] == str(len(rest))
        and first[0] in (str(len(values)), first[1])
        and not any(first[2:])
    ):
        reason = "could be the numbers of nodes and edges"
    elif is_edge or values & set(first[:2]) or any(map(NUMBER.fullmatch, above_numbers)):
        return False
    else:
        # Names that differ only in their digits, or single letters, are of one kind.
        patterns = [re.sub(r"\d+|^.$", "0", name) for name in (*first[:2], *values)]
        if set(patterns[:2]) <= set(patterns[2:]):
            return False
        if find_numbered_endpoints(first):
            return True
    raise DataError(
        t"line {table.line_numbers[0]} has {format_values(first[:2])}, which {reason}; pass "
        t"{Option('header', True)} if it is a header, or {Option('header', False)} if it is an edge"
    )
