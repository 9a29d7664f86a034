"""Draws a node's input flow level with its first output, so that a row of nodes runs straight.

Blender draws all outputs, then the node's buttons, and then the inputs. Buttons of negative height
move the inputs back up. Python cannot ask for that, but a separator's height is kept in 16 bits, so
one that is nearly a multiple of 65,536 pixels high counts as negative.
"""

from dataclasses import dataclass
from math import ceil

import bpy
from bpy.types import Node, UILayout

from .. import file_state
from .typed_api import given

WRAP = 12 * 2**16
"""A factor for which a separator is such a multiple at every resolution. Its unit is a whole number
of pixels, or in later versions a twelfth of the dots per inch."""
TALLEST = 500
"""More pixels than one socket of a node ever takes, with the node's settings."""


@dataclass
class LevelFlowState:
    is_possible: bool = True
    """False once this Blender has been seen to make something else of that separator."""


state = file_state.part(LevelFlowState)


def raise_inputs(layout: UILayout, node: Node, top: float, rows: int) -> None:
    """As all of a node's buttons, move its inputs up beside so many rows of outputs.

    `top` is the node's place in its tree, upwards.
    """
    system = given(bpy.context.preferences).system
    if abs(node.dimensions.y) > TALLEST * system.ui_scale * (len(node.inputs) + rows):
        state.is_possible = False
        return
    row = (system.dpi + 2) // 4 + 2 * int(system.pixel_size)
    gap = ceil(row / 10) if top > 0 else row // 10  # Blender rounds places towards 0.
    outputs = rows * row + (rows - 1) * gap + row // 4 if rows else 0
    pixels = outputs + 2 * (row // 8)  # The buttons have a margin above and below.
    unit = int(0.3 * row) if bpy.app.version < (4, 5) else 6 * system.ui_scale
    layout.separator(factor=WRAP - (pixels - 0.5) / unit)
