"""Behaviour trees in Blender: their nodes and sockets, and the lists that objects keep them in."""
