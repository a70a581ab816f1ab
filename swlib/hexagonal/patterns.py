"""Patterns of two circular patches, and the neurons that fire between them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import (
    Seed,
    check_instance,
    check_integer,
    check_number,
    check_probability,
    make_rng,
)
from swlib.hexagonal.network import get_firing_quota, make_neuron_mask
from swlib.hexagonal.torus import HexTorus, check_torus


class Pattern(NamedTuple):
    """Two disjoint sub-patterns on a torus, as returned by `two_part_pattern`.

    Attributes
    ----------
    cue
        Sorted neuron indices of the sub-pattern that is driven during recall.
    target
        Sorted neuron indices of the sub-pattern to be recalled.
    centres
        Indices of the central neurons of `cue` and `target`.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus, two_part_pattern
    >>> pattern = two_part_pattern(HexTorus(20), 10, 0.1, centre=0, seed=0)
    >>> pattern.centres[0], len(pattern.neurons)
    (0, 12)
    """

    cue: np.ndarray
    target: np.ndarray
    centres: tuple[int, int]

    @property
    def neurons(self) -> np.ndarray:
        """The concatenation of `cue` and `target`."""
        return np.concatenate([self.cue, self.target])


def _get_patch_size(torus: HexTorus, external: float, activity: float) -> int:
    quota = get_firing_quota(check_torus(torus).n_nodes, activity)
    patch_size = min(
        math.floor(check_probability("external", external) * quota / 2 + 0.5), quota // 2
    )
    if patch_size == 0:
        raise ValueError(
            f"external={external:g} of the {quota:,} firing neurons leaves the sub-patterns empty"
        )
    return patch_size


def get_valid_separations(torus: HexTorus, external: float, activity: float) -> range:
    """Return the integer separations that fit on `torus` and keep the patches disjoint."""
    patch_size = _get_patch_size(torus, external, activity)
    patch_radius = np.partition(torus.distance(0), patch_size - 1)[patch_size - 1]
    valid_separations = range(
        math.floor(2 * patch_radius + 0.5) + 1, math.floor(torus.max_distance + 0.5) + 1
    )
    if not valid_separations:
        raise ValueError(
            f"external={external:g} and activity={activity:g} give sub-patterns of "
            f"{patch_size:,} neurons, which do not fit on {torus} without overlap"
        )
    return valid_separations


def two_part_pattern(
    torus: HexTorus,
    separation: float,
    external: float,
    *,
    activity: float = 0.1,
    centre: int | None = None,
    seed: Seed = None,
) -> Pattern:
    """Sample a pattern of two circular patches of equal size.

    A patch consists of the neurons nearest to its centre, with ties broken at random. The
    target's centre is uniform among the neurons whose distance from the cue's centre is within
    1/2 of `separation`.

    Parameters
    ----------
    torus
        The grid.
    separation
        Distance between the centres, in lattice spacings.
    external
        Fraction of the firing neurons that the two patches contain together, from 0 to 1.
    activity
        Fraction of all neurons that fire per step, from 0 to 1.
    centre
        Index of the cue's central neuron; by default random.
    seed
        Integer seed or NumPy Generator; None takes entropy from the operating system.

    Returns
    -------
    Pattern
        The cue, the target and their centres.

    Raises
    ------
    TypeError
        If `torus` is not a `HexTorus`.
    ValueError
        If the patches would be empty or could overlap, or a parameter is out of range.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus, two_part_pattern
    >>> pattern = two_part_pattern(HexTorus(50), separation=33, external=0.05, seed=0)
    >>> len(pattern.cue), len(pattern.target)
    (19, 19)
    """
    patch_size, rng = _get_patch_size(torus, external, activity), make_rng(seed)
    separation = check_number("separation", separation)
    valid_separations = get_valid_separations(torus, external, activity)
    if not valid_separations[0] <= separation <= valid_separations[-1]:
        raise ValueError(
            f"separation must be from {valid_separations[0]} (closer sub-patterns of "
            f"{patch_size:,} neurons could overlap) to {valid_separations[-1]} "
            f"(the maximum on this torus), got {separation:g}"
        )
    n = torus.n_nodes
    cue_centre = (
        int(rng.integers(n)) if centre is None else check_integer("centre", centre, 0, n - 1)
    )
    target_centre = int(
        rng.choice(np.flatnonzero(np.abs(torus.distance(cue_centre) - separation) <= 0.5))
    )

    def sample_patch(patch_centre: int) -> np.ndarray:
        # Squared distances are integers, so this noise reorders only the ties.
        keys = torus.distance(patch_centre) ** 2 + rng.random(n) / 2
        return np.sort(np.argpartition(keys, patch_size - 1)[:patch_size])

    return Pattern(
        sample_patch(cue_centre), sample_patch(target_centre), (cue_centre, target_centre)
    )


def bridge_neurons(torus: HexTorus, pattern: Pattern, firing: ArrayLike) -> np.ndarray:
    """Return the firing neurons in the middle third between the centres of `pattern`.

    With the centres s apart, a neuron at distances a and b from them qualifies if
    abs(a^2 - b^2) <= s^2 / 3 and max(a, b) <= s. The neurons of `pattern` are excluded.

    Parameters
    ----------
    torus
        The grid.
    pattern
        A pattern on `torus`.
    firing
        The firing neurons, as indices or a boolean NumPy mask.

    Returns
    -------
    numpy.ndarray
        Sorted neuron indices.

    Raises
    ------
    TypeError
        If `torus` or `pattern` has the wrong type, or `firing` is a scalar.
    ValueError
        If an index or the length of a mask does not match `torus`.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.hexagonal import HexTorus, Pattern, bridge_neurons
    >>> pattern = Pattern(cue=np.array([0]), target=np.array([6]), centres=(0, 6))
    >>> bridge_neurons(HexTorus(10), pattern, firing=range(7)).tolist()
    [2, 3, 4]
    """
    mask = make_neuron_mask("firing", firing, check_torus(torus).n_nodes)
    check_instance("pattern", pattern, Pattern)
    mask &= ~make_neuron_mask("pattern", pattern.neurons, len(mask))
    a, b = (np.rint(torus.distance(centre) ** 2) for centre in pattern.centres)
    squared_separation = a[pattern.centres[1]]
    return np.flatnonzero(
        mask & (3 * np.abs(a - b) <= squared_separation) & (np.maximum(a, b) <= squared_separation)
    )
