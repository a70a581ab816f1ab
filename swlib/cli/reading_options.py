"""The flags that control how a network file is read."""

import argparse

from swlib.graphs.weights import get_merge_rule
from swlib.io.options import FORMATS
lazy from swlib.graphs.graph import Graph
lazy from swlib.io.reading import read_graph

FILE_DESCRIPTION = (
    "FILE is a list of edges or an adjacency matrix (CSV, TSV, text, .xlsx, .mtx, .mat, .npy, "
    ".npz), or GraphML, GEXF, GML, node-link JSON, Pajek, UCINET DL, SIF, DIMACS or an adjacency "
    "list, and may be gzipped or zipped."
)
# The arguments that `read_graph` takes unchanged.
_KEYWORDS = (
    "directed",
    "format",
    "layout",
    "ends",
    "weight_from",
    "matrix",
    "relation",
    "delimiter",
    "decimal",
    "encoding",
    "missing",
)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `read_network` uses, other than `--weights`, to `parser`."""
    group = parser.add_argument_group("reading the file, where it is ambiguous")
    add = group.add_mutually_exclusive_group().add_argument
    add("--directed", action="store_const", const=True, help="read edges as directed")
    add("--undirected", action="store_const", const=False, dest="directed", help="or as undirected")
    add = group.add_argument
    add("--format", choices=FORMATS, metavar="NAME", help=", ".join(FORMATS))
    add("--layout", choices=("edges", "matrix"), help="what a table holds")
    add("--header", choices=("yes", "no"), help="whether the first row holds names")
    add(
        "--ends",
        type=lambda text: tuple(text.split(",")),
        metavar="A,B",
        help="the endpoint columns, by name or by number from 1",
    )
    add("--weight-from", metavar="NAME", help="the column or attribute of the weights, or none")
    add("--matrix", metavar="NAME", help="the variable, sheet, network or zip member to read")
    add(
        "--relation",
        action="append",
        metavar="NAME",
        help="the edge type to read (may be repeated), or all",
    )
    add(
        "--delimiter",
        type=lambda text: {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text),
        metavar="CHAR",
        help="the field delimiter: a character, tab or space",
    )
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", default="utf-8-sig", metavar="NAME", help="such as cp1252 or utf-16 (UTF-8)")
    add("--missing", choices=("refuse", "zero"), default="refuse", help="blank or NaN weights")


def read_network(arguments: argparse.Namespace) -> Graph:
    """Read `arguments.file` as the flags specify."""
    return read_graph(
        arguments.file,
        header={"yes": True, "no": False, None: None}[arguments.header],
        repeated=get_merge_rule(arguments.weights),
        **{name: getattr(arguments, name) for name in _KEYWORDS},
    )
