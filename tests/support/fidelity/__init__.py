"""Judges whether Blender's timeline, Play and the exported file show the same."""
