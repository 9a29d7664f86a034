"""Hooks for Blender's glTF importer, and attaching a graph to a scene."""
