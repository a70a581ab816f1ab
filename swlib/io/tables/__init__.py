"""Readers for tables: edge lists and adjacency matrices, as text or in a workbook."""
