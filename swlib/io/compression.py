"""Reads the bytes of a file, decompressing them within the size limit."""

import gzip
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from swlib.graphs.cleaning import DataError
from swlib.io import parsing
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_byte_count, select_network, translate_parser_errors

ZIP_SIGNATURE = b"PK\x03\x04"
_BOUNDED_METHODS = frozenset({zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED})
_AUXILIARY_MEMBER = re.compile(r"(?i)__MACOSX/.*|(.*/)?(\.[^/]*|(readme|licen[cs]e)[^/]*|)")


def open_zip(data: bytes) -> zipfile.ZipFile:
    """Open a zip archive whose members are within the size limit."""
    with translate_parser_errors("zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    # zipfile cannot bound the output of the other methods.
    if {member.compress_type for member in archive.infolist()} - _BOUNDED_METHODS:
        raise DataError("it is a zip archive that does not use deflate; extract it")
    check_byte_count(sum(member.file_size for member in archive.infolist()))
    return archive


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return a member of `archive`, decompressing no more than the size that it declares."""
    with translate_parser_errors("zip"), archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def detect_zip_format(data: bytes) -> str | None:
    """Return "xlsx" or "numpy" if the zip archive `data` is a file of that format."""
    with open_zip(data) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names:
        return "xlsx"
    return "numpy" if any(name.endswith(".npy") for name in names) else None


def _decompress_gzip(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    with translate_parser_errors("gzip"), gzip.open(io.BytesIO(data)) as stream:
        check_byte_count(stream.seek(parsing.MAX_BYTES + 1))  # seeking discards the output
        stream.seek(0)
        return stream.read()


def read_content(path: Path, options: ReadOptions) -> tuple[bytes, str, ReadOptions]:
    """Return the decompressed content of a file, its name, and the options that remain for it."""
    check_byte_count(path.stat().st_size)
    with path.open("rb") as file:
        data = file.read(path.stat().st_size or parsing.MAX_BYTES + 1)  # a pipe has no size
    check_byte_count(len(data))
    data, name = _decompress_gzip(data), path.name
    if data.startswith(ZIP_SIGNATURE) and detect_zip_format(data) is None:
        with open_zip(data) as archive:
            names = [name for name in archive.namelist() if not _AUXILIARY_MEMBER.fullmatch(name)]
            if "mimetype" in names or not names:
                raise DataError("it is an OpenDocument file or an empty archive; save it as CSV")
            name = names[select_network(names, "files", options)]
            data = _decompress_gzip(read_member(archive, name))
        options = replace(options, matrix=None) if len(names) > 1 else options
    if not data or data.isspace():
        raise DataError("it is empty")
    return data, name, options
