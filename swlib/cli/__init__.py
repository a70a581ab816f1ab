"""The `swlib` command."""
