"""Brings the node that the desk has in focus into view."""

from typing import Any

import bpy

from ...core.view.page_layout import WIDTH, NodeBox
from .editor_state import EditorState

LEGIBLE, MARGIN = 0.65, 30
"""The least zoom, and the room around what is brought into view."""


def bring_into_view(desk: EditorState, window: Any, area: Any) -> bool:
    """Says whether the editor was ready for that."""
    regions = {region.type: region for region in area.regions}
    region, sidebar = regions["WINDOW"], regions["UI"]
    preferences: Any = bpy.context.preferences
    unit, view = preferences.system.ui_scale, region.view2d
    covered = max(region.x + region.width - sidebar.x, 0) if sidebar.width > 1 else 0
    room = (region.width - covered, region.height)
    left, bottom = view.region_to_view(0, 0)
    right, top = view.region_to_view(*room)
    if min(room) < 2 * MARGIN or right <= left:
        return False
    cards = [*desk.sheet.boxes.values()] or [NodeBox(0, [], [], 0, 0)]
    card = next((each for each in cards if each.node == desk.focus), cards[0])
    zoom = room[0] / (right - left)
    is_across = left / unit <= card.x and card.x + WIDTH <= right / unit
    is_kept = desk.is_framed and zoom > 0.9 * LEGIBLE
    if is_kept and is_across and -top / unit <= card.y <= -bottom / unit - card.height:
        return True
    near = (min(c.x for c in cards), min(c.y for c in cards))
    size = (max(c.x for c in cards) + WIDTH - near[0], max(c.y + c.height for c in cards) - near[1])
    fitting = min(have / unit / (need + 2 * MARGIN) for have, need in zip(room, size, strict=True))
    zoom = zoom if is_kept else min(max(fitting, LEGIBLE), 1)
    width, height = (each / unit / zoom for each in room)
    x = near[0] + _start(card.x - near[0] + (WIDTH - width) / 2, width, size[0])
    y = near[1] + _start(card.y - near[1] - max(height - card.height, 0) / 3, height, size[1])
    xmin, ymax = view.view_to_region(x * unit, -y * unit, clip=False)
    far = (x * unit + region.width / zoom, -y * unit - region.height / zoom)
    xmax, ymin = view.view_to_region(*far, clip=False)
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.ops.view2d.zoom_border(xmin=xmin, xmax=xmax, ymin=ymin, ymax=ymax, wait_for_input=False)
    return True


def _start(wanted: float, room: float, size: float) -> float:
    """Where the view begins along an axis, with no more emptiness than need be."""
    if size + 2 * MARGIN <= room:
        return (size - room) / 2
    return min(max(wanted, -MARGIN), size + MARGIN - room)
