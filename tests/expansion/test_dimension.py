import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from swlib.expansion import participation_ratio
from tests.expansion import naive


@pytest.mark.parametrize("tile_size", [3, 1024])
@pytest.mark.parametrize("shape", [(4, 1), (4, 9), (7, 7), (8, 5), (6, 40)])
def test_matches_the_definitions(shape, tile_size, monkeypatch):
    monkeypatch.setattr("swlib.expansion.dimension._TILE_SIZE", tile_size)
    data = np.random.default_rng(0).exponential(size=shape)
    assert participation_ratio(data) == pytest.approx(naive.compute_corrected_dimension(data))
    assert participation_ratio(data, corrected=False) == pytest.approx(
        naive.compute_sample_dimension(data)
    )


def test_recovers_a_dimension_far_above_the_number_of_samples():
    variances = np.linspace(0.1, 1, 2000)
    expected = variances.sum() ** 2 / (variances**2).sum()
    rng = np.random.default_rng(0)
    samples = [rng.normal(3, np.sqrt(variances), (50, 2000)) for _ in range(40)]
    assert np.mean([participation_ratio(x) for x in samples]) == pytest.approx(expected, rel=0.03)
    assert participation_ratio(samples[0], corrected=False) < 50


def test_is_invariant_to_shift_scale_and_rotation():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(30, 6)) * np.arange(6)
    rotation = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    for transformed in (data + 1e8, data * 1e200, data * 1e-200, data @ rotation):
        assert participation_ratio(transformed) == pytest.approx(participation_ratio(data))


@pytest.mark.parametrize("shape", [(20, 200_000), (200_000, 20)])
def test_memory_is_below_the_data_size(shape):
    data = np.random.default_rng(0).integers(2, size=shape, dtype=np.uint8)
    tracemalloc.start()
    dimension = participation_ratio(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert dimension == pytest.approx(shape[1], rel=0.35)
    assert peak < 8 * data.size / 2


def test_accepts_a_dataframe_with_mixed_columns():
    frame = pd.DataFrame({"a": [1, 5, 2, 7, 3], "b": [True, False, True, True, False]})
    assert participation_ratio(frame) == pytest.approx(naive.compute_corrected_dimension(frame))


def test_samples_without_any_correlation_give_infinity():
    assert participation_ratio(np.eye(7)) == math.inf


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.eye(3), "at least 4 samples"),
        ([[1, 2], [3, np.nan], [5, 6], [7, 9]], r"NaN or infinity at \[1, 1\]"),
        (np.full((7, 3), 0.1), "samples are equal"),
        ([["a"]] * 4, "real numbers"),
    ],
)
def test_invalid_data_raises(data, message):
    with pytest.raises(ValueError, match=message):
        participation_ratio(data)
