"""Readers for network files. `FORMATS` lists the values of the `format` parameter."""

from swlib.io.options import FORMATS
lazy from swlib.io.reading import read_graph

__all__ = ["FORMATS", "read_graph"]
