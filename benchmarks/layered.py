"""Online training of ensembles in which every net has its own wiring, against JAX.

JAX holds each layer's links from all earlier neurons as a masked matrix, and scans over the
steps under jit. Its arrays are packed before timing starts; swlib's time includes validation,
packing and scoring. Both start from the same weights and must end with the same.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.harness import Workload
from swlib.layered import Training, layered_net, most_changes, train

RATE = 0.1
PATTERN_COUNT = 40


def _get_weight_matrices(trained: Training) -> list[np.ndarray]:
    """Return each non-input layer's weights, with shape (nets, earlier neurons, its neurons)."""
    layer_ends = np.cumsum(trained.models[0].wiring.layers)
    adjacency = np.zeros((len(trained.models), layer_ends[-1], layer_ends[-1]), np.float32)
    for matrix, model in zip(adjacency, trained.models, strict=True):
        matrix[tuple(model.wiring.links.T)] = model.weights
    return [
        adjacency[:, :layer_start, layer_start:layer_stop]
        for layer_start, layer_stop in itertools.pairwise(layer_ends)
    ]


def _make_jax_trainer(product: Callable) -> Callable:
    def compute_loss(layers: list, activations: Any, target: Any) -> Any:
        for weights, biases in layers:
            output = jax.nn.sigmoid(product(activations, weights) + biases)
            activations = jnp.concatenate([activations, output])
        return ((output - target) ** 2).sum() / 2

    def train_net(weights: list, inputs: Any, targets: Any, order: Any) -> list:
        masks = [(matrix != 0).astype(jnp.float32) for matrix in weights]

        def train_step(layers: list, pattern: Any) -> tuple[list, None]:
            gradient = jax.grad(compute_loss)(layers, inputs[pattern], targets[pattern])
            parts = zip(layers, gradient, masks, strict=True)
            return [(w - RATE * dw * mask, b - RATE * db) for (w, b), (dw, db), mask in parts], None

        initial_layers = [(matrix, jnp.zeros_like(matrix[0])) for matrix in weights]
        return [matrix for matrix, _ in jax.lax.scan(train_step, initial_layers, order)[0]]

    return train_net


def _make_workload(
    name: str, layers: list[int], net_count: int, steps: int, target: float
) -> Workload:
    rng = np.random.default_rng(0)
    wirings = [layered_net(layers, most_changes(layers) // 5, seed=rng) for _ in range(net_count)]
    inputs = rng.random((net_count, PATTERN_COUNT, layers[0]))
    targets = rng.integers(2, size=(net_count, PATTERN_COUNT, layers[-1]))
    init = min(1, 4 / np.sqrt(max(layers)))

    def run_swlib(steps: int = steps) -> Training:
        options: dict[str, Any] = {"checkpoints": [], "shuffle": False, "seed": 0}
        return train(wirings, inputs, targets, steps, rate=RATE, init=init, **options)

    nets_first = jax.tree.map(
        lambda a: jnp.asarray(a, "float32"), (_get_weight_matrices(run_swlib(0)), inputs, targets)
    )
    nets_last = jax.tree.map(lambda a: jnp.moveaxis(a, 0, -1), nets_first)
    order = jnp.arange(steps) % PATTERN_COUNT
    train_vmapped = jax.jit(jax.vmap(_make_jax_trainer(jnp.matmul), (0, 0, 0, None)))
    # With the nets along the last axis, XLA too can give each net a vector lane.
    train_nets_last = jax.jit(
        _make_jax_trainer(lambda activations, weights: (activations[:, None] * weights).sum(0))
    )
    peers = {
        "JAX, vmap": lambda: [np.asarray(w) for w in train_vmapped(*nets_first, order)],
        "JAX, nets last": lambda: [
            np.moveaxis(np.asarray(w), -1, 0) for w in train_nets_last(*nets_last, order)
        ],
    }

    def weights_match(trained: Training, peer_matrices: list[np.ndarray]) -> bool:
        pairs = zip(_get_weight_matrices(trained), peer_matrices, strict=True)
        return all(np.allclose(actual, expected, rtol=0, atol=1e-3) for actual, expected in pairs)

    return Workload(
        f"Layered training, {name}, {net_count} nets, {steps:,} steps",
        run_swlib,
        peers,
        target,
        weights_match,
    )


def workloads() -> Iterator[Workload]:
    yield _make_workload("8 layers of 5", [5] * 8, 64, 20_000, target=20)
    yield _make_workload("8 layers of 15", [15] * 8, 32, 4000, target=20)
    yield _make_workload("5 layers of 5", [5] * 5, 128, 20_000, target=20)
    # Short runs, where packing time matters, and shapes that fit neither kernel's tiles.
    yield _make_workload("5 layers of 5", [5] * 5, 1000, 1000, target=2)
    yield _make_workload("layers 12-8-8-8-3", [12, 8, 8, 8, 3], 20, 5000, target=2)
    yield _make_workload("layers 784, six of 64, 10", [784, *[64] * 6, 10], 2, 500, target=2)
