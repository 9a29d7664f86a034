"""Turns the scene, its behaviours and its imported assets into programs to play or export."""
