"""The Flow Graph editor: a view of `core.view` and `core.debug` in Blender's node editor."""

from typing import Any

import bpy

from . import lists, navigation, nodes, panels, state_panels, stepping, values, watcher
from .lists import Lists

__all__ = ["CLASSES", "Lists", "register", "unregister"]

CLASSES = (
    *nodes.CLASSES,
    *lists.CLASSES,
    *navigation.CLASSES,
    *stepping.CLASSES,
    *values.CLASSES,
    *panels.CLASSES,
    *state_panels.CLASSES,
)
_keys: list[tuple[Any, Any]] = []


def _menus() -> list[tuple[Any, Any]]:
    return [
        (bpy.types.NODE_HT_header, watcher.notice_editor),
        (bpy.types.NODE_MT_context_menu, panels.node_menu),
        (bpy.types.VIEW3D_MT_object_context_menu, panels.object_menu),
    ]


def register() -> None:
    for menu, draw in _menus():
        menu.prepend(draw)
    manager: Any = bpy.context.window_manager
    if manager.keyconfigs.addon:
        keymap = manager.keyconfigs.addon.keymaps.new("Node Editor", space_type="NODE_EDITOR")
        for key, operator in stepping.KEYS.items():
            _keys.append((keymap, keymap.keymap_items.new(operator, key, "PRESS")))


def unregister() -> None:
    watcher.stop()
    for menu, draw in _menus():
        menu.remove(draw)
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
