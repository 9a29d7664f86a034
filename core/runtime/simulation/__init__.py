"""Keeps a scene's slots and its rigid bodies in step. Imported only for a scene that has some."""

from .stepping import Simulation

__all__ = ["Simulation"]
