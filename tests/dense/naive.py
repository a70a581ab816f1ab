"""Reference training in float64, one example at a time."""

import numpy as np

ACTIVATIONS = {
    "relu": (lambda z: np.maximum(z, 0), lambda z: z > 0),
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda z: 1 / (2 + 2 * np.cosh(z))),
    "tanh": (np.tanh, lambda z: 1 / np.cosh(z) ** 2),
    "identity": (lambda z: z, np.ones_like),
}


def run_forward_pass(weights, biases, activation, x):
    """Return each layer's inputs and preactivations."""
    inputs, preactivations = [], []
    for w, b in zip(weights, biases, strict=True):
        inputs.append(ACTIVATIONS[activation][0](preactivations[-1]) if preactivations else x)
        preactivations.append(inputs[-1] @ w + b)
    return inputs, preactivations


def softmax(z):
    return np.exp(z - z.max()) / np.exp(z - z.max()).sum()


def compute_loss(output, target, loss):
    if loss == "squared":
        return ((output - target) ** 2).sum() / 2
    p = softmax(output)[target]
    return -np.log(np.clip(p, 1e-7, 1 - 1e-7) if loss == "clipped" else p)


def compute_output_gradient(output, target, loss):
    if loss == "squared":
        return output - target
    p = softmax(output)
    is_clipped = loss == "clipped" and not 1e-7 <= p[target] <= 1 - 1e-7
    return 0 * p if is_clipped else p - np.eye(len(p))[target]


def train(net, inputs, targets, *, epochs, rate, batch, loss, seed, keep_zeros=False):
    weights = [w.astype(float) for w in net.weights]
    biases = [b.astype(float) for b in net.biases or [np.zeros(w.shape[1]) for w in weights]]
    is_trainable = [(w != 0) | (not keep_zeros) for w in weights]
    rng = np.random.default_rng(seed)
    for _ in range(epochs):
        order = rng.permutation(len(inputs))
        for batch_indices in np.split(order, range(batch, len(order), batch)):
            old_weights, old_biases = [w.copy() for w in weights], [b.copy() for b in biases]
            for i in batch_indices:
                values, preactivations = run_forward_pass(
                    old_weights, old_biases, net.activation, inputs[i]
                )
                delta = (
                    compute_output_gradient(preactivations[-1], targets[i], loss)
                    * rate
                    / len(batch_indices)
                )
                for layer in reversed(range(len(old_weights))):
                    weights[layer] -= np.outer(values[layer], delta) * is_trainable[layer]
                    biases[layer] -= delta * (net.biases is not None)
                    if layer:
                        delta = (
                            old_weights[layer]
                            @ delta
                            * ACTIVATIONS[net.activation][1](preactivations[layer - 1])
                        )
    return weights, biases
