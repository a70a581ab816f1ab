"""Reads one sheet of an Excel workbook into a `Table`."""

import io
import warnings

lazy import openpyxl
lazy from openpyxl.cell.cell import ERROR_CODES

from swlib.graphs.cleaning import DataError
from swlib.io.compression import open_zip
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, select_network, translate_parser_errors
from swlib.io.tables.cells import Table
from swlib.io.tables.text import build_table


def _load_sheets(data: bytes) -> dict[str, list[tuple[int, tuple]]]:
    """Return the number and values of each non-empty row, by sheet."""
    sheets: dict[str, list[tuple[int, tuple]]] = {}
    cell_count = 0
    # openpyxl warns about the extensions and styles that it does not read.
    with warnings.catch_warnings(action="ignore"), translate_parser_errors("xlsx"):
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
            sheet.reset_dimensions()  # the declared range includes cells that only have a style
            for number, row in enumerate(sheet.values, 1):
                check_size(entry_count=(cell_count := cell_count + max(1, len(row))))
                if any(value is not None for value in row):
                    sheets.setdefault(sheet.title, []).append((number, row))
    return sheets


def _format_cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value in ERROR_CODES else str(value)


def parse_workbook(data: bytes, options: ReadOptions) -> Table:
    """Return the cells of the only sheet that has a table, or of the selected one."""
    open_zip(data).close()
    sheets = _load_sheets(data)
    names = [
        name
        for name, rows in sheets.items()
        if any(value is not None for _, row in rows for value in row[1:])
    ]
    if not names or (len(names) == 1 and options.matrix not in (None, *names)):
        raise DataError(f"it has no sheet with a table for matrix={options.matrix!r}, only {names}")
    rows = sheets[names[select_network(names, "sheets", options)]]
    return build_table([(n, list(map(_format_cell, row))) for n, row in rows], "", "sheet", [])
