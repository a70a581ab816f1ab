import copy
import pickle

import numpy as np
import pytest

import swlib as sw
from swlib.hexagonal import HexTorus, LevyNetwork, gaussian_wiring, network
from tests.hexagonal import naive

GRAPHS = {
    "local": lambda: gaussian_wiring(HexTorus(8), 4, afferents=25, seed=0),
    "random": lambda: sw.gnp_random(150, 0.1, seed=0, directed=True),
    "sparse": lambda: sw.gnp_random(150, 0.01, seed=0, directed=True),
    "undirected": lambda: sw.barabasi_albert(120, 3, seed=0),
}
RING = sw.ring_lattice(20, 4)


@pytest.mark.parametrize("kind", GRAPHS)
@pytest.mark.parametrize("rate", [0, 0.01, 0.05, 0.7, 1])
def test_firing_and_weights_match_reference_at_every_step(kind, rate):
    graph = GRAPHS[kind]()
    model = LevyNetwork(graph, rate=rate)
    adjacency = graph.to_scipy().toarray() > 0
    weights = 0.4 * adjacency
    model_rng, reference_rng = np.random.default_rng(1), np.random.default_rng(1)
    # Training accumulates over the patterns; the third fills the quota with driven neurons.
    for pattern in ([3, 4, 50], [4, 90], list(range(model.quota))):
        expected = [
            naive.run_trial(adjacency, weights, pattern, model.quota, rate, 25, reference_rng)
            for _ in range(8)
        ]
        np.testing.assert_array_equal(
            model.train(pattern, 8, 25, record=True, seed=model_rng), expected
        )
        np.testing.assert_array_equal(
            model.recall([4], 25, silenced=[5, 50], record=True, seed=model_rng),
            naive.run_trial(
                adjacency, weights, [4], model.quota, 0, 25, reference_rng, silenced=[5, 50]
            ),
        )
        np.testing.assert_allclose(model.weights, weights[adjacency], atol=1e-11)


@pytest.mark.parametrize("steps", [1, 2, 3, 40])
def test_results_are_independent_of_recording(steps):
    graph = GRAPHS["local"]()
    unrecorded, recorded = LevyNetwork(graph), LevyNetwork(graph)
    final_firing = unrecorded.train([0, 1, 100], 5, steps, seed=0)
    assert (
        final_firing == recorded.train([0, 1, 100], 5, steps, record=True, seed=0)[-1, -1]
    ).all()
    assert (unrecorded.weights == recorded.weights).all()
    assert (unrecorded.recall([0], seed=1) == recorded.recall([0], record=True, seed=1)[-1]).all()


@pytest.mark.parametrize("steps", [1, 2, 3, 4, 12])
@pytest.mark.parametrize("batch_size", [1, 3])
def test_short_trials_and_batches_match_reference(monkeypatch, steps, batch_size):
    graph = GRAPHS["local"]()
    monkeypatch.setattr(network, "_TIE_BREAKS_PER_BATCH", batch_size * graph.n_nodes)
    model, adjacency = LevyNetwork(graph, rate=0.1), graph.to_scipy().toarray() > 0
    weights, rng = 0.4 * adjacency, np.random.default_rng(0)
    expected = [
        naive.run_trial(adjacency, weights, [0, 100], model.quota, 0.1, steps, rng)
        for _ in range(7)
    ]
    np.testing.assert_array_equal(model.train([0, 100], 7, steps, record=True, seed=0), expected)
    np.testing.assert_allclose(model.weights, weights[adjacency], atol=1e-11)


@pytest.mark.parametrize("duplicate", [copy.copy, lambda model: pickle.loads(pickle.dumps(model))])
def test_duplicate_resumes_training_independently(duplicate):
    original = LevyNetwork(GRAPHS["local"]())
    original.train([0, 1], 3, seed=0)
    duplicated, saved_weights = duplicate(original), original.weights
    firing = duplicated.train([100, 101], 3, seed=1)
    np.testing.assert_array_equal(original.weights, saved_weights)
    np.testing.assert_array_equal(original.train([100, 101], 3, seed=1), firing)
    np.testing.assert_array_equal(original.weights, duplicated.weights)


def test_pickle_omits_uninitialised_memory():
    model = LevyNetwork(RING)
    model.train([0], seed=0)
    expected, synapses = pickle.dumps(model), model._synapses
    assert synapses.row_offsets[-1] < len(synapses.residual)
    synapses.residual[synapses.row_offsets[-1] :] = 123
    assert pickle.dumps(model) == expected


def test_driven_pair_matches_closed_form():
    pair = LevyNetwork(sw.Graph(2, [(0, 1)]), activity=1, rate=0.1)
    pair.train([0, 1], trials=1, steps=10)
    # One depression step, as the trial starts inactive, then nine potentiation steps.
    assert pair.weights == pytest.approx([1 - (1 - 0.4 * 0.9) * 0.9**9] * 2)


def test_long_training_does_not_underflow():
    pair = LevyNetwork(sw.Graph(2, [(0, 1)]), activity=1, rate=0.5)
    pair.train([0, 1], trials=100, steps=10_000)
    assert pair.weights == pytest.approx([1, 1])


def test_tie_breaking_is_uniform_and_respects_quota(monkeypatch):
    star = LevyNetwork(sw.Graph(5, [(0, leaf) for leaf in range(1, 5)]), activity=0.4)
    win_counts = sum(star.recall([0], seed=seed).astype(int) for seed in range(400))
    assert win_counts.sum() == 800
    assert np.abs(win_counts[1:] - 100).max() < 35
    monkeypatch.setattr(network, "_TIE_BREAK_SCALE", 0)
    assert star.recall([0]).sum() == 2


def test_only_cue_fires_without_edges():
    assert np.flatnonzero(LevyNetwork(sw.Graph(30)).recall([7])).tolist() == [7]


def test_accepts_masks_and_index_collections():
    mask = np.zeros(40, bool)[::2]
    mask[[1, 2]] = True
    mask.flags.writeable = False
    model = LevyNetwork(RING.to_networkx(), activity=0.3)
    for cue in (mask, {1, 2}, range(1, 3), np.array([2, 1, 1], np.uint8)):
        assert (model.recall(cue, seed=0) == model.recall([1, 2], seed=0)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LevyNetwork(RING, activity=0.01), "activity=0.01 and n=20"),
        (lambda: LevyNetwork(sw.Graph(0)), "activity=0.1 and n=0"),
        (lambda: LevyNetwork(RING, rate=np.nan), "rate"),
        (lambda: LevyNetwork(RING, initial_weight=1.5), "initial_weight"),
        (lambda: LevyNetwork(RING).train([0, 1, 2]), "from 1 to quota=2 neurons, got 3"),
        (lambda: LevyNetwork(RING).train([]), "neurons, got 0"),
        (lambda: LevyNetwork(RING).train([20]), "pattern .* indices from 0 to 19, got 20"),
        (lambda: LevyNetwork(RING).train(3), "sequence of neuron indices"),
        (lambda: LevyNetwork(RING).train(np.ones(3, bool)), "as a mask"),
        (lambda: LevyNetwork(RING).train([0], steps=0), "steps"),
        (lambda: LevyNetwork(RING).train([0], trials=10**9), r"trials \* steps"),
        (lambda: LevyNetwork(sw.Graph(999)).train([0], 10**5, record=True), "when recording"),
        (lambda: LevyNetwork(RING).recall([0], silenced=[0]), "disjoint, got neuron 0 in both"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
