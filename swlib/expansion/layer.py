"""A layer of threshold cells, each connected to a subset of the inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.bit_matrix import WORD_BITS
from swlib._core.chunking import iter_chunks
from swlib._core.validation import (
    as_kernel_array,
    check_finite_array,
    check_integer,
    check_number,
    make_read_only,
)
from swlib.expansion.calibration import calibrate_thresholds
from swlib.expansion.dimension import check_sample_count, compute_gram_dimension
from swlib.expansion.kernels import (
    TILE_SIZE,
    allocate_tile,
    fill_tile,
    write_currents,
    write_responses,
)
from swlib.expansion.overlaps import PANEL_PATTERNS, add_overlaps, mirror_lower_triangle
from swlib.expansion.validation import (
    MAX_INPUTS,
    MAX_MAGNITUDE,
    MAX_PATTERNS,
    check_coding_level,
)

MAX_RESULT_BYTES = 2**33
_BLOCK_BYTES = 2**25
_MIN_BLAS_INPUTS = 128


def _check_result_size(count: int, m: int, itemsize: int) -> None:
    if count * m * itemsize > MAX_RESULT_BYTES:
        raise ValueError(
            f"the result for {count:,} patterns and m={m:,} cells exceeds "
            f"{MAX_RESULT_BYTES >> 30} GB; pass fewer patterns per call"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Expansion:
    """A layer of M threshold cells, each connected to K of `n` inputs.

    A pattern s gives cell i the current `weights[i] @ s[inputs[i]] - inhibition * s.sum()`, and
    the cell responds if that exceeds `thresholds[i]`. Arithmetic is in float32. The layer is
    immutable, and its constructor takes the attributes below. `random_expansion` samples one.

    Attributes
    ----------
    n
        The number of inputs.
    inputs
        Input indices from 0 to n - 1, of shape (M, K).
    weights
        Synaptic weights, of shape (M, K).
    thresholds
        Thresholds, of shape (M,).
    coding_level
        The target fraction of patterns to which a cell responds, in (0, 1).
    inhibition
        The non-negative weight of global inhibition.

    Raises
    ------
    ValueError
        If the shapes are inconsistent, or a value is out of range or not finite.

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import Expansion
    >>> layer = Expansion(3, [[0, 1], [1, 2]], np.ones((2, 2)), [1.5, 1.5], coding_level=0.25)
    >>> layer.respond([[1, 1, 0], [1, 0, 1]]).tolist()
    [[True, False], [False, False]]
    """

    n: int
    inputs: np.ndarray
    weights: np.ndarray
    thresholds: np.ndarray
    coding_level: float
    inhibition: float = 0.0

    def __post_init__(self) -> None:
        n = check_integer("n", self.n, 1, MAX_INPUTS)
        inputs = check_finite_array("inputs", self.inputs, 2)
        if inputs.dtype.kind not in "iu" or inputs.min() < 0 or inputs.max() >= n:
            raise ValueError(
                f"inputs must contain integers from 0 to {n - 1}, got {inputs.dtype} values "
                f"from {inputs.min()} to {inputs.max()}"
            )
        weights = check_finite_array("weights", self.weights, 2, MAX_MAGNITUDE)
        thresholds = check_finite_array("thresholds", self.thresholds, 1, 1e38)
        if weights.shape != inputs.shape or len(thresholds) != len(inputs):
            raise ValueError(
                f"weights and thresholds must have shapes {inputs.shape} and {inputs.shape[:1]} "
                f"to match inputs, got {weights.shape} and {thresholds.shape}"
            )
        vars(self).update(
            inputs=make_read_only(np.array(inputs, np.uint32, order="C")),
            weights=make_read_only(np.array(weights, np.float32, order="C")),
            thresholds=make_read_only(np.array(thresholds, np.float32)),
            n=n,
            coding_level=check_coding_level(self.coding_level),
            inhibition=check_number("inhibition", self.inhibition, 0, MAX_MAGNITUDE),
        )

    def __reduce__(self) -> tuple[type[Expansion], tuple[object, ...]]:
        # Unpickling calls the constructor, which validates the arrays and makes them read-only.
        return Expansion, tuple(getattr(self, name) for name in Expansion.__annotations__)

    def __repr__(self) -> str:
        return f"Expansion({self.n:,} inputs, {self.m:,} cells, {self.k:,} inputs per cell)"

    @property
    def m(self) -> int:
        """The number of cells."""
        return self.inputs.shape[0]

    @property
    def k(self) -> int:
        """The number of inputs per cell."""
        return self.inputs.shape[1]

    def _check_patterns(self, patterns: ArrayLike) -> np.ndarray:
        array = check_finite_array("patterns", patterns, 2, MAX_MAGNITUDE)
        if array.shape[1] != self.n:
            raise ValueError(f"patterns must have shape (count, {self.n}), got {array.shape}")
        return array

    def _iter_tiles(self, patterns: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        tile = allocate_tile(self.n)
        for start in range(0, len(patterns), TILE_SIZE):
            batch = np.require(
                patterns[start : start + TILE_SIZE], np.float32, ["C", "A", "W", "E"]
            )
            fill_tile(batch, self.inhibition, tile)
            yield start, tile

    @cached_property
    def _is_matrix(self) -> bool:
        """Whether `weights` is the dense weight matrix, for which BLAS is faster."""
        is_full = self.k == self.n >= _MIN_BLAS_INPUTS
        return is_full and bool((self.inputs == np.arange(self.n, dtype=np.uint32)).all())

    def _compute_currents(self, patterns: np.ndarray, cells: slice) -> np.ndarray:
        """Return the currents of `cells`, of shape (cells, patterns)."""
        inputs, weights = self.inputs[cells], self.weights[cells]
        if self._is_matrix:
            matrix = weights - self.inhibition if self.inhibition else weights
            out = np.empty((len(patterns), len(inputs)), np.float32)
            for chunk in iter_chunks(len(patterns), weights.size / 32):
                np.matmul(as_kernel_array(patterns[chunk], np.float32), matrix.T, out=out[chunk])
            return out.T
        out = np.empty((len(inputs), -(-len(patterns) // TILE_SIZE) * TILE_SIZE), np.float32)
        for start, tile in self._iter_tiles(patterns):
            write_currents(tile, inputs, weights, out, start // TILE_SIZE)
        return out[:, : len(patterns)]

    def _compute_response_bits(self, patterns: np.ndarray, cells: slice) -> np.ndarray:
        """Return responses as bits, with a row of zero-padded 64-bit words per pattern."""
        inputs, weights = self.inputs[cells], self.weights[cells]
        thresholds = self.thresholds[cells]
        count = len(patterns)
        out = np.zeros((count, -(-len(inputs) // WORD_BITS)), np.uint64)
        if self._is_matrix:
            step = max(TILE_SIZE, _BLOCK_BYTES // (4 * len(inputs)))
            for start in range(0, count, step):
                responses = (
                    thresholds < self._compute_currents(patterns[start : start + step], cells).T
                )
                packed = np.packbits(responses, axis=1, bitorder="little")
                out.view(np.uint8)[start : start + len(responses), : packed.shape[1]] = packed
            return out
        for start, tile in self._iter_tiles(patterns):
            write_responses(tile, inputs, weights, thresholds, out[start : start + TILE_SIZE])
        return out

    def _split_cells(self, bytes_per_cell: float) -> list[slice]:
        step = max(1, int(_BLOCK_BYTES / bytes_per_cell))
        return [slice(start, start + step) for start in range(0, self.m, step)]

    def _compute_lower_overlaps(self, patterns: ArrayLike) -> np.ndarray:
        """Return `overlaps`, with zeros above the diagonal."""
        array = self._check_patterns(patterns)
        count = check_integer("the number of patterns", len(array), 1, MAX_PATTERNS)
        gram = np.zeros((count, count), np.int64)
        for cells in self._split_cells(count / 8):
            bits = self._compute_response_bits(array, cells)
            for first in range(0, count, PANEL_PATTERNS):
                add_overlaps(bits, first, gram)
        return gram

    def currents(self, patterns: ArrayLike) -> np.ndarray:
        """Compute the input current of each cell.

        Parameters
        ----------
        patterns
            Input patterns, of shape (P, n).

        Returns
        -------
        numpy.ndarray
            float32 currents, of shape (P, M).

        Raises
        ------
        ValueError
            If `patterns` is not a finite (P, n) array, or the result exceeds 8 GB.

        Examples
        --------
        >>> from swlib.expansion import Expansion
        >>> layer = Expansion(3, [[0, 1], [1, 2]], [[1, 1], [1, 1]], [1.5, 1.5], 0.25)
        >>> layer.currents([[1, 1, 0]]).tolist()
        [[2.0, 1.0]]
        """
        array = self._check_patterns(patterns)
        _check_result_size(max(len(array), TILE_SIZE), self.m, 4)
        return self._compute_currents(array, slice(None)).T

    def respond(self, patterns: ArrayLike) -> np.ndarray:
        """Compute which cells have a current above their threshold.

        Parameters
        ----------
        patterns
            Input patterns, of shape (P, n).

        Returns
        -------
        numpy.ndarray
            Boolean responses, of shape (P, M).

        Raises
        ------
        ValueError
            If `patterns` is not a finite (P, n) array, or the result exceeds 8 GB.

        Examples
        --------
        >>> from swlib.expansion import Expansion
        >>> layer = Expansion(3, [[0, 1], [1, 2]], [[1, 1], [1, 1]], [1.5, 1.5], 0.25)
        >>> layer.respond([[1, 1, 0]]).tolist()
        [[True, False]]
        """
        array = self._check_patterns(patterns)
        _check_result_size(len(array), self.m, 1)
        words = self._compute_response_bits(array, slice(None)).astype("<u8", copy=False)
        return np.unpackbits(words.view(np.uint8), 1, self.m, "little").view(bool)

    def calibrated(self, patterns: ArrayLike) -> Expansion:
        """Return a copy whose thresholds give the mean response `coding_level` on `patterns`.

        Each threshold is a quantile of the cell's currents. If currents tie at that quantile, as
        in sparse or discrete data, the cell responds to all of the tied patterns or to none, and
        the mean over cells meets the level. No tie is included that would make a cell respond to
        every pattern.

        Parameters
        ----------
        patterns
            Input patterns, of shape (P, n).

        Returns
        -------
        Expansion
            A layer with the same connections and weights.

        Raises
        ------
        ValueError
            If `patterns` is not a finite array of shape (P, n).

        Warns
        -----
        UserWarning
            If ties keep the mean response more than 5% of `coding_level` away from it.

        Examples
        --------
        >>> from swlib.expansion import Expansion
        >>> layer = Expansion(3, [[0, 1], [1, 2]], [[1, 1], [1, 1]], [1.5, 1.5], 0.25)
        >>> patterns = [[0, 0, 0], [1, 1, 1], [2, 2, 2], [3, 3, 3]]
        >>> layer.calibrated(patterns).thresholds.tolist()
        [5.0, 5.0]
        """
        array = self._check_patterns(patterns)
        distinct = array
        indices: slice | np.ndarray = slice(None)
        if self._is_matrix:
            # BLAS can round equal rows differently, which would hide their tie.
            rows, inverse = np.unique(array, axis=0, return_inverse=True)
            if len(rows) < len(array):
                distinct, indices = rows, inverse
        blocks = self._split_cells(4 * max(len(array), TILE_SIZE))
        currents = (self._compute_currents(distinct, cells)[:, indices] for cells in blocks)
        thresholds = calibrate_thresholds(currents, len(array), self.coding_level)
        return replace(self, thresholds=thresholds)

    def overlaps(self, patterns: ArrayLike) -> np.ndarray:
        """Count the cells that respond to both patterns of each pair.

        Responses are stored as bits, one block of cells at a time, so memory is independent of M.

        Parameters
        ----------
        patterns
            Input patterns, of shape (P, n). P is at most 10,000.

        Returns
        -------
        numpy.ndarray
            The int64 Gram matrix of the responses, of shape (P, P).

        Raises
        ------
        ValueError
            If `patterns` is not a finite array of shape (P, n), or P exceeds 10,000.

        Examples
        --------
        >>> from swlib.expansion import Expansion
        >>> layer = Expansion(3, [[0, 1], [1, 2]], [[1, 1], [1, 1]], [1.5, 1.5], 0.25)
        >>> layer.overlaps([[1, 1, 0], [1, 1, 1]]).tolist()
        [[1, 1], [1, 2]]
        """
        gram = self._compute_lower_overlaps(patterns)
        mirror_lower_triangle(gram)
        return gram

    def dimension(self, patterns: ArrayLike, *, corrected: bool = True) -> float:
        """Estimate the `participation_ratio` of the responses, from their `overlaps`.

        Parameters
        ----------
        patterns
            Independent input patterns, of shape (P, n). P is at most 10,000.
        corrected
            Whether to correct the finite-sample bias, which requires 4 patterns.

        Returns
        -------
        float
            The dimension of the responses.

        Raises
        ------
        ValueError
            If `patterns` is invalid, P is out of range, or all responses are equal.

        Examples
        --------
        >>> from swlib.expansion import Expansion
        >>> layer = Expansion(3, [[0, 1], [1, 2]], [[1, 1], [1, 1]], [1.5, 1.5], 0.25)
        >>> layer.dimension([[0, 0, 0], [1, 1, 0], [0, 1, 1], [1, 1, 1]], corrected=False)
        2.0
        """
        gram = self._compute_lower_overlaps(patterns)
        check_sample_count(len(gram), corrected)
        return compute_gram_dimension(gram, corrected)
