"""Gives reroutes and interface sockets the class of their type, which is only for their looks.

Blender makes their sockets anew for that, and cannot while it updates the tree or a link is being
dragged. So it is done a moment after an edit, and nothing that is compiled depends on it.
"""

from dataclasses import dataclass, field
from typing import cast

import bpy

from .. import file_state
from ..host import modal_idnames, start_timer
from .links import REROUTE, reroute_sources
from .socket_types import STYLES, socket_idname
from .sockets import interface_sockets, own_sockets
from .tree_data import TreeData, all_trees
from .typed_api import given

RETRY = 0.2


@dataclass
class EditedTrees:
    uids: set[int] = field(default_factory=set)


_edited = file_state.part(EditedTrees)


def correct_soon(tree: TreeData) -> None:
    if not bpy.app.background:
        _edited.uids.add(tree.session_uid)
        start_timer(on_timer)


def on_timer() -> float | None:
    windows = given(bpy.context.window_manager).windows
    if any(each == "NODE_OT_link" for window in windows for each in modal_idnames(window)):
        return RETRY
    for tree in all_trees():
        if tree.session_uid in _edited.uids and tree.is_changeable:
            _correct(tree)
    _edited.uids.clear()
    return None


def _correct(tree: TreeData) -> None:
    for item in (*interface_sockets(tree, "INPUT"), *interface_sockets(tree, "OUTPUT")):
        # It was made by a link from a socket that has changed its type.
        if (type_ := item.stored_type) in STYLES:
            item.stored_type = ""
            item.socket_type = socket_idname(type_)  # type: ignore[assignment]
    if not any(each.bl_idname == REROUTE for each in tree.nodes):
        return
    for name, type_ in [(name, each.value_type) for name, each in reroute_sources(tree).items()]:
        reroute, idname = tree.nodes[name], socket_idname(type_)
        if getattr(reroute, "socket_idname", idname) != idname:  # Blender 4.2 lacks it.
            cast(bpy.types.NodeReroute, reroute).socket_idname = idname
        for socket in own_sockets(reroute.inputs) + own_sockets(reroute.outputs):
            socket.set_type(type_)
