"""Flowlab in Blender: levels, and the panels that paste behaviours and set physics."""
