"""What all readers share: size limits, decoding, tokenising and the errors of parsers."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from swlib._core.formatting import format_value, format_values
from swlib._core.messages import Option
from swlib.graphs.cleaning import DataError
from swlib.io.options import ReadOptions

MAX_BYTES = 250_000_000
MAX_NODES = 5_000_000
MAX_ENTRIES = 25_000_000  # edges, or the cells of a table or array

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)


def check_byte_count(byte_count: int) -> None:
    """Reject a file whose decompressed size exceeds `MAX_BYTES`."""
    if byte_count > MAX_BYTES:
        raise DataError(f"too large: the limit is {MAX_BYTES // 10**6} MB after decompression")


def check_size(node_count: int = 0, entry_count: int = 0) -> None:
    """Reject a size that a file has or declares, before anything of that size is allocated."""
    limits = (node_count, MAX_NODES, "nodes"), (entry_count, MAX_ENTRIES, "entries")
    for count, limit, unit in limits:
        if count > limit:
            raise DataError(f"too large: {count:,} {unit}, and the limit is {limit:,}")


@contextmanager
def translate_parser_errors(format_name: str) -> Iterator[None]:
    """Report the exceptions of a third-party parser as a damaged file.

    Parsers raise arbitrary types on invalid input, so the block must contain nothing but the
    parser's call: any bug in it would be attributed to the file.
    """
    try:
        yield
    except DataError, Warning, MemoryError, ImportError:
        raise
    except Exception as error:
        raise DataError(f"it is damaged or not valid {format_name} ({error})") from error


def decode_text(data: bytes, options: ReadOptions) -> str:
    """Decode `data`, with newlines normalised."""
    examples = t"{Option('encoding', 'cp1252')} or {Option('encoding', 'utf-16')}"
    try:
        text = data.decode(options.encoding)
    except LookupError:
        raise DataError(f"there is no text encoding {options.encoding!r}") from None
    except UnicodeError as error:
        name = options.encoding.removesuffix("-sig")
        raise DataError(
            t"it is not {name} text ({error}); pass its encoding, such as " + examples
        ) from None
    if "\0" in text:
        raise DataError(t"it has NUL bytes; if it is text, pass its encoding, such as " + examples)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_token_count(text: str, separators: bytes = b" \t\n") -> None:
    """Reject `text` if it has too many lines or tokens, without creating them."""
    check_size(entry_count=text.count("\n"))
    if len(text) > 2 * MAX_ENTRIES:
        is_separator = np.isin(np.arange(256), list(separators))
        mask = is_separator[np.frombuffer(text.encode(), np.uint8)]
        check_size(entry_count=int(np.count_nonzero(mask[:-1] > mask[1:])))


def split_lines(text: str, options: ReadOptions, delimiters: str) -> list[tuple[int, list[str]]]:
    """Return the number and fields of each line that is neither blank nor a "# " comment.

    Fields are separated by the first of `delimiters` that occurs, or else by whitespace.
    """
    # networkx starts a file with its command line, directly after a #, and the time.
    text = re.sub(r"(?m)\A#.*(?=\n# GMT)|^#([ \t].*)?$", "", text)
    delimiter = options.delimiter or next((mark for mark in delimiters if mark in text), " ")
    check_token_count(text, b" \t\n" if delimiter == " " else f"{delimiter}\n".encode())
    rows = (
        (number, list(filter(None, map(str.strip, line.split(delimiter.strip(" ") or None)))))
        for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1)
    )
    return [(number, fields) for number, fields in rows if fields]


def parse_node_index(token: str, node_count: int, line_number: int) -> int:
    """Return the 0-based index of the node whose 1-based number is `token`."""
    if not (token.isdecimal() and len(token) < 30 and 1 <= int(token) <= node_count):
        raise DataError(
            f"line {line_number}: {format_value(token)} is not a vertex number "
            f"from 1 to {node_count}"
        )
    return int(token) - 1


def parse_weight(token: str, line_number: int) -> float:
    """Return the value of `token`, which may have a decimal comma."""
    if not NUMBER.fullmatch(token) and token.lower() not in ("nan", "inf", "-inf"):
        raise DataError(f"line {line_number}: {format_value(token)} is not a number")
    return float(token.replace(",", "."))


def select_network(names: Sequence[str], noun: str, options: ReadOptions) -> int:
    """Return the index of the only network in a file, or of the one that `matrix` names."""
    if len(names) == 1:
        return 0
    if names.count(options.matrix) == 1:
        return names.index(options.matrix)
    if str(options.matrix).isdecimal() and 1 <= int(str(options.matrix)) <= len(names):
        return int(str(options.matrix)) - 1
    example = names[0] if names.count(names[0]) == 1 else "1"
    raise DataError(
        t"it contains the {noun} {format_values(names)}; select one by name or by number, "
        t"such as {Option('matrix', example)}"
    )


def describe_missing_edges(declared_count: int, edge_count: int) -> list[str]:
    """Return the note on a file that lists fewer edges than it declares, if it does."""
    note = f"The file declares {declared_count:,} edges but lists {edge_count:,}: is it complete?"
    return [note] if edge_count < declared_count else []


def factorize_strings(strings: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the code of each string, and the distinct strings in order of first occurrence.

    Importing pandas for this would take longer than the rest of a small file's report.
    """
    codes: dict[str, int] = defaultdict(itertools.count().__next__)
    encoded = np.fromiter(map(codes.__getitem__, strings), np.intp, len(strings))
    return encoded, np.array(list(codes), object)
