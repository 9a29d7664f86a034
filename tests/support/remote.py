"""Runs inside a Blender window, and carries out what the test writes into a folder."""

import json
import sys
import traceback
from importlib import import_module
from pathlib import Path

import bpy
from bpy_extras import view3d_utils
from mathutils import Vector

EXTENSION = "bl_ext.user_default.flowgraph"
FOLDER = Path(sys.argv[-1])
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.system.viewport_aa = "OFF"  # slow without a graphics card


def viewport():
    window = bpy.context.window_manager.windows[0]
    areas = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    if not areas:
        return {"window": window}
    region = next(region for region in areas[0].regions if region.type == "WINDOW")
    return {"window": window, "area": areas[0], "region": region}


def pixel(name):
    """Where the middle of an object is in the window."""
    each = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return at(name, sum(map(Vector, each.bound_box), Vector()) / 8)


def at(name, point):
    """Where a point of an object, in its own space, is in the window."""
    each = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    region, place = viewport()["region"], each.matrix_world @ Vector(point)
    x, y = view3d_utils.location_3d_to_region_2d(region, region.data, place)
    return round(region.x + x), round(region.y + y)


def stored():
    return next(each.flowgraph for each in bpy.data.collections if each.flowgraph.format)


def addon(name):
    return import_module(f"{EXTENSION}.flowgraph_addon.{name}")


def timer_runs():
    return bpy.app.timers.is_registered(addon("playback.viewport")._on_timer)


def corners(name):
    each, region = bpy.data.objects[name], bpy.context.region
    points = (each.matrix_world @ Vector(corner) for corner in each.bound_box)
    flat = (view3d_utils.location_3d_to_region_2d(region, region.data, point) for point in points)
    return [(round(region.x + x), round(region.y + y)) for x, y in flat]


def frame(objects, axis):
    for each in objects:
        each.select_set(True)
    bpy.ops.view3d.view_axis(type=axis)
    bpy.ops.view3d.view_selected()
    bpy.ops.object.select_all(action="DESELECT")


def look_through(camera):
    """Put the view where a camera is, without locking to it."""
    space = bpy.context.area.spaces.active
    view = space.region_3d
    view.view_perspective, view.view_distance = "PERSP", 0.01
    view.view_location, view.view_rotation, _ = camera.matrix_world.decompose()
    space.lens = 36 / 1.6 / (camera.data.sensor_height / 2 / camera.data.lens)


def serve():
    request = FOLDER / "request.py"
    if request.exists():
        code = request.read_text()
        request.unlink()
        body, _, last = code.rpartition("\n")
        try:
            if "open_mainfile" in code or "read_homefile" in code:
                reply = {"value": exec(code, globals())}
            else:
                with bpy.context.temp_override(**viewport()):
                    exec(body, globals())
                    reply = {"value": eval(last, globals())}
        except Exception:
            reply = {"error": traceback.format_exc()}
        (FOLDER / "partial").write_text(json.dumps(reply, default=list))
        (FOLDER / "partial").rename(FOLDER / "reply.json")
    return 0.01


bpy.app.timers.register(serve, persistent=True)
