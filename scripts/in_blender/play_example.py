"""Builds the chair configurator and plays it: live in a window, or by script in the background."""

import site
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

site.addsitedir(str(Path(__file__).parent))
operators: Any = bpy.ops
context: Any = bpy.context


def build_example() -> None:
    for each in list(bpy.data.objects):
        bpy.data.objects.remove(each)
    import_module("chair_meshes").build()
    import_module("chair_behaviours").add_all()
    operators.object.select_all(action="DESELECT")


def play_by_script() -> None:
    build_example()
    operators.flowgraph.step()
    objects = context.scene.objects
    for name in ("Leather", "Arms Button", "Explode Button"):
        operators.flowgraph.click(origin=(*objects[name].location.xy, 0.2), direction=(0, 0, -1))
        for _ in range(60):
            operators.flowgraph.step()
        cover = objects["Seat"].active_material.name.partition(".")[0]
        arms = "oak" if objects["Arms Oak"].visible_get() else "steel"
        print(f"After {name}: {cover}, {arms} arms, the back at {objects['Back'].location.z:.2f} m")


def play_live() -> None:
    window = context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    space = area.spaces.active
    with context.temp_override(window=window, area=area):
        build_example()
        space.show_region_ui = True
        view = space.region_3d
        view.view_location, view.view_distance = (0.25, -0.3, 0.35), 3.1
        view.view_rotation = context.scene.camera.rotation_euler.to_quaternion()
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
    play_by_script()
else:
    context.preferences.view.show_splash = False
    bpy.app.timers.register(play_live, first_interval=0.1)
