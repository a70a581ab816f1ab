import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from swlib import datasets
from swlib.dense import MLP, neuron_strengths, prune, random_mlp, train
from tests.dense import naive

LOSSES = ["cross-entropy", "clipped", "squared"]


def make_task(sizes, example_count, loss="cross-entropy", seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(example_count, sizes[0])) * (
        rng.random((example_count, sizes[0])) < 0.6
    )
    if loss == "squared":
        return inputs, rng.normal(size=(example_count, sizes[-1]))
    return inputs, rng.integers(sizes[-1], size=example_count)


def assert_matches_naive(net, inputs, targets, atol=3e-6, **options):
    trained = train(net, inputs, targets, **options)
    weights, biases = naive.train(net, inputs, targets, **options)
    assert max(np.abs(a - b).max() for a, b in zip(weights, net.weights, strict=True)) > 30 * atol
    for actual, expected in zip(
        trained.weights + (trained.biases or ()), weights + biases, strict=False
    ):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=atol)
    assert (trained.biases is None) == (net.biases is None)
    return trained


def have_equal_parameters(a, b):
    return all(map(np.array_equal, a.weights + a.biases, b.weights + b.biases, strict=True))


@pytest.mark.parametrize("biases", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", naive.ACTIVATIONS)
def test_training_matches_float64(activation, loss, biases):
    net = random_mlp([70, 20, 9, 3], activation, biases=biases, seed=1)
    options = {"epochs": 2, "rate": 0.05, "batch": 8, "loss": loss, "seed": 2}
    assert_matches_naive(net, *make_task(net.sizes, 21, loss), **options)


@pytest.mark.parametrize("seed", range(30))
def test_any_widths_depth_and_batch_match_float64(seed):
    rng = np.random.default_rng(seed)
    widths = [1, 2, 15, 16, 17, 33, 63, 64, 65, 80, 96, 112, 113, 129, 240]
    sizes = rng.choice(widths, rng.integers(2, 6))
    net = random_mlp(sizes, "tanh", seed=seed)
    batch = rng.choice([1, 7, 64, 65, 129, 1000])
    options = {"epochs": 1, "rate": 0.01, "batch": batch, "loss": "squared", "seed": seed}
    assert_matches_naive(net, *make_task(sizes, min(5 * batch, 140), "squared", seed), **options)


@pytest.mark.parametrize("loss", LOSSES)
def test_one_step_matches_central_differences(loss):
    net = random_mlp([3, 4, 3], "sigmoid", seed=0)
    (x,), (target,) = inputs, targets = make_task(net.sizes, 1, loss, seed=4)
    stepped = train(net, inputs, targets, epochs=1, rate=1, loss=loss)

    def compute_perturbed_loss(layer, index, shift):
        weights = [w.astype(float) for w in net.weights]
        weights[layer][index] += shift
        return naive.compute_loss(MLP(weights, net.biases, "sigmoid").outputs([x])[0], target, loss)

    for layer, weights in enumerate(net.weights):
        for index in np.ndindex(weights.shape):
            derivative = (
                compute_perturbed_loss(layer, index, 1e-6)
                - compute_perturbed_loss(layer, index, -1e-6)
            ) / 2e-6
            assert weights[index] - stepped.weights[layer][index] == pytest.approx(
                derivative, abs=1e-6
            )


@pytest.mark.parametrize(
    ("logit_difference", "is_updated"), [(16.0, True), (16.2, False), (300, False)]
)
def test_clipped_loss_has_zero_gradient_below_the_probability_bound(logit_difference, is_updated):
    net = MLP([np.float32([[0, logit_difference]])])  # ln(1e7) is 16.12
    clipped, exact = (train(net, [[1]], [0], epochs=1, loss=loss) for loss in LOSSES[1::-1])
    assert exact.weights[0][0, 0] == pytest.approx(0.1)
    assert clipped.weights[0][0, 0] == (pytest.approx(0.1) if is_updated else 0)


@pytest.mark.parametrize("loss", LOSSES[:2])
def test_large_weights_on_real_images_match_float64_and_conserve_out_strength(loss):
    data = datasets.arrays("mnist")
    net = random_mlp([784, 200, 100, 10], biases=False, limit=0.9, seed=0)
    arguments = data["train_images"][:200] / 255, data["train_labels"][:200]
    options = {"epochs": 1, "rate": 0.01, "batch": 100, "loss": loss, "seed": 0}
    trained = assert_matches_naive(net, *arguments, atol=1e-5, **options)
    before, after = (neuron_strengths(n).query("layer == 2") for n in (net, trained))
    np.testing.assert_allclose(after.out_strength, before.out_strength, atol=1e-5)


@pytest.mark.parametrize("biases", [True, False])
def test_batches_in_which_few_examples_have_a_gradient_match_float64(biases):
    net = random_mlp([140, 30, 20, 4], biases=biases, limit=3, seed=0)
    options = {"epochs": 2, "rate": 1e-4, "batch": 70, "loss": "clipped", "seed": 0}
    inputs, labels = make_task(net.sizes, 150)
    outputs = net.outputs(inputs)
    label_deficits = outputs.max(axis=1) - outputs[np.arange(150), labels]
    assert np.mean(label_deficits > 17) > 0.5
    assert_matches_naive(net, inputs, labels, atol=1e-5, **options)


@pytest.mark.parametrize("chunk_nanoseconds", [1, 5e8])
def test_epochs_without_a_gradient_change_nothing_but_advance_the_generator(
    chunk_nanoseconds, monkeypatch
):
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", chunk_nanoseconds)
    # Only example 0 has a gradient: in every epoch at rate 100, and in the first at rate 10,000.
    net, inputs = MLP([np.float32([[0, 0], [0, 99]])]), np.eye(2)[[0] + [1] * 9999]
    rng, expected_rng = np.random.default_rng(0), np.random.default_rng(0)
    labels, options = np.zeros(10_000, int), {"epochs": 5, "batch": 100, "loss": "clipped"}
    assert_matches_naive(net, inputs, labels, rate=100, **options, seed=0)
    stationary = train(net, inputs, labels, rate=10_000, **options, seed=rng)
    assert stationary.weights[0].tolist() == [[50, -50], [0, 99]]
    for _ in range(5):
        expected_rng.permutation(10_000)
    assert rng.random() == expected_rng.random()


def test_mnist_accuracy_exceeds_87_percent():
    data = datasets.arrays("mnist")
    net = random_mlp([784, 64, 10], seed=0)
    net = train(net, data["train_images"] / 255, data["train_labels"], seed=0)
    assert np.mean(net.predict(data["test_images"] / 255) == data["test_labels"]) > 0.87


def test_pruned_links_regrow_unless_kept_at_zero():
    net = prune(random_mlp([20, 18, 3], "tanh", seed=0), 0.7)
    options = {"epochs": 2, "rate": 0.1, "batch": 5, "loss": "cross-entropy", "seed": 0}
    masked = assert_matches_naive(net, *make_task(net.sizes, 20), keep_zeros=True, **options)
    assert np.array_equal(masked.weights[0] == 0, net.weights[0] == 0)
    assert not np.signbit(masked.weights[0][masked.weights[0] == 0]).any()
    negated = MLP([-w for w in net.weights], [-b for b in net.biases], "tanh")  # holds -0.0
    regrown = assert_matches_naive(negated, *make_task(net.sizes, 20), **options)
    assert np.mean(regrown.weights[0] != 0) > 0.9


def test_result_depends_on_seed_but_not_on_chunk_size(monkeypatch):
    net, arguments = random_mlp([5, 4, 2], seed=0), make_task([5, 2], 50)
    expected = train(net, *arguments, batch=7, seed=1)
    assert not have_equal_parameters(expected, train(net, *arguments, batch=7, seed=2))
    monkeypatch.setattr("swlib._core.chunking.NANOSECONDS_PER_CALL", 1)
    assert have_equal_parameters(
        expected, train(net, *arguments, batch=7, seed=np.random.default_rng(1))
    )
    assert have_equal_parameters(net, train(net, *arguments, epochs=0))


def test_result_is_independent_of_array_layout_and_dtype():
    net, labels = random_mlp([4, 3, 2], seed=0), np.array([0, 1, 1])
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(3, 4)
    variants = [
        x.tolist(),
        np.asfortranarray(x),
        x.repeat(2, 1)[:, ::2],
        pd.DataFrame(x),
        unaligned,
    ]
    for inputs in variants + [x.astype(dtype) for dtype in ("u1", ">f4", "f2", "f8")]:
        assert have_equal_parameters(
            train(net, inputs, labels == 1, seed=0), train(net, x, labels, seed=0)
        )
    assert x.flags.writeable


def test_divergence_raises():
    net = random_mlp([5, 8, 1], "identity", seed=0)
    with pytest.raises(FloatingPointError, match="lower the rate"):
        train(net, *make_task(net.sizes, 50, "squared"), rate=100, batch=5, loss="squared", seed=0)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"inputs": np.ones((2, 4))}, "inputs must have 3 columns, got 4"),
        ({"inputs": np.ones((0, 3))}, "not be empty"),
        ({"inputs": np.ones((2, 3, 1))}, "must be a 2-D"),
        ({"inputs": [[1, 2, np.nan]] * 2}, "inputs .* NaN"),
        ({"inputs": [[1, 2, 1e300]] * 2}, "inputs must have magnitude <="),
        ({"inputs": [[1, 2, 3], [1]]}, "cannot be converted to an array"),
        ({"targets": [0, 2]}, "classes 0 to 1, got 2"),
        ({"targets": [0, 0.5]}, "classes 0 to 1, got 0.5"),
        ({"targets": [0]}, "targets must have length 2, .* got 1"),
        ({"targets": ["cat", "dog"]}, "real numbers"),
        ({"loss": "squared"}, r"shape \(2, 2\), got \(2,\)"),
        ({"loss": "hinge"}, "loss must be one of"),
        ({"net": random_mlp([3, 1], seed=0)}, "at least 2 outputs .* got 1"),
        ({"rate": -1}, "rate must be"),
        ({"batch": 0}, "batch must be"),
        ({"epochs": 1.5}, "epochs must be"),
    ],
)
def test_invalid_arguments_raise(overrides, message):
    arguments = {"net": random_mlp([3, 2], seed=0), "inputs": np.ones((2, 3)), "targets": [0, 1]}
    with pytest.raises(ValueError, match=message):
        train(**arguments | overrides)


def test_without_the_jit_every_index_is_in_bounds_and_the_result_is_the_same():
    script = (
        "import numpy as np; from swlib.dense import random_mlp, train;"
        "x = np.sin(np.arange(70 * 66)).reshape(70, 66).clip(0.8) - 0.8;"
        "net = random_mlp([66, 120, 3], seed=0);"
        "total = float(abs(train(net, x, np.arange(70) % 3, epochs=1, batch=65, seed=0)"
        ".weights[0] - net.weights[0]).sum()); print(total)"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, timeout=300)
    exec(script, compiled := {})
    assert float(output) == pytest.approx(compiled["total"], rel=1e-4)
