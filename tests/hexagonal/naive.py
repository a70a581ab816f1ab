"""Naive reference implementations of the torus and the recall model."""

import itertools

import numpy as np


def compute_torus_distances(positions, radius):
    """Return all distances, as the minimum over 25 periodic images."""
    first_period = np.array([1.5 * radius + 1, radius * np.sqrt(3) / 2])
    second_period = np.array([1.5 * radius + 0.5, -(radius + 1) * np.sqrt(3) / 2])
    displacements = positions[:, None] - positions[None, :]
    shifts = [
        a * first_period + b * second_period for a, b in itertools.product(range(-2, 3), repeat=2)
    ]
    return np.min([np.linalg.norm(displacements + shift, axis=2) for shift in shifts], axis=0)


def run_trial(adjacency, weights, driven, quota, rate, steps, rng, silenced=()):
    """Return the firing at every step of one trial. Updates the dense `weights` in place."""
    n = len(adjacency)
    tie_break = 1e-6 * rng.random(n)
    history = np.zeros((steps, n), bool)
    previous = np.zeros(n, bool)
    for firing in history:
        excitation = weights[previous].sum(axis=0) + tie_break
        eligible = (
            set(np.flatnonzero(adjacency[previous].any(axis=0))) - set(driven) - set(silenced)
        )
        firing[driven] = True
        firing[
            sorted(eligible, key=excitation.__getitem__, reverse=True)[: quota - len(driven)]
        ] = True
        weights[:, firing] += rate * adjacency[:, firing] * (previous[:, None] - weights[:, firing])
        previous = firing
    return history


def compute_inclusion_probabilities(weights, sample_size):
    """Return each item's inclusion probability in a weighted sample without replacement."""
    probabilities = np.zeros(len(weights))
    for order in itertools.permutations(range(len(weights)), sample_size):
        remaining_weight, probability = weights.sum(), 1.0
        for item in order:
            probability *= weights[item] / remaining_weight
            remaining_weight -= weights[item]
        probabilities[list(order)] += probability
    return probabilities
