"""Prints what Flowgraph costs inside Blender, beside what Blender itself does, as rows of JSON."""

import gc
import json
import os
import random
import site
import sys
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
workloads = import_module("benchmarks.workloads")
EXTENSION = "bl_ext.user_default.flowgraph"
MODELS = Path(os.environ["FLOWGRAPH_CORPUS"], "khronos", "models")
operators: Any = bpy.ops
context: Any = bpy.context


def addon(name: str) -> Any:
    return import_module(f"{EXTENSION}.flowgraph_addon.{name}")


def milliseconds(work: Callable[[], object], times: int = 1) -> float:
    def once() -> float:
        began = perf_counter()
        work()
        return 1000 * (perf_counter() - began)

    return median(once() for _ in range(times))


def importing(path: Path) -> float:
    def once() -> float:
        operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
        return milliseconds(lambda: operators.import_scene.gltf(filepath=str(path)))

    return min(once() for _ in range(3))


def playing() -> dict[str, float]:
    viewport, picking = addon("playback.viewport"), addon("playback.picking")
    figures = {"Play starts": milliseconds(lambda: viewport.start(context, False, False))}
    (running,) = assets = viewport.state.play.session.assets
    figures["Tick and writes"] = milliseconds(lambda: (running.player.tick(), running.show()), 60)
    figures["Step"] = milliseconds(viewport.step, 60)
    depsgraph = context.evaluated_depsgraph_get()
    ray = picking.Ray(Vector((0.2, -9, 0.2)), Vector((0, 1, 0)))
    figures["Pick"] = milliseconds(lambda: picking.cast(assets, depsgraph, ray), 9)
    viewport.stop()
    return figures


def on_the_timeline() -> dict[str, float]:
    scene, chance, handlers = context.scene, random.Random(0), bpy.app.handlers.frame_change_pre

    def handling(frame: int) -> float:
        """Return what the handlers take of a change of frame. The rest is Blender's update."""
        times: list[float] = []
        handlers.insert(0, lambda *_: times.append(perf_counter()))
        handlers.append(handlers[0])
        scene.frame_set(frame)
        del handlers[0], handlers[-1]
        return 1000 * (times[1] - times[0])

    scene.flowgraph.follow_timeline, scene.frame_end = True, 100
    figures = {"Timeline frame": median(map(handling, range(2, 102)))}
    figures["Scrub"] = median(handling(chance.randrange(100)) for _ in range(15))
    return figures | {"Bake 100 frames": milliseconds(operators.flowgraph.bake)}


def in_the_editor() -> dict[str, float]:
    figures = {"Editor opens": milliseconds(operators.flowgraph.open_editor)}
    shown = addon("editor.editor_state").opened.current
    nodes = random.Random(0).choices(range(len(shown.build_model(context.scene).graph.nodes)), k=20)

    def show() -> None:
        operators.flowgraph.show_node(node=nodes.pop())

    return figures | {"Slowest view": max(milliseconds(show) for _ in range(20))}


def editing() -> dict[str, float]:
    """Saving fills the groups that the views before it have left empty."""
    shown = addon("editor.editor_state").opened.current

    def add_node() -> None:
        tree = addon("editor.areas").trees_for(shown)[-1]
        tree.nodes.new(addon("nodes.node_data").node_idname("artist/value"))
        addon("editor.watcher").update(context)

    figures = {"First edit": milliseconds(add_node), "Edit": milliseconds(add_node, 5)}
    path = str(Path(bpy.app.tempdir, "edited.blend"))
    return figures | {"First save": milliseconds(lambda: operators.wm.save_mainfile(filepath=path))}


def exporting(folder: str) -> dict[str, float]:
    def export() -> None:
        operators.export_scene.gltf(filepath=str(Path(folder, "exported.glb")))

    ours = milliseconds(export)
    addon("editor.editor_state").opened.current.stored.enabled = False
    stock = milliseconds(export)
    addon("editor.editor_state").opened.current.stored.enabled = True
    return {"Export without the graph": stock, "Export": ours}


def measure(path: Path) -> dict[str, float]:
    operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
    gc.collect()  # What the asset before has left behind.
    operators.preferences.addon_disable(module=EXTENSION)
    stock = importing(path)
    operators.preferences.addon_enable(module=EXTENSION)
    figures = {"Stock import": stock, "Import": importing(path)}
    figures |= playing() | in_the_editor()
    return figures | exporting(bpy.app.tempdir) | on_the_timeline() | editing()


def measure_guest(path: str, add: Any) -> dict[str, float]:
    operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
    gc.collect()
    for index in range(500):
        operators.mesh.primitive_cube_add(size=1, location=(0, 0, 2 * index))
        context.object.name = f"Cube {index}"
    operators.object.select_all(action="SELECT")
    figures = {"Import": milliseconds(lambda: add(filepath=path))}
    return figures | playing() | in_the_editor() | on_the_timeline()


with tempfile.TemporaryDirectory() as scratch:
    operators.export_scene.gltf(filepath=f"{scratch}/first.glb")  # This loads its modules.
    made = {
        "10,000 graph nodes": workloads.many_nodes(10_000),
        "1,000 moving objects": workloads.crowd(1000),
        "10,000 moving objects": workloads.crowd(10_000),
    }
    showcase = [MODELS / f"{name}.glb" for name in ("Calculator", "WhackAMole", "Flocking")]
    for each in [*showcase, *(b.save(Path(scratch, f"{name}.glb")) for name, b in made.items())]:
        print("ROW", json.dumps({"Asset": each.stem} | measure(each)), flush=True)
adders = operators.flowgraph.attach_graph, operators.flowgraph.open_flowlab
for file, adder in zip(sys.argv[-2:], adders, strict=True):
    title = f"{Path(file).stem}, 500 objects"
    print("ROW", json.dumps({"Asset": title} | measure_guest(file, adder)), flush=True)
