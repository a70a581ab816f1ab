"""The entry point of the `swlib` command: the top-level parser and error reporting."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from swlib import __version__
from swlib._core.messages import get_error_message
from swlib.cli import report
from swlib.cli.output import render_for_shell


class _ArgumentParser(argparse.ArgumentParser):
    """Reports a usage error in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"swlib: error: {message} (see {self.prog} --help)\n")


def _build_parser() -> argparse.ArgumentParser:
    parser = _ArgumentParser(prog="swlib", description="Small-world networks.")
    parser.add_argument("--version", action="version", version=f"swlib {__version__}")
    report.add_parser(parser.add_subparsers(dest="command", required=True))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status: 0 for any verdict, 1 for an error.

    A usage error raises `SystemExit` with status 2, and Ctrl-C returns 130.
    """
    if argv is None:
        # Most objects come from imports and live until exit. Scanning them for cycles, while
        # running and at exit, would take a fifth of the time of a small report.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    parser = _build_parser()
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except argparse.ArgumentError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        print("swlib: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # The consumer closed the pipe; prevent a second error at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        message = "there is not enough memory for this network"
    except (ValueError, ImportError) as error:
        message = render_for_shell(get_error_message(error))
    else:
        return 0
    print("swlib: error:", " ".join(message.split()), file=sys.stderr)
    return 1
