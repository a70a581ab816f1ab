"""Reference implementations of the measures that networkx lacks, on networkx graphs."""

from collections import Counter
from itertools import permutations

import networkx as nx


def count_distances(graph):
    rows = nx.all_pairs_shortest_path_length(graph)
    return Counter(d for _, row in rows for d in row.values() if d)


def compute_efficiency(graph):
    pair_count = len(graph) * (len(graph) - 1)
    return sum(count / d for d, count in count_distances(graph).items()) / max(pair_count, 1)


def compute_node_efficiencies(graph):
    return [
        compute_efficiency(graph.subgraph(nx.all_neighbors(graph, node)).copy()) for node in graph
    ]


def count_neighbour_arcs(graph):
    """Yield the numbers of actual and possible arcs among each node's neighbours."""
    for node in graph:
        pairs = list(permutations(set(nx.all_neighbors(graph, node)), 2))
        yield sum(graph.has_edge(*pair) for pair in pairs), len(pairs)
