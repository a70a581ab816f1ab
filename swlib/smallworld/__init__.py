"""The small-world test: null models, indices, a verdict and a report."""

lazy from swlib.smallworld.analysis import small_world
lazy from swlib.smallworld.report import Comparison, Report
lazy from swlib.smallworld.settings import Settings

__all__ = ["Comparison", "Report", "Settings", "small_world"]
