"""Draws the marks of a run over the nodes. That leaves the tree, and its own colours, alone."""

import math
from contextlib import ExitStack

import blf
import bpy
from bpy.types import SpaceNodeEditor

from ..nodes.typed_api import floats
from ..ui.drawing import Colour, Point, fill
from . import marks
from .marks import Mark, RunStatus
from .node_bounds import bounds_of, ui_scale

OUTLINES = {
    RunStatus.LIT: (0.25, 0.9, 0.4),
    RunStatus.IN_STACK: (0.7, 0.58, 0.3),
    RunStatus.CULPRIT: (1.0, 0.2, 0.15),
    RunStatus.PAUSED: (1.0, 0.65, 0.05),
}
SHADE: Colour = (0.1, 0.1, 0.1, 0.45)
BREAKPOINT: Colour = (0.95, 0.15, 0.12, 1.0)
TINT, BORDER, CORNER, DOT, TEXT = 0.13, 3, 5, 7, 12
"""The opacity of a marked node's tint, and sizes in the units of node locations."""


def register(undo: ExitStack) -> None:
    handle = SpaceNodeEditor.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")
    undo.callback(SpaceNodeEditor.draw_handler_remove, handle, "WINDOW")


def draw() -> None:
    space, region = bpy.context.space_data, bpy.context.region
    tree = space.edit_tree if isinstance(space, SpaceNodeEditor) else None
    own = marks.marked(tree)
    if not (tree and region and own and own.by_name):
        return
    unit, view = ui_scale(), region.view2d
    left, bottom = floats(view.region_to_view(0, 0))
    zoom = region.width / (floats(view.region_to_view(region.width, 0))[0] - left)
    for node in tree.nodes:
        if mark := own.by_name.get(node.name):
            box, scale = bounds_of(node), unit * zoom
            x, y = (box.left * unit - left) * zoom, (box.bottom * unit - bottom) * zoom
            far = x + box.width * scale, y + box.height * scale
            if far[0] > 0 and far[1] > 0 and x < region.width and y < region.height:
                _draw_mark(mark, (x, y), far, scale)


def _draw_mark(mark: Mark, near: Point, far: Point, scale: float) -> None:
    inner = _rounded(near, far, CORNER * scale, 0)
    if mark.status == RunStatus.NEVER_RUN:
        fill(_solid(inner), SHADE)
    elif colour := OUTLINES.get(mark.status):
        outer = _rounded(near, far, CORNER * scale, max(BORDER * scale, 2))
        strip = [point for pair in zip(inner, outer, strict=True) for point in pair]
        fill(_solid(inner), (*colour, TINT * mark.strength))
        fill([*strip, *strip[:2]], (*colour, mark.strength))
    if mark.has_breakpoint:
        corner = near[0], far[1]
        fill(_solid(_rounded(corner, corner, 0, max(DOT * scale, 4))), BREAKPOINT)
    if mark.hits is not None and scale > 0.4:
        text = f"\N{MULTIPLICATION SIGN}{mark.hits:,}"
        blf.size(0, TEXT * scale)
        blf.color(0, 0.9, 0.9, 0.9, 1 if mark.hits else 0.45)
        blf.position(0, far[0] - blf.dimensions(0, text)[0], far[1] + 6 * scale, 0)
        blf.draw(0, text)


def _rounded(near: Point, far: Point, radius: float, margin: float) -> list[Point]:
    """Return the outline of a rectangle with round corners, grown by a margin."""
    left, bottom, right, top = near[0] + radius, near[1] + radius, far[0] - radius, far[1] - radius
    return [
        (x + (radius + margin) * math.cos(angle), y + (radius + margin) * math.sin(angle))
        for quarter, (x, y) in enumerate(
            [(right, top), (left, top), (left, bottom), (right, bottom)]
        )
        for angle in ((quarter + step / 4) * math.pi / 2 for step in range(5))
    ]


def _solid(outline: list[Point]) -> list[Point]:
    """Return the triangle strip that fills a convex outline."""
    pairs = zip(outline[: len(outline) // 2], reversed(outline), strict=False)
    return [point for pair in pairs for point in pair]
