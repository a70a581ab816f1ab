import numpy as np
import pytest

from swlib.layered import efficiencies, layered_net
from tests.layered import naive


@pytest.mark.parametrize(("width", "depth"), [(5, 5), (5, 8), (15, 15)])
def test_regular_connectivity_lengths_match_the_closed_form(width, depth):
    n = width * depth
    inverse_distance_sum = sum(width**2 * (depth - d) / d for d in range(1, depth))
    result = efficiencies(layered_net([width] * depth))
    assert result.d_global == pytest.approx(n * (n - 1) / inverse_distance_sum)
    assert result.d_local == np.inf


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("neighbourhood", ["linked", "with layer"])
def test_efficiencies_match_networkx(neighbourhood, directed):
    for net in layered_net([5] * 5, 30, seed=0), layered_net([3, 1, 4, 2], 14, "added", seed=1):
        expected = naive.compute_efficiencies(
            net.layers, net.links.tolist(), neighbourhood != "linked", directed
        )
        result = efficiencies(net, neighbourhood=neighbourhood, directed=directed)
        assert result == pytest.approx(expected)
