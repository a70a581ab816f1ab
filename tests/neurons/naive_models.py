"""Naive reference implementations of the neural models, on dense adjacency (row = source)."""

import numpy as np
from scipy.special import exprel


def compute_hebbian_weights(adjacency, patterns):
    patterns = np.asarray(patterns, np.int64)
    return adjacency.astype(np.int64) * (patterns.T @ patterns)


def recall_cue(adjacency, patterns, cue, update, sweeps):
    weights, state = compute_hebbian_weights(adjacency, patterns), np.array(cue, np.int64)
    for _ in range(sweeps):
        input_state = state if update == "sequential" else state.copy()
        for unit in range(len(state)):
            field = weights[:, unit] @ input_state
            if field != 0:
                state[unit] = np.sign(field)
    return state


def simulate_excitable(adjacency, steps, kicked, drive, coupling, tau, delay):
    """Return the spike raster, of shape (steps + 1, n)."""
    voltage = np.full(len(adjacency), drive)
    voltage[kicked] = 1
    raster = []
    for _ in range(steps + 1):
        raster.append(voltage >= 1)
        voltage[raster[-1]] = 0
        voltage = drive + (voltage - drive) * np.exp(-delay / tau)
        voltage += coupling * (raster[-1] @ adjacency)
    return np.array(raster)


def compute_squid_rates(v):
    return (
        1 / exprel(-(v + 40) / 10),
        4 * np.exp(-(v + 65) / 18),
        0.07 * np.exp(-(v + 65) / 20),
        1 / (1 + np.exp(-(v + 35) / 10)),
        0.1 / exprel(-(v + 55) / 10),
        0.125 * np.exp(-(v + 65) / 80),
    )


def compute_traub_miles_rates(v):
    return (
        0.32 * 4 / exprel((-52 - v) / 4),
        0.28 * 5 / exprel((25 + v) / 5),
        0.128 * np.exp((-48 - v) / 18),
        4 / (np.exp((-25 - v) / 5) + 1),
        0.032 * 5 / exprel((-50 - v) / 5),
        0.5 * np.exp((-55 - v) / 40),
    )


CELLS = {
    "squid": (compute_squid_rates, 1, 120, 36, 0.3, 50, -77, -54.387),
    "traub-miles": (compute_traub_miles_rates, 0.143, 7.15, 1.43, 0.02672, 50, -95, -63.563),
}


def simulate_hodgkin_huxley(
    adjacency, cell, current, coupling, scales, duration, dt, rise=2, decay=0.5
):
    """Return spike times for each cell and the mean voltage, by Runge-Kutta in float64."""
    compute_rates, c, g_na, g_k, g_l, e_na, e_k, e_l = CELLS[cell]

    def compute_derivative(state, transmitter):
        v, m, h, n, r = state
        am, bm, ah, bh, an, bn = compute_rates(v)
        ionic = g_na * m**3 * h * (v - e_na) + g_k * n**4 * (v - e_k) + g_l * scales[1] * (v - e_l)
        return np.array(
            [
                (current - ionic - coupling * (r @ adjacency) * v) / (c * scales[0]),
                am * (1 - m) - bm * m,
                ah * (1 - h) - bh * h,
                an * (1 - n) - bn * n,
                rise * transmitter * (1 - r) - decay * r,
            ]
        )

    v = np.full(len(adjacency), -65.0)
    am, bm, ah, bh, an, bn = compute_rates(v)
    state = np.array([v, am / (am + bm), ah / (ah + bh), an / (an + bn), 0 * v])
    last_spike_time, times, mean_voltage = np.full(len(v), -np.inf), [[] for _ in v], [-65.0]
    for step in range(round(duration / dt)):
        transmitter = (step + 0.5) * dt - last_spike_time < 1
        k1 = compute_derivative(state, transmitter)
        k2 = compute_derivative(state + dt / 2 * k1, transmitter)
        k3 = compute_derivative(state + dt / 2 * k2, transmitter)
        k4 = compute_derivative(state + dt * k3, transmitter)
        previous_voltage, state = state[0], state + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        for fired in np.flatnonzero((previous_voltage < 0) & (state[0] >= 0)):
            last_spike_time[fired] = (step + 1) * dt
            times[fired].append(last_spike_time[fired])
        mean_voltage.append(state[0].mean())
    return times, np.array(mean_voltage)
