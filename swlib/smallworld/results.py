"""The data of a report, which the renderers read and `Report` extends."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swlib.smallworld.settings import Settings
from swlib.smallworld.verdict import Verdict


class Comparison(NamedTuple):
    """One measure of the analysed component, with its values in the reference networks.

    Attributes
    ----------
    network
        The value in the component.
    standard_error
        The sampling error of `network`; 0 if it is exact.
    lattice
        The mean over the ring lattices.
    nulls
        The value in each null network.

    Examples
    --------
    >>> import swlib as sw
    >>> report = sw.small_world(sw.ring_lattice(30, 4), nulls=19)
    >>> clustering = report.measures["clustering"]
    >>> clustering.network, clustering.lattice, len(clustering.nulls)
    (0.5, 0.5, 19)
    """

    network: float
    standard_error: float
    lattice: float
    nulls: tuple[float, ...]

    @property
    def null_mean(self) -> float:
        """The mean of `nulls`."""
        return float(np.mean(self.nulls))

    @property
    def null_range(self) -> tuple[float, float]:
        """The 2.5% and 97.5% quantiles of `nulls`."""
        low, high = np.quantile(self.nulls, [0.025, 0.975])
        return float(low), float(high)


@dataclass(frozen=True, repr=False, eq=False)
class ReportData:
    """The fields of a `Report`, which documents them."""

    verdict: Verdict
    reason: str
    notes: tuple[str, ...]
    nodes: int
    edges: int
    directed: bool
    component_nodes: int
    component_edges: int
    clustering: float
    path_length: float
    transitivity: float
    global_efficiency: float
    local_efficiency: float
    indices: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    p_value: float
    noise_p_value: float | None
    shortcut_loss: float | None
    swaps_per_edge: float
    sampled_sources: int | None
    measures: dict[str, Comparison]
    settings: Settings
    noise_excess: float | None = None
    shortcut_relative_gain: float | None = None
    strength_error: float | None = None

    @property
    def sigma(self) -> float:
        """σ = γ / λ (Humphries and Gurney 2008)."""
        return self.indices["sigma"]

    @property
    def omega(self) -> float:
        """ω = L_r / L − C / C_l (Telesford et al. 2011)."""
        return self.indices["omega"]

    @property
    def swi(self) -> float:
        """The small-world index, (1 − ΔC)(1 − ΔL) (Neal 2017)."""
        return self.indices["swi"]

    @property
    def swp(self) -> float:
        """The small-world propensity, 1 − √((ΔC² + ΔL²) / 2) (Muldoon et al. 2016)."""
        return self.indices["swp"]
