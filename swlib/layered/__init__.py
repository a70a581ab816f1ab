"""Layered feed-forward nets with shortcuts: their wiring, connectivity and training."""

from swlib.layered.connectivity import Efficiencies, efficiencies
from swlib.layered.ensembles import learning_times, train_ensemble
from swlib.layered.patterns import Patterns, noisy_classes, random_patterns
from swlib.layered.training import Training, train
from swlib.layered.units import Model
from swlib.layered.wiring import Wiring, layered_net, most_changes

__all__ = [
    "Efficiencies",
    "Model",
    "Patterns",
    "Training",
    "Wiring",
    "efficiencies",
    "layered_net",
    "learning_times",
    "most_changes",
    "noisy_classes",
    "random_patterns",
    "train",
    "train_ensemble",
]
