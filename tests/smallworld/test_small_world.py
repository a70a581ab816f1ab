"""`small_world`: input cleaning, indices, verdicts and sampling."""

import json
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.distance import squareform

import swlib as sw
from swlib.smallworld import measures, references, simulation

TRIANGLE = [(0, 1), (1, 2), (0, 2)]


def has_note(report, text):
    return any(text in note for note in report.notes)


def test_report_states_clustering_definition_and_null_model():
    report = sw.small_world(nx.karate_club_graph())
    assert (report.verdict, report.p_value, report.settings.nulls) == ("small-world", 0.01, 99)
    assert report.sigma == approx(1.5, abs=0.1)
    assert report.transitivity == approx(nx.transitivity(nx.karate_club_graph()))
    assert "local clustering" in str(report)
    assert "same degrees" in str(report)
    assert has_note(report, "Ignored the weights")
    assert sw.small_world(nx.karate_club_graph(), null="gnm").sigma == approx(4.3, abs=0.5)


def test_indices_match_their_definitions():
    report = sw.small_world(nx.les_miserables_graph(), 19)
    c, length = report.measures["clustering"], report.measures["path_length"]
    delta_c = (c.lattice - c.network) / (c.lattice - c.null_mean)
    delta_l = (length.network - length.null_mean) / (length.lattice - length.null_mean)
    assert report.sigma == approx(c.network / c.null_mean * length.null_mean / length.network)
    assert report.omega == approx(length.null_mean / length.network - c.network / c.lattice)
    assert report.swi == approx((1 - delta_c) * (1 - delta_l))
    assert report.swp == approx(1 - math.hypot(delta_c, delta_l) / math.sqrt(2))


def test_intervals_cover_the_long_run_value():
    g = sw.as_graph(nx.karate_club_graph())
    expected = sw.small_world(g, 2000, seed=99).sigma
    intervals = [sw.small_world(g, 39, seed).intervals["sigma"] for seed in range(40)]
    assert sum(low <= expected <= high for low, high in intervals) >= 33
    assert max(high - low for low, high in intervals) < 0.35


def test_disconnected_graph():
    report = sw.small_world(sw.Graph(5, [(0, 1), (1, 2), (3, 4)]), 19)
    assert (report.nodes, report.edges, report.component_nodes) == (5, 3, 3)
    assert (report.path_length, report.global_efficiency) == approx((4 / 3, 0.35))
    assert has_note(report, "3 of 5 nodes (60.0%). Warning")


def test_no_verdict_on_less_than_half_of_the_nodes():
    report = sw.small_world(sw.Graph(300, sw.watts_strogatz(100, 8, 0.1, 0).edges), 19)
    assert report.verdict == "undefined"
    assert '"small-world", holds only 33%' in report.reason


def test_nulls_of_a_cycle_stay_connected():
    report = sw.small_world(nx.cycle_graph(6))
    assert set(report.measures["path_length"].nulls) == {1.8}
    assert set(report.measures["clustering"].nulls) == {0}


def test_a_diagonal_of_ones_is_dropped():
    report = sw.small_world(sw.Graph(4, [*TRIANGLE, (2, 3)]).to_scipy().toarray() + np.eye(4), 19)
    assert (report.clustering, report.local_efficiency) == approx((7 / 12, 7 / 12))
    assert has_note(report, "Dropped 4 self-loops")


def test_parallel_edges_are_noted():
    edges = [(0, 1, {"weight": 2}), (0, 1, {"weight": 5}), (1, 1, {"weight": 1})]
    report = sw.small_world(nx.MultiGraph(edges), 19, weights="length")
    assert report.path_length == 2
    assert has_note(report, "1 repeated edge, keeping the least")
    assert has_note(report, "1 self-loop")


def test_negative_weights_require_a_policy():
    g = sw.Graph(3, TRIANGLE, weights=[1, 1, -0.5])
    with pytest.raises(ValueError, match=r"from 0 to 2.*\"drop\".*\"absolute\""):
        sw.small_world(g)
    assert sw.small_world(g, 19, negative="drop").edges == 2
    report = sw.small_world(g, 19, negative="absolute", weights="strength")
    assert report.path_length == approx(4 / 3)


def test_nan_error_names_the_entry():
    with pytest.raises(ValueError, match="NaN at row 0, column 1"):
        sw.small_world(np.array([[0, np.nan], [1, 0]]))


def test_directed_cycle():
    cycle = nx.cycle_graph(3, nx.DiGraph)
    report = sw.small_world(cycle, 19)
    assert (report.clustering, report.path_length, report.directed) == (0.5, 1.5, True)
    report = sw.small_world(cycle, 19, directed=False)
    assert report.clustering == 1
    assert has_note(report, "Ignored directions")


def build_weighted_ring(moved):
    n, rng = 60, np.random.default_rng(0)
    tails, heads = np.triu_indices(n, 1)
    weights = np.exp(-np.minimum(heads - tails, n - heads + tails) / 2)
    chosen = rng.choice(len(weights), int(moved * len(weights)), replace=False)
    weights[chosen] = weights[rng.permutation(chosen)]
    return squareform(weights)


def build_directed_ring(p):
    rng, arcs = np.random.default_rng(0), sw.as_graph(sw.ring_lattice(200, 8), directed=True).edges
    moved = rng.random(len(arcs)) < p
    arcs[moved, 1] = rng.integers(200, size=moved.sum())
    return sw.Graph(200, arcs, directed=True)


STRENGTH = {"weights": "strength"}
NOISE = np.corrcoef(np.random.default_rng(0).normal(size=(100, 10)))
CASES = {
    "ring": (sw.ring_lattice(200, 8), {}, "lattice-like", "100% of the way"),
    "few shortcuts": (sw.watts_strogatz(200, 8, 0.02, 0), {}, "small-world", "shortcuts provide"),
    "many shortcuts": (sw.watts_strogatz(200, 8, 0.4, 0), {}, "weakly small-world", "below 0.6"),
    "random": (sw.gnp_random(200, 0.05, 0), {}, "not clustered", "like that of the nulls"),
    "dense random": (sw.gnp_random(60, 0.6, 0), {}, "not clustered", "nulls"),
    "square grid": (nx.grid_2d_graph(9, 9), {}, "lattice-like", "bipartite"),
    "tree": (sw.barabasi_albert(100, 1, 0), {}, "not clustered", "bipartite"),
    "odd cycle": (nx.cycle_graph(101), {}, "not clustered", "no triangle."),
    "triangular grid": (nx.triangular_lattice_graph(13, 26), {}, "lattice-like", "only 0%"),
    "dense geometric": (nx.random_geometric_graph(100, 0.25, seed=1), {}, "lattice-like", "paths"),
    "dense ring": (sw.ring_lattice(60, 32), {}, "undefined", "even a lattice"),
    "star": (nx.star_graph(9), {}, "undefined", "No null differs"),
    "large star": (nx.star_graph(99), {}, "undefined", "No null differs"),
    "complete": (nx.complete_graph(30), {}, "undefined", "No null differs"),
    "complete, G(n, m)": (nx.complete_graph(9), {"null": "gnm"}, "undefined", "No null differs"),
    "one node": (sw.Graph(1), {}, "undefined", "no edges"),
    "one edge": (sw.Graph(2, [(0, 1)], weights=[3]), STRENGTH, "undefined", "No null differs"),
    "feed-forward": (np.triu(np.ones((6, 6)), 1), {"directed": True}, "undefined", "feed-forward"),
    "directed ring": (build_directed_ring(0), {}, "lattice-like", "100% of the way"),
    "directed": (build_directed_ring(0.02), {}, "small-world", "shortcuts provide"),
    "full ring": (build_weighted_ring(0), STRENGTH, "lattice-like", "100% of the way"),
    "full ring, faint": (build_weighted_ring(0) ** 0.2, STRENGTH, "lattice-like", "1.0"),
    "full ring, shortcuts": (build_weighted_ring(0.05), STRENGTH, "small-world", "SWP"),
    "full, shuffled": (build_weighted_ring(1), STRENGTH, "not clustered", "nulls"),
    "noise": (NOISE, {"density": 0.1}, "undefined", "independent series"),
}


@pytest.mark.parametrize("name", CASES)
def test_verdicts(name):
    graph, options, verdict, text = CASES[name]
    report = sw.small_world(graph, 39, **options)
    assert (report.verdict, text in report.reason) == (verdict, True), report.reason
    assert "The nulls preserve" in report.reason
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["verdict"] == verdict
    assert max(map(len, str(report).splitlines())) <= 80
    assert "nan" not in report.methods()


def test_real_connectomes():
    fibres = sw.datasets.network("celegans-varshney")
    assert sw.small_world(fibres, 19, directed=False).verdict == "weakly small-world"
    streamlines = sw.datasets.arrays("human-connectomes")["streamlines"][0]
    assert sw.small_world(streamlines, 19, directed=False, density=0.15).verdict == "small-world"


def test_few_nulls_give_the_same_clustering_test():
    report = sw.small_world(sw.watts_strogatz(100, 6, 0.1, 0), 1)
    assert (report.verdict, report.p_value) == ("small-world", 0.05)
    assert len(report.measures["clustering"].nulls) == 1
    assert has_note(report, "p cannot reach 0.05")
    verdicts = [sw.small_world(sw.gnm_random(100, 300, seed), 3).verdict for seed in range(40)]
    assert verdicts.count("not clustered") >= 38


@pytest.mark.parametrize(
    ("options", "preserved"),
    [
        ({}, "each node's degree and connectedness."),
        ({"null": "gnm"}, "the numbers of nodes and edges."),
        (STRENGTH, "each node's degree and approximate strength"),
        (STRENGTH | {"null": "weights"}, "the edges, with shuffled weights."),
    ],
)
def test_reason_states_what_the_nulls_preserve(options, preserved):
    report = sw.small_world(nx.karate_club_graph(), 19, **options)
    assert f"The nulls preserve {preserved}" in report.reason


def test_swp_against_gnm_matches_the_gnm_null():
    g = sw.datasets.network("flights")
    report, gnm_report = sw.small_world(g, 39), sw.small_world(g, 39, null="gnm")
    assert report.indices["swp_gnm"] == approx(gnm_report.swp, abs=0.005)
    assert report.indices["swp_gnm"] > report.swp + 0.2
    assert gnm_report.indices["swp_gnm"] == gnm_report.swp
    assert "Muldoon's code" in str(report)


def test_clustering_above_the_lattice_is_noted():
    caves = sw.small_world(nx.connected_caveman_graph(20, 6), 19)
    assert caves.omega < -1
    assert has_note(caves, "exceeds the lattice's")
    assert not has_note(sw.small_world(sw.ring_lattice(100, 6), 19), "exceeds the lattice's")


@pytest.mark.parametrize("weights", [None, "strength"])
def test_report_is_independent_of_edge_order_and_thread_count(weights):
    edges = list(nx.les_miserables_graph().edges(data=True))
    reversed_graph = nx.Graph([(b, a, data) for a, b, data in edges[::-1]])
    report = sw.small_world(nx.Graph(edges), 19, 5, weights=weights, threads=1)
    assert report == sw.small_world(reversed_graph, 19, 5, weights=weights, threads=2)
    assert report != sw.small_world(reversed_graph, 19, 6, weights=weights)


def test_a_fresh_seed_is_recorded():
    g = sw.watts_strogatz(50, 6, 0.1, 0)
    report = sw.small_world(g, 5, None)
    assert report == sw.small_world(g, 5, report.settings.seed)


def test_density_keeps_the_strongest_and_all_ties():
    g = sw.Graph(5, [(0, 1), (1, 2), (2, 3), (3, 4)], weights=[9, 2, 2, 1])
    assert [sw.small_world(g, 1, density=d).edges for d in (0.1, 0.2, 1)] == [1, 3, 4]
    assert sw.small_world(g, 1, density=0.1, weights="length").path_length == 1
    assert has_note(sw.small_world(g, 1, density=0.2), "because of ties")


def test_shuffling_weights_keeps_the_edges():
    g = nx.les_miserables_graph()
    gammas = [
        sw.small_world(g, 39, weights="strength", null=null).indices["gamma"]
        for null in ("weights", "degrees")
    ]
    assert gammas == approx([1.2, 3.3], rel=0.1)


@pytest.mark.parametrize(("weights", "directed"), [(None, False), (None, True), ("length", False)])
def test_sampled_paths_are_within_their_stated_error(weights, directed, monkeypatch):
    edges = sw.newman_watts_strogatz(2100, 6, 0.05, 0).edges
    edges = np.concatenate([edges, edges[::2, ::-1]])
    lengths = np.random.default_rng(0).uniform(1, 2, len(edges))
    g = sw.largest_component(sw.Graph(2100, edges, directed=directed, weights=lengths))
    monkeypatch.setattr(
        measures, "sample_sources", lambda g, _, rng: rng.choice(g.n_nodes, (16, 32), replace=False)
    )
    report = sw.small_world(g, 2, weights=weights)
    for name in ("path_length", "global_efficiency"):
        row, exact = report.measures[name], getattr(sw, name)(g, weights=weights)
        assert 0 < abs(row.network - exact) < 4 * row.standard_error < 0.05 * exact
    assert has_note(report, f"from {report.sampled_sources:,} random nodes")


@pytest.mark.parametrize(
    ("is_weighted", "node_counts"), [(False, (5000, 6000)), (True, (650, 730))]
)
def test_references_are_sampled_above_the_documented_size(is_weighted, node_counts):
    small, large = (
        measures.sample_sources(
            sw.Graph(
                n, sw.ring_lattice(n, 10).edges, weights=np.ones(5 * n) if is_weighted else None
            ),
            measures.REFERENCE_BUDGET,
            np.random.default_rng(0),
        )
        for n in node_counts
    )
    assert small is None
    assert 64 <= len(np.unique(large)) == large.size < node_counts[1]


def test_sampled_neighbourhoods_are_within_their_stated_error(monkeypatch):
    budget = measures.NETWORK_BUDGET._replace(local_nanoseconds=1)
    monkeypatch.setattr(simulation, "NETWORK_BUDGET", budget)
    g = sw.as_graph(nx.les_miserables_graph())
    row = sw.small_world(g, 2, weights="strength").measures["local_efficiency"]
    exact = sw.local_efficiency(g, weights="strength")
    assert 0 < abs(row.network - exact) < 4 * row.standard_error
    assert sw.small_world(g, 2, weights="strength", exact=True).local_efficiency == approx(exact)


def test_null_count_falls_without_reducing_the_total_size():
    graphs = [sw.ring_lattice(1000, k) for k in (100, 200, 202, 400, 800)]
    graphs.append(sw.ring_lattice(1200, 1000))
    assert list(map(references.get_default_null_count, graphs)) == [99, 99, 99, 50, 25, 19]


@pytest.mark.parametrize(
    "options",
    [
        {"nulls": 0},
        {"nulls": 10**9},
        {"seed": -1},
        {"weights": "weight"},
        {"density": 0},
        {"density": 0.5},
        {"null": "weights"},
        {"lattice": "square"},
        {"directed": "yes"},
        {"attempts_per_edge": math.inf},
    ],
)
def test_error_names_the_invalid_option(options):
    with pytest.raises(ValueError, match=next(iter(options)).replace("null", "null|weights")):
        sw.small_world(sw.ring_lattice(9, 4), **options)


def test_report_renders_png_html_and_methods():
    report = sw.small_world(nx.karate_club_graph(), 19)
    assert report.plot()._repr_png_().startswith(b"\x89PNG")
    assert report._repr_html_().count("<img") == 2
    assert f"SWP = {report.swp:.3f}" in report.methods()


def test_methods_paragraph_lists_changes_without_advice():
    graph = nx.Graph([(0, 1, {"weight": 2}), (1, 2), (2, 2, {"weight": 1}), (0, 2, {"weight": -1})])
    methods = sw.small_world(graph, 19, negative="drop").methods()
    assert (
        "We gave weight 1 to 1 edge with none. We dropped 1 self-loop. "
        "We dropped 1 negative weight. We ignored the weights."
    ) in methods
    assert "`" not in methods
    assert "had no weights" in sw.small_world(nx.path_graph(4), 19, weights="length").methods()


def test_report_survives_pickling():
    report = sw.small_world(nx.karate_club_graph(), 19)
    # Earlier pickles locate Comparison in the module `report`.
    data = pickle.dumps(report, 0).replace(b"smallworld.results", b"smallworld.report")
    restored = pickle.loads(data)
    assert (restored, restored.methods()) == (report, report.methods())
