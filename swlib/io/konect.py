"""KONECT's out.* files: "% FORMAT WEIGHTS", then source, target, weight and timestamp."""

import re
from dataclasses import replace

import numpy as np
lazy import pandas as pd

from swlib._core.formatting import format_count
from swlib._core.messages import describe_change
from swlib.graphs.cleaning import DataError, EdgeList, describe_default_weights
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, describe_missing_edges, factorize_strings
from swlib.io.tables.cells import Table, parse_numbers
from swlib.io.tables.edge_list import extract_listed_edges

_FORMAT_LINE = re.compile(r"%\s*(a?sym|bip)\b\s*(\w*)")
_COUNT_LINE = re.compile(r"(?m)^%[ \t]*(\d{1,30})[ \t]+(\d{1,30})[ \t]+\d+$")


def is_konect(table: Table) -> bool:
    """Return whether `table` starts with KONECT's format line."""
    return bool(_FORMAT_LINE.match(table.comments))


def _find_final_edges(table: Table, directed: bool, options: ReadOptions) -> np.ndarray:
    """Return the rows of a dynamic network whose last event is an addition (+1, not -1)."""
    values = parse_numbers(table, slice(2, 4), options)
    if not np.isin(values[:, 0], (1, -1)).all():
        raise DataError("column 3 of a dynamic KONECT network must be +1 or -1")
    order = (
        np.argsort(values[:, 1], kind="stable") if values.shape[1] > 1 else np.arange(len(values))
    )
    pairs = factorize_strings(table.cells[order, :2].ravel())[0].reshape(-1, 2)
    is_last = (
        ~pd.DataFrame(pairs if directed else np.sort(pairs)).duplicated(keep="last").to_numpy()
    )
    return order[is_last & (values[order, 0] == 1)]


def extract_konect_edges(table: Table, options: ReadOptions) -> EdgeList:
    """Return the edges of a KONECT table; of a dynamic network, those at its last timestamp."""
    structure, weight_type = _FORMAT_LINE.findall(table.comments)[0]
    table = table.select_rows(slice(bool(options.header), None))
    cells, notes = table.cells, table.notes
    if counts := _COUNT_LINE.search(table.comments):
        check_size(int(counts[2]), int(counts[1]))
        notes += describe_missing_edges(int(counts[1]), len(cells))
    if structure == "bip" and cells.shape[1] > 1:
        is_filled = cells[:, :2] != ""
        cells[:, :2] = np.where(is_filled, np.array(["left ", "right "], object) + cells[:, :2], "")
        notes.append("The file is two-mode, so its two columns number separate sets of nodes.")
    weight_from = options.weight_from
    if cells.shape[1] > 2:
        is_omitted = cells[:, 2] == ""
        cells[is_omitted, 2] = "1"
        notes += describe_default_weights(int(is_omitted.sum()))
        weight_from = weight_from or ("none" if weight_type == "dynamic" else 3)
    options = replace(options, header=False, ends=options.ends or (1, 2), weight_from=weight_from)
    edges = extract_listed_edges(table, options)._replace(directed=structure == "asym")
    if weight_type != "dynamic" or cells.shape[1] < 3:
        return edges
    rows = _find_final_edges(table, structure != "sym", options)
    change = f"kept the {format_count(len(rows), 'edge')} present after {len(cells):,} changes"
    edges.notes.append(describe_change(change))
    return edges.select(rows)
