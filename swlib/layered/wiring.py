"""Feed-forward wirings: the regular net and its variants with forward shortcuts."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from swlib._core.validation import Seed, check_integer, check_list, check_option, make_rng
from swlib.graphs.graph import Graph, check_node_indices

MAX_NEURONS = 100_000
MAX_LINKS = 20_000_000

type WiringKind = Literal["rewired", "redirected", "added", "deleted", "uniform"]


def check_layers(layers: Iterable[int]) -> tuple[int, ...]:
    """Return `layers` as a tuple of ints, if they are valid layer widths."""
    if isinstance(layers, str) or not isinstance(layers, Iterable):
        raise TypeError(f"layers must be a list of widths, such as [5] * 8, got {layers!r}")
    items = check_list("layers", layers, MAX_NEURONS)
    widths = tuple(check_integer("each width in layers", width, 1) for width in items)
    if len(widths) < 2:
        raise ValueError(f"layers must have at least 2 widths (input and output), got {widths}")
    check_integer("the number of neurons", sum(widths), 2, MAX_NEURONS)
    link_count = sum(a * b for a, b in itertools.pairwise(widths))
    check_integer("the number of links between adjacent layers", link_count, 1, MAX_LINKS)
    return widths


def _get_layer_indices(layers: tuple[int, ...]) -> np.ndarray:
    return np.repeat(np.arange(len(layers)), layers)


@dataclass(frozen=True, init=False, repr=False)
class Wiring:
    """The topology of a feed-forward net. Neurons are indexed layer by layer, inputs first.

    Parameters
    ----------
    layers
        The width of each layer, from input to output; at least two.
    links
        Unique (sender, receiver) pairs, with shape (n_links, 2). Each must end in a later layer.

    Attributes
    ----------
    layers
        The width of each layer.
    graph
        The same net as a directed `Graph`.

    Raises
    ------
    ValueError
        If a link is repeated, out of range or not forward, or the net has more than 100,000
        neurons or 20 million links.

    Examples
    --------
    >>> from swlib.layered import Wiring
    >>> Wiring([2, 1, 1], [(0, 2), (1, 2), (2, 3), (0, 3)])
    Wiring(layers 2-1-1, 4 links, 1 of them shortcuts)
    """

    layers: tuple[int, ...]
    graph: Graph

    def __init__(self, layers: Iterable[int], links: ArrayLike) -> None:
        layers = check_layers(layers)
        pairs = check_node_indices("links", links, sum(layers))
        check_integer("the number of links", pairs.size // 2, 0, MAX_LINKS)
        graph = Graph(sum(layers), pairs, directed=True)
        pairs, layer_indices = pairs.reshape(-1, 2), _get_layer_indices(layers)
        if (is_not_forward := layer_indices[pairs[:, 0]] >= layer_indices[pairs[:, 1]]).any():
            link = tuple(pairs[is_not_forward][0].tolist())
            raise ValueError(f"each of links must end in a later layer, got {link}")
        if graph.n_edges < len(pairs):
            unique_pairs, counts = np.unique(pairs, axis=0, return_counts=True)
            link = tuple(unique_pairs[counts.argmax()].tolist())
            raise ValueError(f"links must be unique, got {link} {counts.max()} times")
        vars(self).update(layers=layers, graph=graph)

    def __repr__(self) -> str:
        return (
            f"Wiring(layers {'-'.join(map(str, self.layers))}, {self.n_links:,} links, "
            f"{np.count_nonzero(self.spans > 1):,} of them shortcuts)"
        )

    @property
    def n_links(self) -> int:
        """The number of links, and so of weights."""
        return self.graph.n_edges

    @property
    def links(self) -> np.ndarray:
        """The (sender, receiver) pairs, sorted; shape (n_links, 2)."""
        return self.graph.edges

    @property
    def layer_of(self) -> np.ndarray:
        """Each neuron's layer; the inputs are layer 0."""
        return _get_layer_indices(self.layers)

    @property
    def spans(self) -> np.ndarray:
        """The number of layers that each link advances; a shortcut has a span above 1."""
        layer_indices = self.layer_of
        return layer_indices[self.graph.indices] - layer_indices[self.graph.tails]


class _PairIndex:
    """Indexes the neuron pairs `min_span` to `max_span` layers apart, in order of sender."""

    def __init__(self, layers: tuple[int, ...], min_span: int, max_span: int) -> None:
        layer_offsets, layer_indices = np.cumsum((0, *layers)), _get_layer_indices(layers)
        self.first_receivers = layer_offsets.take(layer_indices + min_span, mode="clip")
        self.pair_counts = (
            layer_offsets.take(layer_indices + max_span + 1, mode="clip") - self.first_receivers
        )
        self.offsets = np.cumsum(self.pair_counts) - self.pair_counts
        self.count = int(self.pair_counts.sum())

    def get_pairs(self, indices: np.ndarray) -> np.ndarray:
        pairs = np.empty((len(indices), 2), np.int32)
        pairs[:, 0] = senders = self.offsets.searchsorted(indices, side="right") - 1
        pairs[:, 1] = self.first_receivers[senders] + indices - self.offsets[senders]
        return pairs

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return np.sort(rng.choice(self.count, count, replace=False, shuffle=False))

    def sample_per_sender(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        indices = [
            offset + rng.permutation(pair_count)[:count]
            for offset, pair_count, count in zip(
                self.offsets, self.pair_counts, counts, strict=True
            )
        ]
        return np.concatenate(indices)


@functools.lru_cache(maxsize=8)
def _index_pairs(layers: tuple[int, ...]) -> tuple[_PairIndex, _PairIndex, _PairIndex]:
    """Return the indices of the adjacent pairs, the shortcuts and all forward pairs."""
    depth = len(layers)
    return _PairIndex(layers, 1, 1), _PairIndex(layers, 2, depth), _PairIndex(layers, 1, depth)


@functools.lru_cache(maxsize=8)
def _count_max_changes(layers: tuple[int, ...]) -> frozendict[WiringKind, int]:
    adjacent, shortcuts, _ = _index_pairs(layers)
    return frozendict(
        {
            "rewired": min(adjacent.count, shortcuts.count),
            "redirected": int(np.minimum(adjacent.pair_counts, shortcuts.pair_counts).sum()),
            "added": min(shortcuts.count, MAX_LINKS - adjacent.count),
            "deleted": adjacent.count,
            "uniform": 0,
        }
    )


def _check_kind(kind: WiringKind) -> WiringKind:
    return check_option("kind", kind, get_args(WiringKind.__value__))


def _make_unchecked_wiring(layers: tuple[int, ...], links: np.ndarray) -> Wiring:
    """Build a `Wiring` from links that are forward and unique by construction."""
    wiring = object.__new__(Wiring)
    vars(wiring).update(layers=layers, graph=Graph(sum(layers), links, directed=True))
    return wiring


def most_changes(layers: Iterable[int], kind: WiringKind = "rewired") -> int:
    """Return the largest `k` that `layered_net` accepts.

    Parameters
    ----------
    layers
        The width of each layer, from input to output; at least two.
    kind
        The type of change, as in `layered_net`.

    Returns
    -------
    int
        The maximum number of changed links; 0 for "uniform".

    Raises
    ------
    ValueError
        If a width or `kind` is invalid.

    Examples
    --------
    >>> from swlib.layered import most_changes
    >>> most_changes([5] * 5), most_changes([5] * 5, "redirected"), most_changes([5] * 5, "added")
    (100, 75, 150)
    """
    return _count_max_changes(check_layers(layers))[_check_kind(kind)]


def layered_net(
    layers: Iterable[int], k: int = 0, kind: WiringKind = "rewired", seed: Seed = None
) -> Wiring:
    """Build the regular net, with adjacent layers fully connected, and change `k` of its links.

    A shortcut is a link that advances two or more layers. Links are sampled uniformly without
    replacement.

    Parameters
    ----------
    layers
        The width of each layer, from input to output; at least two.
    k
        The number of changes, from 0 to `most_changes(layers, kind)`.
    kind
        - "rewired": delete `k` links and add `k` shortcuts. If `k` is the number of links, no
          link joins adjacent layers.
        - "redirected": the same, but each shortcut keeps the sender of a deleted link.
        - "added", "deleted": only add `k` shortcuts, or only delete `k` links.
        - "uniform": sample as many links as the regular net has from all forward pairs.
          `k` must be 0.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    Wiring
        The net's topology, without weights.

    Raises
    ------
    ValueError
        If a width, `k` or `kind` is invalid, or the net has more than 100,000 neurons or
        20 million links.

    References
    ----------
    Simard, Nadeau and Kröger (2005). Fastest learning in small-world neural networks.
    Physics Letters A.

    Examples
    --------
    >>> from swlib.layered import layered_net
    >>> layered_net([5] * 8, 28, seed=0)
    Wiring(layers 5-5-5-5-5-5-5-5, 175 links, 28 of them shortcuts)
    """
    layers, rng = check_layers(layers), make_rng(seed)
    max_k = _count_max_changes(layers)[_check_kind(kind)]
    k = check_integer(f"k, for a net of these layers and kind {kind!r},", k, 0, max_k)
    adjacent, shortcuts, forward = _index_pairs(layers)
    if kind == "uniform":
        links = forward.get_pairs(forward.sample(adjacent.count, rng))
        return _make_unchecked_wiring(layers, links)
    if kind == "redirected":
        redirect_counts = rng.multivariate_hypergeometric(
            np.minimum(adjacent.pair_counts, shortcuts.pair_counts), k
        )
        deleted = adjacent.sample_per_sender(redirect_counts, rng)
        added = shortcuts.sample_per_sender(redirect_counts, rng)
    else:
        deleted = adjacent.sample(0 if kind == "added" else k, rng)
        added = shortcuts.sample(0 if kind == "deleted" else k, rng)
    is_kept = np.ones(adjacent.count, bool)
    is_kept[deleted] = False
    links = np.concatenate([adjacent.get_pairs(is_kept.nonzero()[0]), shortcuts.get_pairs(added)])
    return _make_unchecked_wiring(layers, links)
