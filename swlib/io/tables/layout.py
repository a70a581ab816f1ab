"""Decides whether a table is an adjacency matrix or an edge list, and reads a matrix."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from swlib._core.formatting import format_value
from swlib._core.messages import Option, describe_change
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_matrix_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size
from swlib.io.tables.cells import (
    TOTAL_LABEL,
    Table,
    is_counter,
    is_text,
    is_value,
    parse_node_labels,
    parse_numbers,
)
from swlib.io.tables.edge_list import extract_listed_edges
from swlib.io.tables.header import find_named_endpoints


def _find_row_labels(cells: np.ndarray) -> int | None:
    """Return the column that lists the same names as the header does to the right of it."""
    column = cells.shape[1] - len(cells)
    is_match = (
        column >= 0 and len(cells) > 2 and set(cells[0, column + 1 :]) == set(cells[1:, column])
    )
    return column if is_match and (column == 0 or is_text(cells[1:, column])) else None


def _find_margins(cells: np.ndarray, header: bool | None) -> tuple[int, int] | None:
    """Return the numbers of label rows and columns around a square of values, if there is one."""
    row_count, column_count = cells.shape
    is_distinct = len(set(cells[0])) == column_count
    if row_count == column_count:
        has_corner = is_text(cells[0, :1]) or (
            not cells[0, 0] and all(cells[1:, 0]) and any(cells.diagonal())
        )
        is_labelled = is_text(cells[0, 1:]) or is_text(cells[1:, 0]) or (has_corner and is_distinct)
        return (1, 1) if (is_labelled if header is None else header) else (0, 0)
    if row_count == column_count + 1 and header is not False and not is_text(cells[1:, 0]):
        return (1, 0) if header or (is_distinct and all(cells[0])) or is_text(cells[0]) else None
    if row_count + 1 != column_count or header or is_text(cells[0, 1:]):
        return None
    has_labels = is_text(cells[:, 0]) or is_counter(cells[:, 0])
    return (0, 1) if has_labels and len(set(cells[:, 0])) == row_count else None


def _is_small_matrix(cells: np.ndarray, top: int, left: int) -> bool:
    """Return whether a square of up to four columns is a matrix, and not a short edge list."""
    body, has_names = cells[top:, left:], top and is_text(cells[0])
    if not all(map(is_value, body.flat)):
        return False
    if top and left and set(cells[0, 1:]) == set(cells[1:, 0]):
        return True
    if top and not has_names and (len(body) == 2 or not is_counter(cells[0, left:])):
        return False
    diagonal = {cell.rstrip("0").rstrip(".") for cell in body.diagonal()}
    is_matrix = diagonal in ({""}, {"0"}, {"1"}) or (len(body) > 2 and np.array_equal(body, body.T))
    pairs = [tuple(row) for row in cells[int(has_names) :, :2]]
    is_edge_list = len(set(pairs)) == len(pairs) and all(
        tail != head and tail and head and not re.search(r"\d[.,]\d*[1-9]", f"{tail} {head}")
        for tail, head in pairs
    )
    if is_matrix == is_edge_list:
        raise DataError(
            t"it could be an adjacency matrix or an edge list; pass {Option('layout', 'matrix')} "
            t"or {Option('layout', 'edges')}"
        )
    return is_matrix


def _parse_axis_labels(names: np.ndarray, axis: str) -> Sequence[Hashable]:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise DataError(f"the matrix has {count} {axis}s named {format_value(name)}")
    if TOTAL_LABEL.fullmatch(names[-1]):
        raise DataError(f"the last {axis}, {format_value(names[-1])}, looks like totals; delete it")
    return parse_node_labels(list(names))


def _convert_to_r_name(name: Hashable) -> str:
    """Return a key that survives R's renaming of "left V1" to left.V1, and of 17 to X17."""
    return re.sub(r"^X(?=[\d._])", "", re.sub(r"\W", ".", str(name)))


def _align_columns(
    rows: Sequence[Hashable], columns: Sequence[Hashable]
) -> tuple[Sequence[Hashable], list[int]]:
    """Return the node labels, and the column of each."""
    for get_key in (str, _convert_to_r_name, lambda name: str(name).casefold()):
        indices = {get_key(name): column for column, name in enumerate(columns)}
        if len(indices) == len(rows) and set(indices) == set(map(get_key, rows)):
            return rows, [indices[get_key(name)] for name in rows]
    for labels, others in ((rows, columns), (columns, rows)):
        if is_counter([re.sub(r"^(Var|V|X)", "", str(name)) for name in others]):
            return labels, list(range(len(rows)))
    unmatched = min(set(map(str, rows)) - set(map(str, columns)))
    raise DataError(
        f"the matrix has a row {format_value(unmatched)} but no such column; rows and columns must "
        "name the same nodes, so project a two-mode table onto one set of nodes"
    )


def _extract_matrix(table: Table, top: int, left: int, options: ReadOptions) -> EdgeList:
    cells, n = table.cells, len(table.cells) - top
    check_size(n, n * n)
    is_undecided = not top and not left and n > 3 and options.header is None
    if is_undecided and is_counter(cells[0, 1:]) and is_counter(cells[1:, 0]):
        raise DataError(
            t"the first row and column count upwards; pass {Option('header', True)} if they are "
            t"node numbers, or {Option('header', False)} if they are weights"
        )
    matrix = parse_numbers(table.select_rows(slice(top, None)), slice(left, None), options)
    is_blank, is_off_diagonal = cells[top:, left:] == "", ~np.eye(n, dtype=bool)
    if table.delimiter == " " and is_blank.any() and np.tril(is_blank, -1).any() | ~is_blank[0, -1]:
        line_number = table.line_numbers[top + int(np.argmax(is_blank.any(axis=1)))]
        raise DataError(f"line {line_number} is short: a row of the matrix needs {n} values")
    if (is_blank & is_off_diagonal).any() and not (matrix[is_off_diagonal] == 0).any():
        matrix[is_blank] = 0
        table.notes.append(describe_change("read the blank cells of the matrix as no link"))
    labels = _parse_axis_labels(cells[top:, 0], "row") if left else None
    if top:
        columns = _parse_axis_labels(cells[0, left:], "column")
        labels, order = _align_columns(labels or columns, columns)
        matrix = matrix[:, order]
    return build_matrix_edges(matrix, labels, options, table.notes)


def extract_table_edges(table: Table, options: ReadOptions) -> EdgeList:
    """Return the edges of a table of either layout."""
    cells, label_column = table.cells, _find_row_labels(table.cells)
    is_named = (
        options.header is not False and label_column is None and find_named_endpoints(cells[0])
    )
    layout = options.layout or ("edges" if options.ends or is_named else None)
    if layout == "edges" or cells.shape[1] < 2:
        return extract_listed_edges(table, options)
    if label_column:  # the columns before it group or number the rows
        table.notes.append(f"Took the row labels from column {label_column + 1}.")
        table = table._replace(cells=(cells := cells[:, label_column:]))
    margins = _find_margins(cells, options.header)
    if margins and not layout and cells.shape[1] <= 4 and not _is_small_matrix(cells, *margins):
        margins = None
    if margins and (layout or not is_text(cells[1:, 1])):
        return _extract_matrix(table, *margins, options)
    if layout:
        raise DataError(f"its {len(cells):,} rows and {cells.shape[1]:,} columns are not a square")
    return extract_listed_edges(table, options)
