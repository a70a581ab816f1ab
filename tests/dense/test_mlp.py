import pickle

import numpy as np
import pytest
lazy from scipy.special import expit, softmax
lazy from sklearn.neural_network import MLPClassifier

from swlib.dense import MLP, prune, random_mlp, train


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("activation", ["relu", "sigmoid", "tanh", "identity"])
def test_predictions_match_scikit_learn(activation, classes):
    x = np.random.default_rng(0).normal(size=(60, 5))
    name = {"sigmoid": "logistic"}.get(activation, activation)
    peer = MLPClassifier((7, 4), name, max_iter=3, random_state=0).fit(x, np.arange(60) % classes)
    net = MLP(peer.coefs_, peer.intercepts_, activation)
    assert np.array_equal(net.predict(x), peer.predict(x))
    probabilities = expit(net.outputs(x)) if classes == 2 else softmax(net.outputs(x), axis=1)
    np.testing.assert_allclose(probabilities[:, -1], peer.predict_proba(x)[:, -1])


def test_initial_weights_are_uniform_up_to_their_limit():
    for limit, bounds in [(None, [(6 / 500) ** 0.5, (6 / 300) ** 0.5]), (0.9, [0.9, 0.9])]:
        net = random_mlp([300, 200, 100], limit=limit, seed=0)
        for weights, bound in zip(net.weights, bounds, strict=True):
            quantiles = np.quantile(weights / bound, [0, 0.25, 0.5, 1])
            assert quantiles == pytest.approx([-1, -0.5, 0, 1], abs=0.02)
        assert np.array_equal(net.weights[1], random_mlp(net.sizes, limit=limit, seed=0).weights[1])


def test_net_is_immutable_and_picklable():
    source = np.ones((2, 2))
    net = MLP([source])
    source[0, 0] = 5
    assert pickle.loads(pickle.dumps(net)).outputs([[1, 1]]).tolist() == [[2, 2]]
    with pytest.raises(ValueError, match="read-only"):
        net.weights[0][0, 0] = 5
    with pytest.raises(AttributeError, match=r"'activation'.* immutable"):
        net.activation = "tanh"


@pytest.mark.parametrize("by", ["magnitude", "random"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9, 1])
def test_pruning_removes_the_requested_fraction_of_each_layer(share, by):
    net = random_mlp([30, 20, 5], seed=0)
    pruned = prune(net, share, by=by, seed=0)
    repruned = prune(pruned, share, by=by, seed=1)
    for before, after, after_repruning in zip(
        net.weights, pruned.weights, repruned.weights, strict=True
    ):
        is_kept = after != 0
        assert np.mean(~is_kept) == pytest.approx(share)
        assert np.array_equal(after[is_kept], before[is_kept])
        assert np.array_equal(after_repruning, after)
        if 0 < share < 1:
            assert (abs(before[is_kept]).min() >= abs(before[~is_kept]).max()) == (
                by == "magnitude"
            )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: MLP([np.ones((2, 3))], [[0, 0]]), ValueError, r"lengths \[3\], got \[2\]"),
        (lambda: MLP([np.ones((2, 3))], activation="step"), ValueError, "must be one of"),
        (lambda: MLP([np.ones((2, 3))]).outputs([1, 2]), ValueError, "must be a 2-D"),
        (lambda: random_mlp([5]), ValueError, r"at least 2 layers .* got \[5\]"),
        (lambda: random_mlp(5), ValueError, "sizes must list"),
        (lambda: random_mlp([5, 0]), ValueError, "each of sizes"),
        (lambda: random_mlp([10**6, 10**6]), ValueError, "the number of weights"),
        (lambda: random_mlp([2, 2], limit=-1), ValueError, "limit must be"),
        (lambda: prune(random_mlp([2, 2]), 90), ValueError, "share must be"),
        (lambda: prune([np.ones((2, 2))], 0.5), TypeError, "must be an MLP"),
        (lambda: train([np.ones((1, 2))], [[1]], [0]), TypeError, "must be an MLP"),
    ],
)
def test_invalid_arguments_raise(call, error, message):
    with pytest.raises(error, match=message):
        call()
