"""The `swlib report` subcommand. Imports that load Numba are lazy, so that `--help` is fast."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from swlib.cli.output import check_page_path, print_output, render_for_shell, write_page
from swlib.cli.reading_options import FILE_DESCRIPTION, add_reading_options, read_network
from swlib.smallworld.settings import (
    LATTICE_KINDS,
    NEGATIVE_POLICIES,
    NULL_MODELS,
    WEIGHT_KINDS,
    Settings,
)
lazy from swlib.cli.compilation import announce_compilation
lazy from swlib.smallworld.analysis import small_world
lazy from swlib.smallworld.render.html import render_page
lazy from swlib.smallworld.render.text import render_sweep_text
lazy from swlib.smallworld.report import FORMAT_VERSION, Report

_MAX_DENSITIES = 100
# The arguments that `small_world` takes unchanged.
_KEYWORDS = (
    "nulls",
    "seed",
    "weights",
    "negative",
    "null",
    "lattice",
    "attempts_per_edge",
    "exact",
)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Register the subcommand."""
    parser = subparsers.add_parser(
        "report",
        help="test whether the network in a file is a small world",
        usage="swlib report FILE [options]",
        allow_abbrev=False,
        description=f"Test whether the network in FILE is a small world. {FILE_DESCRIPTION}",
    )
    parser.set_defaults(run=_run_report)
    parser.add_argument("file", nargs="?", metavar="FILE")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON in place of text")
    add(
        "--html",
        type=Path,
        metavar="OUT",
        help="also write a page with plots and methods; only an earlier report is overwritten",
    )

    add = parser.add_argument_group("the network").add_argument
    add("--weights", choices=WEIGHT_KINDS, help="use the weights, with this meaning")
    add(
        "--density",
        nargs="+",
        action="extend",
        metavar="D",
        help="keep the strongest edges, up to this fraction of all pairs; several give a sweep",
    )
    add("--negative", choices=NEGATIVE_POLICIES, default="refuse", help="for negative weights")

    add = parser.add_argument_group("the test").add_argument
    add("--nulls", type=int, metavar="N", help="null networks (99; fewer above 100,000 edges)")
    add("--seed", type=int, default=0, metavar="N", help="the random seed (0)")
    add("--null", choices=NULL_MODELS, default="strengths", help="what nulls preserve (strengths)")
    add("--lattice", choices=LATTICE_KINDS, default="ring", help="the lattice for omega (ring)")
    add("--attempts-per-edge", type=float, default=20, metavar="N", help="of swaps in a null (20)")
    add("--exact", action="store_true", help="never sample, however large the network")
    add_reading_options(parser)


def _parse_densities(arguments: Sequence[str] | None) -> list[float | None]:
    densities = set()
    for text in filter(None, ",".join(arguments or ()).split(",")):
        try:
            density = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            density = -1
        if not 0 < density <= 1:
            raise ValueError(f"--density must be in (0, 1], or a percentage, got {text!r}")
        densities.add(density)
    if len(densities) > _MAX_DENSITIES:
        raise ValueError(
            f"--density must have at most {_MAX_DENSITIES} values, got {len(densities)}"
        )
    return [*sorted(densities)] or [None]


def _compute_reports(arguments: argparse.Namespace) -> list[Report]:
    densities = _parse_densities(arguments.density)
    keywords = {name: getattr(arguments, name) for name in _KEYWORDS}
    Settings(density=None, **keywords)  # Validates the options before the file is read.
    graph = read_network(arguments)
    reports = (
        small_world(graph, density=density, progress=sys.stderr.isatty(), **keywords)
        for density in densities
    )
    return [
        replace(
            report,
            reason=render_for_shell(report.reason),
            notes=tuple(map(render_for_shell, report.notes)),
        )
        for report in reports
    ]


def _format_reports(reports: Sequence[Report], as_json: bool) -> str:
    if not as_json:
        return render_sweep_text(reports) if len(reports) > 1 else str(reports[0])
    records = [report.to_dict() for report in reports]
    sweep = {"format_version": FORMAT_VERSION, "sweep": records}
    return json.dumps(sweep if len(records) > 1 else records[0], indent=2, allow_nan=False)


def _run_report(arguments: argparse.Namespace) -> None:
    if arguments.file is None:
        if len(arguments.density or ()) < 2:
            raise argparse.ArgumentError(None, "the argument FILE is required")
        arguments.file = arguments.density.pop()  # --density consumed it
    if arguments.html:
        check_page_path(arguments.html)  # Fails before the analysis, not after it.
    with announce_compilation():
        reports = _compute_reports(arguments)
    if arguments.html:
        write_page(arguments.html, render_page(reports, Path(arguments.file).name))
    print_output(_format_reports(reports, arguments.json))
