"""Splits delimited text into a `Table`, without comments or titles."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from statistics import mode

import numpy as np

from swlib._core.formatting import format_count, format_value, format_values
from swlib.graphs.cleaning import DataError
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, check_token_count
from swlib.io.tables.cells import Table, is_value
from swlib.io.tables.header import find_named_endpoints

_SAMPLE_SIZE = 200
_MAX_TITLE_ROWS = 20
_PADDING = " \t\xa0\u200b\ufeff\x1a"
# networkx ends each line of an edge list with the edge's attributes.
_ATTRIBUTES = re.compile(r"(?m)^([^{\n]*+)(?<=[ \t,;])\{(?:'.*)?\}[ \t]*$")
_COMMENT = re.compile(r'[ \t"]*(%|#(?!N/A|[A-Z/0]{3,5}[!?]))')  # but not Excel's #DIV/0!
_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)")
_DECIMAL_COMMA_ROW = re.compile(r"([^\s,]+\s+){2}[-+\d.eE]+(,[-+\deE]+)?(\s+[-+\d.eE]+(,\d+)?)*")
_MIXED_WHITESPACE = re.compile(r"(^ *|\t)[-\d.]+ +[-\d.]+(\t|$)")


def _detect_delimiter(sample: list[str]) -> str:
    """Return the first common delimiter that splits most lines outside their quotes."""
    lines = [re.sub(r'"[^"]*"', "q", line[:100_000]).strip(" \n") for line in sample]
    for delimiter in "\t;,|":
        counts = [sum(bool(cell.strip()) for cell in line.split(delimiter)) for line in lines]
        if np.mean(np.array(counts) > 1) >= 0.6:
            if delimiter == "," and all(map(_DECIMAL_COMMA_ROW.fullmatch, lines[1:] or lines)):
                return " "
            is_mixed = delimiter == "\t" and any(map(_MIXED_WHITESPACE.search, lines))
            return " " if is_mixed else delimiter
    return " "


def _find_comments(lines: list[str]) -> set[int]:
    """Return the lines that start with # or %, except where the # starts the name of a node."""
    marked = {index for index, line in enumerate(lines) if _COMMENT.match(line)}
    tagged = {index for index in marked if re.match(r'\s*"?#\w', lines[index])}
    if not tagged:
        return marked
    rows = [re.findall(r'[^\s,;|"]+', line) for line in lines]
    data = [row for index, row in enumerate(rows) if row and index not in marked]
    names, widths = {name for row in data for name in row}, set(map(len, data))
    edges = [rows[index] for index in tagged if len(rows[index]) > 1]
    if any(re.match(r"#\w", name) for name in [*names, *(row[1] for row in edges)]):
        return marked - tagged
    # An edge that is commented out starts with a known node; a remark has no known node.
    edges = [row for row in edges if len(row) in widths]
    has_known_node = any(name in names and not is_value(name) for row in edges for name in row)
    is_commented_out = any(row[0][1:] in names for row in edges)
    return marked - tagged if has_known_node and not is_commented_out else marked


def parse_text_table(text: str, options: ReadOptions) -> Table:
    """Return the cells of delimited text."""
    check_size(entry_count=max(text.count(mark) for mark in "\n,;\t|"))
    if "{" in text:
        text = _ATTRIBUTES.sub(lambda m: m[1] + "".join(_WEIGHT.findall(m[0])[:1]), text)
    lines, delimiter = io.StringIO(text).readlines() or [""], options.delimiter
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Excel's
        delimiter, lines[0] = delimiter or hint[1], "\n"
    skipped = _find_comments(lines) if "#" in text or "%" in text else set()
    filled = (i for i, line in enumerate(lines) if i not in skipped and line.strip(" \t\n,;"))
    if not (sample := list(islice(filled, _SAMPLE_SIZE))):
        raise DataError("it has no rows of data")
    comments = "\n".join(lines[index].strip() for index in sorted(skipped) if index < sample[0])
    notes = []
    if later := sorted(index for index in skipped if index > sample[0]):
        notes.append(f"Skipped {format_count(len(later), 'comment')} from line {later[0] + 1} on.")
    for index in skipped:
        lines[index] = "\n"
    delimiter = delimiter or _detect_delimiter([lines[index] for index in sample])
    if delimiter == " ":
        check_token_count(text)
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader if row]
    except csv.Error as error:
        raise DataError(
            f"CSV parse error on line {reader.line_num} with delimiter={delimiter!r} ({error}); "
            "is a quote unclosed?"
        ) from None
    return build_table(rows, comments, delimiter, notes)


def build_table(
    rows: Sequence[tuple[int, list[str]]], comments: str, delimiter: str, notes: list[str]
) -> Table:
    """Pad `rows` of (line number, cells) to a rectangle, and drop empty lines and titles."""
    widths = np.array([len(row) for _, row in rows])
    check_size(entry_count=len(rows) * int(widths.max()))
    cells = np.full((len(rows), widths.max()), "", object)
    cells[np.arange(widths.max()) < widths[:, None]] = np.array(
        [unicodedata.normalize("NFC", c.strip(_PADDING)) for _, row in rows for c in row], object
    )
    counts = (cells != "").sum(axis=1)
    if not len(kept := np.flatnonzero(counts)):
        raise DataError("it has no rows of data")
    if title_count := _count_title_rows(cells[kept], counts[kept], delimiter):
        title = format_value(" ".join(cells[kept[0]]).strip())
        notes.append(f"Skipped {format_count(title_count, 'line')} above the table, from {title}.")
    kept = kept[title_count:]
    cells, widths, width = cells[kept], widths[kept], widths[kept[0]]
    # R's write.table, and a matrix aligned with spaces, have no header cell for the row names.
    if len(cells) > 1 and (widths[1:] == width + 1).all() and all(cells[1:, width]):
        names, row_names = cells[0, :width], cells[1:, 0]
        is_numbered = all(map(str.isdecimal, row_names)) and len(set(row_names)) == len(row_names)
        is_header = not any(map(str.isdecimal, names)) and (is_numbered or len(row_names) == width)
        if is_header or set(names) == set(row_names):
            cells[0, : width + 1] = ["", *names]
    line_numbers = np.array([line_number for line_number, _ in rows])[kept]
    return Table(cells[:, (cells != "").any(axis=0)], line_numbers, comments, delimiter, notes)


def _count_title_rows(cells: np.ndarray, counts: np.ndarray, delimiter: str) -> int:
    """Return how many leading rows are text that does not fit the table below them."""
    for index, row in enumerate(cells[: min(_MAX_TITLE_ROWS, len(cells) - 1)]):
        if not (endpoints := find_named_endpoints(row)):
            continue
        above, headings = set(cells[:index].flat) - {""}, row[list(endpoints)]
        is_narrower = (counts[:index] < counts[index]).all()
        if is_narrower and above.isdisjoint(cells[index:][:_SAMPLE_SIZE].flat):
            return index
        # A title that contains the delimiter is as wide as an edge, but its cells are not nodes.
        nodes = set(cells[(cells != row).any(axis=1)][index:, list(endpoints)].flat)
        if nodes.isdisjoint([*cells[:index, 0], *headings]):
            if index > 2 or any(map(is_value, cells[:index, 0])):
                raise DataError(
                    f"the rows above the header {format_values(headings)} could be edges or a "
                    "title; move them below it, or delete them"
                )
            return index
    usual_count, limit = mode(counts[:_SAMPLE_SIZE].tolist()), min(_MAX_TITLE_ROWS, len(cells) - 2)
    index = 0
    while index < limit and counts.max() > 1:
        words = [cell for cell in cells[index] if cell]
        is_caption = len(words) == 1 or (len(words) == 2 and words[0].endswith(":"))
        is_group_heading = not cells[index, 0] and 2 * len(words) <= counts[index:][:5].max()
        is_prose = delimiter == " " and len(words) > usual_count
        is_prose = is_prose and set(words).isdisjoint(cells[index + 1 :].flat)
        if is_value(words[0]) or not (is_caption or is_group_heading or is_prose):
            break
        index += 1
    return index
