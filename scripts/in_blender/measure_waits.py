"""Prints what an artist waits for, each beside what it is held to, as rows of JSON.

Arguments after `--` choose some of the functions in `PARTS`.
"""

import json
import os
import site
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Vector

site.addsitedir(str(Path(__file__).parent))
scenes = import_module("measure_scenes")
workloads = import_module("benchmarks.workloads")
milliseconds: Callable[[Callable[[], object]], float] = scenes.milliseconds
EXTENSION = "bl_ext.user_default.flowgraph"
MODELS = Path(os.environ["FLOWGRAPH_CORPUS"], "khronos", "models")
FOLDER = Path(bpy.app.tempdir)
EXPORTED = FOLDER / "scene.glb"
BONES, CHAIN, FRAMES = 100, 10, 2500
DOWN = (0.0, 0.0, -1.0)
operators: Any = bpy.ops
context: Any = bpy.context


class Wait(NamedTuple):
    """One row: a cost, what it is compared with, and the most that their ratio should be."""

    work: str
    cost: float
    against: float
    target: float


def addon(name: str) -> Any:
    return import_module(f"{EXTENSION}.flowgraph_addon.{name}")


def reset() -> None:
    operators.wm.read_homefile(use_empty=True, use_factory_startup=True)


@contextmanager
def without_extension() -> Iterator[None]:
    operators.preferences.addon_disable(module=EXTENSION)
    yield
    operators.preferences.addon_enable(module=EXTENSION)


def export() -> None:
    operators.export_scene.gltf(filepath=str(EXPORTED))


def imports() -> Iterator[Wait]:
    def once() -> float:
        reset()
        return milliseconds(lambda: operators.import_scene.gltf(filepath=path))

    path = str(MODELS / "Flocking.glb")
    with without_extension():
        stock = min(once() for _ in range(7))
    ours = min(once() for _ in range(7))
    yield Wait("Import of Flocking, against the stock importer", ours, stock, 2)


def skinned_rig() -> Any:
    """Return an armature of several chains, which deforms a cube."""
    (skin,) = scenes.cubes(1)
    operators.object.armature_add()
    armature = skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = context.object
    operators.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones.remove(bones[0])
    for index in range(BONES):
        bone, (chain, link) = bones.new(str(index)), divmod(index, CHAIN)
        bone.head, bone.tail = (chain, 0.1 * link**2, link), (chain, 0.1 * link**2, link + 1)
        bone.parent = bones[str(index - 1)] if link else None
    operators.object.mode_set(mode="OBJECT")
    skin.vertex_groups.new(name="0").add(range(8), 1.0, "REPLACE")
    skin.select_set(False)
    return armature


def key_waves(armature: Any, frames: Any, interpolation: int) -> None:
    """Give each of an armature's F-curves keys of its own wave."""
    fcurves = addon("bindings.fcurves")
    chance = np.random.default_rng(0)
    for curve in fcurves.all_curves(armature.animation_data.action):
        points = curve.keyframe_points
        values = points[0].co.y + 0.4 * np.sin(frames * chance.uniform(0.01, 0.1))
        points.add(len(frames) - 1)
        points.foreach_set("co", np.c_[frames, values].ravel())
        points.foreach_set("interpolation", [interpolation] * len(frames))
        curve.update()


def linear_keys(armature: Any) -> None:
    for bone in armature.pose.bones:
        bone.keyframe_insert("rotation_quaternion", frame=1)
    key_waves(armature, np.arange(1.0, FRAMES + 1), 1)


def bezier_keys(armature: Any) -> None:
    for bone in armature.pose.bones:
        bone.rotation_mode = "XYZ"
        for name in ("location", "rotation_euler"):
            bone.keyframe_insert(name, frame=1)
    key_waves(armature, np.linspace(1, FRAMES, FRAMES // 20).round(), 2)


def ik(armature: Any) -> None:
    operators.object.mode_set(mode="EDIT")
    for bone in [*armature.data.edit_bones][CHAIN - 1 :: CHAIN]:
        bone.parent = None
    operators.object.mode_set(mode="OBJECT")
    for last in range(CHAIN - 1, BONES, CHAIN):
        reach = armature.pose.bones[str(last - 1)].constraints.new("IK")
        reach.target, reach.subtarget, reach.chain_count = armature, str(last), 3
        armature.pose.bones[str(last)].keyframe_insert("location", frame=1)
    key_waves(armature, np.linspace(1, FRAMES, FRAMES // 20).round(), 2)


KEYS = {"a key on each frame": linear_keys, "Bezier keys": bezier_keys, "IK": ik}


def actions() -> Iterator[Wait]:
    for kind, animate in KEYS.items():
        reset()
        animate(armature := skinned_rig())
        scenes.behave("PLAY", armature)
        scene = context.scene
        scene.frame_end = FRAMES
        stepping = milliseconds(lambda: [*map(context.scene.frame_set, range(FRAMES, 0, -1))])
        first = milliseconds(operators.flowgraph.step)
        yield Wait(f"First Play, {kind}, against stepping Blender", first, stepping, 1)
        operators.flowgraph.stop()
        operators.mesh.primitive_cube_add(location=(0, -9, 0))
        scenes.behave("SPIN", context.object)
        again = milliseconds(operators.flowgraph.step)
        yield Wait("The same after another object got a behaviour", again, stepping, 0.2)
        operators.flowgraph.stop()
        ours, size = milliseconds(export), EXPORTED.stat().st_size / 1000
        scene.flowgraph.enabled = False
        yield Wait("Its export, against the stock exporter's", ours, milliseconds(export), 2)
        yield Wait("Its file's size, in kB", size, EXPORTED.stat().st_size / 1000, 1)


def hovers() -> Iterator[Wait]:
    def play(hover: Callable[[], object]) -> float:
        def step() -> None:
            operators.flowgraph.step()
            context.view_layer.update()
            hover()

        step()
        return sum(milliseconds(step) for _ in range(60)) / 60

    def move_mouse() -> None:
        running = addon("playback.viewport").state.play
        running.mouse.ray = lambda: addon("playback.picking").Ray(Vector(above()), Vector(DOWN))
        running.mouse.hover(running.session, False, may_wait=True)

    def above() -> tuple[float, ...]:
        return *chance.uniform(-1, 1, 2), 9.0

    chance = np.random.default_rng(0)
    for triangles in (100_000, 1_000_000):
        reset()
        side = round((triangles / 2) ** 0.5)
        operators.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side)
        grid = context.object
        grid.shape_key_add()
        wave = grid.shape_key_add()
        points = np.empty((len(wave.points), 3), np.float32)
        wave.points.foreach_get("co", points.ravel())
        points[:, 2] = 0.2 * np.sin(9 * points[:, 0])
        wave.points.foreach_set("co", points.ravel())
        for frame, wave.value in ((1, 0.0), (FRAMES, 1.0)):
            wave.keyframe_insert("value", frame=frame)
        scenes.behave("PLAY", grid)
        operators.flowgraph.step()
        operators.flowgraph.click(origin=(0, 0, 9), direction=DOWN)
        without = play(lambda: None)
        work = f"A step while hovering {triangles:,} morphing triangles, against one without"
        yield Wait(work, play(move_mouse), without, 2)
        by_script = play(lambda: operators.flowgraph.hover(origin=above(), direction=DOWN))
        yield Wait("The same if a script casts a ray in every step", by_script, without, 2)
        operators.flowgraph.stop()


class NoLayout:
    """Takes whatever a panel draws."""

    def __getattr__(self, _name: str) -> "NoLayout":
        return self

    def __call__(self, *_arguments: object, **_options: object) -> "NoLayout":
        return self

    def __iter__(self) -> Iterator["NoLayout"]:
        return iter([self, self])


def draw_panels() -> None:
    panels = addon("ui.panels")
    names = ("scene", "view_layer", "active_object", "object", "window_manager")
    seen = SimpleNamespace(**{name: getattr(context, name) for name in names})
    seen.region = SimpleNamespace(width=300)
    seen.preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1.0))
    for each in panels.CLASSES:
        if issubclass(each, panels.SidebarPanel):
            type("Panel", (), {**vars(each), "layout": NoLayout()})().draw(seen)


def import_asset(number: int) -> float:
    path = workloads.mover(number).save(FOLDER / "asset.glb")
    return milliseconds(lambda: operators.import_scene.gltf(filepath=str(path)))


def fill_with_assets(count: int) -> None:
    """Import different assets, each into an empty scene, as Blender is slower in a full one."""
    reset()
    children = context.scene.collection.children
    for number in range(count):
        import_asset(number)
        children.unlink(children[0])
    for each in bpy.data.collections:
        children.link(each)
    context.view_layer.update()


def costs_per_asset(count: int) -> dict[str, float]:
    found = {"The panels' first draw": milliseconds(draw_panels)}
    found["Their next draw"] = min(milliseconds(draw_panels) for _ in range(3))
    found["Play starts"] = milliseconds(operators.flowgraph.step)
    found["A step"] = min(milliseconds(operators.flowgraph.step) for _ in range(9))
    found["The panels during Play"] = min(milliseconds(draw_panels) for _ in range(3))
    operators.flowgraph.stop()
    found["Export"] = min(milliseconds(export) for _ in range(3))
    return {work: cost / count for work, cost in found.items()}


def assets() -> Iterator[Wait]:
    for count in (1, 20):  # The first loads the modules.
        fill_with_assets(count)
        few = costs_per_asset(count)
    for count in (70, 700):
        fill_with_assets(count)
        for work, cost in costs_per_asset(count).items():
            yield Wait(f"{work}, each of {count} assets, against each of 20", cost, few[work], 1)
        ours = min(import_asset(count + each) for each in range(5))
        with without_extension():
            stock = min(import_asset(count + each) for each in range(5))
        yield Wait(f"Import beside {count} assets, against the stock importer", ours, stock, 2)


PARTS = (imports, actions, hovers, assets)

if __name__ == "__main__":
    chosen = [each for each in PARTS if each.__name__ in sys.argv] or PARTS
    for wait in (wait for part in chosen for wait in part()):
        print("ROW", json.dumps(wait), flush=True)
