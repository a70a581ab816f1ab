"""The random expansion as a scikit-learn transformer. Only this module needs scikit-learn."""

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import Seed, check_integer, check_option
from swlib.expansion.limit import ACTIVATIONS, Activation
from swlib.expansion.wiring import DEFAULT_SPREAD, WeightDistribution, random_expansion

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "SparseExpansion needs scikit-learn 1.6 or later: pip install -U scikit-learn"
    ) from error

_DEFAULT_K = 4


class SparseExpansion(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer to random features that each depend on `k` columns.

    `fit` samples a `random_expansion` and calibrates it on the centred training rows. Columns are
    not scaled, so standardise them first. Requires scikit-learn 1.6 or later.

    Parameters
    ----------
    n_cells
        The number of output features.
    k
        The number of columns per cell. None means 4, or all columns if there are fewer.
    coding_level
        The mean fraction of training rows to which a cell responds, in (0, 1). A low value gives
        no response to rows near the mean, and 0.5 is insensitive to distance from the mean.
    activation
        "step" gives 0 or 1, and "relu" the excess of the current over the threshold.
    weights
        "equal" (all 1), "lognormal" (mean 1) or "normal" (mean 0, variance 1).
    spread
        The standard deviation of the logarithm of a lognormal weight, from 0 to 3.
    inhibition
        Whether to subtract k/n times the mean weight times the summed input from each current.
    random_state
        An integer, a NumPy `Generator` or `RandomState`, or None for fresh entropy.

    Attributes
    ----------
    layer_
        The calibrated `Expansion`.
    mean_
        The column means of the training rows.

    References
    ----------
    Litwin-Kumar, Harris, Axel, Sompolinsky and Abbott (2017). Optimal degrees of synaptic
    connectivity. Neuron 93(5), 1153-1164.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.expansion import SparseExpansion
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> x = np.random.default_rng(0).normal(size=(1000, 3))
    >>> y = x[:, 0] * x[:, 1] > 0
    >>> model = make_pipeline(SparseExpansion(500, k=2, random_state=0), LogisticRegression())
    >>> model.fit(x[:800], y[:800]).score(x[800:], y[800:]) > 0.85
    True
    """

    def __init__(
        self,
        n_cells: int = 2000,
        *,
        k: int | None = None,
        coding_level: float = 0.3,
        activation: Activation = "step",
        weights: WeightDistribution = "normal",
        spread: float = DEFAULT_SPREAD,
        inhibition: bool = False,
        random_state: Seed | np.random.RandomState = None,
    ) -> None:
        self.n_cells = n_cells
        self.k = k
        self.coding_level = coding_level
        self.activation = activation
        self.weights = weights
        self.spread = spread
        self.inhibition = inhibition
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> SparseExpansion:
        """Sample the layer and calibrate its thresholds, as by `Expansion.calibrated`.

        Parameters
        ----------
        X
            Training rows, of shape (rows, columns), with at least 2 rows.
        y
            Ignored.

        Returns
        -------
        SparseExpansion
            This transformer.

        Raises
        ------
        ValueError
            If `X` is not finite, `k` exceeds its column count, or a parameter is out of range.

        Warns
        -----
        UserWarning
            If ties in `X` make `coding_level` unattainable.

        Examples
        --------
        >>> from swlib.expansion import SparseExpansion
        >>> SparseExpansion(10, random_state=0).fit([[0, 1], [2, 5]]).layer_
        Expansion(2 inputs, 10 cells, 2 inputs per cell)
        """
        check_option("activation", self.activation, ACTIVATIONS)
        x = validate_data(self, X, dtype=[np.float64, np.float32], ensure_min_samples=2)
        n = x.shape[1]
        k = min(_DEFAULT_K, n) if self.k is None else check_integer("k", self.k, 1)
        if k > n:
            raise ValueError(f"k must be <= the {n} feature(s) of X, got {k}")
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        layer = random_expansion(
            n,
            check_integer("n_cells", self.n_cells, 1),
            k,
            self.coding_level,
            weights=self.weights,
            spread=self.spread,
            inhibition=self.inhibition,
            seed=seed,
        )
        # Centring before the cast to float32 preserves precision at large column offsets.
        self.mean_ = x.mean(axis=0, dtype=np.float64)
        self.layer_ = layer.calibrated(x - self.mean_)
        self._n_features_out = layer.m
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Compute the features of each row.

        Parameters
        ----------
        X
            Rows, of shape (rows, columns), with the columns seen in `fit`.

        Returns
        -------
        numpy.ndarray
            float32 features, of shape (rows, n_cells).

        Raises
        ------
        ValueError
            If the transformer is not fitted, or `X` is not finite or has other columns.

        Examples
        --------
        >>> from swlib.expansion import SparseExpansion
        >>> expansion = SparseExpansion(10, random_state=0).fit([[0, 1], [2, 5]])
        >>> expansion.transform([[1, 1]]).shape
        (1, 10)
        """
        check_is_fitted(self, "layer_")
        x = validate_data(self, X, dtype=[np.float64, np.float32], reset=False) - self.mean_
        if check_option("activation", self.activation, ACTIVATIONS) == "step":
            return self.layer_.respond(x).astype(np.float32)
        excess = self.layer_.currents(x) - self.layer_.thresholds
        return np.maximum(excess, 0, out=excess)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
