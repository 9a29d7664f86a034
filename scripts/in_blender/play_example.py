"""Imports the example and plays it: live in a window, or from a take in the background."""

from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
operators: Any = bpy.ops


def import_example() -> None:
    for each in list(bpy.data.objects):
        bpy.data.objects.remove(each)
    operators.import_scene.gltf(filepath=str(EXAMPLES / "all_lit.glb"))
    operators.object.select_all(action="DESELECT")


def play_take() -> None:
    scene: Any = bpy.context.scene
    import_example()
    operators.flowgraph.load_take(filepath=str(EXAMPLES / "all_lit.scenario.json"))
    scene.flowgraph.follow_timeline = True
    collection: Any = bpy.data.collections["all_lit"]
    for frame in range(1, 50, 12):
        scene.frame_set(frame)
        star = "shows" if bpy.data.objects["Star"].visible_get() else "is hidden"
        moves = collection.flowgraph.player.variables["moves"]
        print(f"Frame {frame}: {moves} moves, the star {star}")


def play_live() -> None:
    manager: Any = bpy.context.window_manager
    context: Any = bpy.context
    window = manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    space = area.spaces.active
    with context.temp_override(window=window, area=area):
        import_example()
        space.show_region_ui = True
        view = space.region_3d
        view.view_location, view.view_distance = (0.3, 0, 0.5), 9
        view.view_rotation = Euler((0.95, 0, 0.3)).to_quaternion()
        operators.flowgraph.play()
    sidebar = next(region for region in area.regions if region.type == "UI")
    bpy.app.timers.register(lambda: show_tab(sidebar), first_interval=0.2)


def show_tab(sidebar: Any) -> float | None:
    """A tab can be chosen only once the sidebar has been drawn."""
    if sidebar.is_property_readonly("active_panel_category"):
        return 0.2
    sidebar.active_panel_category = "Flowgraph"
    sidebar.tag_redraw()
    return None


if bpy.app.background:
    play_take()
else:
    preferences: Any = bpy.context.preferences
    preferences.view.show_splash = False
    bpy.app.timers.register(play_live, first_interval=0.1)
