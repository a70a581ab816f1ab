"""Tables with a row for each edge."""

import re

import numpy as np

from swlib._core.formatting import format_count, format_value, format_values
from swlib._core.messages import Message, Option, describe_change
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import (
    WEIGHT_NAMES,
    build_edge_list,
    check_node_names,
    normalize_name,
    resolve_mixed_directions,
    select_relation,
)
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, describe_missing_edges, factorize_strings
from swlib.io.tables.cells import TOTAL_LABEL, Table, is_value, parse_node_labels, parse_numbers
from swlib.io.tables.endpoints import ADJACENCY_ADVICE, find_endpoint_columns
from swlib.io.tables.header import find_column, find_commented_header, has_header

_NOT_WEIGHT = re.compile(r".*(id|time|timestamp|date|year)|key|index|type|label|kind|layer|t|")


def _split_header(table: Table, options: ReadOptions) -> tuple[list[str] | None, Table]:
    """Return the column names, if any, and the rows of edges."""
    first, names = table.cells[0], find_commented_header(table)
    if list(first[1:3]) == [first[0], str(len(table.cells) - 1)] and first[0].isdecimal():
        return names, table.select_rows(slice(1, None))  # Matrix Market's "n n m"
    if (names and not options.header) or not has_header(table, options):
        return names, table
    is_header = (table.cells == first).all(axis=1)
    is_header[1:] &= not is_value(first[0]) or not first[0]
    if is_header.all():
        raise DataError("it has a header but no edges")
    if is_header.sum() > 1:
        table.notes.append(f"Skipped {format_count(is_header.sum() - 1, 'repeat')} of the header.")
    return list(first), table.select_rows(~is_header)


def _check_widths(table: Table, names: list[str] | None) -> None:
    """Reject rows with extra cells: a delimiter in a name or number shifts the cells after it."""
    cells = table.cells
    widths = cells.shape[1] - np.argmax(cells[:, ::-1] != "", axis=1)
    expected = max(2, int(np.median(widths)))
    if names and not names[0].isdecimal():
        expected = max(column for column, name in enumerate(names) if name) + 1
    elif expected == 2 and all(map(is_value, cells[widths == 3, 2:3].flat)):
        expected = 3  # most weights are missing
    if (widths > expected).any():
        row = int(np.argmax(widths > expected))
        raise DataError(
            t"line {table.line_numbers[row]} has {widths[row]} cells where {expected} are expected "
            t"({format_values(cells[row, : widths[row]])}); quote any cell that contains "
            t"{table.delimiter!r}{'' if names else ADJACENCY_ADVICE}"
        )


def _find_weight_column(
    table: Table, names: list[str], others: list[int], options: ReadOptions
) -> int | None:
    """Return which of the columns `others` contains the weights, if one clearly does."""
    if options.weight_from is not None:
        return None if options.weight_from == "none" else find_column(options.weight_from, names)
    keys = {c: normalize_name(names[c]) for c in others if any(table.cells[:, c])}
    if named := [column for name in WEIGHT_NAMES for column, key in keys.items() if key == name]:
        return named[0]
    numeric = [
        column
        for column, key in keys.items()
        if not _NOT_WEIGHT.fullmatch(key)
        and np.mean([is_value(cell) for cell in table.cells[:200, column]]) > 0.5
        and not (key.isdecimal() and column == others.index(column))  # a leading time or id
    ]
    if len(numeric) == 1 or (numeric and keys[numeric[0]] in ("3", "v3") and len(names) <= 4):
        return numeric[0]
    # A zero means no edge, so such columns are different networks on one list of pairs.
    relations = [
        names[c] for c in numeric if {"0", "0.0", "FALSE", "False"} & set(table.cells[:, c])
    ]
    if len(relations) > 1:
        raise DataError(
            t"the columns {format_values(relations)} have zeros, so they could be separate "
            t"relations; select one with {Option('weight_from', relations[0])}, or read every row "
            t"as an edge with {Option('weight_from', 'none')}"
        )
    return None


def _is_total_row(endpoints: np.ndarray, weights: np.ndarray | None) -> bool:
    """Return whether the last row names no node and has the sum of the weights above it."""
    if weights is None or len(weights) < 3:
        return False
    is_sum = np.isclose(weights[-1], np.nansum(weights[:-1]), rtol=1e-3, atol=0)
    is_labelled = any(map(TOTAL_LABEL.fullmatch, endpoints[-1])) or not any(endpoints[-1])
    return bool(is_sum and (is_labelled or len(weights) > 10)) and set(endpoints[-1]).isdisjoint(
        endpoints[:-1].flat
    )


def _parse_snap_comments(table: Table) -> bool | None:
    """Check the size that SNAP's comments declare, and return the direction that they declare."""
    if size := re.search(r"Nodes:\s*(\d{1,30})\s+Edges:\s*(\d{1,30})", table.comments):
        check_size(int(size[1]), int(size[2]))
        table.notes.extend(describe_missing_edges(int(size[2]), len(table.cells)))
    direction = re.search(r"(?im)^#\s*(un)?directed\b", table.comments)
    return not direction[1] if direction else None


def extract_listed_edges(table: Table, options: ReadOptions) -> EdgeList:
    """Return the edges of a table with a row for each."""
    if table.cells.shape[1] < 2:
        raise DataError(
            t"line {table.line_numbers[0]} has one column, {format_value(table.cells[0, 0])}; "
            t"pass the delimiter between the endpoints, such as {Option('delimiter', ':')}"
        )
    header, table = _split_header(table, options)
    _check_widths(table, header)
    cells, notes = table.cells, table.notes
    names = header or [str(column + 1) for column in range(cells.shape[1])]
    columns = list(find_endpoint_columns(cells, names, options))
    source, target = (format_value(names[column]) for column in columns)
    notes.append(f"Took the endpoints from columns {source} and {target}.")
    others = [column for column in range(len(names)) if column not in columns]
    weights, weight_column = None, _find_weight_column(table, names, others, options)
    weight_name = None if weight_column is None else names[weight_column]
    if weight_column is not None:
        advice = Message(t"; if the column has no weights, pass {Option('weight_from', 'none')}")
        weights = parse_numbers(table, weight_column, options, advice)
        notes.append(f"Took the weights from column {format_value(weight_name)}.")
        if _is_total_row(cells[:, columns], weights):
            notes.append(describe_change(f"skipped the total on line {table.line_numbers[-1]}"))
            cells, weights = cells[:-1], weights[:-1]
    endpoints = cells[:, columns]
    if (is_blank := (endpoints == "").any(axis=1)).any():
        row = int(np.argmax(is_blank))
        raise DataError(
            t"line {table.line_numbers[row]} does not name both ends of an edge, only "
            t"{format_values(endpoints[row])}; delete it{'' if header else ADJACENCY_ADVICE}"
        )
    codes, distinct = factorize_strings(endpoints.ravel())
    if len(cells) > 2 and not np.isin(codes[::2], codes[1::2]).any():
        notes.append("No node occurs in both columns, so the network is two-mode.")
    labels = parse_node_labels(list(distinct))
    check_node_names(labels, notes)
    edges = build_edge_list(
        codes.reshape(-1, 2), labels, weights, _parse_snap_comments(table), notes
    )
    attributes = {names[c]: cells[:, c] for c in others if c != weight_column and names[c]}
    types = next((name for name in attributes if normalize_name(name) == "type"), "")
    directions = np.char.lower(attributes[types].astype(str)) if types else np.array([""])
    if has_directions := set(directions) <= {"directed", "undirected"}:  # as Gephi writes
        del attributes[types]
    mask = select_relation(edges, attributes, options)
    if attributes:
        unused = f"column{'s' * (len(attributes) > 1)} {format_values(attributes)}"
        advice = Message(t"; pass {Option('weight_from', 'NAME')} if one holds weights")
        notes.append(Message(t"Did not use the {unused}{advice if weights is None else ''}."))
    edges = edges._replace(weight_name=weight_name).select(mask)
    if has_directions:
        return resolve_mixed_directions(edges, directions[mask] == "undirected", options)
    return edges
