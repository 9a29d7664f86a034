"""Linking a graph into closures, and running it."""
