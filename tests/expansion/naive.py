"""Naive reference implementations in float64."""

import itertools
import math

import numpy as np
from scipy import integrate, stats


def make_weight_matrix(layer):
    matrix = np.zeros((len(layer.inputs), layer.n))
    for cell, (inputs, weights) in enumerate(zip(layer.inputs, layer.weights, strict=True)):
        for source, weight in zip(inputs, weights, strict=True):
            matrix[cell, source] += weight
    return matrix - layer.inhibition


def compute_currents(layer, patterns):
    return np.asarray(patterns, float) @ make_weight_matrix(layer).T


def compute_sample_dimension(data):
    eigenvalues = np.linalg.eigvalsh(np.atleast_2d(np.cov(np.asarray(data, float).T)))
    return eigenvalues.sum() ** 2 / (eigenvalues**2).sum()


def compute_corrected_dimension(data):
    x = np.asarray(data, float)
    trace = np.mean([(a - b) @ (a - b) / 2 for a, b in itertools.permutations(x, 2)])
    squares = [((a - b) @ (c - d)) ** 2 / 4 for a, b, c, d in itertools.permutations(x, 4)]
    return trace**2 / np.mean(squares)


def compute_response_correlation(rho, f):
    theta = stats.norm.isf(f)
    area, _ = integrate.quad(
        lambda t: math.exp(-(theta**2) / (1 + math.sin(t))), 0, math.asin(np.clip(rho, -1, 1))
    )
    return area / (2 * math.pi * f * (1 - f))


def compute_expected_dimension(n, m, k, f, inhibition):
    """Enumerate every possible input set."""
    cells = np.array([np.isin(range(n), subset) for subset in itertools.combinations(range(n), k)])
    rows = cells - inhibition * k / n
    cosines = rows @ rows[0] / (rows[0] @ rows[0])
    return m / (
        1 + (m - 1) * np.mean([compute_response_correlation(rho, f) ** 2 for rho in cosines])
    )


def count_separable_labellings(count, dimension):
    """Return Cover's count, for points in general position and a hyperplane with an offset."""
    return 2 * sum(math.comb(count - 1, i) for i in range(dimension + 1))
