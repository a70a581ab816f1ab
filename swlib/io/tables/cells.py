"""A table of strings, and the numbers and node labels that its cells stand for."""

import contextlib
import re
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from swlib._core.formatting import format_value
from swlib._core.messages import Message, Option
from swlib.graphs.cleaning import DataError
from swlib.io.edges import parse_labels
from swlib.io.options import ReadOptions
from swlib.io.parsing import NUMBER, factorize_strings

TOTAL_LABEL = re.compile(r"(?i)(grand |row |column )?(totals?|sum|all):?")
_MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "null", "none", "-", "–", "—", ".", "?"})
_BOOLEANS = frozendict(true="1", false="0")
_GROUP_SEPARATOR = re.compile(r"(?<=\d)[ '’\xa0\u202f](?=\d{3}(?!\d))")
_GROUPED_NUMBER = frozendict(
    (mark, re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d+)?"))
    for mark, other in (",.", ".,")
)


class Table(NamedTuple):
    """A rectangle of stripped strings, with "" for an empty cell."""

    cells: np.ndarray
    line_numbers: np.ndarray
    comments: str  # those above the first row
    delimiter: str
    notes: list[str]

    def select_rows(self, rows: np.ndarray | slice) -> Table:
        """Return the table of `rows`."""
        return self._replace(cells=self.cells[rows], line_numbers=self.line_numbers[rows])


def _normalize_number(cell: str) -> str:
    return _GROUP_SEPARATOR.sub("", cell).replace("−", "-").lower()


def is_value(cell: str) -> bool:
    """Return whether `cell` is a number, a boolean or a missing value."""
    cell = _normalize_number(cell)
    is_keyword = cell in _MISSING or cell in _BOOLEANS or cell.lstrip("+-") in ("inf", "infinity")
    return is_keyword or bool(NUMBER.fullmatch(cell) or re.fullmatch(r"-?\d[\d.,]+\d", cell))


def is_text(cells: np.ndarray) -> bool:
    """Return whether `cells` are names. One word among many numbers is an invalid number."""
    return sum(not is_value(cell) for cell in cells[:1000]) > (len(cells) > 4)


def is_counter(cells: Sequence[str] | np.ndarray) -> bool:
    """Return whether `cells` count up from 0 or from 1."""
    numbers = (cell.removesuffix(".0") for cell in cells)
    start = int(cells[0].startswith("1"))
    return all(number == str(index) for index, number in enumerate(numbers, start))


def _detect_decimal_mark(texts: list[str], delimiter: str) -> str:
    """Return the mark that some cell proves to be the decimal one; 1,234 proves nothing."""
    proven, ambiguous = set(), []
    for mark, other in (",.", ".,"):
        for text in (text for text in texts if mark in text and is_value(text) and text != mark):
            if not _GROUPED_NUMBER[mark].fullmatch(text):
                if other not in text:
                    proven.add(mark)
                    break
            elif other in text or text.count(mark) > 1:
                proven.add(other)
            elif mark == "," or delimiter == ";":
                ambiguous.append(text)
    if len(proven) > 1 or (ambiguous and not proven):
        example = next(text for text in texts if "," in text) if proven else ambiguous[0]
        raise DataError(
            t"{format_value(example)} could have a decimal mark or a thousands separator; "
            t"pass {Option('decimal', ',')} or {Option('decimal', '.')}"
        )
    return proven.pop() if proven else "."


def parse_numbers(
    table: Table, columns: int | slice, options: ReadOptions, advice: Message | str = ""
) -> np.ndarray:
    """Return the values in `columns`, with NaN where one is missing."""
    cells = table.cells[:, columns]
    codes, distinct = factorize_strings(cells.ravel())
    if options.decimal != "," and table.delimiter != ";" and "_" not in "".join(distinct):
        with contextlib.suppress(ValueError):  # the slow path handles or reports the cell
            return distinct.astype(float)[codes].reshape(cells.shape)
    texts = list(map(_normalize_number, distinct))
    mark = options.decimal or _detect_decimal_mark(texts, table.delimiter)
    separator = "." if mark == "," else ","
    values = np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        is_grouped = _GROUPED_NUMBER[separator].fullmatch(text)
        text = text.replace(separator, "") if is_grouped else _BOOLEANS.get(text, text)
        if text in _MISSING:
            continue
        if separator in text or not is_value(text) or text.count(mark) > 1:
            line = table.line_numbers[int(np.argmax(codes == code)) * len(cells) // cells.size]
            raise DataError(t"line {line}: {format_value(distinct[code])} is not a number{advice}")
        values[code] = float(text.replace(",", "."))
    return values[codes].reshape(cells.shape)


def _parse_float_id(name: str) -> int | None:
    """Return the integer that a program wrote as a float: 3.0, 3.000e+00, or R's 1e+05."""
    if not re.fullmatch(r"-?(0|[1-9]\d{0,40})(\.0+|(\.\d+)?[eE]\+\d\d)?", name, re.ASCII):
        return None
    value = Decimal(name)
    if "E+" in name and int(value.as_tuple().exponent) > 0 and value >= 10**11:
        raise DataError(
            f"the node {format_value(name)} looks like a long id that a spreadsheet has rounded, "
            "which merges nodes; export the ids as text"
        )
    return int(value) if value == value.to_integral_value() else None


def parse_node_labels(names: Sequence[str]) -> Sequence[Hashable]:
    """Return `names` as ints if all are integers in any notation, and otherwise unchanged."""
    labels = parse_labels(names)
    integers = list(map(_parse_float_id, names)) if isinstance(labels[0], str) else [None]
    return labels if None in integers else integers
