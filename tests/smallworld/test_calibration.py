import numpy as np
import pytest

import swlib as sw
from swlib.smallworld.calibration import FAMILIES

# Thresholding removes the shortcuts of this family; the chapter reports it as a miss.
KNOWN_MISS = "Recurrently coupled series"


@pytest.mark.slow
def test_verdict_is_correct_on_most_networks_of_each_category():
    errors = {"small world": [], "lattice": [], "random": [], "noise": []}
    for name, family in FAMILIES.items():
        network = family.build(80 if family.is_dense else 300, np.random.default_rng(0))
        verdict = sw.small_world(network, 19, **family.options).verdict
        if verdict not in family.correct_verdicts and name != KNOWN_MISS:
            errors[family.category].append((name, verdict))
    assert len(FAMILIES) >= 30
    assert max(map(len, errors.values())) <= 1, errors
