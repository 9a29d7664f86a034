"""Makes an area the editor, and turns it to what the editor's state shows."""

from contextlib import suppress

import bpy
from bpy.types import Area, Context, Node, NodeTree, SpaceNodeEditor

from ..nodes.links import FRAME, REROUTE
from ..nodes.tree_data import TREE_TYPE
from ..playback import shading, viewport
from . import viewer
from .editor_state import EditorState
from .opening import tree_with

VIEWPORT_SHARE = 0.36
AUTHORING_TAB, DEBUG_TAB = "Flowgraph", "Debug"
"""The sidebar's tabs. In one, a pause's call stack would lie below the edge of the screen."""


def split_for_editor(context: Context) -> None:
    """Open an editor beside the viewport."""
    window = context.window
    assert window and context.window_manager
    before = list(window.screen.areas)
    area = max(before, key=lambda each: (each.type == "VIEW_3D", each.width * each.height))
    shading.restore()
    with context.temp_override(window=window, area=area):
        if bpy.ops.screen.area_split.poll():  # type: ignore[call-arg]
            bpy.ops.screen.area_split(direction="VERTICAL", factor=VIEWPORT_SHARE)
    # The smaller part is a copy, which carries on as the viewport.
    if copy := next((each for each in window.screen.areas if each not in before), None):
        if isinstance(space := copy.spaces.active, bpy.types.SpaceView3D):
            space.show_region_ui = False
    else:  # A maximised area cannot be split.
        with context.temp_override(window=window, area=area):
            bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
    area.type = "NODE_EDITOR"
    viewport.override_shading()
    space = space_of(area)
    space.tree_type = TREE_TYPE  # type: ignore[assignment]
    space.show_region_ui, space.show_region_toolbar = True, False


def show_tab(area: Area, tab: str) -> bool:
    """Choose a tab of the sidebar. Returns False until that has first been drawn."""
    sidebar = next(region for region in area.regions if region.type == "UI")
    with suppress(AttributeError, TypeError):
        sidebar.active_panel_category = tab  # type: ignore[assignment]
        sidebar.tag_redraw()
        return True
    return False


def space_of(area: Area) -> SpaceNodeEditor:
    space = area.spaces.active
    assert isinstance(space, SpaceNodeEditor)
    return space


def trees_in(area: Area) -> list[NodeTree]:
    """Return the tree that an editor shows, after those that it was entered from."""
    return [each.node_tree for each in space_of(area).path if each.node_tree]


def trees_for(shown: EditorState) -> list[NodeTree]:
    """Return what `trees_in` has to give for an editor to show a state."""
    if shown.viewer:
        return [viewer.the_tree()]
    found = [root] if shown.tree and (root := tree_with(shown.tree.id)) else []
    for name in shown.groups if found else ():
        if (group := getattr(found[-1].nodes.get(name), "node_tree", None)) is None:
            break
        found.append(group)
    return found


def active_node(shown: EditorState) -> Node | None:
    """Return the active node of the shown tree, unless that is a frame or a reroute."""
    trees = trees_for(shown)
    node = trees[-1].nodes.active if trees else None
    return node if node and node.bl_idname not in (FRAME, REROUTE) else None


def turn(area: Area, shown: EditorState) -> None:
    """Have an editor show a state's tree, inside its groups."""
    space, trees = space_of(area), trees_for(shown)
    if trees == trees_in(area) or not trees:
        return
    if space.tree_type != trees[0].bl_idname:
        space.tree_type = trees[0].bl_idname  # type: ignore[assignment]
    space.node_tree = trees[0]
    for name, parent, group in zip(shown.groups, trees, trees[1:], strict=False):
        space.path.append(group, node=parent.nodes[name])
    area.tag_redraw()
