"""Flowlab's clipboard JSON, run on the nodes of a glTF scene. `format` is its interface."""
