"""The small-world indices and their Monte Carlo intervals."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLE_COUNT = 1000
# Equal sums may differ by this fraction if their terms are added in another order.
RELATIVE_TOLERANCE = 1e-9


def compute_indices(
    network: tuple[ArrayLike, ArrayLike],
    random: tuple[ArrayLike, ArrayLike],
    lattice: tuple[ArrayLike, ArrayLike],
    omega_clustering: ArrayLike | None = None,
) -> dict[str, np.ndarray]:
    """Return the indices for three pairs (C, L); NaN or inf where a denominator is 0.

        gamma = C / C_r     lambda = L / L_r     sigma = gamma / lambda
        omega = L_r / L - C / C_l
        delta_c = (C_l - C) / (C_l - C_r)     delta_l = (L - L_r) / (L_l - L_r), both in [0, 1]
        swi = (1 - delta_c)(1 - delta_l)      swp = 1 - sqrt((delta_c^2 + delta_l^2) / 2)

    `omega_clustering` replaces C_l in omega only.

    >>> from swlib.smallworld.indices import compute_indices
    >>> float(compute_indices((0.5, 3), (0.1, 2), (0.6, 7))["swp"])
    0.8
    """
    c, length, c_r, length_r, c_l, length_l = np.broadcast_arrays(
        *(np.asarray(value, float) for value in (*network, *random, *lattice))
    )

    def normalize_deviation(
        deviation: np.ndarray, span: np.ndarray, scale: np.ndarray
    ) -> np.ndarray:
        # Hubs can raise C_r above C_l, and at diameter 2 all three lengths are equal.
        clipped = np.where(
            span > RELATIVE_TOLERANCE * scale, np.minimum(deviation / span, 1), np.nan
        )
        return np.where(deviation <= RELATIVE_TOLERANCE * scale, 0, clipped)

    with np.errstate(divide="ignore", invalid="ignore"):
        gamma, length_ratio = c / c_r, length / length_r
        delta_c = np.where(c + c_l == 0, np.nan, normalize_deviation(c_l - c, c_l - c_r, c_l))
        delta_l = normalize_deviation(length - length_r, length_l - length_r, length_r)
        c_omega = c_l if omega_clustering is None else np.asarray(omega_clustering)
        return {
            "gamma": gamma,
            "lambda": length_ratio,
            "sigma": gamma / length_ratio,
            "omega": np.where(c_omega > 0, 1 / length_ratio - c / c_omega, np.nan),
            "delta_c": delta_c,
            "delta_l": delta_l,
            "swi": (1 - delta_c) * (1 - delta_l),
            "swp": 1 - np.sqrt((delta_c**2 + delta_l**2) / 2),
        }


def compute_p_value(observed: float, nulls: np.ndarray) -> float:
    """Return the one-sided Monte Carlo p-value of `observed`."""
    count = (nulls >= observed - RELATIVE_TOLERANCE * abs(observed)).sum()
    return float(1 + count) / (len(nulls) + 1)


def compute_z_score(observed: float, nulls: np.ndarray) -> float:
    """Return the z-score of `observed` >= 0; it is finite even if all `nulls` are equal."""
    standard_deviation = max(float(np.std(nulls, ddof=1)), RELATIVE_TOLERANCE * observed)
    return float(observed - nulls.mean()) / standard_deviation if standard_deviation else 0.0


def bootstrap_indices(
    network: Mapping[str, float],
    nulls: Mapping[str, np.ndarray],
    lattices: Mapping[str, np.ndarray],
    gnm_nulls: Mapping[str, np.ndarray],
    rng: np.random.Generator,
) -> tuple[dict[str, float], dict[str, tuple[float, float]]]:
    """Return the indices, and 95% intervals from resampling the references and a sampled L."""

    def resample_means(graphs: Mapping[str, np.ndarray], names: list[str]) -> list[np.ndarray]:
        """Return the sample mean at index 0, followed by the bootstrap means."""
        count = len(graphs[names[0]])
        samples = rng.integers(count, size=(_RESAMPLE_COUNT + 1, count))
        samples[0] = np.arange(count)
        return [graphs[name][samples].mean(axis=1) for name in names]

    length = rng.normal(
        network["path_length"], network.get("path_length_error", 0), _RESAMPLE_COUNT + 1
    )
    length[0] = network["path_length"]
    c_r, length_r = resample_means(nulls, ["clustering", "path_length"])
    c_l, length_l, c_omega = resample_means(
        lattices, ["clustering", "path_length", "omega_clustering"]
    )
    estimates = compute_indices(
        (network["clustering"], length), (c_r, length_r), (c_l, length_l), c_omega
    )
    c_gnm, length_gnm = resample_means(gnm_nulls, ["clustering", "path_length"])
    estimates["swp_gnm"] = compute_indices(
        (network["clustering"], length), (c_gnm, length_gnm), (c_l, length_l)
    )["swp"]
    intervals = {}
    for name, values in estimates.items():
        ranked = np.sort(values[~np.isnan(values)])
        tail = len(ranked) // 40
        is_defined = not np.isnan(values[0]) and len(nulls["clustering"]) > 1
        intervals[name] = (
            (float(ranked[tail]), float(ranked[-1 - tail])) if is_defined else (math.nan, math.nan)
        )
    return {name: float(values[0]) for name, values in estimates.items()}, intervals
