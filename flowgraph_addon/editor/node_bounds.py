"""Where a node is drawn in its editor."""

from typing import NamedTuple

import bpy
from bpy.types import Node

UNDRAWN_HEIGHT = 120
"""Stands for the height of a node that Blender has not drawn yet."""


class NodeBounds(NamedTuple):
    """A rectangle in the units of node locations, with y upwards."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top - self.height


def ui_scale() -> float:
    """Return the pixels of an unzoomed editor to one unit of node locations."""
    preferences = bpy.context.preferences
    return (preferences.system.ui_scale if preferences else 0) or 1.0


def bounds_of(node: Node) -> NodeBounds:
    left, top, frame = node.location.x, node.location.y, node.parent
    while frame:
        left, top, frame = left + frame.location.x, top + frame.location.y, frame.parent
    width, height = (each / ui_scale() for each in node.dimensions[:])
    if node.hide:  # A collapsed node is centred on where its header would be.
        top += height / 2 - 10
    return NodeBounds(left, top, width or node.width, height or UNDRAWN_HEIGHT)
