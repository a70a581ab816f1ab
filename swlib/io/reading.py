"""`read_graph`: detects the format of a file and calls its reader."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from swlib._core.messages import Message, Option, get_error_message
from swlib._core.validation import check_list, check_option
from swlib.graphs.cleaning import DataError, EdgeList, MergeRule, MissingPolicy, build_graph
from swlib.graphs.graph import Graph
from swlib.io.adjacency_list import read_adjacency_list
from swlib.io.compression import ZIP_SIGNATURE, detect_zip_format, read_content
from swlib.io.dimacs import read_dimacs
from swlib.io.gexf import read_gexf
from swlib.io.gml import read_gml
from swlib.io.graphml import read_graphml
from swlib.io.konect import extract_konect_edges, is_konect
from swlib.io.matlab import read_matlab
from swlib.io.matrix_market import read_matrix_market
from swlib.io.node_link import read_node_link
from swlib.io.npy import read_numpy
from swlib.io.options import FORMATS, DecimalMark, Format, Layout, ReadOptions
from swlib.io.pajek import read_pajek
from swlib.io.parsing import check_size, decode_text
from swlib.io.sif import read_sif
from swlib.io.tables.excel import parse_workbook
from swlib.io.tables.layout import extract_table_edges
from swlib.io.tables.text import parse_text_table
from swlib.io.ucinet import read_ucinet

_SUFFIXES = frozendict(
    {name: name for name in FORMATS}
    | {"npy": "numpy", "npz": "numpy", "net": "pajek", "paj": "pajek", "dl": "ucinet"}
)
_SIGNATURES = frozendict(
    numpy=rb"\x93NUMPY",
    mat=rb"MATLAB \d\.\d MAT-file",
    mtx=rb"(?i)\s*%+MatrixMarket",
    graphml=rb"(?s)\s*+(?=<).*<graphml\b",
    gexf=rb"(?s)\s*+(?=<).*<gexf\b",
    pajek=rb"(?i)(\s|%.*\n)*+\*(vertices|network)\b",
    gml=rb'(\s|#.*\n|\w+[ \t]+"[^"]*"|Version[ \t]+[\d.]+)*+graph\s*\[',
    json=rb'\s*(\{\s*"|\[\s*[\[{])',
    ucinet=rb"(?is)\s*dl[\s,]++((n[rcm]?|format)\s*=|.*\bdata\s*:)",
    dimacs=rb"(\s|c\b.*\n)*+p[ \t]+(edges?|col|sp|max|min|asn)[ \t]+\d+[ \t]+\d",
)
_UNSUPPORTED_SIGNATURES = frozendict(
    {
        "an old Excel workbook; save it as .xlsx or CSV": rb"\xd0\xcf\x11\xe0",
        "a pickle, which is never loaded; save a matrix or an edge list": rb"\x80[\x02-\x05]",
        "an archive other than gzip or zip, or a nested one; extract it": (
            rb"(?s)BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|PK\x03\x04|.{257}ustar[\0 ]"
        ),
        "a web page or unknown XML, not a network": rb"(?i)\s*<(!doctype|html|\?xml)",
        "a Graphviz file; save an edge list or GraphML": rb"\s*(strict )?(di)?graph\b[^\n,;]*\s*\{",
        "a Git LFS pointer, not the data; run git lfs pull": rb"version https://git-lfs",
    }
)


def _detect_format(data: bytes, name: str) -> str:
    """Detect the format by content first, since .net, .mat and .txt each name several formats."""
    if data.startswith(ZIP_SIGNATURE) and (zip_format := detect_zip_format(data)):
        return zip_format
    start = data[:65536].removeprefix(b"\xef\xbb\xbf")
    for format_name, signature in _SIGNATURES.items():
        if re.match(signature, start):
            return format_name
    for description, signature in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, start):
            raise DataError(f"it is {description}")
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    # Text that lacks the signature of these formats is a table; UTF-16 text has NUL bytes.
    if suffix in ("mat", "mtx", "net", "paj", "dl") and b"\0" not in start:
        return "table"
    return _SUFFIXES.get(suffix, "table")


def _read_table(data: bytes, options: ReadOptions) -> EdgeList:
    table = parse_text_table(decode_text(data, options), options)
    return (extract_konect_edges if is_konect(table) else extract_table_edges)(table, options)


def _read_workbook(data: bytes, options: ReadOptions) -> EdgeList:
    return extract_table_edges(parse_workbook(data, options), options)


_READERS = frozendict(
    table=_read_table,
    xlsx=_read_workbook,
    graphml=read_graphml,
    gexf=read_gexf,
    gml=read_gml,
    pajek=read_pajek,
    mtx=read_matrix_market,
    mat=read_matlab,
    numpy=read_numpy,
    json=read_node_link,
    sif=read_sif,
    ucinet=read_ucinet,
    dimacs=read_dimacs,
    adjlist=read_adjacency_list,
)
_FORMATS_WITH_RELATIONS = ("table", "xlsx", "graphml", "gexf", "gml", "json", "sif")


def read_graph(
    path: str | os.PathLike,
    *,
    directed: bool | None = None,
    format: Format | None = None,
    layout: Layout | None = None,
    header: bool | None = None,
    ends: tuple[str | int, str | int] | None = None,
    weight_from: str | int | None = None,
    matrix: str | None = None,
    relation: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8-sig",
    missing: MissingPolicy = "refuse",
    repeated: MergeRule = "sum",
) -> Graph:
    """Read a network from a file.

    Edge lists and adjacency matrices may be CSV, TSV, plain text or .xlsx. GraphML, GEXF, GML,
    node-link JSON, Pajek, UCINET DL, SIF, DIMACS, KONECT, adjacency lists, Matrix Market, .mat,
    .npy and .npz are read too, and any file may be gzipped or zipped.

    Parameters
    ----------
    path
        The file, of at most 250 MB after decompression.
    directed
        Overrides the file. An edge list that declares no direction is undirected.
    format
        The format, if the content and the file name do not determine it.
    layout
        Whether a table or array is an adjacency matrix or an edge list.
    header
        Whether the first row of a table contains column names.
    ends
        The source and target columns, by name or by number from 1.
    weight_from
        The column (by name or by number from 1) or edge attribute of the weights, or "none".
    matrix
        The network to read, if the file has several: a variable, a sheet, a Pajek or UCINET
        relation, or a member of a zip archive.
    relation
        The edge types to read, if a column or an edge attribute gives several, or "all".
    delimiter
        The character between cells. A space means any run of spaces and tabs.
    decimal
        The decimal mark.
    encoding
        The text encoding.
    missing
        Whether to refuse blank, NaN and infinite weights, or to read them as no edge.
    repeated
        Whether repeated edges get the sum of their weights or, for lengths, the minimum.

    Returns
    -------
    Graph
        The network, without self-loops or edges of weight 0. Its `notes` list every change.

    Raises
    ------
    ValueError
        If the file is invalid, too large or ambiguous. The message names any parameter that
        resolves the ambiguity.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import swlib as sw
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = Path(directory, "edges.csv")
    ...     _ = path.write_text("source,target,weight\\nAna,Bo,2\\nBo,Cy,1\\n")
    ...     g = sw.read_graph(path)
    >>> g
    Graph(3 nodes, 2 edges, undirected, weighted)
    >>> g.labels
    ('Ana', 'Bo', 'Cy')
    """
    if relation is None or isinstance(relation, str):
        relation = [] if relation is None else [relation]
    options = ReadOptions(
        directed=directed,
        layout=layout,
        header=header,
        ends=ends,
        weight_from=weight_from,
        matrix=matrix,
        relations=tuple(map(str, check_list("relation", relation, 1000))),
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        missing=missing,
        repeated=repeated,
    )
    if format is not None:
        check_option("format", format, FORMATS)
    path = Path(path)
    try:
        data, name, options = read_content(path, options)
        format_name = format or _detect_format(data, name)
        if relation and format_name not in _FORMATS_WITH_RELATIONS:
            raise DataError(
                t"relation={relation!r} does not apply to the format {format_name!r}; "
                t"select one of several networks with {Option('matrix', 'NAME')}"
            )
        edges = _READERS[format_name](data, options)
        check_size(edges.node_count, len(edges.pairs))
        return build_graph(edges, directed=directed, merge_rule=repeated, missing=missing)
    except DataError as error:
        message = Message(t"cannot read {path.name}: {get_error_message(error)}")
        raise ValueError(message) from error.__cause__
