import math

import networkx as nx
import numpy as np
import pytest

import swlib as sw
from swlib.neurons import (
    attractors,
    corrupt,
    directed_ring,
    overlap,
    random_patterns,
    recall,
    recall_trials,
)
from tests.neurons import naive_models


@pytest.mark.parametrize("update", ["synchronous", "sequential"])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("pattern_count", "cues"), [(1, 1), (4, 3), (6, 17), (64, 2), (130, 35)])
def test_recall_matches_reference(update, directed, pattern_count, cues):
    g = sw.gnp_random(41, 0.15, seed=pattern_count, directed=directed)
    patterns, initial_states = (
        random_patterns(pattern_count, 41, seed=1),
        random_patterns(cues, 41, seed=2),
    )
    adjacency = g.to_scipy().toarray()
    for sweeps in (0, 1, 7):
        expected = [
            naive_models.recall_cue(adjacency, patterns, s, update, sweeps) for s in initial_states
        ]
        actual = recall(g, patterns, initial_states, update=update, max_sweeps=sweeps)
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("update", ["synchronous", "sequential"])
def test_results_are_independent_of_chunk_size(update, monkeypatch):
    g = directed_ring(200, 20, 0.2, seed=0)
    expected = recall_trials(g, 8, 0.3, update=update, seed=0)
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 1)
    assert recall_trials(g, 8, 0.3, update=update, seed=0).equals(expected)


def test_sequential_sweeps_never_increase_energy():
    g, patterns = sw.barabasi_albert(300, 5, seed=0), random_patterns(9, 300, seed=0)
    weights = naive_models.compute_hebbian_weights(g.to_scipy().toarray(), patterns)
    cue = random_patterns(1, 300, seed=1)[0]
    states = [recall(g, patterns, cue, update="sequential", max_sweeps=s) for s in range(12)]
    energies = [-(s @ weights @ s) for s in states]
    assert (np.diff(energies) <= 0).all()
    assert energies[-1] < energies[0]


def test_one_sweep_matches_signal_to_noise_formula():
    g = directed_ring(1000, 150, 1, seed=0, keep="inputs")
    actual = recall_trials(g, 50, 0, max_sweeps=1, seed=0).overlap.mean()
    assert actual == pytest.approx(math.erf(math.sqrt(150 / (2 * 49))), abs=0.01)


def test_accepts_any_graph_and_array_type():
    patterns = random_patterns(2, 30, seed=0)
    cues = np.asfortranarray(corrupt(patterns, 0.1, seed=0), float)
    cues.flags.writeable = False
    np.testing.assert_array_equal(recall(nx.complete_graph(30), patterns.tolist(), cues), patterns)
    np.testing.assert_array_equal(recall(sw.Graph(30), patterns, cues), cues)


@pytest.mark.parametrize("block", [False, True])
def test_corrupt_flips_requested_count(block):
    patterns = random_patterns(20, 50, seed=0)
    cues = corrupt(patterns, 0.3, seed=0, block=block)
    np.testing.assert_allclose(overlap(cues, patterns), 0.4)
    flipped = cues != patterns
    boundary_counts = (flipped != np.roll(flipped, 1, axis=1)).sum(axis=1)
    assert ((boundary_counts == 2) == block).all()


def test_trials_cycle_through_patterns():
    trials = recall_trials(sw.ring_lattice(40, 20), 2, 0.25, cues=5, seed=0)
    assert trials.pattern.tolist() == [0, 1, 0, 1, 0]
    assert (trials.cue_overlap == 0.5).all()


def test_field_beyond_float32_precision_raises(monkeypatch):
    monkeypatch.setattr(attractors, "_MAX_FIELD", 39)
    with pytest.raises(ValueError, match="store fewer patterns"):
        recall(sw.ring_lattice(5, 4), np.ones((10, 5)), np.ones(5))
    assert recall(sw.ring_lattice(5, 2), np.ones((10, 5)), np.ones(5)).tolist() == [1] * 5


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"cues": [1, 0, 1]}, "only \\+1 and -1, got 0"),
        ({"cues": [1, np.nan, 1]}, "only \\+1 and -1"),
        ({"cues": [True] * 3}, "only \\+1 and -1"),
        ({"patterns": [1, 1]}, "patterns must have shape"),
        ({"patterns": np.ones((0, 3))}, "patterns must have shape"),
        ({"update": "random"}, "update must be one of"),
        ({"max_sweeps": -1}, "max_sweeps"),
        ({"graph": sw.Graph(0)}, "no nodes"),
    ],
)
def test_invalid_input_raises(overrides, message):
    valid_arguments = {"graph": sw.ring_lattice(3, 2), "patterns": [1, 1, 1], "cues": [1, 1, 1]}
    with pytest.raises(ValueError, match=message):
        recall(**valid_arguments | overrides)


def test_overlap_raises_on_shape_mismatch():
    with pytest.raises(ValueError, match="cannot be broadcast"):
        overlap(np.ones((2, 4)), np.ones((3, 4)))
