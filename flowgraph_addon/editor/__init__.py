"""The Flow Graph editor: a view of `core.view` and `core.debug` in Blender's node editor."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.app.handlers import persistent

from . import (
    authoring,
    custom_nodes,
    declaring,
    lists,
    navigation,
    nodes,
    panels,
    rows,
    sockets,
    starters,
    state_panels,
    stepping,
    trees,
    values,
    watcher,
)
from .lists import EditorLists

__all__ = ["CLASSES", "EditorLists", "register"]

CLASSES = (
    trees.FlowgraphTree,
    *sockets.CLASSES,
    *nodes.CLASSES,
    *rows.CLASSES,
    *lists.CLASSES,
    *navigation.CLASSES,
    *authoring.CLASSES,
    *declaring.CLASSES,
    *starters.CLASSES,
    *stepping.CLASSES,
    *values.CLASSES,
    *panels.CLASSES,
    *state_panels.CLASSES,
)


def _menus() -> list[tuple[Any, Any]]:
    return [
        (bpy.types.NODE_HT_header, watcher.notice_editor),
        (bpy.types.NODE_MT_context_menu, panels.node_menu),
        (bpy.types.VIEW3D_MT_object_context_menu, panels.object_menu),
        (bpy.types.VIEW3D_MT_object_context_menu, starters.object_menu),
        (bpy.types.VIEW3D_MT_object, starters.object_menu),
        (bpy.types.NODE_MT_add, authoring.add_menu),
    ]


def register(undo: ExitStack) -> None:
    custom_nodes.register(undo)
    for menu, draw in _menus():
        menu.prepend(draw)
        undo.callback(menu.remove, draw)
    for handlers in (bpy.app.handlers.undo_post, bpy.app.handlers.redo_post):
        handlers.append(persistent(watcher.after_undo))
        undo.callback(handlers.remove, watcher.after_undo)
    manager: Any = bpy.context.window_manager
    if manager.keyconfigs.addon:
        keymap = manager.keyconfigs.addon.keymaps.new("Node Editor", space_type="NODE_EDITOR")
        for key, operator in stepping.KEYS.items():
            item = keymap.keymap_items.new(operator, key, "PRESS")
            undo.callback(keymap.keymap_items.remove, item)
    undo.callback(watcher.stop)
