"""The validated options of `small_world`. The command's parser imports this without Numba."""

from dataclasses import dataclass
from typing import Literal, get_args

from swlib._core.messages import Message, Option
from swlib._core.validation import check_integer, check_number, check_option
from swlib.graphs.weights import WeightKind

type NullModel = Literal["strengths", "degrees", "gnm", "weights"]
type LatticeKind = Literal["ring", "latticised"]
type NegativePolicy = Literal["refuse", "drop", "absolute"]

WEIGHT_KINDS = get_args(WeightKind.__value__)
NULL_MODELS = get_args(NullModel.__value__)
LATTICE_KINDS = get_args(LatticeKind.__value__)
NEGATIVE_POLICIES = get_args(NegativePolicy.__value__)
MAX_NULLS = 10_000
# With fewer nulls, a Monte Carlo p-value cannot reach 0.05.
MIN_TEST_NULLS = 19


@dataclass(frozen=True)
class Settings:
    """The validated arguments of `small_world`, as recorded in a report.

    Attributes
    ----------
    nulls
        The number of null networks, from 1 to 10,000. None, for the default, is never reported.
    seed
        The seed that reproduces the report.
    weights
        The meaning of the weights, or None if the analysis was unweighted.
    density
        The fraction of node pairs kept as edges, in (0, 1], or None for all edges.
    negative
        The treatment of negative weights.
    null
        The null model. An unweighted analysis records "strengths" as "degrees".
    lattice
        The lattice that omega uses.
    attempts_per_edge
        Attempted edge swaps per edge in each null, from 1 to 10,000.
    exact
        Whether sampling was disabled.

    Raises
    ------
    ValueError
        If a value is out of range, or two values are incompatible.

    Examples
    --------
    >>> import swlib as sw
    >>> settings = sw.small_world(sw.ring_lattice(30, 4), seed=7).settings
    >>> settings.nulls, settings.seed, settings.null
    (99, 7, 'degrees')
    """

    nulls: int | None
    seed: int
    weights: WeightKind | None
    density: float | None
    negative: NegativePolicy
    null: NullModel
    lattice: LatticeKind
    attempts_per_edge: float
    exact: bool

    def __post_init__(self) -> None:
        validated: dict[str, object] = {
            "seed": check_integer("seed", self.seed),
            "attempts_per_edge": check_number(
                "attempts_per_edge", self.attempts_per_edge, 1, 10_000
            ),
            "exact": bool(self.exact),
        }
        if self.nulls is not None:
            validated["nulls"] = check_integer("nulls", self.nulls, 1, MAX_NULLS)
        if self.density is not None:
            validated["density"] = check_number("density", self.density, 0, 1)
            if self.density == 0:
                raise ValueError(f"density must be > 0, got {self.density!r}")
        vars(self).update(validated)
        if self.weights is not None:
            check_option("weights (unless None)", self.weights, WEIGHT_KINDS)
        check_option("negative", self.negative, NEGATIVE_POLICIES)
        check_option("null", self.null, NULL_MODELS)
        check_option("lattice", self.lattice, LATTICE_KINDS)
        if self.weights is None and self.null == "weights":
            raise ValueError(
                Message(
                    t"{Option('null', self.null)} requires {Option('weights', 'strength')} or "
                    t"{Option('weights', 'length')}"
                )
            )
        if self.weights is not None and self.lattice == "latticised":
            raise ValueError(
                Message(
                    t"{Option('lattice', self.lattice)} requires an unweighted analysis, "
                    t"got {Option('weights', self.weights)}"
                )
            )
