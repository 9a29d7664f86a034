"""Babylon.js Flow Graph Editor JSON."""
