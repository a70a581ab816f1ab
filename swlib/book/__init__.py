"""Statistics, claims and figures for chapters; `python -m swlib.book` builds the site."""

from swlib.book.chapter import Chapter, quote
from swlib.book.evidence import (
    Estimate,
    bootstrap,
    compute_median,
    compute_median_interval,
    estimate_ratio,
    estimate_success_rate,
    every,
    exact,
    mean,
    proportion,
    stack_estimates,
)
from swlib.book.figures import band, links, movable, panel, show, table

__all__ = [
    "Chapter",
    "Estimate",
    "band",
    "bootstrap",
    "compute_median",
    "compute_median_interval",
    "estimate_ratio",
    "estimate_success_rate",
    "every",
    "exact",
    "links",
    "mean",
    "movable",
    "panel",
    "proportion",
    "quote",
    "show",
    "stack_estimates",
    "table",
]
