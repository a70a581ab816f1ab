"""A hexagonal grid with periodic boundary conditions."""

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import (
    check_instance,
    check_integer,
    check_number,
    convert_to_array,
    make_read_only,
)
from swlib.graphs.graph import check_node_indices

MAX_RADIUS = 1000

# The two axes of the lattice, 60 degrees apart.
_AXES = np.array([[1, 0], [1 / 2, np.sqrt(3) / 2]])


class HexTorus:
    """A hexagon of n = 3R(R + 1) + 1 lattice points, with periodic boundary conditions.

    The lattice spacing is 1. The point with axial coordinates (q, r) is neuron
    (q + (3R + 2) r) mod n, so every periodic image has the same indices, and a translation adds
    a constant, mod n, to every index.

    Parameters
    ----------
    radius
        R, the number of lattice steps from the centre to the boundary, from 1 to 1,000.

    Attributes
    ----------
    radius
        The radius R.
    n_nodes
        n, the number of neurons.
    positions
        Read-only Cartesian coordinates, of shape (n, 2), with neuron 0 at the origin.
    periods
        Read-only centres of the six adjacent periodic images, of shape (6, 2).
    max_distance
        The maximum distance between two neurons.

    Raises
    ------
    ValueError
        If `radius` is not an integer in range.

    Examples
    --------
    >>> from swlib.hexagonal import HexTorus
    >>> HexTorus(2)
    HexTorus(radius 2, 19 neurons)
    """

    def __init__(self, radius: int) -> None:
        self.radius = radius = check_integer("radius", radius, 1, MAX_RADIUS)
        self.n_nodes = n = 3 * radius * (radius + 1) + 1
        grid = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
        points = grid[np.abs(grid.sum(axis=1)) <= radius]
        points = points[np.argsort(points @ [1, 3 * radius + 2] % n)]
        half_periods = np.array([[2 * radius + 1, -radius - 1], [radius + 1, radius]])
        half_periods = np.vstack([half_periods, half_periods[1] - half_periods[0]])
        periods = np.vstack([half_periods, -half_periods])
        # Squared distances are integers, so equal distances compare equal in floating point.
        squared_distances = np.full(n, n)
        for shift in [(0, 0), *periods]:
            q, r = (points + shift).T
            squared_distances = np.minimum(squared_distances, q * q + q * r + r * r)
        self._from_origin = make_read_only(np.sqrt(squared_distances))
        self.positions = make_read_only(points @ _AXES)
        self.periods = make_read_only(periods @ _AXES)
        self.max_distance = float(self._from_origin.max())

    def __repr__(self) -> str:
        return f"HexTorus(radius {self.radius:,}, {self.n_nodes:,} neurons)"

    def distance(self, first: ArrayLike, second: ArrayLike | None = None) -> np.ndarray:
        """Return the minimum-image Euclidean distance between neurons.

        Parameters
        ----------
        first
            Neuron indices, of any shape.
        second
            Neuron indices, broadcast against `first`; by default all neurons.

        Returns
        -------
        numpy.ndarray
            Distances in lattice spacings, with the broadcast shape.

        Raises
        ------
        ValueError
            If an index is invalid, or the shapes cannot be broadcast.

        Examples
        --------
        >>> from swlib.hexagonal import HexTorus
        >>> HexTorus(50).distance(0, [1, 10, 7650]).tolist()
        [1.0, 10.0, 1.0]
        """
        n = self.n_nodes
        first_indices = check_node_indices("first", convert_to_array("first", first), n)
        second_values = np.arange(n) if second is None else convert_to_array("second", second)
        second_indices = check_node_indices("second", second_values, n)
        try:
            # A negative index wraps around, which is equivalent to taking it mod n.
            return self._from_origin[second_indices - first_indices]
        except ValueError:
            raise ValueError(
                "first and second cannot be broadcast, "
                f"got shapes {first_indices.shape} and {second_indices.shape}"
            ) from None

    def within(self, distance: float, centre: int = 0) -> np.ndarray:
        """Return the neurons, other than `centre`, at most `distance` from `centre`.

        Parameters
        ----------
        distance
            Inclusive upper bound in lattice spacings, >= 0.
        centre
            A neuron index.

        Returns
        -------
        numpy.ndarray
            Sorted neuron indices.

        Raises
        ------
        ValueError
            If a parameter is out of range.

        Examples
        --------
        >>> from swlib.hexagonal import HexTorus
        >>> HexTorus(2).within(1).tolist()
        [1, 7, 8, 11, 12, 18]
        """
        distances = self.distance(check_integer("centre", centre, 0, self.n_nodes - 1))
        return np.flatnonzero((distances > 0) & (distances <= check_number("distance", distance)))


def check_torus(torus: HexTorus) -> HexTorus:
    """Return `torus`, if it is a `HexTorus`."""
    return check_instance("torus", torus, HexTorus)
