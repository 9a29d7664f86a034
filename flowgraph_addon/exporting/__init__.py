"""Hooks for Blender's glTF exporter."""
