"""Naive reference implementations of the functional-network and avalanche kernels."""

import itertools
import math

import numpy as np


def find_correlated_pairs(series, threshold):
    return np.argwhere(np.triu(np.corrcoef(np.asarray(series, float)) > threshold, 1))


def find_avalanches(times, channels, width):
    """Return (start, duration, size, channels) for each run of occupied bins."""
    bins = {}
    for time, channel in zip(times, channels, strict=True):
        bins.setdefault(math.floor(time / width), []).append(channel)
    rows = []
    for first_bin in sorted(bins):
        if first_bin - 1 not in bins:
            run = list(itertools.takewhile(bins.__contains__, itertools.count(first_bin)))
            events = [channel for bin_index in run for channel in bins[bin_index]]
            rows.append((first_bin * width, len(run), len(events), len(set(events))))
    return rows


def simulate_avalanche(targets, ratio, refractory, max_size, rng):
    """Return the size of one avalanche, with a Bernoulli trial per arc and spike."""
    active = {rng.integers(len(targets))}
    last_spike_step = dict.fromkeys(active, 0)
    size, step = 1, 0
    while active and size < max_size:
        step += 1
        active = {
            target
            for unit in active
            for target in targets[unit]
            if rng.random() < ratio / len(targets[unit])
            and step - last_spike_step.get(target, -math.inf) > refractory
        }
        last_spike_step.update(dict.fromkeys(active, step))
        size += len(active)
    return min(size, max_size)
