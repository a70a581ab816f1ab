"""Takes labels, weights and relations from the attributes of a graph that networkx has parsed."""

from collections.abc import Hashable

import numpy as np
lazy import networkx as nx

from swlib._core.formatting import format_value, format_values
from swlib._core.messages import Message, Option
from swlib.graphs.cleaning import (
    DataError,
    EdgeList,
    describe_default_weights,
)
from swlib.io.edges import (
    WEIGHT_NAMES,
    is_relation_name,
    normalize_name,
    parse_labels,
    resolve_mixed_directions,
    select_relation,
)
from swlib.io.options import ReadOptions

# In a graph whose edges have directions of their own, the ids of undirected edges start with this.
UNDIRECTED_ID_PREFIX = "undirected"


def _get_labels(graph: nx.Graph, notes: list[str]) -> list[Hashable]:
    for attribute in ("name", "label"):
        names = [name for _, name in graph.nodes(data=attribute)]
        if all(isinstance(name, str | int | float) for name in names):
            if len(set(map(str, names))) == len(names):
                return parse_labels(list(map(str, names)))
            notes.append(f"Some nodes share a {attribute}, so nodes go by their ids.")
    return parse_labels(list(graph))


def _find_weight_attribute(names: list[str], options: ReadOptions, notes: list[str]) -> str | None:
    if options.weight_from == "none":
        return None
    keys = (
        WEIGHT_NAMES if options.weight_from is None else [normalize_name(str(options.weight_from))]
    )
    name = next((name for key in keys for name in names if normalize_name(name) == key), None)
    if name is None and options.weight_from is not None:
        raise DataError(
            f"its edges have no attribute {format_value(options.weight_from)}, "
            f"only {format_values(names) or 'their endpoints'}"
        )
    if name is None and (unused := [name for name in names if name not in ("id", "label")]):
        notes.append(
            Message(
                t"Did not use the edge attributes {format_values(unused)}; "
                t"pass {Option('weight_from', 'NAME')} if one holds weights."
            )
        )
    if name not in (None, "weight"):
        notes.append(f"Took the weights from the attribute {format_value(name)}.")
    return name


def _parse_weight(name: str, value: str | float) -> float:
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        raise DataError(
            t"the edge attribute {format_value(name)} must be a number, got {format_value(value)}; "
            t"pass {Option('weight_from', 'none')} to ignore it"
        ) from None


def extract_attributed_edges(
    graph: nx.Graph, directed: bool | None, options: ReadOptions, *, is_mixed: bool = False
) -> EdgeList:
    """Return the edges of `graph`. If `is_mixed`, their ids mark the undirected ones."""
    notes: list[str] = []
    indices = {node: index for index, node in enumerate(graph)}
    triples = list(graph.edges(data=True))
    pairs = np.array([(indices[u], indices[v]) for u, v, _ in triples], int).reshape(-1, 2)
    defaults = graph.graph.get("edge_default")
    defaults = defaults if isinstance(defaults, dict) else {}
    records = [defaults | attributes for *_, attributes in triples]
    names = sorted({name for record in records for name in record} | set(defaults))
    weights, weight_name = None, _find_weight_attribute(names, options, notes)
    if weight_name is not None:
        notes += describe_default_weights(sum(weight_name not in record for record in records))
        weights = np.array([_parse_weight(weight_name, r.get(weight_name, 1)) for r in records])
    labels = _get_labels(graph, notes)
    edges = EdgeList(len(indices), pairs, weights, labels, directed, notes, weight_name)
    attributes = {
        name: np.array([str(record.get(name, "")) for record in records], object)
        for name in names
        if options.relations or is_relation_name(name)
    }
    mask = select_relation(edges, attributes, options)
    edges = edges.select(mask)
    if not is_mixed:
        return edges
    ids = graph.edges(keys=True) if graph.is_multigraph() else graph.edges(data="id")
    is_undirected = np.array([str(key).startswith(UNDIRECTED_ID_PREFIX) for *_, key in ids])
    return resolve_mixed_directions(edges, is_undirected[mask], options)
