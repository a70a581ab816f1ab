import itertools

import numpy as np
import pytest

from swlib.layered import Wiring, efficiencies, layered_net, most_changes

SHAPES = [(5, 5, 5, 5, 5), (7, 3, 4, 2), (1, 1, 1), (3, 4)]


def get_link_set(net):
    return set(map(tuple, net.links.tolist()))


@pytest.mark.parametrize("layers", SHAPES)
def test_regular_net_links_each_layer_to_the_next(layers):
    groups = np.split(np.arange(sum(layers)), np.cumsum(layers)[:-1])
    expected = {pair for a, b in itertools.pairwise(groups) for pair in itertools.product(a, b)}
    assert get_link_set(layered_net(layers)) == expected


@pytest.mark.parametrize("layers", SHAPES)
@pytest.mark.parametrize(
    ("kind", "deleted_per_k", "added_per_k"),
    [("rewired", 1, 1), ("redirected", 1, 1), ("added", 0, 1), ("deleted", 1, 0)],
)
def test_each_kind_changes_exactly_k_links(layers, kind, deleted_per_k, added_per_k):
    regular, max_k = layered_net(layers), most_changes(layers, kind)
    for k in {0, max_k // 3, max_k}:
        net = layered_net(layers, k, kind, seed=k)
        assert len(get_link_set(regular) - get_link_set(net)) == deleted_per_k * k
        assert (
            len(get_link_set(net) - get_link_set(regular))
            == (net.spans > 1).sum()
            == added_per_k * k
        )
        if kind == "redirected":
            assert (net.graph.degrees == regular.graph.degrees).all()
    with pytest.raises(ValueError, match=f"from 0 to {max_k}, got {max_k + 1}"):
        layered_net(layers, max_k + 1, kind)


@pytest.mark.parametrize(
    ("kind", "k", "adjacent_probability", "shortcut_probability"),
    [("uniform", 0, 12 / 24, 12 / 24), ("rewired", 3, 9 / 12, 3 / 12)],
)
def test_links_are_drawn_uniformly(kind, k, adjacent_probability, shortcut_probability):
    rng, frequency = np.random.default_rng(0), np.zeros((8, 8))
    for _ in range(1000):
        frequency[tuple(layered_net([2] * 4, k, kind, rng).links.T)] += 1 / 1000
    span = np.arange(8) // 2 - np.arange(8)[:, None] // 2
    np.testing.assert_allclose(
        frequency,
        np.select([span == 1, span > 1], [adjacent_probability, shortcut_probability]),
        atol=0.06,
    )


def test_seed_determines_the_wiring():
    assert layered_net([5] * 5, 20, seed=1) == layered_net([5] * 5, 20, seed=1)
    assert layered_net([5] * 5, 20, seed=1) != layered_net([5] * 5, 20, seed=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: layered_net([5]), "at least 2 widths"),
        (lambda: layered_net(5), "list of widths"),
        (lambda: layered_net([5, 0, 5]), "width"),
        (lambda: layered_net([5, 5], 1), "from 0 to 0"),
        (lambda: layered_net([5] * 3, 2, "uniform"), "from 0 to 0"),
        (lambda: layered_net([5] * 3, 2, "backward"), "kind must be one of"),
        (lambda: layered_net([40_000] * 2), "number of links"),
        (lambda: layered_net(itertools.repeat(5)), "layers must have at most 100,000"),
        (lambda: Wiring([2, 2], [(2, 0)]), r"later layer, got \(2, 0\)"),
        (lambda: Wiring([2, 2], [(0, 1)]), r"later layer, got \(0, 1\)"),
        (lambda: Wiring([2, 2], [(0, 2), (0, 2)]), r"unique, got \(0, 2\) 2 times"),
        (lambda: Wiring([2, 2], [(0, 4)]), "indices from .* got 4"),
        (lambda: efficiencies([5, 5]), "of type Wiring"),
        (lambda: efficiencies(layered_net([2, 2]), neighbourhood="all"), "neighbourhood"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
