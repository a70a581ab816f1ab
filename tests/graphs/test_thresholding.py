import numpy as np
import pytest

from swlib.graphs.thresholding import select_strongest


@pytest.mark.parametrize("count", range(8))
def test_selects_every_value_with_fewer_than_count_above_it(count):
    strengths = np.array([2, -1, 9, 2, 0.5, 2])
    expected = [(strengths > value).sum() < count for value in strengths]
    assert select_strongest(strengths, count).tolist() == expected
