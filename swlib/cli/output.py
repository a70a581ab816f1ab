"""The command's output: messages with flags, standard output and the HTML file."""

import contextlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from swlib._core.messages import Message, Option, render_message
lazy from swlib.smallworld.render.html import is_report_page

_PREFIX_LENGTH = 65_536  # characters; includes a report page's whole <head>


def _format_flag(option: Option) -> str:
    flag = f"--{option.name.replace('_', '-')}"
    match option.name, option.value:
        case "header", bool(value):
            return f"{flag} {'yes' if value else 'no'}"
        case "directed", False:
            return "--undirected"
        case _, True:
            return flag
        case _, tuple(values):
            return f"{flag} {shlex.quote(','.join(map(str, values)))}"
    return f"{flag} {shlex.quote(str(option.value))}"


def render_for_shell(message: str) -> Message:
    """Return `message` with command-line flags in place of keyword arguments."""
    return render_message(message, _format_flag)


def print_output(text: str) -> None:
    """Print `text`, escaping the characters that standard output cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


def _is_replaceable(path: Path) -> bool:
    """Return whether the existing `path` is an empty file or a report page."""
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        prefix = file.read(_PREFIX_LENGTH)
    return not prefix or is_report_page(prefix)


def check_page_path(path: Path) -> None:
    """Raise `ValueError` unless `write_page` can write to `path` without destroying data."""
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a directory")
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError(f"cannot write {path}: it is read-only")
    if _is_stream(path):
        return
    directory = path.resolve().parent
    if not directory.is_dir() or not os.access(directory, os.W_OK):
        raise ValueError(f"cannot write {path}: its directory is missing or read-only")
    if path.exists() and not _is_replaceable(path):
        raise ValueError(
            f"cannot write {path}: it exists and is not an swlib report; "
            "give --html another path, or delete the file"
        )


def write_page(path: Path, page: str) -> None:
    """Write `page` atomically. A replaced report keeps its mode and, if permitted, its owner."""
    check_page_path(path)  # The file may have appeared during the analysis.
    content = page.encode(errors="replace")
    if _is_stream(path):
        path.write_bytes(content)
        return
    path = path.resolve()
    temporary_path = path.with_name(f".swlib-{os.getpid()}.part")
    try:
        with temporary_path.open("wb") as file:
            if path.exists():
                if sys.platform != "win32":
                    with contextlib.suppress(OSError):
                        os.chown(temporary_path, -1, path.stat().st_gid)
                        os.chown(temporary_path, path.stat().st_uid, -1)
                shutil.copymode(path, temporary_path)
            file.write(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
