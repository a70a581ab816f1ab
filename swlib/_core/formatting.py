"""Formats values for messages and notes."""

from collections.abc import Iterable
from typing import Any


def format_value(value: Any) -> str:
    """Quote `value`, truncated to 40 characters."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def format_values(values: Iterable[Any]) -> str:
    """Quote the first six `values`."""
    values = list(values)
    return ", ".join(map(format_value, values[:6])) + ", ..." * (len(values) > 6)


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun, as in "1 edge" and "2,000 edges"."""
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"
