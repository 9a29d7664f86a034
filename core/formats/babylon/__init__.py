"""Babylon.js Flow Graph Editor JSON. `format` is its interface."""
