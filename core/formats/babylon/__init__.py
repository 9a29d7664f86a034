"""Babylon.js Flow Graph Editor JSON."""

from . import blocks  # noqa: F401
from .reader import read_graph
from .stand_ins import embed

__all__ = ["embed", "read_graph"]
