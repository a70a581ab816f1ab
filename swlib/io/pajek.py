"""Pajek's .net and .paj files.

networkx's reader merges nodes that share a label, needs a line for every node, and misreads
files with both arcs and edges, so the sections are parsed here.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from swlib._core.formatting import format_value
from swlib.graphs.cleaning import DataError, EdgeList
from swlib.io.edges import build_matrix_edges, parse_labels, resolve_mixed_directions
from swlib.io.options import ReadOptions
from swlib.io.parsing import (
    check_size,
    decode_text,
    parse_node_index,
    parse_weight,
    select_network,
)

type Line = tuple[str, int, list[str]]  # section, line number, tokens

_TOKEN = re.compile(r'"[^"]*"|\S+')
_RELATION_HEADER = re.compile(r'\s*\*\w+\s*:\s*(\d+)(?:\s+"?([^"]*))?')
_DRAWING_PARAMETER = re.compile(r"[a-zA-Z]\w?|fos|font")  # as in "1 2 c Blue"
_EDGE_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_NODE_DATA_SECTIONS = ("partition", "vector", "permutation", "cluster", "hierarchy")


@dataclass
class _Network:
    name: str
    node_count: int
    vertices: list[Line] = field(default_factory=list)
    relations: dict[str, list[Line]] = field(default_factory=dict)  # by number; "" without one
    relation_names: dict[str, str] = field(default_factory=dict)


def _parse_networks(text: str) -> list[_Network]:
    check_size(entry_count=text.count("\n"))
    networks: list[_Network] = []
    section, name, relation, is_node_data = "", "", "", False
    for number, line in enumerate(text.split("\n"), 1):
        tokens = _TOKEN.findall(line)
        if not tokens or tokens[0].startswith("%"):
            continue
        if tokens[0].startswith("*"):
            section = re.split(r"\W", tokens[0][1:])[0].lower()
            is_node_data = section in _NODE_DATA_SECTIONS or (is_node_data and section != "network")
            if section == "network":
                name = " ".join(tokens[1:]).strip('"')
            elif section == "vertices" and not is_node_data:
                if len(tokens) < 2 or not re.fullmatch(r"[0-9]{1,30}", tokens[1]):
                    raise DataError(f"line {number} must give the number of vertices")
                check_size(int(tokens[1]))
                networks.append(_Network(name or str(len(networks) + 1), int(tokens[1])))
                name = ""
            elif section in _EDGE_SECTIONS and networks:
                match = _RELATION_HEADER.match(line)
                relation = match[1] if match else ""
                if match and match[2]:
                    networks[-1].relation_names[relation] = match[2].strip()
        elif is_node_data or section == "description":
            continue
        elif section == "vertices":
            networks[-1].vertices.append((section, number, tokens))
        elif section in _EDGE_SECTIONS and networks:
            key = tokens.pop(0)[:-1] if tokens[0].endswith(":") and len(tokens) > 1 else relation
            networks[-1].relations.setdefault(key, []).append((section, number, tokens))
        else:
            raise DataError(f"line {number} is outside any known section: {format_value(line)}")
    if not networks:
        raise DataError("a Pajek file needs a *Vertices line")
    return networks


def _select_lines(
    networks: list[_Network], options: ReadOptions, notes: list[str]
) -> tuple[_Network, list[Line]]:
    """Return the selected network, and the edge lines of its selected relation."""
    names, candidates = [], []
    for network in networks:
        for key, lines in (network.relations or {"": []}).items():
            parts = [network.name] * (len(networks) > 1)
            parts += [network.relation_names.get(key, key or "0")] * (len(network.relations) > 1)
            names.append("/".join(parts))
            candidates.append((network, lines))
    index = select_network(names, "networks or relations", options)
    notes += [f"Read the network {format_value(names[index])}."] * (len(names) > 1)
    return candidates[index]


def _get_labels(network: _Network, notes: list[str]) -> list[Hashable]:
    n = network.node_count
    names = {
        parse_node_index(tokens[0], n, number): tokens[1].strip('"')
        for _, number, tokens in network.vertices
        if len(tokens) > 1
    }
    labels = parse_labels([names.get(node, str(node + 1)) for node in range(n)])
    if len(set(labels)) == n:
        return labels
    notes.append("Some nodes share a label, so nodes go by their numbers.")
    return list(range(1, n + 1))


def read_pajek(data: bytes, options: ReadOptions) -> EdgeList:
    """Return the edges of a Pajek network."""
    notes: list[str] = []
    network, lines = _select_lines(_parse_networks(decode_text(data, options)), options, notes)
    n, labels = network.node_count, _get_labels(network, notes)
    if any(section == "matrix" for section, *_ in lines):
        values = [parse_weight(token, number) for _, number, tokens in lines for token in tokens]
        if len(values) != n * n or any(section != "matrix" for section, *_ in lines):
            raise DataError(f"its *Matrix must contain all edges, as {n} rows of {n} values")
        return build_matrix_edges(np.reshape(values, (n, n)), labels, options, notes)
    rows = []
    for section, number, tokens in lines:
        is_list = section.endswith("list")
        if not is_list and len(tokens) < 2:
            raise DataError(f"line {number} does not name both endpoints of an edge")
        is_weighted = (
            not is_list and len(tokens) > 2 and not _DRAWING_PARAMETER.fullmatch(tokens[2])
        )
        weight = parse_weight(tokens[2], number) if is_weighted else 1
        tail, *heads = (parse_node_index(t, n, number) for t in (tokens if is_list else tokens[:2]))
        rows += [(tail, head, weight, section.startswith("edges")) for head in heads]
    table = np.array(rows, float).reshape(-1, 4)
    weights = None if options.weight_from == "none" or (table[:, 2] == 1).all() else table[:, 2]
    edges = EdgeList(n, table[:, :2].astype(int), weights, labels, None, notes)
    return resolve_mixed_directions(edges, table[:, 3] == 1, options)
