"""The behaviour tree type, and the registration of all that belongs to it."""

from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Context, NodeTree

from ..host import stop_timer
from . import (
    behaviours,
    edits,
    following,
    node_classes,
    socket_backups,
    socket_classes,
    sockets,
    syncing,
    tree_data,
)
from .node_data import TargetSetting
from .socket_types import STYLES, socket_idname
from .tree_data import TREE_TYPE, TreeData, all_trees

SOCKET_IDNAMES = frozenset(map(socket_idname, STYLES))


class BehaviourTree(TreeData):
    """Nodes that make objects react to clicks, hovering and time"""

    bl_idname, bl_label, bl_icon = TREE_TYPE, "Flowgraph", "NODETREE"

    @classmethod
    def valid_socket_type(cls, idname: str) -> bool:
        return idname in SOCKET_IDNAMES

    @classmethod
    def get_from_context(cls, context: Context) -> tuple[NodeTree | None, ID | None, ID | None]:
        return following.tree_for(context)

    def update(self) -> None:
        # While classes are registered again, Blender 5.2 passes a defunct instance. Even a look at
        # that may crash it, so this first asks whether `bpy.data` is closed, as it is meanwhile.
        if not (hasattr(bpy.data, "node_groups") and hasattr(self, "session_uid")):
            return
        if not edits.is_paused():
            socket_backups.restore(self)
            syncing.after_change(self)
            socket_classes.correct_soon(self)
        edits.note_edit(self)

    def follow_declarations(self) -> None:
        syncing.follow_declarations(self)


def _after_undo(*_: object) -> None:
    edits.note_undo()
    for tree in all_trees():
        socket_classes.correct_soon(tree)


def _after_load(*_: object) -> None:
    """Follow what has changed since the file was saved: linked trees, and the add-on itself."""
    socket_backups.restore_all()
    with edits.paused():
        for tree in all_trees():
            if tree.is_changeable:
                syncing.refresh_nodes(tree)
        behaviours.follow_interfaces()
    _after_undo()


HANDLERS = {"undo_post": _after_undo, "redo_post": _after_undo, "load_post": _after_load}
CLASSES = (
    *sockets.CLASSES,
    *tree_data.CLASSES,
    TargetSetting,
    BehaviourTree,
    node_classes.GroupNode,
    *behaviours.CLASSES,
)


def register(undo: ExitStack) -> None:
    """Register what `CLASSES` does not cover. It goes before Play's handlers, which read trees."""
    node_classes.register(undo)
    undo.callback(stop_timer, socket_classes.on_timer)
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(persistent(handler))
        undo.callback(getattr(bpy.app.handlers, name).remove, handler)
