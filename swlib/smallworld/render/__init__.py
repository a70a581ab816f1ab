"""A report as text, HTML and a methods paragraph."""
