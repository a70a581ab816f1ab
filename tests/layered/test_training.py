import numpy as np
import pandas as pd
import pytest

from swlib.layered import (
    Wiring,
    batches,
    layered_net,
    most_changes,
    random_patterns,
    train,
)
from tests.layered import naive

VARIANTS = [
    {"units": "logistic", "residual": False},
    {"units": "tanh", "residual": False},
    {"units": "tanh", "residual": True},
]
X, Y = np.full((3, 2), 0.5), np.ones((3, 2))


@pytest.fixture(params=["lanes", "wide"])
def _each_kernel(request, monkeypatch):
    monkeypatch.setattr(batches, "MAX_LANE_NEURONS", 1000 if request.param == "lanes" else 0)


def make_patterns(layers, *shape):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(*shape, layers[0]))
    return inputs * (np.abs(inputs) > 0.3), rng.random((*shape, layers[-1]))


def make_reference(model):
    wiring = model.wiring
    return naive.Net(wiring.layers, wiring.links, model.weights, model.units, model.residual)


@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize("options", VARIANTS)
def test_one_step_matches_the_numerical_gradient(options):
    layers = (3, 3, 6, 6, 2)
    net, (x, y) = layered_net(layers, 25, seed=0), make_patterns(layers, 1)
    before, after = (train(net, x, y, steps, rate=1, seed=0, **options) for steps in (0, 1))
    reference, model = make_reference(before.models[0]), after.models[0]
    weight_gradient = reference.compute_numerical_gradient(reference.weights, x[0], y[0])
    bias_gradient = reference.compute_numerical_gradient(reference.biases, x[0], y[0])
    np.testing.assert_allclose(reference.weights - model.weights, weight_gradient, atol=3e-7)
    np.testing.assert_allclose(-model.biases, bias_gradient, atol=3e-7)
    rms_gradients = [
        np.sqrt(np.mean(bias_gradient[net.layer_of == layer] ** 2)) for layer in range(1, 5)
    ]
    np.testing.assert_allclose(before.gradients(x, y).gradient, rms_gradients, rtol=1e-4)


@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize("options", VARIANTS)
@pytest.mark.parametrize("layers", [(5,) * 8, (19, 19, 33, 1)])
def test_training_matches_float64(layers, options):
    counts = np.linspace(0, most_changes(layers), 18).astype(int)
    nets = [layered_net(layers, k, seed=k) for k in counts]
    (x, y), test = make_patterns(layers, len(nets), 7), make_patterns(layers, 4)
    before, after = (
        train(nets, x, y, steps, rate=0.05, test=test, shuffle=False, seed=0, **options)
        for steps in (0, 60)
    )
    for run in (0, 9, 17):
        reference = make_reference(before.models[run])
        for step in range(60):
            reference.train_step(x[run, step % 7], y[run, step % 7], 0.05)
        np.testing.assert_allclose(after.models[run].weights, reference.weights, atol=1e-4)
        np.testing.assert_allclose(after.models[run].biases, reference.biases, atol=1e-4)
        for prefix, (inputs, targets) in {"": (x[run], y[run]), "test_": test}.items():
            outputs = np.array([reference.compute_outputs(pattern) for pattern in inputs])
            if layers[-1] == 1:
                is_misclassified = (outputs > 0.5) != (targets > 0.5)
            else:
                is_misclassified = outputs.argmax(axis=1) != targets.argmax(axis=1)
            error = np.mean((outputs - targets) ** 2)
            assert after.scores[prefix + "error"][run, -1] == pytest.approx(error, abs=1e-5)
            assert after.scores[prefix + "misclassified"][run, -1] == is_misclassified.mean()
        np.testing.assert_allclose(after.predict(test[0])[run], outputs, atol=1e-4)


@pytest.mark.usefixtures("_each_kernel")
def test_zero_weights_are_updated_and_absent_links_are_not():
    # Output 2 is linked to input 0. Output 3 has no link, so it can only learn the mean.
    nets = [Wiring([2, 2], [(0, 2)]), layered_net([2, 2]), Wiring([2, 2], [])]
    outputs = train(nets, np.eye(2), np.eye(2), 4000, init=0, seed=0).predict(np.eye(2))
    expected = [[[1, 0.5], [0, 0.5]], np.eye(2), np.full((2, 2), 0.5)]
    np.testing.assert_allclose(outputs, expected, atol=0.15)


def test_each_epoch_is_a_new_permutation():
    order = batches.PatternOrder(7, seed=0)
    stream = np.concatenate([order.take_indices(1000) for _ in range(60)])[: 7 * 5000].reshape(
        -1, 7
    )
    assert (np.sort(stream) == np.arange(7)).all()
    assert len(np.unique(stream, axis=0)) > 3000


def test_result_depends_on_seed_but_not_on_checkpoints(monkeypatch):
    net, (x, y) = layered_net([5] * 4, 9, seed=0), random_patterns(7, 5, seed=0)

    def train_weights(**options):
        return train(net, x, y, 40_000, **options).models[0].weights

    expected = train_weights(seed=1)
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 500_000)
    assert (train_weights(seed=1, checkpoints=[3, 17_001]) == expected).all()
    assert (train_weights(seed=2) != expected).any()


@pytest.mark.parametrize(("init", "limit"), [(0.3, 0.3), ("xavier", np.sqrt(6 / (60 + 40)))])
def test_initial_weights_fill_their_range(init, limit):
    weights = (
        train(layered_net([60, 40]), *make_patterns((60, 40), 1), 0, init=init, seed=0)
        .models[0]
        .weights
    )
    np.testing.assert_allclose([weights.min(), weights.max()], [-limit, limit], rtol=0.01)


@pytest.mark.usefixtures("_each_kernel")
def test_result_is_independent_of_array_layout_and_dtype():
    net, x = layered_net([2, 3, 2]), np.array([[0, 1], [1, 1], [1, 0]])
    read_only = np.frombuffer(x.astype(np.float32).tobytes(), np.float32).reshape(3, 2)
    variants = [x.tolist(), x.astype(bool), np.asfortranarray(x), x.astype(">f2"), read_only]
    errors = [
        train(net, values, values, 9, seed=0).scores["error"]
        for values in [*variants, pd.DataFrame(x)]
    ]
    assert all((error == errors[0]).all() for error in errors)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"inputs": [[0, 0], [0, np.nan], [0, 0]]}, "got nan in pattern 1, column 1"),
        ({"inputs": X * np.inf}, "got inf"),
        ({"inputs": X.T}, r"shape \(patterns, 2\)"),
        ({"inputs": np.stack([X] * 3)}, "for 1 runs"),
        ({"inputs": X.astype(str)}, "real numbers"),
        ({"inputs": X[:0]}, "at least one pattern"),
        ({"targets": -Y}, "targets must be from 0 to 1"),
        ({"targets": Y[:2]}, "^inputs and targets .* got 3 and 2"),
        ({"test": (X, Y[:2])}, "^test inputs and test targets .* got 3 and 2"),
        ({"test": X}, "a pair"),
        ({"steps": -1}, "steps"),
        ({"rate": np.nan}, "rate"),
        ({"rate": [0.1, 0.2]}, "rate must have at most 1"),
        ({"rate": []}, "rate must be one value or 1, one per net, got 0"),
        ({"rate": [-1]}, "rate .* got -1"),
        ({"init": ["he"]}, "init"),
        ({"stop_below": 2}, "stop_below .* got 2"),
        ({"units": "relu"}, "units"),
        ({"init": "he"}, "init"),
        ({"checkpoints": [11]}, "each of checkpoints .* got 11"),
        ({"checkpoints": 5}, "checkpoints must be a list"),
        ({"nets": []}, "one or more Wirings"),
        ({"nets": [layered_net([2, 2]), layered_net([2, 1, 2])]}, "same layers"),
    ],
)
def test_invalid_arguments_raise(overrides, message):
    arguments = {"nets": layered_net([2, 2]), "inputs": X, "targets": Y, "steps": 10}
    with pytest.raises((ValueError, TypeError), match=message):
        train(**arguments | overrides)


@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize("checkpoints", [[], [1, 100, 149]])
def test_annealing_lowers_the_rate_in_stages(checkpoints):
    layers = (3, 4, 4, 2)
    net, (x, y) = layered_net(layers, 6, seed=0), make_patterns(layers, 7)
    options = {"rate": 0.5, "anneal": True, "shuffle": False, "seed": 0}
    reference = make_reference(train(net, x, y, 0, **options).models[0])
    for step in range(300):
        reference.train_step(x[step % 7], y[step % 7], 0.5 * (1 - step // 3 / 100))
    model = train(net, x, y, 300, checkpoints=checkpoints, **options).models[0]
    np.testing.assert_allclose(model.weights, reference.weights, atol=1e-4)


@pytest.mark.usefixtures("_each_kernel")
def test_score_first_changes_only_the_training_score():
    layers = (3, 4, 2)
    net, (x, y) = layered_net(layers), make_patterns(layers, 9)
    full, truncated = (train(net, x, y, 90, test=(x, y), score_first=n, seed=0) for n in (None, 4))
    np.testing.assert_array_equal(truncated.scores["test_error"], full.scores["error"])
    expected = np.mean((full.predict(x[:4]) - y[:4]) ** 2)
    assert truncated.scores["error"][0, -1] == pytest.approx(expected, rel=1e-5)
    with pytest.raises(ValueError, match="score_first"):
        train(net, x, y, 1, score_first=0)


@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize("k", [0, 12])  # with k = 0, no lane has an absent link
@pytest.mark.parametrize("residual", [False, True])
def test_each_net_has_its_own_rate_and_init(k, residual):
    layers, rates, inits = (5, 10, 10, 5), np.linspace(0, 0.5, 18), ["xavier", *range(1, 18)]
    nets, (x, y) = [layered_net(layers, k, seed=0)] * 18, make_patterns(layers, 7)
    options = {"rate": rates, "init": inits, "residual": residual, "shuffle": False, "seed": 0}
    before, after = (train(nets, x, y, steps, **options) for steps in (0, 20))
    max_weights = [np.abs(model.weights).max() for model in before.models]
    assert max_weights[0] < 1
    np.testing.assert_allclose(max_weights[1:], inits[1:], rtol=0.05)
    for run in (0, 1, 3, 17):
        reference = make_reference(before.models[run])
        for step in range(20):
            reference.train_step(x[step % 7], y[step % 7], rates[run])
        np.testing.assert_allclose(after.models[run].weights, reference.weights, atol=1e-3)
        np.testing.assert_allclose(after.models[run].biases, reference.biases, atol=1e-3)


@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize("rates", [[1, 0.3, 0.1], [1, 0.3, 0]])  # at rate 0, a net never stops
def test_net_stops_at_its_first_checkpoint_below_stop_below(rates):
    nets, (x, y) = [layered_net([3, 4, 3], 2, seed=0)] * 3, random_patterns(4, 3, seed=0)
    options = {"rate": rates, "test": (1 - x, y), "seed": 0}
    full = train(nets, x, y, 20_000, **options)
    stopped = train(nets, x, y, 20_000, stop_below=0.05, **options)
    for run, rate in enumerate(rates):
        crossings = np.flatnonzero(full.scores["error"][run] < 0.05)
        assert bool(len(crossings)) == (rate > 0)
        stop_index = min(crossings, default=len(full.steps) - 1)
        indices = np.minimum(np.arange(len(full.steps)), stop_index)
        for name, scores in full.scores.items():
            np.testing.assert_array_equal(stopped.scores[name][run], scores[run, indices])
        expected = train(nets, x, y, full.steps[stop_index], **options).models[run]
        np.testing.assert_array_equal(stopped.models[run].weights, expected.weights)


@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize("nanoseconds_per_call", [1, 5000, 5e8])
def test_scores_do_not_depend_on_chunk_size(monkeypatch, nanoseconds_per_call):
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", nanoseconds_per_call)
    layers = (3, 4, 2)
    (x, y), test = make_patterns(layers, 150), make_patterns(layers, 70)
    result = train([layered_net(layers)] * 2, x, y, 200, test=test, seed=0)
    for name, (inputs, targets) in {"error": (x, y), "test_error": test}.items():
        expected = ((result.predict(inputs) - targets) ** 2).mean(axis=(1, 2))
        np.testing.assert_allclose(result.scores[name][:, -1], expected, rtol=1e-5)
