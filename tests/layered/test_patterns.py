import numpy as np

from swlib.layered import (
    noisy_classes,
)


def test_noisy_classes_are_distributed_around_their_prototypes():
    inputs, targets = noisy_classes(3000, 3, 0.2, runs=2, seed=0)
    members = [inputs[1][targets[1, :, label] == 1] for label in range(3)]
    np.testing.assert_allclose(np.std(members, axis=1), 0.2, rtol=0.1)
    assert np.std(np.mean(members, axis=1), axis=0).mean() > 0.1
