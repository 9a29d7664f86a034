"""Builds the open page as a node tree, and brings its nodes into view.

The graph itself is in the asset. The one tree only mirrors a page of it, and is built again
whenever it does not.
"""

from typing import Any

import bpy

from ...core.diagnostics import printable
from ...core.view.sheet import FLOW, WIDTH
from ..playback.views import TREE_TYPE
from .desk import Desk
from .nodes import OTHER, node_type, socket_type, stamp

LEGIBLE, MARGIN = 0.65, 30
"""The least zoom, and the room around what is brought into view."""
_built: Any = None


def the_tree() -> Any:
    trees: Any = bpy.data.node_groups
    own = (each for each in trees if each.bl_idname == TREE_TYPE and not each.library)
    return next(own, None) or trees.new("Flow Graph", TREE_TYPE)


def mirror(desk: Desk | None, tree: Any) -> bool:
    """Says whether it had to be built."""
    global _built
    if tree.page == (stamp(desk) if desk else "") and _shape(tree) == _built:
        return False
    tree.nodes.clear()
    tree.page = stamp(desk) if desk else ""
    if desk:
        _build(desk, tree)
    _built = _shape(tree)
    return True


def choose(tree: Any, index: int) -> None:
    for node in tree.nodes:
        node.select = node.index == index
        if node.select:
            tree.nodes.active = node


def bring_into_view(desk: Desk, index: int, window: Any, area: Any, is_new_page: bool) -> bool:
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
    cards, card = desk.sheet.cards.values(), desk.sheet.cards[index]
    zoom = room[0] / (right - left)
    is_across = left / unit <= card.x and card.x + WIDTH <= right / unit
    is_kept = not is_new_page and zoom > 0.9 * LEGIBLE
    if is_kept and is_across and -top / unit <= card.y <= -bottom / unit - card.height:
        return True
    size = (max(c.x for c in cards) + WIDTH, max(c.y + c.height for c in cards))
    fitting = min(have / unit / (need + 2 * MARGIN) for have, need in zip(room, size, strict=True))
    zoom = zoom if is_kept else min(max(fitting, LEGIBLE), 1)
    width, height = (each / unit / zoom for each in room)
    x = _start(card.x + (WIDTH - width) / 2, width, size[0])
    y = _start(card.y - max(height - card.height, 0) / 3, height, size[1])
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


def _shape(tree: Any) -> Any:
    links = [
        (each.from_node.name, each.from_socket.name, each.to_socket.name) for each in tree.links
    ]
    return [(node.name, node.mute) for node in tree.nodes], links


def _build(desk: Desk, tree: Any) -> None:
    sockets = {}
    for index, card in desk.sheet.cards.items():
        source = desk.graph.nodes[index]
        node = tree.nodes.new(node_type(source.op if source.supported else OTHER))
        node.index, node.name, node.select = index, str(index), False
        node.location, node.width = (card.x, -card.y), WIDTH
        for side, ports in ((node.inputs, card.inputs), (node.outputs, card.outputs)):
            for place, (name, type_, _) in enumerate(ports):
                socket = side.new(socket_type(type_), printable(name), identifier=str(place))
                socket.port = place
                if type_ == FLOW:
                    socket.display_shape = "DIAMOND"
                    socket.link_limit = 1 if socket.is_output else 4095
                sockets[index, name, socket.is_output, type_ == FLOW] = socket
    for source_end, target_end, is_flow in desk.sheet.wires:
        tree.links.new(sockets[*source_end, True, is_flow], sockets[*target_end, False, is_flow])
