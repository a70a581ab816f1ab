import numpy as np
import pytest
from scipy import stats

from swlib.processes import grid_search, social_search
from tests.processes import naive


@pytest.mark.parametrize("side", [2, 3, 12, 15])
@pytest.mark.parametrize("exponent", [0, 2, 3.5])
def test_routes_match_the_exact_mean(side, exponent):
    steps = grid_search(side, exponent, 50_000, seed=0)
    expected = naive.compute_mean_grid_steps(side, exponent)
    assert steps.mean() == pytest.approx(expected, abs=4 * stats.sem(steps))


def test_large_exponent_gives_lattice_distance():
    assert grid_search(100, 100, 5000, seed=0).mean() == pytest.approx(50, abs=1.2)


def test_uniform_edges_give_two_thirds_power_scaling():
    small, large = (grid_search(side, 0, 1000, seed=0).mean() for side in (1000, 8000))
    assert large / small == pytest.approx(4, rel=0.08)


@pytest.mark.parametrize(("hierarchies", "homophily", "branching"), [(1, 0.5, 2), (2, 1, 3)])
def test_chains_match_reference_with_explicit_groups(hierarchies, homophily, branching):
    rng = np.random.default_rng(0)
    expected = [
        naive.simulate_social_chain(4, branching, 4, hierarchies, homophily, 6, rng)
        for _ in range(2500)
    ]
    actual = social_search(
        50_000,
        people=4 * branching**3,
        group=4,
        branching=branching,
        hierarchies=hierarchies,
        homophily=homophily,
        friends=6,
        seed=0,
    )
    assert actual.mean() == pytest.approx(np.mean(expected), abs=4 * stats.sem(expected))


def test_single_group_chain_lengths_are_truncated_geometric():
    chain_lengths = social_search(20_000, people=101, group=101, friends=10, max_links=5, seed=0)
    assert np.isinf(chain_lengths).mean() == pytest.approx(np.exp(-5 * 10 / 100), abs=0.015)
    assert chain_lengths[np.isfinite(chain_lengths)].max() == 5


def test_results_are_determined_by_seed():
    for search in (
        lambda seed: grid_search(50, 2, 20, seed),
        lambda seed: social_search(20, seed=seed),
    ):
        assert search(1).tolist() == search(1).tolist() != search(2).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: grid_search(1, 2, 10), "side"),
        (lambda: grid_search(10**9, 2, 10), "side"),
        (lambda: grid_search(10, np.nan, 10), "exponent"),
        (lambda: grid_search(10, 2, 0), "routes"),
        (lambda: social_search(10, people=12_345), "power of branching"),
        (lambda: social_search(10, people=10), "power of branching"),
        (lambda: social_search(10, friends=0), "friends"),
        (lambda: social_search(10, homophily=np.inf), "homophily"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
