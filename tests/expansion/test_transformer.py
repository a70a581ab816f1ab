import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from swlib.expansion import SparseExpansion


@pytest.mark.parametrize("options", [{}, {"n_cells": 30, "activation": "relu", "inhibition": True}])
def test_passes_scikit_learns_checks(options):
    results = check_estimator(SparseExpansion(**options), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_grid_search_finds_that_a_product_needs_two_inputs():
    x = np.random.default_rng(0).normal(size=(1000, 4))
    pipeline = make_pipeline(SparseExpansion(200, random_state=0), LogisticRegression())
    search = GridSearchCV(pipeline, {"sparseexpansion__k": [1, 2]}, cv=2)
    score_k1, score_k2 = search.fit(x, x[:, 0] * x[:, 1] > 0).cv_results_["mean_test_score"]
    assert score_k1 < 0.6
    assert score_k2 > 0.75


@pytest.mark.parametrize("activation", ["step", "relu"])
def test_keeps_the_coding_level_on_columns_with_a_large_offset(activation):
    x = np.random.default_rng(0).exponential(size=(200, 6)) + 1e9
    expansion = SparseExpansion(50, coding_level=0.2, activation=activation, random_state=0)
    assert set(np.count_nonzero(expansion.fit_transform(x), axis=0)) == {40}


@pytest.mark.parametrize("make_random_state", [int, np.random.RandomState, np.random.default_rng])
def test_every_random_state_type_is_reproducible(make_random_state):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=list("abc"))
    first, second = (
        SparseExpansion(5, random_state=make_random_state(3))
        .set_output(transform="pandas")
        .fit_transform(frame)
        for _ in range(2)
    )
    pd.testing.assert_frame_equal(first, second)
    assert first.columns[-1] == "sparseexpansion4"


@pytest.mark.parametrize(
    ("options", "x", "message"),
    [
        ({"k": 4}, np.eye(3), r"k must be <= the 3 feature\(s\) of X, got 4"),
        ({"n_cells": 0}, np.eye(3), "n_cells must be"),
        ({}, np.ones((1, 3)), "1 sample"),
        ({}, np.full((3, 3), np.nan), "NaN"),
    ],
)
def test_invalid_input_raises(options, x, message):
    with pytest.raises(ValueError, match=message):
        SparseExpansion(**options).fit(x)


def test_the_package_imports_without_scikit_learn():
    code = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from swlib.expansion import *\n"
        "print(round(expected_dimension(50, 2000, 7)))\n"
        "from swlib.expansion import SparseExpansion"
    )
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert process.stdout == "144\n"
    assert "SparseExpansion needs scikit-learn" in process.stderr
