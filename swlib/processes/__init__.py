"""Processes on networks: greedy search, epidemics, and node or edge removal."""

from swlib.processes.architectures import mesh, ring_path_length, shortcut_ring, star_of_stars
from swlib.processes.removal import bond_percolation, removal_curve, removal_order
from swlib.processes.search import grid_search, social_search
from swlib.processes.spreading import outbreak, outbreaks, sis

__all__ = [
    "bond_percolation",
    "grid_search",
    "mesh",
    "outbreak",
    "outbreaks",
    "removal_curve",
    "removal_order",
    "ring_path_length",
    "shortcut_ring",
    "sis",
    "social_search",
    "star_of_stars",
]
