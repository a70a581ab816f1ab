"""Builds an `EdgeList` from node names, and selects its weights and its relation."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from unicodedata import normalize

import numpy as np
lazy import pandas as pd
lazy from scipy import sparse

from swlib._core.formatting import format_count, format_value, format_values
from swlib._core.messages import Message, Option, describe_change
from swlib.graphs.cleaning import DataError, EdgeList, expand_undirected_edges, get_label_key
from swlib.graphs.matrices import extract_matrix_edges
from swlib.io.options import ReadOptions
from swlib.io.parsing import check_size, factorize_strings

# In order of precedence.
WEIGHT_NAMES = (
    "weight", "weights", "w", "value", "strength", "count", "freq", "length", "distance",
)  # fmt: skip
_RELATION_NAME = re.compile(
    r"(relation(ship)?|interaction|layer)(type|id|name)?|(?P<category>(edge|link|tie)?(type|kind))"
)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")


def normalize_name(name: str) -> str:
    """Return the letters and digits of `name`, in lower case."""
    return re.sub(r"[\W_]", "", name.lower())


def parse_labels(names: Sequence[Hashable]) -> list[Hashable]:
    """Return `names` as ints if all are canonical integer literals, and otherwise unchanged."""
    texts = list(map(str, names))
    return list(map(int, texts)) if all(map(_INTEGER.fullmatch, texts)) else list(names)


def build_edge_list(
    codes: np.ndarray,
    names: Sequence[Hashable],
    weights: np.ndarray | None,
    directed: bool | None,
    notes: list[str],
) -> EdgeList:
    """Return the edges between `names[codes]`, with nodes numbered in label order."""
    check_size(len(names))
    labels = sorted(set(names), key=get_label_key)
    indices = {label: node for node, label in enumerate(labels)}
    pairs = np.array([indices[name] for name in names], np.int32)[codes]
    return EdgeList(len(labels), pairs, weights, labels, directed, notes)


def check_node_names(labels: Sequence[Hashable], notes: list[str]) -> None:
    """Add notes on the node names that are probably mistakes."""
    names = [label for label in labels if isinstance(label, str)]
    if multiline := [name for name in names if "\n" in name]:
        raise DataError(f"the node {format_value(multiline[0])} spans lines; is a quote unclosed?")
    keys = {
        name: " ".join(normalize("NFKC", name).casefold().split()).rstrip(".") for name in names
    }
    counts = Counter(keys.values())
    if similar := [name for key, name in sorted((k, n) for n, k in keys.items() if counts[k] > 1)]:
        notes.append(f"Kept names that look alike as separate nodes: {format_values(similar)}.")
    if nulls := sorted({"NA", "NaN", "nan", "NULL", "None", "N/A", "#N/A"}.intersection(names)):
        notes.append(f"Read {format_values(nulls)} as the name of a node, not as a missing value.")
    words = sorted(name for name in names if not name.isdecimal())
    if words and len(words) * 10 < len(names):
        notes.append(f"The nodes are numbers, except for {format_values(words)}: are those meant?")


def build_neighbour_edges(rows: Sequence[Sequence[str]]) -> EdgeList:
    """Return the edges from the first name in each row to the others, in the order listed."""
    codes, names = factorize_strings([name for row in rows for name in row])
    lengths = np.array([len(row) for row in rows], int)
    starts = np.cumsum(lengths) - lengths
    pairs = np.column_stack([np.repeat(codes[starts], lengths - 1), np.delete(codes, starts)])
    edges = build_edge_list(pairs, parse_labels(names.tolist()), None, None, [])
    check_node_names(edges.labels or (), edges.notes)
    return edges


def build_matrix_edges(
    matrix: np.ndarray | sparse.sparray,
    labels: Sequence[Hashable] | None,
    options: ReadOptions,
    notes: list[str],
) -> EdgeList:
    """Return the edges of a square adjacency matrix, with `notes` before its own."""
    edges = extract_matrix_edges(matrix, labels, options.directed)
    weights = edges.weights
    if weights is not None and options.weight_from == "none":
        is_finite = np.isfinite(weights)
        weights = None if is_finite.all() else np.where(is_finite, 1, weights)
    return edges._replace(weights=weights, notes=notes + edges.notes)


def select_relation(
    edges: EdgeList, attributes: dict[str, np.ndarray], options: ReadOptions
) -> np.ndarray:
    """Return the mask of the edges to read, given their other `attributes` as strings.

    A relation or layer with several values needs a selection. So does a type, if two nodes are
    joined by edges of different types; otherwise types only categorise the edges of one network.
    """
    selected = options.relations
    if selected not in ((), ("all",)):
        matches = [name for name, values in attributes.items() if set(selected) <= set(values)]
        if not matches:
            raise DataError(
                f"no column or edge attribute has the relation {format_values(selected)}"
            )
        name = max(matches, key=is_relation_name)
        mask = pd.Series(attributes[name]).isin(selected).to_numpy()
        count = format_count(mask.sum(), "edge")
        change = f"kept the {count} whose {format_value(name)} is {format_values(selected)}"
        edges.notes.append(describe_change(change))
        return mask
    for name, values in attributes.items():
        match = _RELATION_NAME.fullmatch(normalize_name(name))
        if match is None:
            continue
        codes, relations = pd.factorize(values)
        if len(relations) < 2:
            continue
        listing = f"{format_values(relations)} of {format_value(name)}"
        advice = Message(t"select one with {Option('relation', max(relations[:2], key=bool))}")
        keys = np.sort(edges.pairs, axis=1) @ np.array([edges.node_count, 1])
        is_multiplex = pd.Series(codes).groupby(keys).nunique().max() > 1
        if not selected and (is_multiplex or not match["category"]):
            raise DataError(
                t"it contains the relations {listing}; {advice}, or pool them with "
                t"{Option('relation', 'all')}"
            )
        edges.notes.append(describe_change(f"pooled the relations {listing}", t"; {advice}"))
    return np.ones(len(edges.pairs), bool)


def is_relation_name(name: str) -> bool:
    """Return whether a column or edge attribute called `name` gives the type of each edge."""
    return _RELATION_NAME.fullmatch(normalize_name(name)) is not None


def resolve_mixed_directions(
    edges: EdgeList, is_undirected: np.ndarray, options: ReadOptions
) -> EdgeList:
    """Return `edges` as undirected if all are, and otherwise as arcs."""
    if is_undirected.all() or options.directed is False:
        return edges._replace(directed=not is_undirected.all())
    return expand_undirected_edges(edges, is_undirected)
