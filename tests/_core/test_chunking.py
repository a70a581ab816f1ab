from itertools import pairwise

import numpy as np
import pytest

from swlib._core.chunking import NANOSECONDS_PER_CALL, iter_chunks, iter_weighted_chunks


@pytest.mark.parametrize("relative_cost", [0, 0.03, 0.3, 3])
def test_chunks_partition_the_range_within_the_time_budget(relative_cost):
    costs = np.random.default_rng(0).random(100) * relative_cost * NANOSECONDS_PER_CALL
    for chunks in (list(iter_weighted_chunks(costs)), list(iter_chunks(100, costs.max()))):
        assert (chunks[0].start, chunks[-1].stop) == (0, 100)
        assert all(before.stop == after.start for before, after in pairwise(chunks))
        assert all(costs[chunk][1:].sum() <= NANOSECONDS_PER_CALL for chunk in chunks)
