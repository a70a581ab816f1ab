"""Matrix Market files, read through SciPy."""

import io
import re

lazy from scipy.io import mminfo, mmread

from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_matrix_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, decode_text, translate_parser_errors


def read_matrix_market(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a Matrix Market file."""
    text = decode_text(data, options)
    # Some collections omit one % from the banner, and SciPy needs a final newline.
    data = (re.sub(r"(?i)\A\s*%*MatrixMarket\s", "%%MatrixMarket ", text) + "\n").encode()
    with translate_parser_errors("Matrix Market"):
        row_count, column_count, entry_count, storage, field, symmetry = mminfo(io.BytesIO(data))
    check_size(max(row_count, column_count), entry_count)
    if row_count != column_count:
        raise DataError(
            f"it has {row_count:,} rows and {column_count:,} columns, so it is not square"
        )
    # SciPy would read 0,5 as 0, and 2.5 as 2 in a file that declares integers.
    if invalid := re.search(r"(?m)^[^%\n]*" + ("[,.]" if field == "integer" else ","), text):
        line_number = text.count("\n", 0, invalid.end()) + 1
        raise DataError(f"line {line_number} does not contain valid {field} values")
    if storage == "array" and symmetry == "symmetric":  # SciPy would pad it with zeros
        value_count = len(re.findall(r"(?m)^[ \t]*[^%\s]", text)) - 1
        if value_count < (expected := row_count * (row_count + 1) // 2):
            raise DataError(f"it is truncated: it has {value_count:,} of {expected:,} values")
    with translate_parser_errors("Matrix Market"):
        matrix = mmread(io.BytesIO(data), spmatrix=False)
    return build_matrix_edges(matrix, range(1, row_count + 1), options, [])
