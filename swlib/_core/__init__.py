"""Validation, formatting, compilation and other support that every package shares."""
