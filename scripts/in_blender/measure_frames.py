"""Prints what a frame and a bake of many moving objects cost, beside Blender's least, as JSON."""

import gc
import json
import site
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import bpy
import numpy as np

site.addsitedir(str(Path(__file__).parents[1]))
scenes = import_module("in_blender.measure_scenes")
workloads = import_module("benchmarks.workloads")
milliseconds = scenes.milliseconds
operators: Any = bpy.ops
context: Any = bpy.context
data: Any = bpy.data
FRAME_TARGET, FRAMES = 1.5, 100

Moving = tuple[list[Any], str]
"""The objects that move, and the property by which they do."""


def imported(count: int) -> Moving:
    path = workloads.crowd(count).save(Path(bpy.app.tempdir, "crowd.glb"))
    operators.import_scene.gltf(filepath=str(path))
    return [each for each in data.objects if each.data], "location"


def spinning(count: int, mode: str = "XYZ", among: int = 1, family: int = 1) -> Moving:
    """Let one in `among` cubes spin. Of each `family` cubes, the first is the others' parent."""
    cubes = scenes.cubes(count * among)
    for index, each in enumerate(cubes):
        each.rotation_mode = mode
        each.parent = cubes[index - index % family] if index % family else None
    scenes.behave("SPIN", *cubes[::among])
    return cubes[::among], "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler"


def bulk_write(moving: Moving) -> Callable[[], None]:
    """Return the quickest way to move some objects from Python."""
    objects, attribute = moving
    values = np.empty(len(data.objects) * len(getattr(objects[0], attribute)), np.float32)
    data.objects.foreach_get(attribute, values)

    def write() -> None:
        data.objects.foreach_set(attribute, values)
        for each in objects:
            each.update_tag(refresh={"OBJECT"})

    return write


def typical(*works: Callable[[], object]) -> float:
    """Return the median time of doing some things in turn."""
    return float(median(milliseconds(lambda: [each() for each in works]) for _ in range(21)))


def frames(moving: Moving) -> dict[str, float]:
    """Time frames of one step each, up to the end of Blender's update."""
    scene, write = context.scene, bulk_write(moving)
    viewport = import_module("bl_ext.user_default.flowgraph.flowgraph_addon.playback.viewport")

    def next_frame() -> None:
        scene.frame_set(scene.frame_current + 1)

    least = typical(write, context.view_layer.update)
    operators.flowgraph.play()
    played = typical(operators.flowgraph.step)  # An operator ends with an update of the scene.
    tick = typical(viewport.state.play.session.assets[0].player.tick)
    operators.flowgraph.stop()
    scene.render.fps, scene.flowgraph.follow_timeline = scene.flowgraph.rate, True
    followed = typical(next_frame)
    scene.flowgraph.follow_timeline = False
    return {
        "A bulk write and Blender's update": least,
        "The graph's tick": tick,
        "A frame of Play": played,
        f"Play, times the bulk write (target {FRAME_TARGET})": played / least,
        "A frame of the timeline": followed,
        f"Timeline, times the bulk write (target {FRAME_TARGET})": followed
        / typical(write, next_frame),
    }


def make_curves(objects: list[Any], curves: list[tuple[str, int, int]]) -> None:
    """Give each object an Action, with curves of a path, an index and a count of keys."""
    keys = {count: np.repeat(np.arange(count, dtype=np.float32), 2) for _, _, count in curves}
    linear = {count: bytes([1]) * count for count in keys}
    for each in objects:
        action = data.actions.new(f"{each.name} Action")
        each.animation_data_create().action = action
        for path, index, count in curves:
            if bpy.app.version < (4, 4):
                curve = action.fcurves.new(path, index=index)
            else:
                curve = action.fcurve_ensure_for_datablock(each, path, index=index)
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", keys[count])
            curve.keyframe_points.foreach_set("interpolation", linear[count])
            curve.update()
    context.scene.frame_set(1)


def bake(moving: Moving) -> dict[str, float]:
    """Time a bake at 24 frames a second, and then the making of the same curves from arrays."""
    fcurves = import_module("bl_ext.user_default.flowgraph.flowgraph_addon.bindings.fcurves")
    context.scene.render.fps, context.scene.frame_end = 24, FRAMES
    ours = milliseconds(operators.flowgraph.bake)
    made = fcurves.all_curves(moving[0][0].animation_data.action)
    curves = [(each.data_path, each.array_index, len(each.keyframe_points)) for each in made]
    # Opening the file empties the queue of changes to show, as a window does between operators.
    names, path = [each.name for each in moving[0]], str(Path(bpy.app.tempdir, "baked.blend"))
    operators.wm.save_as_mainfile(filepath=path)
    operators.wm.open_mainfile(filepath=path)
    removal = milliseconds(operators.flowgraph.remove_bake)
    by_name = dict(data.objects.items())
    least = milliseconds(lambda: make_curves([by_name[each] for each in names], curves))
    return {
        f"Bake {FRAMES} frames": ours,
        "Bake, times Blender's making of its curves": ours / least,
        "Remove Bake": removal,
    }


SCENES: dict[str, Callable[[], Moving]] = {
    "1,000 imported": lambda: imported(1_000),
    "10,000 imported": lambda: imported(10_000),
    "1,000 with Spin": lambda: spinning(1_000),
    "10,000 with Spin": lambda: spinning(10_000),
    "1,000 with quaternions and parents": lambda: spinning(1_000, "QUATERNION", family=10),
    "1,000 among 5,000, ZXY": lambda: spinning(1_000, "ZXY", among=5),
}

if __name__ == "__main__":
    for name, build in SCENES.items():
        operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
        moving = build()
        gc.collect()  # What the measurement before has left behind.
        print("ROW", json.dumps({"Asset": name} | frames(moving) | bake(moving)), flush=True)
