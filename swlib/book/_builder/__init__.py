"""Executes the chapters and builds the site."""
