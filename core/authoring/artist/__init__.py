"""The artist's nodes, by family. Importing a family adds its nodes to `ARTIST_KINDS`."""

from . import actions, appearance, events, flow, maths, transforms, variables  # noqa: F401
from .defining import ARTIST_KINDS

__all__ = ["ARTIST_KINDS"]
