"""The block classes, by family. Importing a family adds its blocks to `BLOCKS`."""

from ..block_definition import BLOCKS
from . import animation, audio, data, events, flow, geometry, input, maths, physics, scene  # noqa: F401

__all__ = ["BLOCKS"]
