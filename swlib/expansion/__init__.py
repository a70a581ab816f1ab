"""Sparse random expansions: their dimension, their readouts and their kernels."""

from swlib.expansion.dimension import participation_ratio
from swlib.expansion.layer import Expansion
from swlib.expansion.limit import limit_kernel
from swlib.expansion.readout import (
    RidgeFit,
    hebbian_trial,
    hebbian_weights,
    ridge_readout,
    separable,
)
from swlib.expansion.theory import expected_dimension, hebbian_error, response_correlation
from swlib.expansion.wiring import learned_expansion, random_expansion
lazy from swlib.expansion.transformer import SparseExpansion as SparseExpansion

# SparseExpansion is lazy and omitted here, so that `import *` works without scikit-learn.
__all__ = [
    "Expansion",
    "RidgeFit",
    "expected_dimension",
    "hebbian_error",
    "hebbian_trial",
    "hebbian_weights",
    "learned_expansion",
    "limit_kernel",
    "participation_ratio",
    "random_expansion",
    "response_correlation",
    "ridge_readout",
    "separable",
]
