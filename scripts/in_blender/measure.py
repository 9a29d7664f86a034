"""Prints what Flowgraph costs inside Blender, beside what Blender itself does."""

import os
import random
import site
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import bpy
from mathutils import Vector

site.addsitedir(str(Path(__file__).parents[1]))
Builder = import_module("builder").Builder
EXTENSION = "bl_ext.user_default.flowgraph"
MODELS = Path(os.environ["FLOWGRAPH_CORPUS"], "khronos", "models")
operators: Any = bpy.ops
context: Any = bpy.context
viewport, picking, timeline = (
    import_module(f"{EXTENSION}.flowgraph_addon.playback.{name}")
    for name in ("viewport", "picking", "timeline")
)


def milliseconds(work: Callable[[], object], times: int = 1) -> float:
    def once() -> float:
        began = perf_counter()
        work()
        return 1000 * (perf_counter() - began)

    return median(once() for _ in range(times))


def crowd(count: int, folder: str) -> Path:
    """That many triangles, each of which moves on every tick."""
    b = Builder()
    corners = b.accessor([(0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)])
    b.add("meshes", {"primitives": [{"attributes": {"POSITION": corners}}]})
    b.root["nodes"] = [{"mesh": 0, "translation": [i % 100, i // 100, 0]} for i in range(count)]
    loop, pointer = b.node("flow/for", startIndex=0, endIndex=count), "/nodes/[i]/translation"
    moved = b.math("add", b.pointer("get", pointer, "float3", i=loop["index"]), (0.0, 0.0, 0.01))
    loop.to(loopBody=b.pointer("set", pointer, "float3", i=loop["index"], value=moved))
    b.node("event/onTick").to(loop)
    return Path(b.save(Path(folder, f"{count} moving objects.glb")))


def importing(path: Path) -> float:
    operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return milliseconds(lambda: operators.import_scene.gltf(filepath=str(path)))


def measure(path: Path) -> list[float]:
    operators.preferences.addon_disable(module=EXTENSION)
    stock = min(importing(path) for _ in range(2))
    operators.preferences.addon_enable(module=EXTENSION)
    figures = [stock, importing(path), milliseconds(lambda: viewport.start(context, False, False))]
    figures.append(milliseconds(viewport.step, 60))
    ray = (context.evaluated_depsgraph_get(), Vector((0.2, -9, 0.2)), Vector((0, 1, 0)))
    figures.append(milliseconds(lambda: picking.cast(viewport.play.session.actors, *ray), 9))
    viewport.stop()
    scene = context.scene
    scene.flowgraph.follow_timeline = True

    def next_frame() -> None:
        scene.frame_current += 1
        timeline.follow(scene)

    figures.append(milliseconds(next_frame, 24))
    scene.frame_end = 100
    return [*figures, milliseconds(operators.flowgraph.bake)]


def jumps() -> list[float]:
    importing(MODELS / "Flocking.glb")
    scene, chance = context.scene, random.Random(0)
    scene.flowgraph.follow_timeline = True
    scene.frame_set(3000)
    frames = sorted(chance.sample(range(3000), 100), reverse=True)
    return [milliseconds(lambda: scene.frame_set(frames.pop(0))) for _ in range(100)]


TITLES = "Stock import | Import | Play starts | Step | Pick | Timeline frame | Bake 100 frames"
print(f"| Blender {bpy.app.version_string}, ms | {TITLES} |")
print("|---" * 8 + "|")
with tempfile.TemporaryDirectory() as scratch:
    showcase = [MODELS / f"{name}.glb" for name in ("Calculator", "WhackAMole", "Flocking")]
    for each in [*showcase, crowd(1000, scratch), crowd(5000, scratch)]:
        cells = " | ".join(f"{figure:.{2 if figure < 10 else 0}f}" for figure in measure(each))
        print(f"| {each.stem} | {cells} |")
taken = jumps()
print(f"| Jump back in Flocking: median {median(taken):.0f} ms, worst {max(taken):.0f} ms |")
