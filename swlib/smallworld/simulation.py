"""Measures a network and all of its reference networks in one parallel sweep."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from swlib._sweep.runner import run_grid
from swlib.graphs.graph import Graph
from swlib.graphs.triangles import clustering
from swlib.smallworld import references
from swlib.smallworld.measures import (
    NETWORK_BUDGET,
    REFERENCE_BUDGET,
    UNLIMITED_BUDGET,
    measure_graph,
)
from swlib.smallworld.prepare import PreparedGraph
from swlib.smallworld.settings import MIN_TEST_NULLS, Settings
from swlib.smallworld.surrogates import SurrogateTest, compare_with_surrogates

type Row = dict[str, float]
type Columns = dict[str, np.ndarray]


class Measurements(NamedTuple):
    """The results of `measure_graph` for a network and its references."""

    network: Row  # the component
    whole: Row  # the same object as `network` if the graph is connected
    nulls: Columns
    gnm_nulls: Columns
    lattices: Columns
    test_nulls: Columns  # C and the swaps of at least MIN_TEST_NULLS nulls
    surrogate_test: SurrogateTest | None


def _measure_network(g: Graph, settings: Settings, rng: np.random.Generator) -> Row:
    budget = UNLIMITED_BUDGET if settings.exact else NETWORK_BUDGET
    return measure_graph(g, settings.weights, budget, rng)


def _measure_reference(
    g: Graph, settings: Settings, rng: np.random.Generator, local: bool = True
) -> Row:
    budget = UNLIMITED_BUDGET if settings.exact else REFERENCE_BUDGET
    return measure_graph(g, settings.weights, budget, rng, local=local)


def _measure_null(
    g: Graph, settings: Settings, rng: np.random.Generator, local: bool = True
) -> Row:
    null, swap_count, strength_error = references.sample_null(g, settings, rng)
    values = _measure_reference(null, settings, rng, local)
    return values | {"swaps": swap_count, "strength_error": strength_error}


def _measure_extra_null(g: Graph, settings: Settings, rng: np.random.Generator) -> Row:
    null, swap_count, _ = references.sample_null(g, settings, rng)
    return {"clustering": clustering(null, weights=settings.weights), "swaps": swap_count}


def _measure_lattice(g: Graph, settings: Settings, rng: np.random.Generator) -> Row:
    lattice = references.build_ring_lattice(g, settings.weights, rng)
    values = _measure_reference(lattice, settings, rng)
    values["omega_clustering"] = values["clustering"]
    if settings.lattice == "latticised":
        values["omega_clustering"] = clustering(references.latticise_graph(g, rng))
    return values


def _convert_to_columns(rows: list[Row]) -> Columns:
    names = {name for row in rows for name in row}
    return {name: np.array([row.get(name, 0) for row in rows]) for name in names}


def measure_all(
    prepared: PreparedGraph, settings: Settings, threads: int | None, progress: bool
) -> Measurements:
    """Run every task of a report. Each has its own random stream, keyed by its kind and index."""
    g, matrix, null_count = prepared.component, prepared.matrix, settings.nulls or 0
    gnm_count = 0 if settings.null == "gnm" else references.get_gnm_count(null_count)
    kinds: dict[str, tuple[int, Callable[[np.random.Generator], Row]]] = {
        "component": (1, partial(_measure_network, g, settings)),
        "whole": (prepared.whole is not g, partial(_measure_network, prepared.whole, settings)),
        "lattice": (references.get_lattice_count(g), partial(_measure_lattice, g, settings)),
        "null": (null_count, partial(_measure_null, g, settings)),
        "extra": (MIN_TEST_NULLS - null_count, partial(_measure_extra_null, g, settings)),
        "gnm": (gnm_count, partial(_measure_null, g, replace(settings, null="gnm"), local=False)),
    }
    if matrix is not None:
        kinds = {
            "surrogates": (1, lambda rng: compare_with_surrogates(matrix, rng)._asdict())
        } | kinds
    tasks = [(kind, index) for kind, (count, _) in kinds.items() for index in range(count)]
    runs = run_grid(
        lambda task, seed: kinds[task[0]][1](seed),
        {"task": tasks},
        seed=settings.seed,
        threads=threads,
        progress=progress,
    )
    rows: dict[str, list[Row]] = {kind: [] for kind in kinds}
    for (kind, _), (_, row) in zip(tasks, runs, strict=True):
        rows[kind].append(row)
    return Measurements(
        network=rows["component"][0],
        whole=(rows["whole"] or rows["component"])[0],
        nulls=_convert_to_columns(rows["null"]),
        gnm_nulls=_convert_to_columns(rows["gnm"] or rows["null"]),
        lattices=_convert_to_columns(rows["lattice"]),
        test_nulls=_convert_to_columns(rows["null"] + rows["extra"]),
        surrogate_test=None if matrix is None else SurrogateTest(**rows["surrogates"][0]),
    )
