"""Brings a node into view."""

import bpy
from bpy.types import Area, Node, NodeTree, Region, Window

from ..nodes.typed_api import floats
from .node_bounds import bounds_of, ui_scale

LEGIBLE, MARGIN = 0.65, 30
"""The least zoom, and the room around what is brought into view."""
FOR_EMPTY = 0.8
"""The zoom at which an empty tree is shown."""


def bring_into_view(
    window: Window, area: Area, tree: NodeTree, node: Node | None, keeps_zoom: bool
) -> bool:
    """Show a node, or else the top left of a tree. Returns whether the editor was ready for it."""
    regions = {region.type: region for region in area.regions}
    region, sidebar = regions["WINDOW"], regions["UI"]
    unit, view = ui_scale(), region.view2d
    covered = max(region.x + region.width - sidebar.x, 0) if sidebar.width > 1 else 0
    room = (region.width - covered, region.height)
    left, bottom = floats(view.region_to_view(0, 0))
    right, top = floats(view.region_to_view(*room))
    if min(room) < 2 * MARGIN or right <= left:
        return False
    boxes = [bounds_of(each) for each in tree.nodes]
    if not boxes:  # In Blender 4.3, a new editor's zoom is too small to read.
        if not keeps_zoom and room[0] / (right - left) < LEGIBLE:
            across, up = (each / unit / FOR_EMPTY / 2 for each in room)
            _show(window, area, region, -across, up, FOR_EMPTY)
        return True
    box = bounds_of(node) if node else min(boxes, key=lambda each: each.left - each.top)
    zoom = room[0] / (right - left)
    is_across = left / unit <= box.left and box.right <= right / unit
    keeps_zoom &= zoom > 0.9 * LEGIBLE
    if keeps_zoom and is_across and bottom / unit <= box.bottom and box.top <= top / unit:
        return True
    corner = (min(each.left for each in boxes), max(each.top for each in boxes))
    size = (max(b.right for b in boxes) - corner[0], corner[1] - min(b.bottom for b in boxes))
    fitting = min(have / unit / (need + 2 * MARGIN) for have, need in zip(room, size, strict=True))
    zoom = zoom if keeps_zoom else min(max(fitting, LEGIBLE), 1)
    width, height = (each / unit / zoom for each in room)
    x = corner[0] + _start(box.left - corner[0] + (box.width - width) / 2, width, size[0])
    y = corner[1] - _start(corner[1] - box.top - max(height - box.height, 0) / 3, height, size[1])
    _show(window, area, region, x, y, zoom)
    return True


def _show(window: Window, area: Area, region: Region, x: float, y: float, zoom: float) -> None:
    """Put a place of the tree at a region's top left corner."""
    unit, view = ui_scale(), region.view2d
    xmin, ymax = map(int, floats(view.view_to_region(x * unit, y * unit, clip=False)))
    far = (x * unit + region.width / zoom, y * unit - region.height / zoom)
    xmax, ymin = map(int, floats(view.view_to_region(*far, clip=False)))
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.ops.view2d.zoom_border(xmin=xmin, xmax=xmax, ymin=ymin, ymax=ymax, wait_for_input=False)


def _start(wanted: float, room: float, size: float) -> float:
    """Return where the view begins along an axis, with no more emptiness than need be."""
    if size + 2 * MARGIN <= room:
        return (size - room) / 2
    return min(max(wanted, -MARGIN), size + MARGIN - room)
