"""Selects the strongest edges of a weighted network."""

import numpy as np


def select_strongest(strengths: np.ndarray, count: int) -> np.ndarray:
    """Return the mask of the `count` largest `strengths`, and of all that tie with the last.

    Breaking ties by node order would concentrate the edges on the first nodes, and so create
    clustering. The mask is all true if there are at most `count` values.
    """
    if not 0 < count < len(strengths):
        return np.full(len(strengths), count > 0)
    return strengths >= np.partition(strengths, -count)[-count]
