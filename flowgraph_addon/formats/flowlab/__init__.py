"""Flowlab in Blender: levels, the panel that pastes behaviours, and shapes for detectors."""
