import networkx as nx
import numpy as np
import pytest

import swlib as sw
from swlib.processes import outbreak, outbreaks, sis
from tests.processes import naive


@pytest.mark.parametrize("directed", [False, True])
def test_infection_times_equal_distances_if_r_is_one(directed):
    graph = nx.gnm_random_graph(60, 80, seed=0, directed=directed)
    for row in outbreaks(graph, 1, runs=20, seed=0).itertuples():
        distances = nx.single_source_shortest_path_length(graph, row.source)
        assert (row.size, row.duration) == (len(distances), max(distances.values()))
        steps = outbreak(graph, 1, row.source)
        assert steps.tolist() == [distances.get(node, np.inf) for node in graph]


@pytest.mark.parametrize("r", [0.1, 0.4, 0.9])
@pytest.mark.parametrize("directed", [False, True])
def test_mean_size_matches_enumeration(r, directed):
    graph = nx.gnm_random_graph(6, 9, seed=3, directed=directed)
    sizes = outbreaks(graph, r, runs=40_000, source=1, seed=0)["size"]
    assert sizes.mean() == pytest.approx(
        naive.compute_mean_outbreak_size(graph, r, 1), abs=4 * sizes.sem()
    )


def test_each_case_was_infected_by_a_neighbour_one_step_earlier():
    g = sw.watts_strogatz(300, 6, 0.1, seed=0)
    steps, graph = outbreak(g, 0.6, seed=0), g.to_networkx()
    infected = np.flatnonzero(np.isfinite(steps) & (steps > 0))
    assert len(infected) > 100
    assert all(steps[node] - 1 in steps[list(graph[node])] for node in infected)


@pytest.mark.parametrize("r", [0, 5e-324, 1e-18])
def test_negligible_r_causes_no_transmission(r):
    assert (outbreaks(nx.complete_graph(20), r, runs=50, seed=0)["size"] == 1).all()
    assert sis(nx.complete_graph(100), r, 2, initial=0.07, seed=0).tolist() == [7, 0, 0]


def test_outbreak_reaches_maximum_duration():
    assert outbreaks(nx.path_graph(9), 1, 1, source=0).to_numpy().tolist() == [[0, 9, 8]]
    assert outbreak(sw.Graph(1), 1).tolist() == [0]


@pytest.mark.parametrize("directed", [False, True])
def test_sis_matches_matrix_reference(directed):
    g, rng = sw.gnm_random(200, 800, seed=0, directed=directed), np.random.default_rng(0)
    matrix = g.to_scipy().toarray()
    actual = np.mean([sis(g, 0.3, 12, seed=rng) for _ in range(400)], axis=0)
    expected = np.mean([naive.simulate_sis(matrix, 0.3, 12, rng) for _ in range(400)], axis=0)
    assert actual == pytest.approx(expected, abs=2.5)


def test_sis_persists_only_above_the_mean_field_threshold():
    g = sw.gnm_random(5000, 25_000, seed=0)
    threshold = g.degrees.mean() / (g.degrees**2).mean()
    assert sis(g, 0.85 * threshold, 300, seed=0)[-1] == 0
    assert sis(g, 1.25 * threshold, 300, seed=0)[-1] > 100


def test_state_persists_across_chunks(monkeypatch):
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 1)
    ring = sw.ring_lattice(10, 2)
    assert sis(ring, 1, 7, initial=0.1, seed=0).tolist() == [1, 2, 3, 4, 5, 5, 5, 5]
    assert outbreaks(ring, 1, 3, seed=0)["size"].tolist() == [10, 10, 10]


def test_results_are_determined_by_seed():
    g = sw.watts_strogatz(200, 6, 0.1, seed=0)
    assert outbreaks(g, 0.3, 20, seed=1).equals(outbreaks(g, 0.3, 20, seed=1))
    assert sis(g, 0.3, 20, seed=1).tolist() == sis(g, 0.3, 20, seed=1).tolist()
    assert sis(g, 0.3, 20, seed=1).tolist() != sis(g, 0.3, 20, seed=2).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: outbreak(g, 1.5), "r must"),
        (lambda g: outbreak(g, np.nan), "r must"),
        (lambda g: outbreak(g, 0.5, source=3), "source"),
        (lambda g: outbreaks(g, 0.5, runs=0), "runs"),
        (lambda g: sis(g, 0.5, steps=10**9), "steps"),
        (lambda g: sis(g, 0.5, 10, initial=2), "initial"),
        (lambda g: sis(nx.Graph(), 0.5, 10), "no nodes"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call(nx.path_graph(3))
