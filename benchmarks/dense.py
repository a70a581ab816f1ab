"""Training a multi-layer perceptron, against PyTorch: same weights, batches, steps and float32."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

from benchmarks.harness import Workload
from swlib import datasets
from swlib.dense import MLP, random_mlp, train
from swlib.dense.mlp import Activation

RATE = 0.01
MLP_SIZES = (784, 200, 100, 10)


def _train_swlib(net: MLP, images: np.ndarray, labels: np.ndarray, batch: int) -> list[np.ndarray]:
    trained = train(net, images, labels, epochs=1, rate=RATE, batch=batch, seed=0)
    return [after - before for after, before in zip(trained.weights, net.weights, strict=True)]


def _train_pytorch(
    net: MLP, images: np.ndarray, labels: np.ndarray, batch: int
) -> list[np.ndarray]:
    """Train with plain tensors and one fused update, which is faster than torch.optim."""
    weights = [torch.tensor(w, requires_grad=True) for w in net.weights]
    x, y = torch.from_numpy(images), torch.from_numpy(labels).long()
    activate = getattr(torch, net.activation)
    for batch_indices in torch.from_numpy(np.random.default_rng(0).permutation(len(x))).split(
        batch
    ):
        values = x.index_select(0, batch_indices) @ weights[0]
        for matrix in weights[1:]:
            values = activate(values) @ matrix
        loss = torch.nn.functional.cross_entropy(values, y.index_select(0, batch_indices))
        gradients = torch.autograd.grad(loss, weights)
        with torch.no_grad():
            torch._foreach_add_(weights, gradients, alpha=-RATE)
    return [w.detach().numpy() - before for w, before in zip(weights, net.weights, strict=True)]


def _updates_match(actual: list[np.ndarray], expected: list[np.ndarray]) -> bool:
    # Rounding can change the sign of a ReLU's input, so the updates agree only approximately.
    pairs = zip(actual, expected, strict=True)
    return all(np.linalg.norm(a - b) < 0.01 * np.linalg.norm(b) for a, b in pairs)


def workloads() -> Iterator[Workload]:
    torch.set_num_threads(1)
    cases: list[tuple[str, tuple[int, ...], Activation, int, bool]] = [
        ("MNIST", MLP_SIZES, "relu", 100, False),
        ("Fashion-MNIST", MLP_SIZES, "relu", 100, False),
        ("Fashion-MNIST", MLP_SIZES, "tanh", 100, True),
        ("MNIST", (784, 32, 10), "relu", 10, False),
        ("Fashion-MNIST", (784, 1024, 512, 10), "relu", 256, False),
    ]
    for name, sizes, activation, batch, is_centred in cases:
        data = datasets.arrays(name.lower())
        images = data["train_images"] / np.float32(255)
        if is_centred:
            images -= images.mean(axis=0)
        arguments = (
            random_mlp(sizes, activation, biases=False, seed=0),
            images,
            data["train_labels"],
        )
        shape = "-".join(map(str, sizes))
        yield Workload(
            f"An epoch of {shape}, {activation}, batches of {batch}, 10,000 {name} images"
            + ", centred (no zeros)" * is_centred,
            partial(_train_swlib, *arguments, batch),
            {"PyTorch": partial(_train_pytorch, *arguments, batch)},
            target=4 if sizes == MLP_SIZES else 2,
            agree=_updates_match,
        )
