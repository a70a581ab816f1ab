"""The command behind `make book` and `make chapter`."""

import argparse
import ast
import os
import re
import sys
from pathlib import Path
from typing import Any

from swlib._core.validation import check_integer
from swlib.book._builder.execute import BuildError
from swlib.book._builder.runner import Build
from swlib.book._builder.site import build_book, build_chapter
from swlib.book.chapter import SCALES


def parse_parameters(text: str) -> dict[str, Any]:
    """Read NAME=VALUE pairs. A value that is not a Python literal is text.

    >>> parse_parameters("k=20 shares=[0.1, 0.5] file=my data.csv")
    {'k': 20, 'shares': [0.1, 0.5], 'file': 'my data.csv'}
    """
    prefix, *parts = re.split(r"(?:^|,?\s+)([A-Za-z_]\w*)\s*=\s*", text.strip())
    if prefix:
        raise BuildError(f'P must have the form "k=20 repeats=5", got {prefix!r}')
    parameters = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        try:
            literal = ast.literal_eval(value)
        except SyntaxError, ValueError:
            literal = value
        # papermill would pass a tuple on as text.
        parameters[name] = list(literal) if isinstance(literal, tuple | set) else literal
    return parameters


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m swlib.book", description=__doc__)
    parser.add_argument("--scale", choices=SCALES, default="default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--force", action="store_true", help="rerun unchanged chapters too")
    parser.add_argument("--chapter", help="build only this chapter, into _build/chapter")
    parser.add_argument("--parameters", default="", help='for --chapter, as in "k=20 repeats=5"')
    options = parser.parse_args()
    root = Path.cwd()
    try:
        overrides = parse_parameters(options.parameters)
        build = Build(
            root,
            root / "_build",
            scale=overrides.pop("SCALE", options.scale),
            seed=check_integer("SEED", overrides.pop("SEED", options.seed)),
            overrides=overrides,
            force=options.force,
            strict=os.environ.get("CI", "").lower() not in ("", "0", "false"),
        )
        page = (
            build_book(build) if options.chapter is None else build_chapter(build, options.chapter)
        )
    except (BuildError, ConnectionError, ValueError) as error:
        sys.exit(f"\nThe build failed, and the last good site is untouched.\n\n{error}")
    except KeyboardInterrupt:
        sys.exit("\nStopped. The chapters that finished will not be run again.")
    print(f"Open {page.relative_to(root)}")


if __name__ == "__main__":
    main()
