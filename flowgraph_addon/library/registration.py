"""Registers the authoring classes, their entries in Blender's menus, and their keys."""

from contextlib import ExitStack

import bpy

from ..nodes import behaviour_panel
from ..nodes.typed_api import given
from . import (
    adding,
    asset_drops,
    asset_library,
    behaviour_list,
    behaviour_menus,
    declaring,
    group_operators,
    menus,
)
from .ready_made import AddBehaviour

CLASSES = (
    AddBehaviour,
    *asset_drops.CLASSES,
    *behaviour_list.CLASSES,
    *behaviour_menus.CLASSES,
    *behaviour_panel.CLASSES,
    *adding.CLASSES,
    *menus.CLASSES,
    *group_operators.CLASSES,
    *declaring.CLASSES,
)
MENU_ENTRIES = {
    "NODE_MT_add": menus.draw_add_menu,
    "NODE_MT_node": group_operators.draw_node_menu,
    "NODE_MT_context_menu": group_operators.draw_node_menu,
    "NODE_MT_editor_menus": behaviour_menus.draw_editor_header,
    "VIEW3D_MT_object": behaviour_menus.draw_object_menu,
    "VIEW3D_MT_make_links": behaviour_menus.draw_link_menu,
    "ASSETBROWSER_MT_context_menu": behaviour_menus.draw_asset_menu,
}


def register(undo: ExitStack) -> None:
    asset_library.register(undo)
    adding.define_macro()
    for name, draw in MENU_ENTRIES.items():
        getattr(bpy.types, name).append(draw)
        undo.callback(getattr(bpy.types, name).remove, draw)
    if (keys := given(bpy.context.window_manager).keyconfigs.addon) is None:
        return
    browser = keys.keymaps.new("File Browser Main", space_type="FILE_BROWSER").keymap_items
    undo.callback(browser.remove, browser.new("flowgraph.watch_asset_drag", "LEFTMOUSE", "PRESS"))
    # Each operator's poll fails in Blender's own kinds of tree, which keep their own keys.
    items = keys.keymaps.new("Node Editor", space_type="NODE_EDITOR").keymap_items
    leave = items.new("flowgraph.group_edit", "TAB", "PRESS", ctrl=True)
    given(leave.properties).exit = True
    for item in (
        leave,
        items.new("flowgraph.group_edit", "TAB", "PRESS"),
        items.new("flowgraph.group_make", "G", "PRESS", ctrl=True),
        items.new("flowgraph.group_ungroup", "G", "PRESS", ctrl=True, alt=True),
        items.new("flowgraph.drag_link", "LEFTMOUSE", "CLICK_DRAG"),
    ):
        undo.callback(items.remove, item)
