"""Rigid bodies for every format: plain descriptions, and a `World` that simulates them.

`Machine.physics` is a run's world. Only `rapier/` touches the engine, and it is imported when the
first body needs it.
"""
