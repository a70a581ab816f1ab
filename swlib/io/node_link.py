"""Node-link JSON, as networkx, D3 and Cytoscape.js write it, read through networkx."""

import json
from typing import Any

lazy import networkx as nx

from swlib._core.formatting import format_value
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.attributes import extract_attributed_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, decode_text, translate_parser_errors

type Record = dict[str, Any]


def _get_records(document: Record, *keys: str) -> list[Record]:
    """Return the objects under the first of `keys`, without Cytoscape's "data" wrappers."""
    items = next((document[key] for key in keys if key in document), None)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise DataError(
            f"it is JSON, but not node-link data: {keys[0]!r} must be a list of objects"
        )
    return [
        item | item.pop("data") if isinstance(item.get("data"), dict) else item for item in items
    ]


def _get_id(value: object) -> str:
    """Return the id in `value`; D3 replaces the endpoints of a link with the node objects."""
    value = value.get("id", value.get("index")) if isinstance(value, dict) else value
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _resolve_endpoints(nodes: list[Record], edges: list[Record]) -> None:
    """Give every node an "id", and make each "source" and "target" one of them."""
    if not all("source" in edge and "target" in edge for edge in edges):
        raise DataError('every link must have a "source" and a "target"')
    ids = [_get_id(node.get("id", index)) for index, node in enumerate(nodes)]
    if len(set(ids)) < len(ids):
        raise DataError(f"node ids must be distinct, got {len(set(ids)):,} for {len(ids):,} nodes")
    endpoints = {_get_id(edge[end]) for edge in edges for end in ("source", "target")}
    # Links refer to nodes by id or, in D3, by name or by index.
    for keys in (ids, [str(node.get("name")) for node in nodes], map(str, range(len(nodes)))):
        lookup = dict(zip(keys, ids, strict=True))
        if len(lookup) == len(ids) and endpoints <= lookup.keys():
            break
    else:
        unknown = format_value(min(endpoints - set(ids)))
        raise DataError(f"a link has the endpoint {unknown}, which is not among the nodes")
    for node, node_id in zip(nodes, ids, strict=True):
        node["id"] = node_id
    for edge in edges:
        edge.pop("key", None)  # networkx would overwrite a parallel edge that has the same key
        edge.update({end: lookup[_get_id(edge[end])] for end in ("source", "target")})


def read_node_link(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a node-link JSON file."""
    text = decode_text(data, options)
    check_size(entry_count=text.count(","))
    with translate_parser_errors("JSON"):
        document = json.loads(text)
    document = document if isinstance(document, dict) else {}
    elements = document["elements"] if isinstance(document.get("elements"), dict) else document
    nodes, edges = _get_records(elements, "nodes"), _get_records(elements, "links", "edges")
    check_size(len(nodes))
    _resolve_endpoints(nodes, edges)
    directed = document.get("directed")
    if directed not in (None, True, False):
        raise DataError(f'"directed" must be true or false, got {format_value(directed)}')
    with translate_parser_errors("node-link JSON"):
        graph = nx.node_link_graph({"nodes": nodes, "edges": edges}, directed=True)
    return extract_attributed_edges(graph, None if directed is None else bool(directed), options)
