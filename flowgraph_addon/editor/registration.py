"""Registers the editor's classes, its entries in Blender's menus, its handlers and its keys."""

from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent

from ..nodes.typed_api import given
from . import (
    activity_panels,
    highlights,
    lists,
    navigation,
    panels,
    rows,
    stepping,
    value_panels,
    viewer,
    watcher,
    watching,
)

CLASSES = (
    *viewer.CLASSES,
    *rows.CLASSES,
    *lists.CLASSES,
    *navigation.CLASSES,
    *stepping.CLASSES,
    *watching.CLASSES,
    *panels.CLASSES,
    *value_panels.CLASSES,
    *activity_panels.CLASSES,
)
MENU_ENTRIES = {
    "NODE_HT_header": watcher.notice_editor,
    "NODE_MT_context_menu": value_panels.node_menu,
    "VIEW3D_MT_object_context_menu": value_panels.object_menu,
}
HANDLERS = {
    "undo_post": watcher.after_undo,
    "redo_post": watcher.after_undo,
    "save_pre": watcher.before_save,
}


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    definition = bpy.props.PointerProperty(type=lists.EditorLists)
    return [(bpy.types.WindowManager, "flowgraph_lists", definition)]


def register(undo: ExitStack) -> None:
    for name, draw in MENU_ENTRIES.items():
        getattr(bpy.types, name).prepend(draw)
        undo.callback(getattr(bpy.types, name).remove, draw)
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(persistent(handler))
        undo.callback(getattr(bpy.app.handlers, name).remove, handler)
    highlights.register(undo)
    undo.callback(watcher.stop)
    if keys := given(bpy.context.window_manager).keyconfigs.addon:
        items = keys.keymaps.new("Node Editor", space_type="NODE_EDITOR").keymap_items
        for key, operator in stepping.KEYS.items():
            undo.callback(items.remove, items.new(operator, key, "PRESS"))  # type: ignore[arg-type]
