"""UCINET's DL files: keywords, then "data:" and matrices, edge lists or node lists."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from swlib._core.formatting import format_value
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_matrix_edges, parse_labels
from swlib.io.options import ReadOptions
from swlib.io.parsing import (
    check_size,
    check_token_count,
    decode_text,
    parse_node_index,
    parse_weight,
    select_network,
)

type Line = tuple[int, list[str]]

_TOKEN = re.compile(r'"[^"]*"|[^\s,]+')
_KEYWORD = re.compile(
    r"""(?ix) "[^"]*"
    | \b(?P<size>n[rcm]?) (\s*=\s*|\s+(?=\d+\b)) (?P<count>\d{1,30})
    | \bformat [\s=]+ (?P<format>\w+)
    | \bdiagonal [\s=]+ (?P<diagonal>present|absent)
    | (?P<embedded>\b((row|col|column)\s+)?(labels?\s+)?embedded\b\s*:?)
    | \b(?P<axis>(row|col|column|matrix|level)\s+)?labels?\s*(?P<labels>:)
    | [^\s,]+"""
)
_FORMATS = frozendict(
    fullmatrix="full", fm="full", upperhalf="upper", uh="upper", lowerhalf="lower", lh="lower",
    edgelist1="edges", edgelist="edges", el1="edges",
    nodelist1="nodes", nodelist="nodes", nl1="nodes",
)  # fmt: skip


@dataclass
class _Header:
    sizes: dict[str, int] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)  # by "", "row", "col" or "mat"
    layout: str = "full"
    has_diagonal: bool = True
    has_embedded_labels: bool = False


def _parse_header(text: str) -> _Header:
    header, labels = _Header(), None
    for match in _KEYWORD.finditer(text):
        if match["size"] and (labels is None or "=" in match[0]):
            header.sizes[match["size"].lower()] = int(match["count"])
        elif match["format"]:
            name = match["format"].lower()
            if name not in _FORMATS:
                reason = "two-mode" if name.endswith("2") else "not supported"
                raise DataError(f"its DL format {name!r} is {reason}; export a one-mode fullmatrix")
            header.layout = _FORMATS[name]
        elif match["diagonal"]:
            header.has_diagonal = match["diagonal"].lower() == "present"
        elif match["embedded"]:
            header.has_embedded_labels = True
        elif match["labels"]:
            axis = (match["axis"] or "").lower().replace("level", "matrix")[:3]
            labels = header.labels.setdefault(axis, [])
        elif labels is not None:
            labels += [token.strip('"') for token in _TOKEN.findall(match[0])]
        elif match[0].lower() != "dl":
            raise DataError(f"{format_value(match[0])} is not a keyword of a DL file")
    return header


def _get_node_count(header: _Header) -> int:
    row_count, column_count = (header.sizes.get(key, header.sizes.get("n")) for key in ("nr", "nc"))
    if row_count is None or column_count is None:
        raise DataError("a DL file must give the number of nodes, as in n=12")
    rows, columns = header.labels.get("row"), header.labels.get("col")
    if row_count != column_count or (rows and columns and rows != columns):
        raise DataError(
            f"its {row_count:,} rows and {column_count:,} columns are not the same nodes, so it is "
            "two-mode; project it onto one set of nodes"
        )
    check_size(row_count, header.sizes.get("nm", 1))
    return row_count


def _read_matrix(
    lines: list[Line], header: _Header, n: int, index: int, labels: list[str]
) -> np.ndarray:
    """Return matrix `index`. Embedded labels replace `labels`."""
    matrix_count = header.sizes.get("nm", 1)
    check_size(entry_count=n * n * matrix_count)
    triangle = np.tri(n, dtype=bool)
    is_listed = {"lower": triangle, "upper": triangle.T}.get(header.layout, triangle | True).copy()
    np.fill_diagonal(is_listed, header.has_diagonal)
    tokens = [(number, token) for number, fields in lines for token in fields if token != "!"]
    size = int(is_listed.sum()) + 2 * n * header.has_embedded_labels
    if len(tokens) != size * matrix_count:
        raise DataError(f"its data must have {size * matrix_count:,} entries, got {len(tokens):,}")
    tokens = tokens[index * size : (index + 1) * size]
    if header.has_embedded_labels:
        lengths = is_listed.sum(axis=1) + 1
        starts = (n + np.cumsum(lengths) - lengths).tolist()
        labels[:] = [tokens[start][1] for start in starts]
        if labels != [token for _, token in tokens[:n]]:
            raise DataError("its row and column labels differ, so it is two-mode or misaligned")
        skipped = {*range(n), *starts}
        tokens = [token for position, token in enumerate(tokens) if position not in skipped]
    matrix = np.zeros((n, n))
    matrix[is_listed] = [parse_weight(token, number) for number, token in tokens]
    return matrix if header.layout == "full" else np.where(is_listed, matrix, matrix.T)


def _read_list(
    lines: list[Line], header: _Header, n: int, index: int, labels: list[str]
) -> np.ndarray:
    """Return the rows (tail, head, weight) of list `index`. Embedded labels extend `labels`."""
    indices = {label.casefold(): node for node, label in enumerate(labels)}

    def get_node_index(token: str, line_number: int) -> int:
        if not header.has_embedded_labels:
            return parse_node_index(token, n, line_number)
        if token.casefold() not in indices:  # UCINET's labels are case-insensitive
            indices[token.casefold()] = len(labels)
            labels.append(token)
        return indices[token.casefold()]

    rows, list_index = [], 0
    for number, fields in lines:
        if fields == ["!"]:
            list_index += 1
            continue
        if list_index >= header.sizes.get("nm", 1):
            raise DataError(f"line {number} starts more lists than nm declares")
        if header.layout == "edges" and len(fields) > 3:
            raise DataError(f"line {number} must have two nodes and at most one weight")
        is_weighted = header.layout == "edges" and len(fields) == 3
        weight = parse_weight(fields.pop(), number) if is_weighted else 1
        tail, *heads = (get_node_index(token, number) for token in fields)
        rows += [(tail, head, weight) for head in heads if list_index == index]
    return np.array(rows, float).reshape(-1, 3)


def _complete_labels(labels: list[str], n: int) -> list[Hashable]:
    """Return `n` labels; a node without one gets its number."""
    names = [*labels, *map(str, range(len(labels) + 1, n + 1))]
    if len(labels) > n:
        raise DataError(f"it declares n={n} but has {len(labels):,} labels")
    return parse_labels(names) if len(set(names)) == n else list(range(1, n + 1))


def read_ucinet(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a DL file. Lists are directed, and matrices unless symmetric."""
    text = decode_text(data, options)
    check_token_count(text, b" \t\n,")
    if not (start := re.search(r"(?i)\bdata\s*:", text)):
        raise DataError('a DL file must have a "data:" line')
    header = _parse_header(text[: start.start()])
    n = _get_node_count(header)
    numbered_lines = enumerate(
        text[start.end() :].split("\n"), text.count("\n", 0, start.end()) + 1
    )
    lines = [
        (number, [token.strip('"') for token in tokens])
        for number, line in numbered_lines
        if (tokens := _TOKEN.findall(line))
    ]
    names = header.labels.get("mat", [])
    matrix_count = header.sizes.setdefault("nm", max(1, len(names)))
    if len(names) != matrix_count:
        names = [str(number + 1) for number in range(max(1, min(matrix_count, len(lines))))]
    index = select_network(names, "matrices", options)
    notes = [f"Read the matrix {format_value(names[index])}."] * (len(names) > 1)
    labels = next((header.labels[axis] for axis in ("", "row", "col") if axis in header.labels), [])
    if header.layout not in ("edges", "nodes"):
        matrix = _read_matrix(lines, header, n, index, labels)
        return build_matrix_edges(matrix, _complete_labels(labels, n), options, notes)
    rows = _read_list(lines, header, n, index, labels)
    weights = None if options.weight_from == "none" or (rows[:, 2] == 1).all() else rows[:, 2]
    return EdgeList(n, rows[:, :2].astype(int), weights, _complete_labels(labels, n), True, notes)
